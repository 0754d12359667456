from dataclasses import replace

import numpy as np
import pytest

from ml.data import Example
from ml.models.base import CannotTrain
from ml.models.registry import model_class
from ml.readers.sentence_encoder import SentenceEncoder
from ml.runs.model_selection import Chooser
from ml.runs.pipeline import run
from ml.runs.system import System
from ml.runs.trials import Experiment
from tests.codebooks import make_codebook
from tests.ml.multilabel import cases
from tests.ml.multilabel.cases import SIX, examples, post, texts, truth

every_model = pytest.mark.parametrize("name", sorted({*SIX, "powerset-tfidf"}))
ONE_TAG = make_codebook(tags={"sure": "The author is sure."})
both_groups = pytest.mark.parametrize("group", ["tag", "target"])


@pytest.fixture
def context(tmp_path, small_encoder):
    return cases.context(tmp_path, small_encoder)


def fit(context, group, name, training):
    return System({group: [Experiment(context, []).fitter(group, name)(training)]})


def values(prediction):
    return {key: answer.value for key, answer in prediction.items()}


def assert_whole(prediction, context, group):
    assert list(prediction) == context.codebook.questions(group)
    for answer in prediction.values():
        assert answer.value in context.codebook.values(group)
        assert answer.probabilities.min() >= 0
        assert answer.probabilities.sum() == pytest.approx(1)


@every_model
@both_groups
def test_each_probability_belongs_to_its_class_and_survives_saving(context, group, name):
    """Among the tags are one with no positive and a post with none."""
    system = fit(context, group, name, examples(group, 60))
    posts = [post(100, f"{text} 1") for text in texts(group)]
    loaded = System.from_bytes(system.to_bytes(), context).predict(posts)
    for text, before, after in zip(texts(group), system.predict(posts), loaded, strict=True):
        assert values(before) == values(after) == truth(group, text)
        for key, answer in before.items():
            assert context.codebook.values(group)[answer.probabilities.argmax()] == answer.value
            assert after[key].probabilities == pytest.approx(answer.probabilities)


@every_model
def test_an_unseen_combination_and_odd_texts_are_answered(context, name):
    half_answered = Example(post(2, "plain"), {"tag:unused": "no"})
    system = fit(context, "tag", name, [*examples("tag", 2), half_answered])
    odd = ["sure maybe", "🚀", "two\nlines", "__label__0 <label>1 </s> [SEP]", "long " * 600]
    for prediction in system.predict([post(100, text) for text in odd]):
        assert_whole(prediction, context, "tag")
    assert system.predict([]) == []


@pytest.mark.parametrize("name", ["ft-br", "mtl", "mtl-xld"])
def test_a_model_with_an_output_for_each_tag_ignores_a_missing_answer(context, name):
    training = examples("tag", 64)
    for index in range(16, 64, 4):  # three in four of the posts that say "sure" alone
        training[index] = replace(training[index], consensus={"tag:maybe": "no"})
    [prediction] = fit(context, "tag", name, training).predict([post(100, "sure 1")])
    assert prediction["tag:sure"].value == "yes"


@every_model
@both_groups
def test_one_half_answered_and_disputed_post_is_enough(context, group, name):
    first, second = context.codebook.questions(group)[:2]
    answers = tuple({first: value} for value in context.codebook.values(group)[:2])
    system = fit(context, group, name, [Example(post(0, "sure"), {}, answers)])
    [prediction] = system.predict([post(1, "sure")])
    assert_whole(prediction, context, group)
    assert prediction[second].value == context.codebook.values(group)[-1]


@every_model
def test_no_labels_are_a_reason_not_a_crash(context, name):
    with pytest.raises(CannotTrain, match="No training post has an answer"):
        fit(context, "tag", name, examples("target", 3))


@pytest.mark.parametrize("name", ["ft-lp", "mtl-xld"])
def test_a_seed_fixes_the_fit(context, name):
    def probabilities(seed):
        system = fit(replace(context, seed=seed), "tag", name, examples("tag", 8))
        return system.predict([post(9, "sure")])[0]["tag:sure"].probabilities.tolist()

    assert probabilities(1) == probabilities(1) != probabilities(2)


def test_tuning_finds_that_word_order_matters(context):
    orders = {"yes": "sure not", "no": "not sure"}
    training = [
        Example(post(number, text), {"tag:sure": value})
        for number, (value, text) in enumerate([*orders.items()] * 25)
    ]
    model = model_class("ft-br")("tag", replace(context, codebook=ONE_TAG))
    assert model.tune(training) == {"ngrams": 2}
    assert model.tune(training[:10]) == {"ngrams": 1}


def test_the_weight_of_the_loss_reaches_the_network(context):
    def probability(name, settings=None):
        model = Experiment(context, []).fitter("tag", name, settings)(examples("tag", 8))
        return model.predict([post(9, "sure")])[0]["tag:sure"][0]

    assert probability("mtl-xld", {"alpha": 0}) == probability("mtl") != probability("mtl-xld")


@pytest.mark.slow
def test_without_an_encoder_the_others_train_and_a_note_says_why(tmp_path):
    context = cases.context(tmp_path, str(tmp_path), ONE_TAG)
    training = [
        replace(it, consensus={"tag:sure": it.consensus["tag:sure"]}) for it in examples("tag", 9)
    ]
    report = run(Experiment(context, training), Chooser()).report
    trained = [it.name for it in report.groups["tag"].choice.candidates]
    assert trained == ["ft-br", "ft-lp", "powerset-tfidf"]
    [note] = report.notes
    assert "mtl-xld" in note
    assert f"{tmp_path} could not be loaded" in note


def test_vectors_are_stored_and_do_not_depend_on_their_batch(tmp_path, small_encoder):
    one, other = (
        SentenceEncoder(cases.context(tmp_path / name, small_encoder).encoders) for name in "ab"
    )
    alone = one.vectors(["sure"])
    assert alone.shape == (1, 3, 32)
    assert one.stored(["sure", "maybe"]) == [True, False]
    np.testing.assert_allclose(other.vectors(["i love the bus", "sure"])[1:], alone, atol=0.03)
