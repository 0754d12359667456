"""Matrix products in eight bits, on the oneDNN kernels that come with PyTorch.

A few of DeBERTa's channels are far larger than the rest, so one scale for a whole tensor leaves
the others no digits. Here each token and each output has a scale of its own, and half of a
channel's size is moved into the weights (SmoothQuant; Xiao et al., 2023).
"""

import torch
from torch import Tensor, nn

# The channels' sizes are measured on this. Another text would round the weights otherwise, and
# what was stored under a model's name would no longer match what it reads.
CALIBRATION_TEXT = (
    "RT @city_hall: New bus lanes open on 3 May!! Who asked for THIS?? #traffic https://t.co/x1Yz "
    "I don't agree with you at all. You say that the law protects people, but in 2019 nearly 40% "
    "of those who needed help never got it (see the council's own report). If the government "
    'really cared about "freedom", it would let families decide for themselves; it is wrong, and '
    "frankly cruel, to punish them. lol ok, thanks so much, love it :) Die Regierung muss endlich "
    "handeln. No estoy de acuerdo con la reforma. هذا قرار جيد. 我不同意。"
)
CALIBRATION_HYPOTHESES = (
    "The author supports the new law.",
    "The author opposes higher taxes.",
    "Cars should be banned.",
    "This text is about health.",
)
# Which of the 256 levels stands for zero. What follows the activation is hardly ever negative.
CENTRED_ZERO, LOW_ZERO = 128, 40
LEAST_ACTIVATION = -0.2  # GELU's is -0.17
# A channel's size is that of its eighth largest token. The few marks that dwarf all others would
# make the weights coarse for every word.
LOUD_TOKENS = 8
# A channel that the text left quiet may not stay so. None counts as less than this many medians.
QUIETEST = 2


def rounded(linear: nn.Linear, sample: Tensor, device: str) -> nn.Module:
    """`linear` with eight-bit weights, for inputs like the rows of `sample`.

    A device without the kernels multiplies the same rounded weights in floating point.
    """
    peaks = sample.abs().topk(LOUD_TOKENS, dim=0).values[-1]
    peaks = peaks.clamp(min=QUIETEST * peaks.median() + 1e-3)
    smooth = (peaks / linear.weight.abs().amax(0).clamp(min=1e-5)).sqrt()
    # A power of two is exact in every precision, and hides the last digits of `peaks`.
    smooth = smooth.log2().round().exp2()
    mean = sample.mean(0)
    mean_output = linear(mean)
    weight = linear.weight.mul_(smooth)
    steps = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
    levels = weight.div_(steps).round_().to(torch.int8)
    weight.mul_(steps).div_(smooth)
    linear.bias += mean_output - linear(mean)  # what the rounding moved (Nagel et al., 2019)
    if not has_kernels(device):
        return linear
    zero = LOW_ZERO if sample.min() > LEAST_ACTIVATION else CENTRED_ZERO
    return Int8Linear(levels, steps[:, 0], linear.bias, 1 / smooth, zero)


def has_kernels(device: str) -> bool:
    is_x86 = device == "cpu" and torch.cpu.get_capabilities().get("avx2", False)
    return is_x86 and torch.backends.mkldnn.is_available()


class Int8Linear(nn.Module):
    def __init__(
        self, weight: Tensor, steps: Tensor, bias: Tensor, shrink: Tensor, zero: int
    ) -> None:
        super().__init__()
        packed = torch.ops.onednn.qlinear_prepack(weight, None)
        self.weight = packed, steps, torch.zeros(len(steps), dtype=torch.long)
        self.bias, self.shrink, self.zero = nn.Buffer(bias.data), nn.Buffer(shrink), zero

    def forward(self, states: Tensor) -> Tensor:
        rows = states * self.shrink
        # Two levels are spare at the top and one below, for bfloat16's own rounding.
        above = rows.amax(-1, keepdim=True) / (253 - self.zero)
        below = rows.amin(-1, keepdim=True) / (1 - self.zero)
        steps = torch.maximum(above, below).clamp_(min=1e-8)
        # Unsigned: for signed inputs, oneDNN may take a loop that is a thousand times slower.
        levels = rows.div_(steps).round_().to(torch.int16).to(torch.uint8).add_(self.zero)
        product = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, self.zero, *self.weight, None, 1.0, 0, states.dtype, "none", [], ""
        )
        return torch.addcmul(self.bias, product, steps, out=product)
