import numpy as np
import pytest
import torch
import transformers
from django.conf import settings

from ml.readers import EIGHT_BITS, int8
from ml.readers import inference as module
from ml.readers.deberta import Deberta, Tokens
from ml.readers.inference import Inference, inference
from ml.readers.loading import hardware
from ml.readers.outputs import EncoderUnavailable, TextPair

TEXT = "The buses are clean and quick, and I would gladly pay more tax for them."
FOR, AGAINST = "The author supports buses.", "The author opposes buses."


@pytest.fixture
def model():
    return inference(settings.ENTAILMENT_MODEL)


def close(found, expected):
    return np.allclose(found, expected, atol=1e-3 if hardware()[1] == torch.float32 else 0.5)


def through_the_library(name, monkeypatch):
    """As a model of another family is read."""
    monkeypatch.setattr(Deberta, "fits", lambda config: False)
    return Inference(name)


def test_our_forward_pass_and_the_plain_path_give_the_library_s_logits(model, monkeypatch):
    plain = through_the_library(settings.ENTAILMENT_MODEL, monkeypatch)
    tokens = plain.tokenizer(TEXT * 10, FOR, return_tensors="pt")
    expected = plain.model(**tokens).logits[0].float().numpy()
    ids = tokens["input_ids"]
    positions, sees = torch.arange(ids.shape[1])[None], (ids[:, :, None] + ids[:, None]) >= 0
    logits, _ = model.model(Tokens(ids, positions, sees, positions[:, :1]))
    assert close(logits[0, 0].float().numpy(), expected)
    [output] = plain.read([TextPair(TEXT * 10, FOR)]).values()
    assert close(output[0], expected[0] - expected[1])


def test_a_name_may_say_which_layers_states_are_kept(model, monkeypatch):
    name, pair = f"{settings.ENTAILMENT_MODEL}#layer3", TextPair(TEXT, FOR)
    found, usual = Inference(name).read([pair])[pair], model.read([pair])[pair]
    assert found[0] == usual[0] and np.corrcoef(found[1:], usual[1:])[0, 1] < 0.9
    plain = through_the_library(name, monkeypatch).read([pair, TextPair(TEXT * 2, AGAINST)])
    assert np.corrcoef(found[1:], plain[pair][1:])[0, 1] > 0.95
    with pytest.raises(EncoderUnavailable, match="must be from 1 to 11"):
        Inference(f"{settings.ENTAILMENT_MODEL}#layer12")


def test_eight_bits_keep_the_outputs_with_the_kernels_and_without(model, monkeypatch):
    texts = [TEXT, "I hate buses.", "Nobody needs a car here!", "🚀", "We must stop the new tax."]
    pairs = [TextPair(text, it) for text in texts for it in (FOR, AGAINST)]

    def read(reader):
        rows = np.array([reader.read(pairs[n : n + 2])[pairs[n]] for n in range(0, 10, 2)])
        return (rows - rows.mean(axis=0)).ravel()

    exact, rounded = read(model), read(Inference(settings.ENTAILMENT_MODEL + EIGHT_BITS))
    monkeypatch.setattr(int8, "has_kernels", lambda device: False)  # as on a GPU
    imitated = read(Inference(settings.ENTAILMENT_MODEL + EIGHT_BITS))
    assert np.corrcoef([exact, rounded, imitated]).min() > 0.98
    assert not np.array_equal(exact, imitated)


@pytest.mark.parametrize("activate", [torch.nn.Identity(), torch.nn.GELU()])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_huge_channel_or_token_costs_the_others_no_precision(activate, dtype):
    torch.manual_seed(0)
    linear, rows = torch.nn.Linear(256, 64).requires_grad_(False), torch.randn(200, 256)
    rows[:, 7] *= 100
    linear.weight[:, 7] /= 100
    rows[100] *= 1000
    rows[101] = 0
    rows = activate(rows)
    expected = linear(rows)
    found = int8.rounded(linear, rows[:100], "cpu").to(dtype)(rows.to(dtype))
    errors = (found - expected).norm(dim=1) / expected.norm(dim=1)
    assert errors[:100].max() < 0.05 and errors[101:].max() < 0.05


def test_an_output_does_not_depend_on_what_else_is_asked(model, monkeypatch):
    monkeypatch.setattr(module, "HYPOTHESES_A_ROW", 2)
    pairs = [TextPair(TEXT, it) for it in (FOR, "Tax is good.", "Cars are bad.", AGAINST)]
    together = model.read([*pairs, TextPair(TEXT[:-6], FOR)])
    for pair in (pairs[0], pairs[-1]):
        assert close(together[pair], model.read([pair])[pair])
    assert together[pairs[0]][0] > together[pairs[-1]][0]


def test_a_long_text_is_read_whole_in_equal_windows(model):
    [windows] = model.windows(["bus " * 700 + "tax"]).values()
    assert [len(window) for window in windows] == [233, 234, 234]
    assert model.tokenizer.decode(windows[-1][-1:]) == "tax"


def test_a_very_long_text_keeps_its_start_and_its_end(model):
    [windows] = model.windows(["bus " * 900 + "car " * 5000 + "tax " * 300]).values()
    words = [set(model.tokenizer.decode(window).split()) for window in windows]
    assert words == [{"bus"}, {"bus"}, {"bus"}, {"tax"}]


def test_the_end_of_a_long_text_counts(model, monkeypatch):
    monkeypatch.setattr(module, "WINDOW", 8)
    start = "It rained in town on Monday morning. "
    pairs = [TextPair(start + end, FOR) for end in ("I love buses.", "I hate buses.")]
    found = model.read(pairs)
    assert found[pairs[0]][0] > found[pairs[1]][0]


def test_odd_texts_give_finite_outputs(model):
    pairs = [TextPair(text, it) for text in ("\u200b", "🚀", "a [SEP] b") for it in (FOR, "\u200b")]
    assert all(np.isfinite(row).all() for row in model.read(pairs).values())


def test_a_model_with_no_label_for_entailment_is_refused(model, tmp_path):
    sizes = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "vocab_size": 9}
    config = transformers.BertConfig(intermediate_size=4, **sizes)
    transformers.BertForSequenceClassification(config).save_pretrained(tmp_path)
    model.tokenizer.save_pretrained(tmp_path)
    with pytest.raises(EncoderUnavailable, match="no label for entailment"):
        Inference(str(tmp_path))
