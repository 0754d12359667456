"""Cells as people write them."""

import re

import numpy as np
import pytest

from annotator.corpus.loading import load_corpus
from annotator.results.search import Search, find_posts
from annotator.results.sections.posts import excerpt
from ml.columns.cells import Column
from ml.columns.groups import group_posts
from ml.columns.numbers import read_numbers
from ml.posts import _read_weights
from ml.refusal import Refusal
from tests.learning.corpora import store_posts
from tests.learning.reading import address, read
from tests.results.conftest import label_at_random


@pytest.mark.parametrize(
    ("name", "cells", "period", "groups"),
    [
        ("sent", ["2024-1", "2024-2"], "day", ["Jan 2024", "Feb 2024"]),
        ("sent", ["2024-1", "2024-2"], "", ["Jan 2024", "Feb 2024"]),
        ("release", ["1.2.10", "1.3.11"], "", ["1.2.10", "1.3.11"]),
        ("date", ["45730", "45731.75"], "", ["14 Mar 2025", "15 Mar 2025"]),
        ("likes", ["45731", "9"], "", ["9", "45731"]),
    ],
)
def test_only_dates_are_read_as_dates(project, name, cells, period, groups):
    store_posts(project, 2, {name: cells})
    found = group_posts(load_corpus(project).column(name), period)
    assert [group.name for group in found.groups] == groups


def test_numbers_with_commas_and_gaps():
    assert read_numbers(["1,200", "NA", "−3.5"]) == pytest.approx([1200, np.nan, -3.5], nan_ok=True)
    assert read_numbers(["1,200", "0,5"]) == pytest.approx([1.2, 0.5])
    assert read_numbers(["1", "inf"]) is None


def test_the_sentence_of_a_split_rests_on_all_groups_with_enough_labels(project, admin_of):
    forums = [f"large {n % 16}" for n in range(480)] + ["low"] * 12 + ["high"] * 12
    posts = store_posts(project, len(forums), {"forum": forums})
    label_at_random(
        project, posts[:48] + posts[480:], ["for"] * 48 + ["against"] * 12 + ["for"] * 12
    )
    page = read(admin_of(project), project, "split")
    assert (
        "Among the 2 groups with enough labels" in page and "0% in “low” to 100% in “high”" in page
    )


def test_a_quoted_phrase_matches_across_any_white_space(project):
    posts = store_posts(project, 4)
    for post, text in zip(
        posts, ["Car  free", "a car\nfree town", "car is free", "carfree"], strict=True
    ):
        post.text = text
        post.save()
    for words in ('"car free"', "„car free“", "\u200e« car  free »"):
        assert find_posts(project, Search(words)).tolist() == [post.pk for post in posts[:2]]


def test_the_menus_offer_only_columns_that_can_serve(project, admin_of):
    numbers = range(60)
    cells = {
        "Unnamed: 0": [str(n) for n in numbers],
        "author_id": [str(900 + n % 40) for n in numbers],
        "quoted": [str(1750000000000000000 + 7919 * n) for n in numbers],
        "bio": [f"I have {n} cats" for n in numbers],
        "lang": ["en"],
        "date": ["2025-01-01", "2025-02-01"],
        "score": ["-3", "4", "10"],
        "views": ["10", "250", "0"],
        "party": ["left", "right"],
    }
    store_posts(project, len(numbers), cells)

    def menus(route, **query):
        page = admin_of(project).get(address(project, route), query).text
        found = re.findall(r'<select name="(\w+)".*?>(.*?)</select>', page, re.DOTALL)
        return {
            name: re.findall(r'value="(.+?)"', it.replace('value=""', "")) for name, it in found
        }

    offered = menus("compare")
    assert offered["column"] == ["party", "date", "score", "views", "author"]
    assert offered["weight"] == ["views"]
    assert menus("split", column="bio")["column"][-1] == "bio"
    assert "Stance by party" in read(admin_of(project), project, "split")


@pytest.mark.parametrize(
    "cells",
    [["1.250,5", "2.000"], ["1 250,5", "2\xa0000"], ["1'250.5", "2000"], ["1250,5", "2.000"]],
)
def test_thousands_are_parted_as_each_country_does(cells):
    assert read_numbers(cells).tolist() == [1250.5, 2000]


def test_a_point_is_a_decimal_mark_unless_a_cell_shows_otherwise():
    assert read_numbers(["1.250", "2"]).tolist() == [1.25, 2]
    assert read_numbers(["1.250", "2.000.000"]).tolist() == [1250, 2e6]


def test_a_weight_that_is_no_number_is_named():
    with pytest.raises(Refusal, match="such as “heavy”"):
        _read_weights(Column.of("weight", ["1.250,5", "heavy"]))


def test_a_search_overlooks_hamzas_and_vowel_signs(project):
    posts = store_posts(project, 4)
    for post, text in zip(posts, ["لا أوافق", "اوافق", "أُوَافِقُ جدا", "توافق"], strict=True):
        project.posts.filter(pk=post.pk).update(text=text)
    for words in ("اوافق", "أُوافق"):
        assert find_posts(project, Search(words=words)).tolist() == [it.pk for it in posts[:3]]
    assert [it.text for it in excerpt("لا أوافق", ["اوافق"]) if it.question] == ["أوافق"]
