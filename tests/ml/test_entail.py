from dataclasses import replace

import numpy as np
import pytest
from django.conf import settings
from scipy import sparse
from scipy.special import softmax

from benchmarks.store import FileStore
from ml.data import AskedTopic, Example, ParsedPost
from ml.models.base import CannotTrain, Context
from ml.models.entail import model as entail
from ml.models.entail.hypotheses import pairs_of, wordings
from ml.models.entail.model import Entail
from ml.models.entail.votes import Votes
from ml.models.linear import calibration, ridge
from ml.models.linear.decision_weights import decision_weights
from ml.models.linear.heads import Case
from ml.readers import Encoders
from ml.runs.model_selection import Chooser
from ml.runs.pipeline import run
from ml.runs.system import System
from ml.runs.trials import Experiment
from ml.text.lexicon import load_lexicon
from tests.codebooks import make_codebook
from tests.ml.parsed import parse

# Not in the order of the values, nor of the alphabet.
SIDES = {"against": "The author opposes buses.", "for": "The author supports buses."}
CODEBOOK = make_codebook(SIDES, ("buses",), has_topics=True)
WORDS = {
    "for": ["great", "wonderful", "excellent", "superb", "lovely", "brilliant"],
    "against": ["awful", "terrible", "useless", "horrible", "dreadful", "disgusting"],
}
OPINIONS = {"for": "support", "against": "oppose"}


def example(number):
    side = ("for", "against")[number % 2]
    text = f"Buses are {WORDS[side][number // 2]}."
    post = ParsedPost(number, text, text, replace(parse(text)), (AskedTopic("bus", ("bus",)),))
    opinion = OPINIONS[side]
    return Example(post, {"stance": side, "topic:bus": opinion, "target:buses": opinion})


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    store = FileStore(tmp_path_factory.mktemp("entail") / "outputs")
    return Context(CODEBOOK, load_lexicon(), Encoders(store, entailment=settings.ENTAILMENT_MODEL))


@pytest.fixture
def examples():
    return [example(number) for number in range(12)]


def values(prediction):
    return {key: answer.value for key, answer in prediction.items()}


def test_every_group_is_answered_from_no_labels(context, examples):
    posts = [it.post for it in examples]
    system = run(Experiment(context, [], [], lambda: posts), Chooser()).system
    predictions = system.predict(posts)
    assert list(map(values, predictions)) == [it.consensus for it in examples]
    assert {answer.model for it in predictions for answer in it.values()} == {"entail"}


def test_the_fast_model_answers_what_is_not_encoded_and_both_survive_saving(context, examples):
    study = Experiment(
        context, examples[:4], examples[10:], lambda: [it.post for it in examples[4:]]
    )
    outcome = run(study, Chooser("entail"))
    scores = outcome.report.groups["stance"].classifiers
    assert [it.name for it in scores] == ["entail", "entail-fast"]
    # Only the teacher's answers on unlabelled posts tell the fast model what these words mean.
    texts = ["So lovely.", "So dreadful."]
    posts = [examples[0].post, *(ParsedPost(20, text, text, parse(text)) for text in texts)]
    predictions = outcome.system.predict(posts)
    assert [(it["stance"].model.split("+")[0], it["stance"].value) for it in predictions] == [
        ("entail", "for"),
        ("entail-fast", "for"),
        ("entail-fast", "against"),
    ]
    again = System.from_bytes(outcome.system.to_bytes(), context).predict(posts)
    for before, after in zip(predictions, again, strict=True):
        assert values(before) == values(after)
        assert all(
            np.allclose(before[key].probabilities, after[key].probabilities) for key in after
        )


def test_labels_overrule_the_sentences(context, examples):
    swapped = make_codebook({"for": SIDES["against"], "against": SIDES["for"]})
    model, posts = (
        Entail("stance", replace(context, codebook=swapped)),
        [it.post for it in examples],
    )
    model.encode(posts)
    model.fit([])
    assert model.predict(posts[:1])[0]["stance"].argmax() == 1
    model.fit(examples[2:])
    assert [it["stance"].argmax() for it in model.predict(posts[:2])] == [0, 1]


def test_labels_of_one_side_do_not_silence_the_other(context, examples):
    model, posts = Entail("stance", context), [it.post for it in examples]
    model.encode(posts)
    model.fit(examples[:4:2])
    assert model.decide(posts[:2], model.predict(posts[:2])) == [
        {"stance": "for"},
        {"stance": "against"},
    ]


def test_labels_that_miss_a_rare_side_do_not_lose_the_posts_that_read_as_it(context):
    """One post in ten reads as `against`, and none of those is among the labelled ones."""

    class Read(Entail):
        def ready(self, posts):
            return [True] * len(posts)

        def features(self, cases):
            return {}, np.array([[1.0, 0] if case.post.id % 10 else [0, 1.0] for case in cases])

    posts = [ParsedPost(number, "Buses.", str(number), parse("Buses.")) for number in range(400)]
    model = Read("stance", context)
    model.survey(posts[50:])
    model.fit([Example(post, {"stance": "for"}) for post in posts[:50] if post.id % 10])
    found = model.decide(posts[:2], model.predict(posts[:2]))
    assert found == [{"stance": "against"}, {"stance": "for"}]


def test_a_run_that_must_not_wait_runs_no_slow_encoder(context, examples, tmp_path):
    empty = replace(context, encoders=replace(context.encoders, store=FileStore(tmp_path / "new")))
    chooser = Chooser("entail", wait_for_encoders=False)
    with pytest.raises(CannotTrain, match="Too few posts are encoded"):
        run(Experiment(empty, examples), chooser)
    assert chooser.wants_encoding


def test_with_no_model_the_paper_s_systems_answer_and_the_report_says_why(
    context, examples, tmp_path
):
    encoders = Encoders(FileStore(tmp_path / "new"), entailment=str(tmp_path))
    missing = replace(context, codebook=make_codebook(SIDES), encoders=encoders)
    report = run(Experiment(missing, examples), Chooser()).report
    assert report.groups["stance"].choice.entrants == ["unigram", "crdd", "crdd-ext1"]
    assert f"entail (stance). The model {tmp_path} could not be loaded" in report.notes[0]


def test_an_edited_side_changes_only_its_own_pairs(examples):
    edited = make_codebook(SIDES | {"for": "The author likes buses."}, ("buses",), has_topics=True)
    groups, post = ["stance", "topic", "target"], examples[0].post
    new = set(pairs_of(post, edited, groups)) - set(pairs_of(post, CODEBOOK, groups))
    assert [pair.hypothesis for pair in new] == ["The author likes buses."]


@pytest.mark.parametrize(
    ("sentence", "claims"),
    [
        ("The author thinks that cars and vans should go.", ["Cars and vans should go."]),
        ("The author cycles, and thinks cars stink.", ["Cars stink.", "The author cycles."]),
        ("The author supports the bus tax.", ["The bus tax is good."]),
        ("The author is against cars", ["Cars is bad."]),
        ("The author believes in buses.", []),
        ("Cars should stay.", []),
    ],
)
def test_a_side_is_also_put_as_its_claim(sentence, claims):
    assert wordings(make_codebook({"for": sentence}), "stance") == ((sentence, *claims),)


def test_held_out_scores_are_those_of_a_fit_without_the_group():
    random = np.random.default_rng(0)
    rows, targets = random.normal(size=(9, 5)).astype("f4"), np.eye(3)[np.arange(9) % 3]
    groups = np.array(list("aabcccdef"))
    _, held_out = ridge.fit_ridge(sparse.csr_array(rows), rows @ rows.T, {}, targets, groups)
    for group in groups:
        kept, wanted = rows[groups != group], targets[groups != group] - 1 / 3
        weights = np.linalg.solve(kept.T @ kept + ridge.PENALTY * np.eye(5), kept.T @ wanted)
        assert np.allclose(held_out[groups == group], rows[groups == group] @ weights, atol=1e-5)


def test_calibration_finds_the_true_probabilities():
    random = np.random.default_rng(0)
    evidence = random.normal(size=(2, 5000, 3))
    true = softmax(0.5 * evidence[0] + [1, 0, 0], axis=1)
    fitted = calibration.calibrate(evidence, random.multinomial(1, true))
    assert np.abs(calibration.probabilities(fitted, evidence) - true).mean() < 0.02


def test_decisions_favour_a_rare_value_only():
    rare = np.linspace(0.01, 0.45, 50)
    common, favoured = decision_weights(np.column_stack([1 - rare, rare]), 2)
    assert favoured > common
    even = np.linspace(0.1, 0.9, 50)
    assert np.allclose(decision_weights(np.column_stack([1 - even, even]), 2), 1)


def voters(count):
    """Supporters of the tax are for. Opinions on the park say nothing, and the zoo has one."""
    found = []
    for number in range(count):
        side = ("for", "against")[number % 2]
        given = {"topic:tax": OPINIONS[side], "topic:park": ("support", "oppose")[number // 2 % 2]}
        given |= {} if number else {"topic:zoo": "support"}
        opinions = {key: np.eye(3)[int(value == "oppose")] for key, value in given.items()}
        found.append(
            Example(ParsedPost(number, "", "", None, opinions=opinions), given | {"stance": side})
        )
    return found


def test_a_rule_s_vote_grows_with_its_evidence():
    few, many = (Votes.learn(voters(count), ["for", "against"]) for count in (4, 40))
    assert many.questions == ["topic:tax", "topic:park"]
    assert 0 < few.weights[0, 0] < many.weights[0, 0] < 0.5
    assert np.allclose(many.weights[2:], 0)


def test_a_training_post_s_own_label_has_no_say_in_its_vote():
    examples = voters(200)
    flipped = [replace(examples[0], consensus=examples[0].consensus | {"stance": "against"})]
    before, after = (
        Votes.learn([*first, *examples[1:]], ["for", "against"])
        for first in (examples[:1], flipped)
    )
    assert not np.allclose(before.weights, after.weights, atol=1e-3)
    assert np.allclose(before.left_out[0], after.left_out[0], atol=1e-3)


@pytest.mark.slow
def test_the_multilingual_model_s_posts_are_ready_only_with_their_vectors(
    context, examples, monkeypatch
):
    posts = [it.post for it in examples]
    context = replace(
        context, encoders=replace(context.encoders, sentence=settings.SENTENCE_ENCODER)
    )
    model = entail.Entail("stance", context)
    model.encode(posts)
    monkeypatch.setattr(entail, "is_read_with_vectors", lambda name: True)
    model.encode(posts[1:])
    assert model.ready(posts[:3]) == [False, True, True]
    assert model.encoder_names() == [settings.ENTAILMENT_MODEL, settings.SENTENCE_ENCODER]
    model.fit(examples[1:9])
    assert "sentence" in model.features([Case(posts[1], "stance")])[0]
    found = model.decide(posts[9:], model.predict(posts[9:]))
    assert [it["stance"] for it in found] == ["against", "for", "against"]
