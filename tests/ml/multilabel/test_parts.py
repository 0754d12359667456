from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import ttest_ind

from ml.data import AskedTopic, Example
from ml.models.base import CannotTrain
from ml.models.multilabel import analyses, ridge
from ml.models.multilabel.decisions import best_f1, best_jaccard, f1_stakes
from ml.models.multilabel.labels import Labels
from ml.models.multilabel.together import together
from ml.models.multilabel.topic_tags import tag_study
from ml.runs.active_learning import priorities
from ml.runs.trials import Experiment
from tests.ml.multilabel import cases
from tests.ml.multilabel.cases import examples, post


@pytest.fixture
def context(tmp_path):
    return cases.context(tmp_path, "unused")


def test_a_half_answered_post_is_shared_among_the_combinations_that_fit():
    answers = [("yes", "no")] * 3 + [("yes", "yes"), ("no", "no"), ("yes",)]
    posts = [Example(post(0, ""), dict(zip("ab", it, strict=False))) for it in answers]
    combinations, weights = Labels.of(posts, "ab", ("yes", "no")).powerset()
    assert combinations.tolist() == [[0, 1], [0, 0], [1, 1]]
    assert weights[-1].tolist() == [0.75, 0.25, 0]


def test_the_best_expected_jaccard_can_be_the_least_likely_set():
    sets = np.array([[1, 0], [0, 1], [1, 1]], bool)
    # Either single tag expects 0.36 + 0.28 / 2; both expect 0.72 / 2 + 0.28.
    assert best_jaccard(np.array([[0.36, 0.36, 0.28], [0.8, 0.1, 0.1]]), sets).tolist() == [2, 0]


def test_f1_takes_a_side_that_is_nearly_as_likely_as_neutral():
    probabilities = np.array([[[0.4, 0.1, 0.5]]] * 10 + [[[0.02, 0.02, 0.96]]] * 10)
    assert best_f1(probabilities, f1_stakes(probabilities))[[0, -1], 0].tolist() == [0, 2]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_left_out_scores_are_those_of_fitting_without_the_row(form):
    rows, targets = np.split(np.random.default_rng(0).normal(size=(8, 7)), [5], axis=1)
    without = ridge.LeaveOneOutRidge.fit(form(rows[1:]), targets[1:])
    expected = ridge.outputs(rows[0], without.weights)
    assert ridge.LeaveOneOutRidge.fit(form(rows), targets).left_out[0] == pytest.approx(
        expected, abs=1e-5
    )


def test_in_blocks_a_row_still_has_no_say_in_its_own_score(monkeypatch):
    monkeypatch.setattr(ridge, "BLOCK", 4)
    rows, targets = np.split(np.random.default_rng(0).normal(size=(10, 14)), [12], axis=1)
    before = ridge.LeaveOneOutRidge.fit(rows, targets).left_out
    targets[0] += 10
    after = ridge.LeaveOneOutRidge.fit(rows, targets).left_out
    assert after[0] == pytest.approx(before[0], abs=1e-4)
    assert after[1] != pytest.approx(before[1], abs=1e-4)


def test_phi_is_the_correlation_over_posts_that_answer_both():
    first, second = [1, 1, 1, 0, 0, 0], [1, 1, 0, 0, 0, 1]
    posts = [
        {"tag:a": "yes" if a else "no", "tag:b": "yes" if b else "no"}
        for a, b in zip(first, second, strict=True)
    ]
    [pair] = together([*posts, {"tag:a": "yes"}]).pairs
    assert (pair.n, pair.both, pair.expected) == (6, 2, 1.5)
    assert pair.phi == pytest.approx(np.corrcoef(first, second)[0, 1])
    assert together([]).pairs == []


def annotated(number, topics, *answers):
    asked = tuple(AskedTopic(name, (name,)) for name in topics)
    return Example(replace(post(number, "text"), topics=asked), {}, answers)


def test_each_complete_annotation_is_a_row_of_the_common_tags(context):
    both = {"topic:tax": "support", "topic:bus": "oppose"}
    training = [annotated(n, ["tax", "bus"], both, both, {"topic:tax": "oppose"}) for n in (0, 1)]
    training += [annotated(2, ["tax"], {"topic:tax": "support"})]
    training += [annotated(3, ["bus"], {"topic:bus": "neutral"})]
    test = [annotated(n, ["tax", "bus"], both, both) for n in range(10, 30)]
    study = tag_study(Experiment(context, training, test))
    assert study.context.codebook.names("tag") == ["supports tax"]  # test posts do not count
    assert [it.consensus["tag:supports tax"] for it in study.training] == ["yes"] * 5 + ["no"]
    assert study.test == []  # 40 rows, but only 20 posts
    with pytest.raises(CannotTrain, match="5 times"):
        tag_study(Experiment(context, training[:2]))


def spread(scores):
    return analyses.Spread("model", 10, scores, np.mean(scores), np.std(scores, ddof=1))


def test_welch_is_scipys_test_and_undefined_without_variance():
    first, second = [0.5, 0.52, 0.55, 0.49], [0.4, 0.6, 0.3]
    found = analyses.welch(spread(first), spread(second))
    assert found.p == pytest.approx(ttest_ind(first, second, equal_var=False).pvalue)
    assert found.difference == pytest.approx(0.515 - 1.3 / 3)
    assert analyses.welch(spread([1, 1]), spread([1, 1])).p is None


def test_a_split_keeps_duplicates_on_one_side():
    twice = examples("tag", 20) * 2
    training, held_out = analyses.random_split(twice, 3)
    assert (len(training), len(held_out)) == (32, 8)
    assert not {it.post.group for it in training} & {it.post.group for it in held_out}


def test_thirty_splits_tell_a_model_from_the_majority(context):
    models, seen = {"powerset-tfidf": {}, "majority": {}}, []
    study = Experiment(context, examples("tag", 25))
    found = analyses.resampled_splits(study, "tag", models, lambda *step: seen.append(step))
    assert [(len(it.scores), it.training_posts) for it in found.models] == [(30, 20)] * 2
    [test] = found.tests
    assert test.difference > 0.3
    assert test.p < 0.001
    assert seen == [(done, 60) for done in range(60)]


def test_a_learning_curve_rises_and_needs_ten_posts(context):
    models = {"powerset-tfidf": {}}
    points = analyses.learning_curves(
        Experiment(context, examples("tag", 25)), "tag", models
    ).models
    assert [it.training_posts for it in points] == [2, 5, 10, 15, 20]
    assert points[0].mean < points[-1].mean
    with pytest.raises(CannotTrain, match="at least 10"):
        analyses.learning_curves(Experiment(context, examples("tag", 9)), "tag", models)


def test_the_least_sure_post_comes_first_and_many_tags_count_as_one_question():
    sure, torn = np.array([1.0, 0.0]), np.full(3, 1 / 3)
    tags = {f"tag:{number}": sure for number in range(10)}
    found = priorities([{"stance": sure, **tags}, {"stance": torn, **tags}, {}])
    assert found == pytest.approx([1, 0.5, 1])
    assert priorities([{"stance": np.array([0.9, 0.1])}]) == pytest.approx([0.531], abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_posts_that_look_alike_do_not_all_get_one_rare_answer(seed):
    probabilities = np.random.default_rng(seed).dirichlet([20, 30, 60], (220, 2))
    answers = best_f1(probabilities, f1_stakes(probabilities))
    assert (np.eye(3)[answers].mean(axis=0)[:, :2] < 0.8).all()
