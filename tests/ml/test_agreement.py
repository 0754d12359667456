import itertools
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from ml.agreement.document import Agreement
from ml.agreement.figures import FEW_POSTS, NO_OVERLAP, NO_SPREAD, ONE_VALUE
from ml.agreement.masi import alpha_over_sets, masi_distance
from ml.agreement.ratings import Ratings
from ml.agreement.summary import Overlap, strength
from ml.answers import Answers
from ml.codebook import Codebook
from ml.questions import describe_stance
from ml.records import GIVEN

quick = settings(derandomize=True, max_examples=30, deadline=None)
answers = st.dictionaries(
    st.tuples(st.integers(0, 6), st.integers(0, 1), st.integers(0, 3)),
    st.integers(0, 2),
    min_size=20,
)


def overlap(*annotators):
    """Each annotator is a string with a digit, or a dot, for each post."""
    rows = [
        (post, 0, who, int(value))
        for who, values in enumerate(annotators)
        for post, value in enumerate(values)
        if value != "."
    ]
    return Overlap(Ratings.of(rows, 6))


def crowd(rng, posts, annotators, per_post, questions=1):
    """People who give the true value 70% of the time and else guess: kappa is 0.49."""
    rows = []
    for post in range(posts):
        truth = rng.integers(3)
        for who in rng.choice(annotators, per_post, replace=False):
            value = truth if rng.random() < 0.7 else rng.integers(3)
            rows += [(post, question, who, value) for question in range(questions)]
    return Overlap(Ratings.of(rows, 3))


def alpha_by_definition(units, distance):
    units = [unit for unit in units if len(unit) > 1]
    values = [value for unit in units for value in unit]
    within = sum(
        distance(*two) / (len(unit) - 1)
        for unit in units
        for two in itertools.permutations(unit, 2)
    )
    between = sum(distance(*two) for two in itertools.permutations(values, 2))
    return 1 - (len(values) - 1) * within / between if between else None


def test_alpha_of_krippendorffs_example_with_gaps():
    found = overlap("123321412...", "1233224125.3", ".3332342251.", "12332441251.").overall
    assert (found.n, round(found.alpha.value, 3)) == (11, 0.743)


def test_fleiss_of_ten_units_with_fourteen_raters():
    table = [
        [0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1],
        [7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7],
    ]  # fmt: skip
    found = overlap(*zip(*(np.repeat(range(5), counts) for counts in table), strict=True)).overall
    assert (round(found.fleiss.value, 3), round(found.observed.value, 3)) == (0.21, 0.378)


def test_fleiss_keeps_to_the_commonest_number_of_raters():
    found = overlap("00110", "01110", "....1").overall
    assert (found.raters, found.fleiss.n, found.alpha.n) == (2, 4, 5)
    assert found.fleiss.value == pytest.approx(7 / 15)


@quick
@given(answers)
def test_figures_match_their_definitions(given_answers):
    found = Overlap(Ratings.of([(*key, value) for key, value in given_answers.items()], 3))
    units = defaultdict(dict)
    for (post, question, who), value in given_answers.items():
        units[post, question][who] = value
    kappas, sizes = [], []
    for pair in found.by_pair():
        both = [u for u in units.values() if pair.first in u and pair.second in u]
        first, second = [u[pair.first] for u in both], [u[pair.second] for u in both]
        assert pair.confusion == confusion_matrix(first, second, labels=[0, 1, 2]).tolist()
        if len({*first, *second}) == 1:
            assert pair.cohen.value is None
            continue
        kappas.append(cohen_kappa_score(first, second))
        sizes.append(len(both))
        assert pair.cohen.value == pytest.approx(kappas[-1])
    cohen = np.average(kappas, weights=sizes) if kappas else None
    assert found.overall.cohen.value == pytest.approx(cohen)
    for question, figures in found.by_question().items():
        own = [list(unit.values()) for (_, asked), unit in units.items() if asked == question]
        assert figures.alpha.value == pytest.approx(alpha_by_definition(own, int.__ne__))


def test_no_shared_post_is_undefined():
    found = overlap("01..", "..01")
    assert found.by_pair() == [] and found.by_question() == {} and found.by_annotator() == {}
    for figure in (found.overall.cohen, found.overall.fleiss, found.overall.alpha):
        assert (figure.value, figure.n, figure.reason) == (None, 0, NO_OVERLAP)


@pytest.mark.parametrize("annotators", [2, 3])
def test_one_value_throughout_has_no_kappa(annotators):
    found = overlap(*["000000"] * annotators).overall
    assert found.observed.value == 1
    for figure in (found.cohen, found.fleiss, found.alpha):
        assert (figure.value, figure.low, figure.reason) == (None, None, ONE_VALUE)


def test_no_interval_is_claimed_without_evidence():
    assert overlap("011", "010").overall.cohen.reason == FEW_POSTS
    perfect = overlap("010101", "010101").overall.cohen
    assert (perfect.value, perfect.low, perfect.reason) == (1, None, NO_SPREAD)


def test_intervals_resample_posts_and_not_answers():
    once, repeated = (crowd(np.random.default_rng(0), 100, 2, 2, n).overall for n in (1, 5))
    assert repeated.n == 5 * once.n
    assert repeated.cohen.low == pytest.approx(once.cohen.low, abs=1e-4)


def test_intervals_cover_the_true_kappa():
    rng = np.random.default_rng(0)
    studies = [crowd(rng, 120, 3, 2).overall for _ in range(100)]
    for name in ("cohen", "fleiss", "alpha"):
        figures = [getattr(study, name) for study in studies]
        assert 88 <= sum(figure.low <= 0.49 <= figure.high for figure in figures) < 100


def test_each_annotator_is_compared_with_the_others():
    found = overlap("0000", "0001", "11..").by_annotator()
    assert [(figure.value, figure.n) for figure in found.values()] == [(0.5, 4), (0.5, 4), (0, 2)]


def masi(first, second):
    return float(masi_distance(*map(np.array, (len(first & second), len(first), len(second)))))


@pytest.mark.parametrize(
    ("first", "second", "distance"),
    [("", "", 0), ("ab", "ab", 0), ("a", "ab", 2 / 3), ("ab", "bc", 8 / 9), ("", "a", 1)],
)
def test_masi_distance(first, second, distance):
    assert masi(set(first), set(second)) == pytest.approx(distance)


@quick
@given(st.lists(st.lists(st.sets(st.integers(0, 9), max_size=3), max_size=3), max_size=8))
def test_alpha_over_sets_matches_its_definition(posts):
    rows = [
        (post, tag, who, int(tag not in tags))
        for post, sets in enumerate(posts)
        for who, tags in enumerate(sets)
        for tag in range(10)
    ]
    expected = alpha_by_definition(posts, masi)
    assert alpha_over_sets(Ratings.of(rows, 2)).value == pytest.approx(expected, abs=1e-5)


def test_half_answered_sets_are_left_out():
    whole = [(post, tag, who, post ^ tag) for post in (0, 1) for tag in (0, 1) for who in (0, 1)]
    assert alpha_over_sets(Ratings.of([*whole, (0, 0, 2, 1)], 2)).value == 1


def test_strength_follows_the_figure_as_printed():
    words = [strength(value) for value in (-0.1, 0.33, 0.71, 0.8047, 0.93)]
    assert words == ["poor", "fair", "substantial", "substantial", "almost perfect"]


def test_a_table_of_answers_gives_its_agreement_without_a_project():
    rows = np.zeros(8, GIVEN)
    rows["id"], rows["post"], rows["value"] = range(8), [1, 2, 3, 4] * 2, [0, 0, 1, 1, 0, 1, 1, 1]
    rows["annotator"] = rows["rater"] = [1] * 4 + [2] * 4
    codebook = Codebook((describe_stance({"for": "Yes.", "against": "No."}),))
    found = Agreement(Answers(codebook, rows, {0: "stance"}, {1: "ann", 2: "ben"}))
    assert found.groups[0].sentence.startswith("Moderate agreement on 4 stance questions: κ = 0.50")
    [pair] = found.document()["stance"]["pairs"]
    assert (pair["annotators"], pair["confusion"]) == (["ann", "ben"], [[1, 1], [0, 2]])
