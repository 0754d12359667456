import json
from importlib import import_module

import pytest

from ml.codebook import Codebook
from ml.scheme_file import check_scheme

FILE = {
    "title": "Town",
    "language": "de",
    "tags": {"sure": "Is sure.", "angry": ""},
    "targets": ["tram", "bus"],
    "topics": {},
    "choices": {"relevant": {"text": "On topic?", "values": {"yes": "It is.", "no": ""}}},
    "stance": {"against": "No.", "for": "Yes.", "only_if": {"relevant": "yes"}},
}
CODEBOOK = check_scheme(FILE).codebook()


def test_questions_are_listed_by_kind_and_then_as_written():
    keys = ["stance", "choice:relevant", "target:tram", "target:bus", "tag:sure", "tag:angry"]
    assert CODEBOOK.keys == keys
    assert Codebook(CODEBOOK.listed[2:] + CODEBOOK.listed[:2]).keys == keys
    assert CODEBOOK.groups == ["stance", "topic", "target", "tag", "choice:relevant"]
    assert CODEBOOK.questions("target") == keys[2:4]
    assert CODEBOOK.questions("topic", ["fares"]) == ["topic:fares"]


def test_a_question_describes_itself():
    tag, topic = CODEBOOK.describe("tag:sure"), CODEBOOK.describe("topic:fares")
    assert (tag.name, tag.group, tag.text, tag.values) == ("sure", "tag", "Is sure.", ("yes", "no"))
    assert (topic.key, topic.values) == ("topic:fares", ("support", "oppose", "neutral"))
    assert CODEBOOK.values("stance") == ("for", "against")
    assert CODEBOOK.gates == {"stance": {"choice:relevant": ("yes",)}}
    with pytest.raises(KeyError):
        CODEBOOK.describe("choice:tone")


def test_it_survives_a_database_that_reorders_keys():
    stored = json.loads(json.dumps(CODEBOOK.to_json(), sort_keys=True))
    assert stored == CODEBOOK.to_json() and Codebook.from_json(stored) == CODEBOOK
    assert Codebook.from_json(stored).values("choice:relevant") == ("yes", "no")


def test_what_the_first_releases_stored_with_a_run_becomes_the_same_codebook():
    as_list = import_module("annotator.learning.migrations.0006_list_of_questions").as_list
    stored = {
        "sides": [["against", "No."], ["for", "Yes."]],
        "targets": ["tram", "bus"],
        "tags": [["sure", "Is sure."], ["angry", ""]],
        "has_topics": True,
        "choices": [["relevant", [["yes", "It is."], ["no", ""]], "On topic?", False, {}]],
        "stance_gate": {"choice:relevant": ["yes"]},
        "language": "de",
    }
    assert as_list(stored) == CODEBOOK.to_json()
    topics = {"sides": [], "targets": [], "tags": [], "has_topics": True}
    assert as_list(topics) == Codebook(has_topics=True).to_json()
