"""Subsets, two-way tables and regressions. With every post labelled, they are statsmodels'."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from ml.refusal import Refusal
from stanceloop import Study

POSTS = 900
SCHEME = {
    "stance": {"for": "Ban cars.", "against": "Keep cars."},
    "choices": {
        "frame": {"values": ["money", "safety"]},
        "heat": {"values": ["0", "1", "2"], "ordered": True},
    },
}


@pytest.fixture(scope="module")
def posts():
    rng = np.random.default_rng(0)
    party, wave = rng.choice(["left", "right", "centre"], POSTS), rng.integers(1, 3, POSTS)
    age, left = rng.integers(18, 80, POSTS), party == "left"
    y = rng.logistic(size=POSTS) < left * wave + (50 - age) / 30 - 0.5
    frame = pd.DataFrame({"party": party, "wave": wave, "age": age, "y": 1 * y})
    return frame.assign(
        id=[f"p{n}" for n in range(POSTS)],
        text=[f"Post number {n}" for n in range(POSTS)],
        posted=[f"2025-0{it}-15" for it in wave],
        likes=np.round(10 + 4 * y + age / 10 + rng.normal(0, 3, POSTS), 1),
        shared=np.where(rng.logistic(size=POSTS) < y - 0.5, "yes", "no"),
        stance=np.where(y, "for", "against"),
        frame=np.where(rng.random(POSTS) < 0.3 + 0.4 * y, "money", "safety"),
        heat=rng.binomial(2, 0.3 + 0.3 * left),
    )


def study_of(posts, labels=POSTS, **more):
    answers = ["stance", "frame", "heat"]
    study = Study(posts.drop(columns=[*answers, "y"]).assign(**more), SCHEME)
    given = posts[["id", *answers]].rename(columns={"frame": "choice:frame", "heat": "choice:heat"})
    study.add_labels(given[:labels], random=True)
    return study


@pytest.fixture(scope="module")
def whole(posts):
    return study_of(posts)


def assert_same(ours, theirs):
    ours = ours.sort_values("coefficient")
    order = theirs.params.sort_values().index
    assert list(ours.coefficient) == pytest.approx(list(theirs.params[order]), abs=1e-6)
    errors = (ours.high - ours.low) / 2 / 1.959964
    assert list(errors) == pytest.approx(list(theirs.bse[order]), rel=1e-3)


def logit(formula, posts):
    return smf.logit(formula, posts).fit(disp=0, cov_type="HC0")


def test_an_interaction_with_a_reference_and_a_factor(whole, posts):
    found = whole.regress(
        "stance", "for", ["age", "party:wave"], reference=["party=right"], factor=["wave"]
    )
    assert "party=left:wave=2" in set(found.term)
    assert_same(found, logit("y ~ age + C(party, Treatment('right')) * C(wave)", posts))


def test_marginal_effects_and_predicted_shares(whole, posts):
    found = whole.regress("stance", "for", ["age", "shared"], margins=True).set_index("term")
    fit = logit("y ~ shared + age", posts)
    theirs = fit.get_margeff(dummy=True)
    for term, effect, error in zip(
        ("shared=yes", "age"), theirs.margeff, theirs.margeff_se, strict=True
    ):
        ours = found.margin[term]
        assert ours["effect"] == pytest.approx(effect, rel=1e-5)
        assert ours["high"] - ours["effect"] == pytest.approx(1.959964 * error, rel=1e-3)
    predicted = fit.predict(posts.assign(shared="yes")).mean()
    assert found.predicted["shared=yes"]["share"] == pytest.approx(predicted)


def test_a_scales_mean_as_the_outcome(whole, posts):
    theirs = smf.ols("heat ~ party + age", posts).fit(cov_type="HC0")
    assert_same(whole.regress("heat", "mean", ["party", "age"]), theirs)


def test_an_answer_as_a_predictor(whole, posts):
    found = whole.effect("likes", of=("stance", "for"), on=["age"])
    assert list(found.term) == ["intercept", "stance=for", "age"]
    assert_same(found, smf.ols("likes ~ y + age", posts).fit(cov_type="HC0"))
    coded = posts.assign(shared=1 * (posts.shared == "yes"))
    assert_same(whole.effect("shared", of=("stance", "for")), logit("shared ~ y", coded))


def test_a_biased_model_narrows_an_effect_and_does_not_move_it(posts):
    study = study_of(posts, 250)
    alone = study.effect("likes", of=("stance", "for")).iloc[1]
    is_wrong = (posts.likes > posts.likes.quantile(0.85)) & (posts.y == 1)
    said = posts.stance.where(~is_wrong, "against")
    study.add_predictions(pd.DataFrame({"id": posts.id, "stance": said}))
    found = study.effect("likes", of=("stance", "for")).iloc[1]
    assert found.low < smf.ols("likes ~ y", posts).fit().params["y"] < found.high
    assert found.high - found.low < alone.high - alone.low


def test_separation_gets_a_penalised_fit(posts):
    study = study_of(posts, 300, flag=np.where((posts.y == 1) & (posts.age < 35), "yes", "no"))
    found = study.regress("stance", "for", ["flag", "party"]).set_index("term").loc["flag=yes"]
    assert found.method == "penalised logistic" and 1 < found.low < found.high < 12


@pytest.mark.parametrize(
    ("where", "query"),
    [
        (["Party=LEFT", "age>=30"], "party == 'left' and age >= 30"),
        (["posted=2025-02"], "wave == 2"),
        (["frame=money", "party!=left"], "frame == 'money' and party != 'left'"),
        (["heat>=1"], "heat >= 1"),
    ],
)
def test_a_subset(whole, posts, where, query):
    shares = whole.shares(where=where).set_index(["question", "value"]).share
    assert shares["stance", "for"] == pytest.approx(posts.query(query).y.mean())
    found = whole.regress("stance", "for", ["age"], where=where)
    assert_same(found, logit("y ~ age", posts.query(query)))


@pytest.mark.parametrize("by", [["party", "wave"], ["frame", "party"]])
def test_a_two_way_table(whole, posts, by):
    found = whole.shares(by=by).query("question == 'stance' and value == 'for'")
    theirs = posts.astype({"wave": str}).groupby(by).y.mean()
    assert found.set_index(by).share.to_dict() == pytest.approx(theirs.to_dict())


def test_groups_come_in_the_order_given(whole):
    found = whole.shares(by="party", order=["right", "Centre"])
    assert list(found.party.unique()) == ["right", "centre", "left"]


@pytest.mark.parametrize(
    ("ask", "reason"),
    [
        (lambda it: it.shares(where=["party=green"]), "has no group “green”"),
        (lambda it: it.shares(where=["party"]), "is no condition"),
        (lambda it: it.shares(by=["age", "likes"], bands="none"), "the most is 1,000"),
        (lambda it: it.regress("stance", "for", ["__import__('os')"]), "no column"),
        (lambda it: it.regress("stance", "for", ["age"], factor=["age"]), "the most is 30"),
        (lambda it: it.effect("party", of=("stance", "for")), "numbers or two values"),
    ],
)
def test_a_request_that_has_no_answer_says_why(whole, ask, reason):
    with pytest.raises(Refusal, match=reason):
        ask(whole)
