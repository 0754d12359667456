"""Loads a transformer by name or from a folder, once for each process, on the best device."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
import transformers

from ml.readers.downloads import explaining_failure, on_the_hub, reach_hub

# Tokens in one batch, padding included. A processor is fastest while a batch fits its cache.
BATCH_TOKENS = {"cpu": 1024, "mps": 4096, "cuda": 32768}
# In characters. The tokeniser holds all of a text in memory before it truncates.
LONGEST_TOKEN = 40

# oneDNN and PyTorch's wrapper of it each keep 1,024 compiled kernels. Nearly every batch has a new
# shape, so they would hold a gigabyte that is never used again.
for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(variable, "64")


@dataclass(frozen=True)
class Transformer:
    tokenizer: Any
    model: Any

    def batches(
        self, texts: Sequence[str], pairs: Sequence[str] | None = None, *, max_tokens: int
    ) -> Iterator[tuple[list[int], Any]]:
        """Padded batches of similar length on the model's device, each with its texts' indices."""
        tokens = self.tokenizer(
            [text[: max_tokens * LONGEST_TOKEN] for text in texts],
            None if pairs is None else list(pairs),
            truncation=True,
            max_length=min(max_tokens, self.tokenizer.model_max_length),
            split_special_tokens=True,  # a post that spells "[SEP]" is only text
        )
        lengths = [len(ids) for ids in tokens["input_ids"]]
        order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
        while order:
            size = max(1, BATCH_TOKENS[self.model.device.type] // lengths[order[0]])
            indices, order = order[:size], order[size:]
            rows = {name: [column[i] for i in indices] for name, column in tokens.items()}
            yield indices, self.tokenizer.pad(rows, return_tensors="pt").to(self.model.device)


@cache
def load(name: str) -> Transformer:
    """A model's body, on the best device."""
    transformer = _find(name, classifier=False)
    transformer.model.to(*hardware())
    return transformer


def load_classifier(name: str) -> Transformer:
    """A copy of the caller's own, with its head, in memory and as precise as its file."""
    return _find(name, classifier=True)


def _find(name: str, classifier: bool) -> Transformer:
    """A download shows its progress."""
    with explaining_failure(name):
        if Path(name).is_dir():
            return _read(name, classifier, local_files_only=True)
        repository, revision = on_the_hub(name)
        with suppress(OSError):  # it is not in the cache, or only in part
            return _read(repository, classifier, revision=revision, local_files_only=True)
        reach_hub(repository, revision)
        return _read(repository, classifier, revision=revision)


def _read(name: str, classifier: bool, **source: Any) -> Transformer:
    auto = transformers.AutoModelForSequenceClassification if classifier else transformers.AutoModel
    # Reading the weights takes a second and needs no bar. A download's bar is the hub's, and stays.
    transformers.logging.set_tqdm_hook(lambda bar, args, _: bar(*args, disable=True))
    model = auto.from_pretrained(name, use_safetensors=True, dtype="auto", **source)
    if not classifier and hasattr(model, "decoder"):  # T5 and BART
        model = model.get_encoder()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
    return Transformer(tokenizer, model.eval().requires_grad_(False))


def hardware() -> tuple[str, Any]:
    """Emulated bfloat16 is slower than float32, so it is used only where the hardware has it."""
    may_use_gpu = os.environ.get("STANCELOOP_DEVICE") != "cpu"
    if may_use_gpu and torch.backends.mps.is_available():
        return "mps", torch.float32
    if may_use_gpu and torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if native else torch.float32
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "cpu", torch.bfloat16 if native else torch.float32
