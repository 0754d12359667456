"""The estimator against ppi-python and statsmodels, and where it must give no number."""

from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from ml.answers import Labels
from ml.estimates import sampling
from ml.estimates.differences import adjust, difference
from ml.estimates.estimator import estimate_values
from ml.estimates.planning import Outlook
from ml.estimates.regression import IDENTITY, regress
from ml.estimates.shares import (
    Basis,
    Undefined,
    mean_score,
    value_shares,
)
from ml.posts import Posts, counting_once, find_threads
from ml.sample import Sample
from tests.ml.samples import simple_sample

POSTS = 5000


class World:
    """A number and a category move the answer, and the model sees through noise."""

    def __init__(self, seed=0):
        self.rng = rng = np.random.default_rng(seed)
        self.age, self.left = rng.normal(40, 10, POSTS), rng.random(POSTS) < 0.4
        self.authors = rng.integers(0, 800, POSTS)
        odds = 0.05 * (self.age - 40) + self.left - 0.8 + rng.normal(size=800)[self.authors]
        self.y = (rng.logistic(size=POSTS) < odds).astype(float)
        self.f = 1 / (1 + np.exp(-3 * rng.normal(2 * self.y - 1) - 0.5))
        self.terms = {"age": self.age, "left": self.left.astype(float)}
        self.x = sm.add_constant(np.column_stack(list(self.terms.values())))

    def observed(self, n=POSTS, **changes):
        y, f = (np.column_stack([it, 1 - it]) for it in (self.y, self.f))
        return replace(simple_sample(f, np.arange(n), y[:n]), **changes)


@pytest.fixture
def world():
    return World()


@pytest.fixture
def ppi(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # compiling takes longer than the whole file
    return import_module("ppi_py")


def ends(effects):
    return np.array([[it.low, it.high] for it in effects.values()])


def test_a_share_agrees_with_ppi_python(world, ppi):
    given = world.y[:500], world.f[:500], world.f[500:]
    found = value_shares(world.observed(500))[0]
    assert found.basis == Basis.ASSISTED
    assert found.share == pytest.approx(ppi.ppi_mean_pointestimate(*given).item(), abs=5e-4)
    assert [found.low, found.high] == pytest.approx(
        np.ravel(ppi.ppi_mean_ci(*given, 0.05)), abs=2e-3
    )


def test_a_regression_agrees_with_ppi_python(world, ppi):
    x = world.x - [0, 40, 0]  # its solver needs a centred column
    given = x[:1000], world.y[:1000], world.f[:1000], x[1000:], world.f[1000:]
    expected = np.transpose(ppi.ppi_logistic_ci(*given, alpha=0.05))
    found = ends(regress(world.observed(1000), 0, world.terms | {"age": world.age - 40}))
    assert (np.abs(found - expected) < 0.03 * np.diff(expected)).all()


def test_with_every_post_labelled_it_agrees_with_statsmodels(world):
    data, y, left = world.observed(), world.y, world.left
    share = value_shares(data)[0]
    assert share.basis == Basis.COUNTED
    assert (share.low, share.high) == pytest.approx(
        proportion_confint(y.sum(), POSTS, method="wilson")
    )
    gap = difference(data.where(left), data.where(~left), 0)
    counts = y[left].sum(), left.sum(), y[~left].sum(), (~left).sum()
    assert (gap.low, gap.high) == pytest.approx(
        confint_proportions_2indep(*counts, method="newcomb")
    )
    logit = sm.Logit(y, world.x).fit(disp=0, cov_type="HC0")
    found = regress(data, 0, world.terms)
    assert ends(found) == pytest.approx(logit.conf_int(), rel=1e-5)
    assert [it.p for it in found.values()] == pytest.approx(logit.pvalues, rel=1e-3)
    linear = sm.OLS(y, world.x).fit(cov_type="HC0")
    assert ends(regress(data, 0, world.terms, IDENTITY)) == pytest.approx(
        linear.conf_int(), rel=1e-5
    )


def test_clusters_and_weights_agree_with_statsmodels(world):
    weights = counting_once(world.authors)
    data = world.observed(clusters=world.authors[:, None], weights=weights)
    fitted = sm.WLS(world.y, np.ones(POSTS), weights).fit(
        cov_type="cluster", cov_kwds={"groups": world.authors}
    )
    share = value_shares(data)[0]
    assert share.share == pytest.approx(fitted.params[0])
    assert [share.low, share.high] == pytest.approx(fitted.conf_int()[0], abs=5e-4)


def test_exactly_this_corpus_has_a_narrower_interval_and_none_once_all_is_labelled(world):
    kind, corpus = (value_shares(world.observed(2500, is_finite=it))[0] for it in (False, True))
    assert kind.low < corpus.low < corpus.share == kind.share
    counted = value_shares(world.observed(is_finite=True))[0]
    assert counted.low == counted.share == counted.high == pytest.approx(world.y.mean())


def test_unequal_chances_are_weighed_back(world):
    chances = np.where(world.left, 0.5, 0.05)
    data = world.observed(chances=chances)
    data.answers[world.rng.random(POSTS) > chances] = np.nan
    found = value_shares(data)[0]
    assert found.low < world.y.mean() < found.high < np.nanmean(data.answers[:, 0])


def rare_value_studies(y, is_missed, count):
    """The model flags the rare value but for some posts, and flagged posts get a high chance."""
    rng, flagged = np.random.default_rng(0), y * ~is_missed
    f, answers = (np.column_stack([it, 1.0 - it]) for it in (flagged, y))
    chances = np.where(flagged, 0.4, 0.05)
    for _ in range(count):
        rows = np.flatnonzero(rng.random(len(y)) < chances)
        data = simple_sample(0.01 + 0.98 * f, rows, answers[rows])
        yield replace(data, chances=chances, drawn_chances=chances, is_finite=True)


def test_a_share_allows_for_errors_of_the_model_that_the_sample_has_missed():
    y, is_missed = np.arange(3000) < 300, np.arange(3000) < 25
    found = [value_shares(it)[0] for it in rare_value_studies(y, is_missed, 200)]
    assert np.mean([it.low <= 0.1 <= it.high for it in found]) >= 0.93
    assert np.mean([it.high - it.low for it in found]) < 0.05  # the labels alone would need 0.06


def test_a_coefficient_allows_for_rare_answers_that_a_small_groups_sample_has_missed():
    rows = np.arange(3000)
    y, terms = rows < 150, {"group": 1.0 * ((rows < 25) | (rows >= 2725))}
    truth = np.log(25 / 275) - np.log(125 / 2575)
    found = [regress(it, 0, terms)["group"] for it in rare_value_studies(y, rows < 18, 200)]
    assert np.mean([it.low <= truth <= it.high for it in found]) >= 0.93


def test_a_gated_share_is_among_the_posts_that_pass(world):
    data = world.observed(800)
    data = replace(
        data,
        answers=data.answers * world.left[:, None],
        predictions=data.predictions * (0.1 + 0.8 * world.left)[:, None],
    )
    found = value_shares(data)[0]
    assert found.share == pytest.approx(world.y[world.left].mean(), abs=0.05)
    assert (found.n, found.basis) == (world.left[:800].sum(), Basis.ASSISTED)
    assert found.posts == pytest.approx(world.left.sum(), rel=0.1)


def test_the_mean_of_a_scale_has_about_the_usual_interval():
    places = np.random.default_rng(0).choice(5, 300, p=[0.1, 0.2, 0.3, 0.3, 0.1])
    data = simple_sample(np.zeros((3000, 5)), np.arange(300), np.eye(5)[places])
    found = mean_score(data, np.arange(-2.0, 3))
    assert found.share == pytest.approx(places.mean() - 2)
    assert found.high - found.low == pytest.approx(2 * 1.96 * places.std() / 300**0.5, rel=0.03)


@pytest.mark.parametrize("n", range(60, 200, 20))
def test_a_p_value_is_small_exactly_when_the_interval_leaves_out_zero(world, n):
    data = world.observed(n)
    gap = difference(data.where(world.left), data.where(~world.left), 0)
    assert (gap.p < 0.05) == (gap.low > 0 or gap.high < 0)


@pytest.mark.parametrize(("ours", "theirs"), [("holm", "holm"), ("bh", "fdr_bh")])
def test_corrections_agree_with_statsmodels(ours, theirs):
    p_values = [0.04, 0.001, 0.6, 0.02, 0.021, 0.9]
    assert adjust(p_values, ours) == pytest.approx(multipletests(p_values, method=theirs)[1])


def test_too_few_labels_give_no_number(world):
    assert value_shares(world.observed(9))[0].share is None
    with pytest.raises(Undefined, match="has 9 labelled posts"):
        regress(world.observed(9), 0, world.terms)


def test_a_regression_says_why_it_has_no_answer(world):
    for column, reason in (
        (np.ones(POSTS), "is the same for every"),
        (2 * world.age, "follows from the others"),
    ):
        with pytest.raises(Undefined, match=reason):
            regress(world.observed(300), 0, {"age": world.age, "odd": column})


def test_a_forecast_comes_true(world):
    planned = Outlook(world.observed(300)).forecast(0.025)
    assert planned.model_gain > 1.5 and planned.margin > 0.025
    assert Outlook(world.observed(300 + planned.more)).forecast(1).margin == pytest.approx(
        0.025, rel=0.08
    )
    assert Outlook(world.observed(300)).forecast(0.01).more is None
    assert Outlook(world.observed(300, is_finite=True)).forecast(0.01).more > 0
    assert Outlook(world.observed(0)).forecast(0.05).more == 381


def test_a_useless_model_costs_next_to_nothing(world):
    data = world.observed(200)
    useless = replace(data, predictions=world.rng.permutation(data.predictions))
    assert estimate_values(useless)[0].effective_n == pytest.approx(200, rel=0.02)


def draw(lots, batches, drawn):
    nothing, ids = np.zeros(len(lots), bool), np.arange(len(lots))
    posts = Posts(ids, lots, nothing, nothing, 1 * batches, (), None, None)
    labels = Labels(ids[drawn], None, nothing[drawn], None, None)
    found = Sample(posts, drawn, nothing, 0 * ids, {}, None).of_question([labels])
    return found.chances(found.is_drawn)


def test_a_later_import_is_a_stratum_until_the_lot_has_caught_up():
    lots, later = np.random.default_rng(0).random(1000), np.arange(1000) >= 500
    for reach, expected in ((0, 0), (0.05, 0.05), (0.2, 0.2)):
        chances = draw(lots, later, lots < np.where(later, reach, 0.2))
        assert chances[[0, -1]] == pytest.approx([0.2, expected], abs=0.03)
    assert len(set(chances)) == 1


def test_a_thread_is_one_cluster_even_if_its_replies_form_a_circle():
    roots = find_threads("01234567", "11045337", [""] * 8)
    assert roots.tolist() == [1, 1, 1, 3, 3, 3, 3, 7]


def partly_predicted(world, labelled, read, **changes):
    """The model has read the first posts, and on the others stands nonsense."""
    data, is_read = world.observed(labelled, **changes), np.arange(POSTS) < read
    predictions = np.where(is_read[:, None], data.predictions, [1.0, 0.0])
    return replace(data, predictions=predictions, prediction_chances=is_read * read / POSTS)


def test_predictions_on_a_random_sample_agree_with_ppi_python_on_that_sample(world, ppi):
    given = world.y[:300], world.f[:300], world.f[300:1500]
    found = value_shares(partly_predicted(world, 300, 1500))[0]
    assert [found.low, found.high] == pytest.approx(
        np.ravel(ppi.ppi_mean_ci(*given, 0.05)), abs=3e-3
    )
    alone, whole = (value_shares(partly_predicted(world, 300, it))[0] for it in (300, POSTS))
    assert alone.worth < found.worth < whole.worth


def test_a_regression_on_a_first_phase_is_that_of_those_posts_alone(world):
    data, is_read = partly_predicted(world, 300, 1500), np.arange(POSTS) < 1500
    own = simple_sample(data.predictions[is_read], np.arange(300), data.answers[:300])
    terms = {name: column[is_read] for name, column in world.terms.items()}
    assert ends(regress(data, 0, world.terms)) == pytest.approx(
        ends(regress(own, 0, terms)), abs=0.02
    )


def test_a_perfect_model_leaves_the_luck_of_the_first_phase(world):
    world.f = world.y
    mean = estimate_values(partly_predicted(world, 500, 1000, is_finite=True))[0]
    assert mean.value == pytest.approx(world.y[:1000].mean(), abs=1e-3)
    assert mean.variance == pytest.approx(world.y.var() * (1 / 1000 - 1 / POSTS), rel=0.05)


def test_the_first_phase_is_the_sample_and_the_unbroken_start_of_each_lane():
    place = np.arange(100)
    lots, is_test, strata = place / 100, place % 5 == 0, 0 * place
    is_sampled = (place < 5) | (place == 70)
    is_start = np.where(is_test, place < 10, place < 40)
    is_read = is_start | is_sampled | np.isin(place, [20, 90])
    chances = sampling.first_phase_chances(lots, is_test, strata, is_read, is_sampled, 0.06)
    assert chances == pytest.approx((is_start | is_sampled) * 0.35)

    for unfit in (is_read & (place != 70), is_read & (place < 10) | is_sampled):
        assert sampling.first_phase_chances(lots, is_test, strata, unfit, is_sampled, 0.06) is None


def test_a_forecast_counts_on_the_aim():
    """The model is unsure of a fifth of the posts, and the aim draws those four times as fast."""
    rng, is_hard = np.random.default_rng(0), np.arange(POSTS) % 5 == 0
    chances = np.where(is_hard, 0.5, rng.choice([0.01, 0.99], POSTS))
    predictions, sizes = np.column_stack([chances, 1 - chances]), np.where(is_hard, 4.0, 1)
    answers, lots = np.eye(2)[1 * (rng.random(POSTS) > chances)], rng.random(POSTS)

    def outlook(drawn):
        rows = np.flatnonzero(lots < drawn)
        data = replace(simple_sample(predictions, rows, answers[rows]), is_finite=True)
        return Outlook(replace(data, chances=drawn, drawn_chances=drawn), sizes)

    now, later = outlook(np.full(POSTS, 0.05)), outlook(sizes * 0.15)
    more = np.sum(sizes * 0.15 - 0.05)
    assert now.margin_at(now.level_after(more)) == pytest.approx(later.margin, rel=0.12)
