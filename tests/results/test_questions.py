"""The questions that papers ask, by command, through the API and on their pages."""

import csv
import html
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotator.api.tokens import create_token
from annotator.projects.models import Role
from annotator.results.report.document import study_methods
from tests.factories import make_member
from tests.learning.reading import address, read, words
from tests.results.conftest import AGE, IS_FOR, PARTY, SAMPLED, run

COMPARE = ("stance", "for", "--by", "party", "left", "right")


def holds(found, truth):
    return found["low"] < truth < found["high"]


def test_shares_by_a_column_a_band_and_a_period(study):
    parties = run("shares", study, "--json", "--by", "Party")
    assert all(
        holds(it["stance"]["for"], IS_FOR[name == PARTY].mean()) for name, it in parties.items()
    )
    assert sum(it["stance"]["for"]["n"] for it in parties.values()) == SAMPLED
    bands = run("shares", study, "--json", "--by", "age", "--bands", "19,50")
    assert list(bands) == ["under 19", "19 to under 50", "50 or more"]
    young = bands["under 19"]["stance"]["for"]
    assert (young["share"], young["posts"]) == (None, sum(AGE < 19))
    assert young["reason"].startswith("too few labels")
    assert len(run("shares", study, "--json", "--by", "age")) == 4
    assert list(run("shares", study, "--json", "--by", "posted", "--period", "quarter")) == [
        "Q1 2025",
        "Q2 2025",
    ]


def test_authors_weights_and_the_population_change_the_figure(study):
    plain, *others, corpus = (
        run("shares", study, "--json", *it)["stance"]["for"]
        for it in ([], ["--unit", "author"], ["--weight", "size"], ["--population", "corpus"])
    )
    assert plain["basis"] == "assisted" and all(it["share"] != plain["share"] for it in others)
    assert holds(others[1], np.average(IS_FOR, weights=np.resize([0.5, 2], len(IS_FOR))))
    assert plain["low"] < corpus["low"] < corpus["share"] == plain["share"]


def test_a_difference_is_that_of_the_shares_shown(study):
    found, shares = (
        run("compare", study, *COMPARE, "--json"),
        run("shares", study, "--json", "--by", "party"),
    )
    left, right = (shares[it]["stance"]["for"]["share"] for it in ("left", "right"))
    assert found["difference"] == pytest.approx(left - right) and found["p"] < 0.001
    assert holds(found, IS_FOR[PARTY == "left"].mean() - IS_FOR[PARTY == "right"].mean())
    pairs = run("compare", study, *COMPARE[:4], "--json")
    assert len(pairs) == 3 and pairs[0]["p_adjusted"] > pairs[0]["p"] == found["p"]
    months = run(
        "compare", study, "stance", "for", "--by", "posted", "2025-01", "apr 2025", "--json"
    )
    assert months["groups"] == ["Jan 2025", "Apr 2025"]


def test_a_regression_and_a_trend_find_what_is_there(study):
    found = run("regress", study, "stance", "for", "--on", "party", "age", "posted", "--json")
    assert list(found) == ["intercept", "party=left", "party=right", "age", "posted"]
    assert all(map(holds, list(found.values())[1:], [1.6, 0, 0, 365.25 / 60]))
    trend = run("trend", study, "stance", "for", "--over", "posted", "--period", "month", "--json")
    assert trend["per"] == "month" and trend["low"] > 0


def test_a_plan_says_how_many_more(study):
    near, far = (run("plan", study, "--margin", it, "--json")["stance"] for it in ("0.047", "0.01"))
    assert near["more_posts"] > 0 and near["worth"] > near["n"] == SAMPLED
    assert far["more_posts"] is None
    assert run("plan", study, "--margin", "0.2", "--json")["stance"]["more_posts"] == 0
    study.selection = "uncertain"
    study.save()
    assert (
        run("plan", study, "--margin", "0.047", "--json")["stance"]["more_posts"]
        > near["more_posts"]
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("compare stance for --by age 18 19", "“18” has . labelled post"),
        ("compare stance for --by party left up", "no group “up”"),
        ("compare stance for --by party left left", "different groups"),
        ("compare stance maybe --by party left right", "Choose for or against"),
        ("compare mood for --by party left right", "no question “mood”"),
        ("regress stance for --on same", "the same for every post"),
        ("regress stance for --on author", "different values"),
        ("regress stance for --on height", "no column called “height”"),
        ("trend stance for --over party", "needs dates or numbers"),
        ("shares --weight party", "cannot weigh"),
        ("shares --by age --bands old", "numbers at which bands start"),
        ("plan --margin 3", "such as 0.03"),
        ("dividing_topics", "both a stance and key topics"),
    ],
)
def test_what_cannot_be_answered_gets_a_reason(study, arguments, reason):
    command, *rest = arguments.split()
    with pytest.raises(CommandError, match=reason):
        run(command, study, *rest)


def test_the_api_gives_what_the_commands_print(study, client):
    token = create_token(make_member(study, "owner", Role.ADMIN).user, "test")
    outcome = {"question": "stance", "value": "for"}
    for route, query, command in (
        ("shares", {"unit": "author"}, "shares --unit author"),
        ("group_shares", {"by": "party"}, "shares --by party"),
        (
            "compare",
            outcome | {"by": "party", "a": "left", "b": "right"},
            f"compare {' '.join(COMPARE)}",
        ),
        ("compare_pairs", outcome | {"by": "party"}, "compare stance for --by party"),
        ("regress", outcome | {"on": ["age", "party"]}, "regress stance for --on age party"),
        ("trend", outcome | {"by": "age"}, "trend stance for --over age"),
        ("plan", {"margin": 0.04}, "plan --margin 0.04"),
    ):
        found = client.get(
            reverse(f"api:{route}", args=[study.slug]),
            query,
            headers={"Authorization": f"Bearer {token}"},
        )
        name, *rest = command.split()
        assert found.json() == run(name, study, *rest, "--json")
        assert run(name, study, *rest).strip()


def test_each_page_opens_with_its_finding(study, admin_of):
    client = admin_of(study)
    assert f"your {SAMPLED} labels count as" in read(client, study, "results")
    pair = read(client, study, "compare", column="party", first="left", second="right")
    assert "p < 0.001). That is unlikely to be chance." in pair and "voids its p-value" in pair
    one, other, gap = re.search(r"is (\S+)% in .*? and (\S+)% .*? of (\S+) points", pair).groups()
    assert float(one) - float(other) == pytest.approx(float(gap.replace("−", "-")), abs=0.11)
    assert "corrects for 3 tests by Holm" in read(client, study, "compare", column="party")
    assert "Stance: trend over posted" in read(client, study, "split", column="posted")
    assert "for “party=left”, against “Middle & 5%”" in read(
        client, study, "regression", on="party"
    )
    assert "the same for every post" in read(client, study, "regression", on="same")
    plan = read(client, study, "plan", margin="1")
    least = re.search(r"too small for ±1 points: labelling it all gives about ±([\d.]+) ", plan)[1]
    assert "label about" in read(client, study, "plan", margin=least)
    assert "too small" in read(client, study, "plan", margin=f"{float(least) - 0.1:.1f}")
    # The period was chosen for the column that was shown before.
    changed = client.get(
        address(study, "split"), {"column": "party", "shown": "posted", "period": "week"}
    )
    assert "Among the 3 groups" in words(changed)


@pytest.mark.slow
def test_figures_and_tables_download(study, admin_of):
    client = admin_of(study)

    def download(format, **query):
        return client.get(
            reverse("results:exhibit", args=[study.slug]), {"format": format} | query
        ).getvalue()

    assert download("png").startswith(b"\x89PNG")
    assert download("pdf", of="split", column="posted").startswith(b"%PDF")
    figure = ElementTree.fromstring(download("svg", of="compare", column="party"))
    assert "left minus Middle & 5%" in figure.itertext()
    assert rb"Middle \& 5\% & " in download("tex", of="split", column="party")
    first = next(csv.DictReader(io.StringIO(download("csv", of="split", column="party").decode())))
    assert (
        float(first["low"])
        == run("shares", study, "--json", "--by", "party")["left"]["stance"]["for"]["low"]
    )


def test_the_methods_name_the_design_and_the_estimator(study):
    paragraph = study_methods(study).paragraph
    for part in (
        f"simple random sample of {SAMPLED} posts",
        "stated by the person",
        "prediction-powered",
        "clustered by author",
    ):
        assert part in paragraph


def test_the_report_has_the_comparison_of_the_page_that_it_came_from(study, admin_of):
    client, report = admin_of(study), reverse("results:report", args=[study.slug])
    assert "left minus right" not in client.get(report).getvalue().decode()
    client.post(f"{address(study, 'add_analysis')}?of=compare")
    usual = client.get(report).getvalue().decode()
    assert "left minus right" in usual and "(Holm, 1979)" in usual and "Newcombe, R. G." in usual
    study.chosen_analyses.all().delete()
    page = client.get(address(study, "compare"), {"first": "right", "second": "left"})
    link = html.unescape(re.search(f'href="({report}.*?)"', page.text)[1])
    chosen = client.get(link).getvalue().decode()
    assert page.context["exhibits"][0].sentence in html.unescape(chosen)
    assert "right minus left" in chosen and "Holm" not in chosen
    assert "Newcombe, R. G." in client.get(reverse("results:paper", args=[study.slug])).text
