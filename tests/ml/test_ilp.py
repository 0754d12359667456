from itertools import product

import numpy as np
import pytest

from ml.data import Example, ModelOutput
from ml.models.debate.ilp import BATCH, Problem, convert, solve
from ml.models.debate.rules import Rule, learn_rules
from ml.questions import OPINIONS, SIDES
from ml.runs.system import reconcile


def exhaustive_search(problem):
    def worth(side, labels):
        taken = set(labels) - {2}
        if not taken <= {side} or (len(problem.u) == 2 and not taken):
            return -np.inf
        return problem.u[side] + np.mean([row[k] for row, k in zip(problem.w, labels, strict=True)])

    cases = product(range(len(problem.u)), product(range(3), repeat=len(problem.w)))
    return SIDES[max(cases, key=lambda case: worth(*case))[0]]


@pytest.mark.parametrize("sides", [2, 3])
def test_the_ilp_agrees_with_exhaustive_search(sides):
    random = np.random.default_rng(sides)
    problems = [
        Problem(random.dirichlet([4] * sides), random.dirichlet([1] * 3, random.integers(1, 5)))
        for _ in range(BATCH + 20)
    ]
    expected = [exhaustive_search(problem) for problem in problems]
    assert solve(problems) == expected
    assert expected != [SIDES[problem.u.argmax()] for problem in problems]


def test_neutral_topics_do_not_turn_a_confident_side_into_none():
    assert solve([Problem(np.array([0.8, 0.05, 0.15]), np.array([[0.0, 0.0, 1.0]]))]) == ["for"]


def test_what_no_rule_converts_is_neutral():
    opinions = {"topic:tax": np.array([0.5, 0.3, 0.2]), "topic:bus": np.array([1.0, 0.0, 0.0])}
    rules = [Rule("topic:tax", "oppose", "against", 3, 3), Rule("topic:car", "oppose", "for", 3, 3)]
    assert convert(opinions, rules) == pytest.approx(np.array([[0, 0.3, 0.7]]))


def test_two_rules_for_one_side_add_up():
    rules = [Rule("topic:tax", opinion, "for", 3, 3) for opinion in ("support", "oppose")]
    w = convert({"topic:tax": np.array([0.5, 0.3, 0.2])}, rules)
    assert w == pytest.approx(np.array([[0.8, 0, 0.2]]))


@pytest.mark.parametrize(
    ("sides", "opinion", "is_rule"),
    [
        (["for"] * 3, "support", True),
        (["for"] * 2, "support", False),
        (["for"] * 9 + ["against"], "oppose", True),
        (["for"] * 8 + ["none"], "support", False),
        (["none"] * 5, "support", False),
        (["for"] * 5, "neutral", False),
    ],
)
def test_a_rule_needs_three_posts_and_ninety_percent(sides, opinion, is_rule):
    examples = [Example(None, {"stance": side, "target:tax": opinion}) for side in sides]
    rule = Rule("target:tax", opinion, "for", sides.count("for"), len(sides))
    assert learn_rules(examples) == [rule] * is_rule


def settled(stance, weights, opinion, model="entail"):
    """The stance after the ILP, with one rule: who opposes the tax is against."""
    stance, opinion = np.array(stance), np.array(opinion)
    weighted = stance * weights
    prediction = {
        "stance": ModelOutput(SIDES[weighted.argmax()], stance, model, weighted=weighted),
        "topic:tax": ModelOutput(OPINIONS[opinion.argmax()], opinion, model),
    }
    return reconcile([prediction], [Rule("topic:tax", "oppose", "against", 9, 9)])[0]["stance"]


@pytest.mark.parametrize("stance", [[0.45, 0.55], [0.35, 0.2, 0.45]])
def test_decision_weights_stand_where_no_rule_fires(stance):
    answer = settled(stance, [2, 1, 1][: len(stance)], [0.06, 0.04, 0.9])
    assert (answer.value, answer.before_ilp) == ("for", "")


def test_a_rule_that_fires_is_weighed_against_the_weighted_probabilities():
    assert settled([0.4, 0.6], [2, 1], [0.1, 0.8, 0.1]).before_ilp == "for"
    assert settled([0.45, 0.55], [4, 1], [0.3, 0.4, 0.3]).value == "for"


def test_only_the_papers_systems_break_a_near_tie_by_a_rule_that_does_not_fire():
    near_tie = [0.51, 0.49], [1, 1], [0.06, 0.04, 0.9]
    assert settled(*near_tie).value == "for"
    assert settled(*near_tie, model="crdd-ext1").value == "against"
