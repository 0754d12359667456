import pytest

from annotator.projects.questions import load_scheme
from annotator.projects.scheme import check_scheme
from ml.refusal import Refusal
from tests.factories import CODEBOOK, make_project

YES_NO = {"values": ["yes", "no"]}


def test_a_codebook_is_stored_as_it_was_written(db):
    scheme = load_scheme(make_project(**CODEBOOK))
    assert scheme == check_scheme({"title": "Town"} | CODEBOOK).scheme()
    assert scheme.groups == ["stance", "choice:relevant", "choice:frame", "choice:strength"]
    assert scheme.values("choice:frame")[:3] == ("cost", "safety", "health")
    assert scheme.describe("choice:strength").ordered
    gate = {"choice:relevant": ("yes",)}
    assert scheme.gates == {"stance": gate, "choice:frame": gate}


def test_a_scale_may_be_written_as_numbers():
    choices = {"scale": {"values": [1, 2, 3]}, "why": YES_NO | {"only_if": {"scale": [1, 2]}}}
    scheme = check_scheme({"title": "Town", "choices": choices}).scheme()
    assert scheme.values("choice:scale") == ("1", "2", "3")
    assert scheme.gates == {"choice:why": {"choice:scale": ("1", "2")}}


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"a": {"values": ["yes"]}}, "2 to 20 values, and this has 1"),
        ({"a": {"values": list(range(21))}}, "this has 21"),
        ({"a": {"values": ["yes", "Yes "]}}, "“yes” is there twice"),
        ({"a": {"values": "yes, no"}}, "a list of values"),
        ({"a": {"values": [["yes"], ["no"]]}}, "must be a text"),
        ({"text": YES_NO}, "posts have a column of that name"),
        ({"a": YES_NO | {"only_if": {"b": "yes"}}}, "depends on “b”, which is neither"),
        ({"a": YES_NO, "b": YES_NO | {"only_if": {"a": "maybe"}}}, "no value “maybe”"),
        ({"a": YES_NO | {"only_if": {"a": "yes"}}}, "form a circle"),
    ],
)
def test_a_faulty_choice_is_refused_with_its_cause(choices, cause):
    with pytest.raises(Refusal, match=cause):
        check_scheme({"title": "Town", "choices": choices})
