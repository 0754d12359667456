from dataclasses import replace

import numpy as np
import pytest

from benchmarks.store import FileStore
from ml.data import AskedTopic, Example, ParsedPost
from ml.models.base import CannotTrain, Context
from ml.readers import Encoders
from ml.runs.model_selection import Chooser
from ml.runs.pipeline import run
from ml.runs.report import CROSS_VALIDATION, TEST
from ml.runs.system import System
from ml.runs.trials import Experiment
from ml.text.lexicon import load_lexicon
from tests.codebooks import make_codebook
from tests.ml.parsed import parse

SIDES = {"against": "The author wants cars.", "for": "The author wants no cars."}
FRAMES = {"for": "I love the tax.", "against": "I hate the tax."}
OPINIONS = {"for": "support", "against": "oppose"}


def example(number, side=None, text=None):
    side = side or ("for", "against")[number % 2]
    text = text or FRAMES[side]
    post = ParsedPost(number, text, str(number), parse(text), (AskedTopic("tax", ("tax",)),))
    return Example(post, {"stance": side, "topic:tax": OPINIONS[side]})


def examples(count, start=0):
    return [example(number) for number in range(start, start + count)]


@pytest.fixture
def context(tmp_path):
    """Its encoders cannot be loaded, as on a machine with no model hub."""
    encoders = Encoders(FileStore(tmp_path / "outputs"), str(tmp_path), str(tmp_path))
    return Context(make_codebook(SIDES, has_topics=True), load_lexicon(), encoders)


@pytest.fixture
def stance_only(context):
    return replace(context, codebook=make_codebook(SIDES))


def train(context, training, test=(), forced="crdd-both", previous=None):
    chooser = Chooser(forced, wait_for_encoders=False)
    return run(Experiment(context, training, test), chooser, previous)


def flat(predictions):
    return [{key: (it.value, *it.probabilities) for key, it in p.items()} for p in predictions]


def test_crdd_both_scores_the_four_systems_and_learns_the_rules(context):
    report = train(context, examples(12), examples(30, 100)).report
    assert [it.name for it in report.ablation] == ["unigram", "crdd", "crdd-ext1", "crdd-both"]
    assert [it.gain and it.gain.value for it in report.ablation] == [None, 0, 0, 0]
    stance = report.groups["stance"]
    assert (stance.model, stance.basis, stance.score.value) == ("crdd-both", TEST, 1)
    assert stance.majority.score.value == pytest.approx(1 / 3)
    assert [(it.opinion, it.side, it.posts) for it in report.rules] == [
        ("oppose", "against", 6),
        ("support", "for", 6),
    ]
    assert report.ilp.reach.value == 1


def test_under_thirty_test_posts_the_score_is_cross_validated(context):
    stance = train(context, examples(12), examples(29, 100)).report.groups["stance"]
    assert (stance.basis, stance.score.n, stance.test_posts) == (CROSS_VALIDATION, 12, 29)


def test_the_labels_of_test_posts_change_no_prediction(context):
    test = examples(30, 100)
    swapped = [Example(it.post, example(it.post.id + 1).consensus) for it in test]
    first, second = (train(context, examples(12), posts, forced="") for posts in (test, swapped))
    assert flat(first.test) == flat(second.test)
    assert first.report.rules == second.report.rules
    assert [it.report.groups["stance"].score.value for it in (first, second)] == [1, 0]


def test_rules_are_relearned_in_each_fold(context):
    # Three posts make a rule, and none of them may profit from it when it is held out.
    others = [Example(it.post, {"stance": "against", "topic:tax": "neutral"}) for it in examples(9)]
    others = [replace(it, post=replace(it.post, topics=())) for it in others[1::2]]
    others.append(Example(example(50, "against").post, {"topic:tax": "oppose"}))
    supporters = [example(number, "for") for number in (20, 21, 22)]
    report = train(context, others + supporters).report
    assert len(report.rules) == 1
    assert report.ilp.reach.value <= 1 / 8


@pytest.mark.parametrize(("opinion_follows_text", "live"), [(True, True), (False, False)])
def test_the_ilp_is_live_unless_cross_validation_finds_it_worse(
    context, opinion_follows_text, live
):
    # Posts with no stance teach the topic classifier to agree with the rules, or to defy them.
    topical = [
        Example(
            it.post, {"topic:tax": example(n + opinion_follows_text + 1).consensus["topic:tax"]}
        )
        for n, it in enumerate(examples(60, 100))
    ]
    outcome = train(context, examples(10) + topical, forced="crdd-topic")
    assert outcome.report.rules
    assert outcome.report.ilp.live == bool(outcome.system.rules) == live
    assert outcome.report.groups["stance"].score.value == 1


def test_out_of_fold_answers_have_not_seen_a_copy_of_the_post(stance_only):
    text = "I hate the tax. Wombats juggle purple spoons."
    copies = [example(number, "for", text) for number in range(50, 55)]
    copies = [replace(it, post=replace(it.post, group="same")) for it in copies]
    outcome = train(stance_only, examples(10) + copies)
    assert outcome.system.predict([copies[0].post])[0]["stance"].value == "for"
    assert {it["stance"].value for it in outcome.out_of_fold[10:]} == {"against"}


def test_each_probability_belongs_to_its_value(context):
    system = train(context, examples(8)).system
    [prediction] = system.predict([example(0, "against").post])
    assert (prediction["stance"].value, prediction["stance"].probabilities.argmax()) == (
        "against",
        1,
    )
    assert prediction["topic:tax"].probabilities.argmax() == 1


def test_a_stored_system_predicts_the_same(context):
    system = train(context, examples(8)).system
    posts = [example(0, text="The tax is a fine idea, I think.").post, example(1).post]
    assert flat(System.from_bytes(system.to_bytes(), context).predict(posts)) == flat(
        system.predict(posts)
    )


def test_five_of_one_answer_and_one_of_another_train(context):
    training = [example(number, "for") for number in range(5)] + [example(5, "against")]
    outcome = train(context, training)
    assert set(outcome.report.groups) == {"stance", "topic"}
    assert all(np.isclose(it["stance"].probabilities.sum(), 1) for it in outcome.out_of_fold)


def test_a_single_class_says_what_is_missing(stance_only):
    with pytest.raises(CannotTrain, match=r"every answer is “for”.*“against”"):
        train(stance_only, [example(number, "for") for number in range(5)])


def test_a_group_without_labels_leaves_a_note_and_the_rest_trains(context):
    training = [Example(it.post, {"stance": it.consensus["stance"]}) for it in examples(6)]
    report = train(context, training).report
    assert list(report.groups) == ["stance"]
    assert "no model for topic questions" in report.notes[0]


def test_disputed_posts_train_and_are_left_out_of_the_score(stance_only):
    disputed = Example(example(9).post, {}, ({"stance": "for"}, {"stance": "against"}))
    stance = train(stance_only, [*examples(8), disputed]).report.groups["stance"]
    assert (stance.training_posts, stance.score.n, stance.left_out) == (9, 8, 1)
    assert stance.single_answers.n == 9
    assert stance.single_answers.value < stance.score.value


def test_the_choice_is_made_again_when_the_labels_double(stance_only):
    report, chosen_at = None, []
    for count in (6, 11, 12):
        report = train(stance_only, examples(count), forced="", previous=report).report
        chosen_at.append(report.groups["stance"].choice.training_posts)
    assert chosen_at == [6, 6, 12]


def test_the_ilp_explains_what_it_changed(context):
    # The post's other words pull it one way and its sentence on the tax the other.
    padding = {
        "for": "Trams are quiet, clean, quick.",
        "against": "Shops need drivers, vans, jobs.",
    }
    training = [
        example(number, side, f"{FRAMES[side]} {padding[side]}")
        for number, side in enumerate(["for", "against"] * 8)
    ]
    torn = f"{FRAMES['for']} {padding['against']}"
    training += [
        Example(example(40 + n, text=FRAMES[side]).post, {"topic:tax": OPINIONS[side]})
        for n, side in enumerate(["for", "against"] * 20)
    ]
    test = [example(number, "for", torn) for number in range(100, 130)]
    ilp = train(context, training, test).report.ilp
    assert (ilp.changed, ilp.corrected, ilp.spoilt) == (30, 30, 0)
    change = ilp.changes[0]
    assert (change.before, change.after) == ("against", "for")
    assert max(change.reasons, key=lambda reason: reason[1])[0].opinion == "support"


def test_an_encoder_that_cannot_load_leaves_a_note(context):
    context = replace(context, codebook=make_codebook(SIDES, targets=("tax",)))
    training = [
        Example(
            it.post, {"stance": it.consensus["stance"], "target:tax": it.consensus["topic:tax"]}
        )
        for it in examples(6)
    ]
    report = run(Experiment(context, training), Chooser("mtl")).report
    assert list(report.groups) == ["stance"]
    assert any(
        "mtl (target)" in note and context.encoders.sentence in note for note in report.notes
    )
