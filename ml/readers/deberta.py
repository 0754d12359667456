"""DeBERTa-v3's forward pass (He et al., 2021), without the work that our outputs do not need.

The library projects all 512 relative positions in every layer of every call, which costs as much
as 85 tokens, and computes the last layer for every token, though only the first is classified.
Here tokens also carry their own positions, so that several hypotheses can follow one passage.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


class Deberta:
    def __init__(self, model: Any) -> None:
        self.model = model
        encoder = model.deberta.encoder
        self.layers = encoder.layer
        relative = encoder.get_rel_embedding()
        self.projected = [
            (self._heads(it.query_proj(relative)), self._heads(it.key_proj(relative)).mT)
            for it in (layer.attention.self for layer in self.layers)
        ]
        longest = relative.new_zeros(1, model.config.max_position_embeddings, 1)
        buckets = encoder.get_rel_pos(longest)[0] + len(relative) // 2
        self.buckets = buckets.clamp(0, len(relative) - 1)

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
        )

    def __call__(
        self, ids: Tensor, positions: Tensor, sees: Tensor, firsts: Tensor, layer: int = -2
    ) -> tuple[Tensor, Tensor]:
        """The logits at each row's `firsts`, and the library's `hidden_states[layer]`.

        `sees[row, i, j]` says whether token i may attend to token j.
        """
        states = self.model.deberta.embeddings(ids)
        buckets = self.buckets[positions[:, :, None], positions[:, None]]
        mask = states.new_zeros(sees.shape).masked_fill_(~sees, -torch.inf)
        kept = states
        for depth in range(len(self.layers) - 1):
            states = self._layer(depth, states, states, buckets, mask)
            if depth < layer % (len(self.layers) + 1):
                kept = states
        at = torch.arange(len(ids), device=ids.device)[:, None], firsts
        last = self._layer(-1, states[at], states, buckets[at], mask[at])
        logits = self.model.classifier(self.model.pooler(last.flatten(0, 1)[:, None]))
        return logits.unflatten(0, firsts.shape), kept

    def _layer(
        self, depth: int, asking: Tensor, states: Tensor, buckets: Tensor, mask: Tensor
    ) -> Tensor:
        layer = self.layers[depth]
        attention = layer.attention.self
        query = self._heads(attention.query_proj(asking))
        key = self._heads(attention.key_proj(states))
        value = self._heads(attention.value_proj(states))
        # Short texts reach few of the relative positions, and only those are multiplied.
        used = slice(int(buckets.min()), int(buckets.max()) + 1)
        index = (buckets - used.start)[:, None].expand(-1, query.shape[1], -1, -1)
        position_query, position_key = self.projected[depth]
        bias = (query @ position_key[..., used]).gather(-1, index)
        bias += (position_query[:, used] @ key.mT).gather(-2, index)
        scale = (3 * query.shape[-1]) ** -0.5
        bias = torch.add(mask[:, None], bias, alpha=scale, out=bias)
        mixed = scaled_dot_product_attention(query, key, value, bias, scale=scale)
        attended = layer.attention.output(mixed.transpose(1, 2).flatten(2), asking)
        return layer.output(layer.intermediate(attended), attended)

    def _heads(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.model.config.num_attention_heads, -1)).transpose(-2, -3)
