"""DeBERTa-v3's forward pass (He et al., 2021), without the work that our outputs do not need.

The library projects all 512 relative positions in every layer of every call, which costs as much
as 85 tokens, and computes the last layer for every token, though only the first is classified.
Here tokens also carry their own positions, so that several hypotheses can follow one passage.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ml.readers.int8 import rounded


class Tokens(NamedTuple):
    ids: Tensor
    positions: Tensor
    sees: Tensor  # [row, i, j] says whether token i may attend to token j
    firsts: Tensor  # the places in each row that are classified


class Layout(NamedTuple):
    """How each token stands to each other one, which is the same in every layer."""

    used: slice  # short texts reach few of the relative positions, and only those are multiplied
    buckets: Tensor  # [head, row, i, j], counted from the start of `used`
    turned: Tensor  # the same as [head, row, j, i]
    mask: Tensor


class Deberta(nn.Module):
    def __init__(self, model: Any, device: str, dtype: Any, sample: Tokens | None = None) -> None:
        """Takes `model` apart, a layer at a time, so that it is never in memory twice.

        With a `sample` to measure its channels on, the weights are rounded to eight bits.
        """
        super().__init__()
        encoder, embeddings = model.deberta.encoder, model.deberta.embeddings
        self.heads = model.config.num_attention_heads
        # Up to two thirds of a model, so it stays as narrow as it was loaded. The copy lets go
        # of the mapped file.
        self.words = embeddings.word_embeddings.weight.to(device, copy=True)
        self.norm = embeddings.LayerNorm.float()
        self.classifier = nn.Sequential(model.pooler, model.classifier).float()
        encoder.rel_embeddings.float()
        getattr(encoder, "LayerNorm", nn.Identity()).float()
        relative = encoder.get_rel_embedding()
        longest = relative.new_zeros(1, model.config.max_position_embeddings, 1)
        buckets = encoder.get_rel_pos(longest)[0] + len(relative) // 2
        self.buckets = nn.Buffer(buckets.clamp(0, len(relative) - 1))
        self.layers = nn.ModuleList()
        if sample:
            states = self.norm(embeddings.word_embeddings(sample.ids).float())
            layout = self._layout(sample, states)
        while encoder.layer:
            layer = Layer(encoder.layer.pop(0).float(), relative, self.heads)
            if sample:
                states = layer.round_weights(states, layout, device)
            self.layers.append(layer.to(device, dtype))
        self.to(device, dtype).eval().requires_grad_(False)

    @staticmethod
    def fits(config: Any) -> bool:
        """Whether a model is built as the v3 family is. Others take the library's own path."""
        return (
            config.model_type == "deberta-v2"
            and getattr(config, "share_att_key", False)
            and config.relative_attention
            and sorted(config.pos_att_type) == ["c2p", "p2c"]
            and not (config.position_biased_input or config.type_vocab_size)
            and not getattr(config, "conv_kernel_size", 0)
            and getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
        )

    def forward(self, tokens: Tokens, layer: int = -2) -> tuple[Tensor, Tensor]:
        """The logits at each row's `firsts`, and the library's `hidden_states[layer]`."""
        kept = states = self.norm(self.words[tokens.ids].to(self.norm.weight.dtype))
        layout = self._layout(tokens, states)
        for depth, each in enumerate(self.layers[:-1]):
            states = each(states, layout)
            if depth < layer % (len(self.layers) + 1):
                kept = states
        last = self.layers[-1](states, layout, tokens.firsts)
        logits = self.classifier(last.flatten(0, 1)[:, None])
        return logits.unflatten(0, tokens.firsts.shape), kept

    def _layout(self, tokens: Tokens, states: Tensor) -> Layout:
        buckets = self.buckets[tokens.positions[:, :, None], tokens.positions[:, None]]
        first, last = map(int, buckets.aminmax())
        buckets = buckets - first
        mask = states.new_zeros(tokens.sees.shape).masked_fill_(~tokens.sees, -torch.inf)
        one, other = (
            it.expand(self.heads, -1, -1, -1) for it in (buckets, buckets.mT.contiguous())
        )
        return Layout(slice(first, last + 1), one, other, mask[None])


class Layer(nn.Module):
    def __init__(self, source: Any, relative: Tensor, heads: int) -> None:
        super().__init__()
        attention, self.heads = source.attention.self, heads
        parts = attention.query_proj, attention.key_proj, attention.value_proj
        self.project = nn.Linear(1, 1, device="meta")  # all three in one product
        self.project.weight = nn.Parameter(torch.cat([it.weight for it in parts]), False)
        self.project.bias = nn.Parameter(torch.cat([it.bias for it in parts]), False)
        self.position_query, self.position_key = (
            nn.Buffer(it(relative).unflatten(1, (heads, -1)).transpose(0, 1).contiguous())
            for it in parts[:2]
        )
        self.mix, self.mix_norm = source.attention.output.dense, source.attention.output.LayerNorm
        self.widen, self.activate = (
            source.intermediate.dense,
            source.intermediate.intermediate_act_fn,
        )
        self.narrow, self.norm = source.output.dense, source.output.LayerNorm

    def forward(self, states: Tensor, layout: Layout, only: Tensor | None = None) -> Tensor:
        """The next states of all tokens, or of `only` those places in each row."""
        # Each is [head, row, token, channel], so that a head meets its positions in one product.
        parts = self.project(states).unflatten(-1, (3, self.heads, -1))
        query, key, value = parts.permute(2, 3, 0, 1, 4).contiguous()
        buckets, mask = layout.buckets, layout.mask
        # Adding a transposed view takes several times as long as copying it first.
        to_keys = _relative(key, self.position_query[:, layout.used], layout.turned).mT.contiguous()
        if only is not None:
            states = states.take_along_dim(only[..., None], 1)
            query, to_keys, buckets, mask = (
                it.take_along_dim(only[None, :, :, None], 2)
                for it in (query, to_keys, buckets, mask)
            )
        scores = _relative(query, self.position_key[:, layout.used], buckets)
        scores = scores.add_(to_keys).add_(mask).flatten(0, 1)
        # Spelt out: the fused attention is half as fast on a processor once it has a bias, and
        # on a GPU cuDNN builds a plan for each new shape, which nearly every batch has.
        scale = (3 * query.shape[-1]) ** -0.5
        scores.baddbmm_(query.flatten(0, 1), key.flatten(0, 1).mT, beta=scale, alpha=scale)
        mixed = (scores.softmax(-1) @ value.flatten(0, 1)).view_as(query).permute(1, 2, 0, 3)
        states = self.mix_norm(self.mix(mixed.flatten(2)).add_(states))
        return self.norm(self.narrow(self.activate(self.widen(states))).add_(states))

    def round_weights(self, states: Tensor, layout: Layout, device: str) -> Tensor:
        """Returns what the layer made of `states` before."""
        seen = {}

        def note(linear: nn.Module, inputs: tuple[Tensor]) -> None:
            seen[linear] = inputs[0].flatten(0, 1)

        linears = {name: it for name, it in self.named_children() if isinstance(it, nn.Linear)}
        hooks = [it.register_forward_pre_hook(note) for it in linears.values()]
        states = self(states, layout)
        for hook, (name, linear) in zip(hooks, linears.items(), strict=True):
            hook.remove()
            setattr(self, name, rounded(linear, seen[linear], device))
        return states


def _relative(content: Tensor, positions: Tensor, buckets: Tensor) -> Tensor:
    """Each token's product with the position at which each other one stands from it."""
    products = content.flatten(1, 2) @ positions.mT
    return products.unflatten(1, content.shape[1:3]).gather(-1, buckets)
