import numpy as np
import pytest
import torch
import transformers
from django.conf import settings

from ml.readers import inference as module
from ml.readers.inference import Inference, inference
from ml.readers.outputs import EncoderUnavailable, TextPair

TEXT = "The buses are clean and quick, and I would gladly pay more tax for them."
FOR, AGAINST = "The author supports buses.", "The author opposes buses."


@pytest.fixture
def model():
    return inference(settings.ENTAILMENT_MODEL)


def close(model, found, expected):
    exact = model.transformer.model.dtype == torch.float32
    return np.allclose(found, expected, atol=1e-3 if exact else 0.5)


def test_our_forward_pass_and_the_plain_path_give_the_library_s_logits(model):
    tokens = model.transformer.tokenizer(TEXT * 10, FOR, return_tensors="pt")
    expected = model.transformer.model(**tokens).logits[0].float().numpy()
    ids = tokens["input_ids"]
    positions, sees = torch.arange(ids.shape[1])[None], (ids[:, :, None] + ids[:, None]) >= 0
    logits, _ = model.deberta(ids, positions, sees, positions[:, :1])
    assert close(model, logits[0, 0].float().numpy(), expected)
    plain = Inference(settings.ENTAILMENT_MODEL)
    plain.deberta = None  # as for a model of another family
    [output] = plain.read([TextPair(TEXT * 10, FOR)]).values()
    assert close(model, output[0], expected[0] - expected[1])


def test_a_name_may_say_which_layers_states_are_kept(model):
    early, pair = Inference(f"{settings.ENTAILMENT_MODEL}#layer3"), TextPair(TEXT, FOR)
    found, usual = early.read([pair])[pair], model.read([pair])[pair]
    assert found[0] == usual[0] and np.corrcoef(found[1:], usual[1:])[0, 1] < 0.9
    early.deberta = None
    assert np.corrcoef(found[1:], early.read([pair])[pair][1:])[0, 1] > 0.95
    with pytest.raises(EncoderUnavailable, match="must be from 1 to 11"):
        Inference(f"{settings.ENTAILMENT_MODEL}#layer12")


def test_an_output_does_not_depend_on_what_else_is_asked(model, monkeypatch):
    monkeypatch.setattr(module, "HYPOTHESES_A_ROW", 2)
    pairs = [TextPair(TEXT, it) for it in (FOR, "Tax is good.", "Cars are bad.", AGAINST)]
    together = model.read([*pairs, TextPair(TEXT[:-6], FOR)])
    for pair in (pairs[0], pairs[-1]):
        assert close(model, together[pair], model.read([pair])[pair])
    assert together[pairs[0]][0] > together[pairs[-1]][0]


def test_a_long_text_is_read_whole_in_equal_windows(model):
    windows = model.windows("bus " * 700 + "tax")
    assert [len(window) for window in windows] == [233, 234, 234]
    assert model.transformer.tokenizer.decode(windows[-1][-1:]) == "tax"


def test_a_very_long_text_keeps_its_start_and_its_end(model):
    windows = model.windows("bus " * 900 + "car " * 5000 + "tax " * 300)
    words = [set(model.transformer.tokenizer.decode(window).split()) for window in windows]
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
    model.transformer.tokenizer.save_pretrained(tmp_path)
    with pytest.raises(EncoderUnavailable, match="no label for entailment"):
        Inference(str(tmp_path))
