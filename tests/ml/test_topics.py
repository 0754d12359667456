import csv

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.pipeline import Sentencizer

from annotator.corpus.taggers import load_parser
from annotator.server.demo_projects import FOLDER
from ml.text.batching import sized_batches
from ml.text.parses import Parse
from ml.text.parsing import Parser, PipelineUnavailable
from ml.text.token_vectors import TokenVectors
from ml.text.topics import find_phrase, find_topics, key_topics
from tests.ml.parsed import parse


def test_a_topic_is_the_longest_run_with_its_last_word_lemmatised():
    assert find_topics(parse("We want strict gun control laws.")) == {
        "strict gun control law": [(8, 31)]
    }


def test_spans_count_code_points():
    assert find_topics(parse("🚀 tax")) == {"tax": [(2, 5)]}


@pytest.mark.parametrize(
    "noise",
    [
        "RT @city_hall:",
        "rt @mayor",
        "@mayor-oak.bsky.social",
        "@oak@town.example",
        "u/mayor_oak r/towns",
        "https://t.co/abc-def",
        "pic.twitter.com/bridge",
        "www.town-hall.example",
        "Example.org",
    ],
)
def test_links_handles_and_the_retweet_mark_are_no_topics(noise):
    assert list(find_topics(parse(f"{noise} We like the bridge. {noise}"))) == ["bridge"]


def test_an_adjective_alone_is_no_topic():
    assert find_topics(parse("That is unfair.")) == {}


def test_a_phrase_is_found_inside_a_longer_topic():
    assert find_phrase(parse("We want strict Gun Control laws."), "gun control") == [range(3, 5)]


def test_key_topics_are_ranked_before_they_are_filtered():
    counts, frequencies = {"rare": 1, "tax": 1, "bus": 1}, {"rare": 1, "tax": 10, "bus": 20}
    assert key_topics(counts, frequencies, posts=100, top=2, min_posts=10) == ["tax"]


def test_ties_between_key_topics_go_by_name():
    counts = {"tax": 1, "bus": 1}
    assert key_topics(counts, dict.fromkeys(counts, 10), posts=100, top=1, min_posts=10) == ["bus"]


def test_a_parse_survives_storage():
    parsed = parse("Cafés sell 🚀.\nI don't.")
    assert Parse.from_bytes(parsed.to_bytes()) == parsed


def test_an_unknown_pipeline_is_named(tmp_path):
    with pytest.raises(PipelineUnavailable, match="no_such_pipeline"):
        Parser("no_such_pipeline", tmp_path)


def test_tags_alone_give_the_topics_of_a_full_parse():
    with (FOLDER / "car-free.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)][:60]
    assert list(map(find_topics, load_parser().tag(texts))) == [
        find_topics(each) for each in load_parser().parse(texts)
    ]


def test_tags_are_those_of_spacys_own_run_of_the_pipeline():
    with (FOLDER / "car-free.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)][:40]
    texts += ["", " ", "Hm", '"Well..." (No!) I can\'t.\n\n 🚀 ?! Gonna', " ".join(texts)]
    parser, own = load_parser(), Sentencizer()
    docs = list(own.pipe(parser.nlp.pipe(texts, disable=["parser"])))
    assert [
        [(t.text, t.start, t.tag, t.sentence) for t in each.tokens] for each in parser.tag(texts)
    ] == [
        [(t.text, t.idx, t.tag_, n) for n, it in enumerate(doc.sents) for t in it] for doc in docs
    ]
    ours = [parser.nlp.make_doc(text) for text in texts]
    TokenVectors.of(parser.nlp).annotate(ours)
    found, expected = (np.vstack([doc.tensor for doc in each]) for each in (ours, docs))
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_pipeline_of_another_design_is_left_to_spacy():
    nlp = spacy.blank("en")
    assert TokenVectors.of(nlp) is None
    nlp.add_pipe("tok2vec")
    assert TokenVectors.of(nlp) is None


@given(st.lists(st.integers(0, 30)))
def test_a_batch_is_bounded_by_its_size(lengths):
    batches = list(sized_batches(lengths, 4, 20, int))
    assert [length for batch in batches for length in batch] == lengths
    assert all(len(batch) == 1 or (0 < len(batch) <= 4 and sum(batch) <= 20) for batch in batches)


def test_long_posts_reach_the_parser_one_at_a_time(monkeypatch):
    parser, sizes = load_parser(), []
    monkeypatch.setattr(parser.nlp, "pipe", lambda texts, **_: sizes.append(len(texts)) or [])
    list(parser.parse(["word " * 4000] * 3 + ["word"] * 33))
    assert sizes == [1, 1, 32, 2]


@pytest.mark.parametrize(
    ("words", "topic"),
    [("taxes", "tax"), ("taxis", "taxi"), ("army bases", "army base"), ("media", "media")],
)
def test_a_plural_does_not_become_another_word(words, topic):
    parsed = parse(f"I really hate the {words} here.")
    assert list(find_topics(parsed)) == [topic]
    assert len(find_phrase(parsed, topic)) == 1


def test_a_topic_that_was_stored_under_its_lemma_is_still_found():
    assert find_phrase(parse("I hate the taxes."), "taxis") == [range(3, 4)]
