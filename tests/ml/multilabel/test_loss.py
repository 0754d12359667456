import math
from functools import partial
from itertools import permutations

import pytest
import torch
from torch.autograd import gradcheck
from torch.nn.functional import one_hot

from ml.models.multilabel.network import tag_loss, target_loss
from ml.models.multilabel.xld import tag_xld, target_xld


def tensor(rows):
    return torch.tensor(rows, dtype=torch.float64)


def random(*shape, seed=0):
    return torch.rand(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def choices(*shape, values):
    return one_hot((random(*shape, seed=1) * values).long(), values).double()


def double_loop(y, y_hat, z, z_hat):
    absent, present = (y == 0).nonzero(), (z == 1).nonzero()
    return [math.exp(y_hat[p] - z_hat[q]) for p in absent for q in present]


def test_tags_by_hand():
    # (e^(0.2 - 0.9) + e^(0.2 - 0.6)) / 2 = (0.496585 + 0.670320) / 2
    loss = tag_xld(tensor([[0, 1, 0]]), tensor([[1, 0, 1]]), tensor([[0.9, 0.2, 0.6]]))
    assert loss.item() == pytest.approx(0.583453, abs=1e-6)


def test_targets_by_hand():
    present = tensor([[[1, 0, 0], [0, 1, 0]]])
    predicted = tensor([[[0.7, 0.2, 0.1], [0.3, 0.5, 0.2]]])
    # Left: e^(0.2 - 0.5) + e^(0.1 - 0.5). Right: e^(0.3 - 0.7) + e^(0.2 - 0.7).
    assert target_xld(present, predicted, 1, 0).item() == pytest.approx(1.411138, abs=1e-6)
    assert target_xld(present, predicted, 0, 1).item() == pytest.approx(1.276851, abs=1e-6)


def test_the_whole_loss_is_cross_entropy_plus_alpha_times_xld():
    logits = tensor([[0.9, 0.2, 0.6]]).logit()
    shares = tensor([[[1, 0], [0, 1], [1, 0]]])
    expected = -math.log(0.9 * 0.8 * 0.6) + 0.5 * 0.583453
    assert tag_loss(logits, shares, 0.5).item() == pytest.approx(expected, abs=1e-6)


def test_tags_match_a_double_loop_and_an_empty_set_costs_nothing():
    present = torch.cat([choices(20, 5, values=2)[..., 0], torch.zeros(1, 5), torch.ones(1, 5)])
    predicted = random(22, 5)
    terms = [double_loop(y, it, y, it) for y, it in zip(present, predicted, strict=True)]
    losses = tag_xld(1 - present, present, predicted).tolist()
    assert losses == pytest.approx([sum(post) / max(len(post), 1) for post in terms])
    assert losses[-2:] == [0, 0]


@pytest.mark.parametrize("targets", [1, 2, 4])
def test_targets_match_a_double_loop_over_ordered_pairs(targets):
    present, predicted = choices(10, targets, values=3), random(10, targets, 3)
    expected = [
        sum(
            (0.3 if a < b else 0.1) * sum(double_loop(y[a], y_hat[a], y[b], y_hat[b]))
            for a, b in permutations(range(targets), 2)
        )
        for y, y_hat in zip(present, predicted, strict=True)
    ]
    assert target_xld(present, predicted, 0.3, 0.1).tolist() == pytest.approx(expected)


LOSSES = [(partial(tag_loss, alpha=0.7), 2, 3), (partial(target_loss, left=0.4, right=0.2), 3, 9)]


@pytest.mark.parametrize(("loss", "values", "outputs"), LOSSES, ids=["tags", "targets"])
def test_gradients_are_right_and_none_reaches_an_unanswered_question(loss, values, outputs):
    shares = choices(6, 3, values=values)
    shares[0, 0] = 0
    shares[1, 1] = 1 / values
    logits = random(6, outputs).requires_grad_()
    assert gradcheck(lambda it: loss(it, shares), logits)
    loss(logits, shares).backward()
    by_question = logits.grad.view(6, 3, -1)
    assert not by_question[0, 0].any()
    assert by_question[0, 1].all()
