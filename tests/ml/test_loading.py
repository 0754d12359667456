"""Loading encoders from a cache that the test lays out as the hub's client would."""

import numpy as np
import pytest
import transformers
from django.conf import settings
from huggingface_hub import constants

from benchmarks.store import FileStore
from ml.readers import REVISIONS, Encoders, loading
from ml.readers.outputs import EncoderUnavailable
from ml.readers.sentence_encoder import MAX_TOKENS, SentenceEncoder

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture(scope="module")
def tokenizer():
    return loading.load(settings.SENTENCE_ENCODER).tokenizer


@pytest.fixture
def cache(tokenizer, tmp_path, monkeypatch):
    """Stores a model as the newest revision of a name, with the hub out of reach."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def store(name, revision, model, **options):
        folder = tmp_path / f"models--tests--{name}"
        model.save_pretrained(folder / "snapshots" / revision, **options)
        tokenizer.save_pretrained(folder / "snapshots" / revision)
        (folder / "refs").mkdir(exist_ok=True)
        (folder / "refs" / "main").write_text(revision)

    return store


def bert(width):
    sizes = {"num_hidden_layers": 3, "num_attention_heads": 1, "intermediate_size": 4}
    return transformers.BertModel(transformers.BertConfig(hidden_size=width, **sizes))


def vectors(name, tmp_path, texts=("A bus.",)):
    return SentenceEncoder(Encoders(FileStore(tmp_path / "outputs"), name)).vectors(texts)


def test_a_cached_sharded_model_loads_offline(cache, tmp_path):
    cache("sharded", OLD, bert(4), max_shard_size="100KB")
    assert list(tmp_path.rglob("model.safetensors.index.json"))
    assert vectors("tests/sharded", tmp_path).shape == (1, 3, 4)


@pytest.mark.parametrize("kind", ["T5EncoderModel", "T5Model"])
def test_a_t5_model_gives_its_encoders_vectors(cache, tmp_path, kind):
    config = transformers.T5Config(d_model=4, d_kv=4, d_ff=4, num_layers=3, num_heads=1)
    cache(kind, OLD, getattr(transformers, kind)(config))
    found = vectors(f"tests/{kind}", tmp_path)
    assert found.shape == (1, 3, 4) and np.isfinite(found).all()


def test_a_pinned_name_keeps_its_weights_and_its_own_outputs(cache, tmp_path, monkeypatch):
    cache("pinned", OLD, bert(4))
    cache("pinned", NEW, bert(6))
    monkeypatch.setitem(REVISIONS, "tests/pinned", OLD)
    assert vectors("tests/pinned", tmp_path).shape[-1] == 4
    assert vectors(f"tests/pinned@{NEW}", tmp_path).shape[-1] == 6
    with pytest.raises(EncoderUnavailable, match="could not be loaded"):
        vectors(f"tests/pinned@{'c' * 40}", tmp_path)


def test_the_tokeniser_gets_only_the_start_of_a_long_text(tokenizer):
    lengths = []

    def counting(texts, *args, **options):
        lengths.extend(map(len, texts))
        return tokenizer(texts, *args, **options)

    counting.model_max_length, counting.pad = tokenizer.model_max_length, tokenizer.pad
    batches = loading.Transformer(counting, bert(4)).batches(
        ["bus " * 25_000] * 8, max_tokens=MAX_TOKENS
    )
    assert [batch["input_ids"].shape for _, batch in batches] == [(4, MAX_TOKENS)] * 2
    assert max(lengths) < 11_000


def test_apples_gpu_is_chosen_unless_the_operator_rules_it_out(monkeypatch):
    monkeypatch.setattr(loading.torch.backends.mps, "is_available", lambda: True)
    assert loading.hardware()[0] == "mps"
    assert "mps" in loading.BATCH_TOKENS
    monkeypatch.setenv("STANCELOOP_DEVICE", "cpu")
    assert loading.hardware()[0] == "cpu"
