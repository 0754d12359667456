"""What a figure is about, in each place where it can end up."""

import csv
import html
import io
import re

import pytest

from annotator.setup.answer import current_answer
from tests.factories import make_project
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.reading import address, read
from tests.results.conftest import AGE, IS_FOR, PARTY, label_at_random, predict, run

KIND, CORPUS = "more posts of this kind", "exactly these posts"
COMPARE = ("stance", "for", "--by", "party", "left", "right")


@pytest.fixture
def census(db):
    project = make_project(topics=None)
    posts = store_posts(project, 200, {"party": PARTY.tolist(), "age": list(map(str, AGE))})
    label_at_random(project, posts, ["for" if it else "against" for it in IS_FOR[:200]])
    return project


def download(client, project, format, **query):
    return client.get(address(project, "exhibit"), {"format": format, **query}).getvalue().decode()


@pytest.mark.parametrize(("population", "words"), [("", KIND), ("corpus", CORPUS)])
@pytest.mark.parametrize(
    "query",
    [
        {"of": "results"},
        {"of": "split", "column": "party"},
        {"of": "split", "column": "posted", "number": 1},
        {"of": "compare", "column": "party"},
        {"of": "regression", "on": "age"},
    ],
)
def test_each_table_and_figure_names_its_population(study, admin_of, query, population, words):
    client, query = admin_of(study), query | {"population": population}
    assert f"for {words}. With 95\\% intervals.}}" in download(client, study, "tex", **query)
    table = csv.DictReader(io.StringIO(download(client, study, "csv", **query)))
    assert {row["population"] for row in table} == {words}
    asked = {name: it for name, it in query.items() if name not in ("of", "number")}
    page = client.get(address(study, query["of"]), asked)
    assert all(it.plot.title.endswith(words) for it in page.context["exhibits"])
    assert f"for {words}" in page.text


def test_a_count_gets_no_test(census, admin_of):
    for command, *arguments in (
        ("compare", *COMPARE),
        ("trend", "stance", "for", "--over", "age"),
        ("regress", "stance", "for", "--on", "party", "age"),
    ):
        assert re.search("p [=<] 0", run(command, census, *arguments))
        arguments += ["--population", "corpus"]
        text = run(command, census, *arguments)
        assert "is a count of exactly these posts" in text
        assert not re.search(r"\bp\b|chance|interval", text)
        found = run(command, census, *arguments, "--json")
        assert found.get("party=left", found)["p"] is None
    client, query = admin_of(census), {"column": "party", "population": "corpus"}
    assert "p-value" not in client.get(address(census, "compare"), query).text
    for page in ("compare", "split"):
        table = download(client, census, "tex", of=page, **query)
        assert "These are counts" in table and not re.search(r"95\\%|\[\d", table)


def test_a_test_among_exactly_these_posts_says_what_it_means(study):
    text = run("compare", study, *COMPARE, "--population", "corpus")
    assert "labelling them all would very likely keep its direction" in text
    assert "say nothing of more posts of this kind" in text and "unlikely to be chance" not in text


@pytest.mark.parametrize("page", ["results", "compare", "paper"])
def test_the_reports_methods_match_the_page_that_it_came_from(study, admin_of, page):
    client = admin_of(study)
    shown = client.get(address(study, page), {"population": "corpus", "unit": "author"}).text
    link = html.unescape(re.search(f'href="({address(study, "report")}.*?)"', shown)[1])
    for text in (client.get(link).getvalue().decode(), *[shown] * (page == "paper")):
        assert "The figures describe exactly these posts" in text and "Each author counted" in text
        assert not re.search("for more posts of (this|the same) kind|clustered", text)


def test_a_guess_is_never_called_an_interval(db, admin_of):
    project = make_project(topics=None)
    posts = store_posts(project, 40)
    predict(project, posts, [[0.7, 0.3]] * 40)
    client = admin_of(project)
    table = download(client, project, "tex")
    assert r"$\approx$70.0" in table and "uncorrected guess" in table and "interval" not in table
    assert "as an uncorrected guess" in download(client, project, "svg")


def test_the_banner_speaks_of_the_question_behind_the_gate(db, admin_of):
    choices = {
        "relevant": {"values": ["yes", "no"]},
        "frame": {"values": ["cost", "safety"], "only_if": {"relevant": "yes"}},
    }
    project = make_project(topics=None, stance=None, choices=choices)
    posts = store_posts(project, 600)
    label_at_random(project, posts[:500], ["yes", *["no"] * 4] * 100, "choice:relevant")
    source = project.imports.latest("id")
    for start, value in enumerate(["cost", "safety"]):
        label_from_file(
            project, posts[5 * start : 500 : 10], value, key="choice:frame", source=source
        )
    client = admin_of(project)
    for text in (read(client, project, "results"), read(client, project, "plan")):
        assert "The shares of “frame” are known" in text and "meets a margin" not in text
    answer = current_answer(project, labelled=0)
    assert not answer.is_precise and "where “relevant” is yes" in answer.shares.sentence


def test_a_count_has_no_margin(census):
    assert "are counted, for exactly these posts" in run("plan", census, "--population", "corpus")
