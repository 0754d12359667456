import pytest

from annotator.projects.questions import load_codebook
from ml.refusal import Refusal
from ml.scheme_file import check_scheme
from tests.factories import CODEBOOK, make_project

YES_NO = {"values": ["yes", "no"]}


def test_a_codebook_is_stored_as_it_was_written(db):
    codebook = load_codebook(make_project(**CODEBOOK))
    assert codebook == check_scheme({"title": "Town"} | CODEBOOK).codebook()
    assert codebook.groups == ["stance", "choice:relevant", "choice:frame", "choice:strength"]
    assert codebook.values("choice:frame")[:3] == ("cost", "safety", "health")
    assert codebook.describe("choice:strength").ordered
    gate = {"choice:relevant": ("yes",)}
    assert codebook.gates == {"stance": gate, "choice:frame": gate}


def test_a_scale_may_be_written_as_numbers():
    choices = {"scale": {"values": [1, 2, 3]}, "why": YES_NO | {"only_if": {"scale": [1, 2]}}}
    codebook = check_scheme({"title": "Town", "choices": choices}).codebook()
    assert codebook.values("choice:scale") == ("1", "2", "3")
    assert codebook.gates == {"choice:why": {"choice:scale": ("1", "2")}}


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
