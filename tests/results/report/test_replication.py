import csv
import io
import json
import subprocess
import sys
import zipfile
from functools import partial

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotator.api.tokens import create_token
from annotator.corpus.models import Post
from annotator.learning.outside.models import OutsideModel
from annotator.results.report.disclosure import without_cells
from annotator.results.report.document import report, study_methods
from annotator.results.report.replication import operations
from tests.factories import add_labels, make_project, question_for
from tests.learning.corpora import store_posts
from tests.learning.reading import address
from tests.results.conftest import IS_FOR, label_at_random, predict, run

WITHOUT_LIBRARIES = (
    "import runpy, sys; sys.modules |= dict.fromkeys(['pydantic', 'dateparser', 'django'])\n"
    "runpy.run_path('reproduce.py', run_name='__main__')"
)


def reproduce_in(folder, *arguments):
    command = [sys.executable, "-c", WITHOUT_LIBRARIES, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stderr if done.returncode else json.loads(done.stdout)


@pytest.fixture
def package(tmp_path):
    """Unpacks a project's package, and gives a function that runs its script."""

    def unpack(project, *arguments):
        run("replication", project, "--output", str(tmp_path / "package.zip"), *arguments)
        zipfile.ZipFile(tmp_path / "package.zip").extractall(tmp_path)
        return partial(reproduce_in, tmp_path)

    return unpack


def flat(document, path=()):
    if not isinstance(document, dict | list):
        return {path: document}
    items = document.items() if isinstance(document, dict) else enumerate(document)
    return {key: it for name, own in items for key, it in flat(own, (*path, name)).items()}


def assert_same(theirs, ours):
    assert isinstance(theirs, dict | list), theirs
    theirs, ours = flat(theirs), flat(ours)
    assert ours and {key: theirs[key] for key in ours} == pytest.approx(ours, abs=1e-6)


def contents(response):
    files = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    return {name: files.read(name).decode() for name in files.namelist()}


def test_it_holds_only_what_was_ticked(study, admin_of):
    client, url = admin_of(study), address(study, "replication")
    run("oversample", study, "--by", "author", "Secret busy")
    post = study.posts.order_by("id").last()
    study.annotations.filter(pk=add_labels(study, "ann", post, {"stance": "for"}).pk).update(
        reason="random"
    )
    assert "Secret busy" in study_methods(study).paragraph
    files = contents(client.get(url))
    header, first, *_ = csv.reader(io.StringIO(files["posts.csv"]))
    assert header[:3] == ["row", "text number", "cluster: author"] and first[0] == "1"
    assert {name for name in header[3:] if "stance" not in name} <= {"size"}  # in the lot
    for word in ("Secret", "Middle &", "Post number"):
        assert not any(word in text for text in files.values())
    page = client.get(address(study, "paper")).text
    assert 'name="column" value="party"' in page and "Middle &amp; 5%" in page
    assert "Secret busy ·" in page and " checked>" not in page
    ticked = contents(client.get(url, {"column": ["party", "author"], "ids": "on", "texts": "on"}))
    first = next(csv.DictReader(io.StringIO(ticked["posts.csv"])))
    post = study.posts.order_by("id").first()
    assert (first["id"], first["text"]) == (post.key, post.text)
    assert first["column: author"] == "Secret busy" and "column: age" not in first
    with pytest.raises(CommandError, match="no column called “pary”"):
        run("replication", study, "--column", "pary")


def test_the_route_takes_the_same_options(study, admin_of, client):
    admin_of(study)
    token = create_token(study.annotators.filter(role="admin").first().user, "Tests")
    url, headers = (
        reverse("api:replication", args=[study.slug]),
        {"Authorization": f"Bearer {token}"},
    )
    assert "party" not in contents(client.get(url, headers=headers))["posts.csv"]
    assert "party" in contents(client.get(url, {"column": "party"}, headers=headers))["posts.csv"]


def test_the_methods_quote_only_the_cells_of_ticked_columns(project):
    OutsideModel.objects.create(project=project, name="gpt", origin="the file zelda.csv")
    paragraph = (
        "A filter kept 5 of 9 rows: “user” is “zelda” or “user” is not “Q. “Z” Jr”, and “lang” is "
        "“en”. We gave the posts whose screen name is “@zelda” 4 times the chance of the others. "
        "We had predictions from “gpt” (the file zelda.csv; 9 posts)."
    )
    found = without_cells(project, paragraph, ["Lang"])
    assert "zelda" not in found and "Jr" not in found and "“lang” is “en”" in found
    assert "whose screen name is [withheld] 4 times" in found


@pytest.mark.slow
def test_the_script_gives_each_commands_figures(study, package):
    reproduce = package(study, "--column", "party", "age", "posted", "--column", "size")
    cases = {
        "": "shares",
        "--by age --bands 30,50 --unit author --weight size": "shares",
        "--by posted --period week --population corpus": "shares",
        "--compare stance for party left right": "compare stance for --by party left right",
        "--compare stance for party": "compare stance for --by party",
        "--regress stance for posted party": "regress stance for --on posted party",
        "--trend stance for posted --period week": "trend stance for --over posted --period week",
        "--by party posted --where age>=30": "shares --by party --by posted --where age>=30",
        "--regress stance for party:age --margins --reference party=right": (
            "regress stance for --on party:age --margins --reference party=right"
        ),
        "--effect stance for age --on party": "effect age --of stance for --on party",
        "--plan --margin 0.045": "plan --margin 0.045",
    }
    for theirs, ours in cases.items():
        command, *arguments = ours.split() if ours != "shares" else [ours, *theirs.split()]
        assert_same(reproduce(*theirs.split()), run(command, study, *arguments, "--json"))
    pair = reproduce("--compare", "stance", "for", "party", "left", "right")
    assert pair["value"] == pair["difference"]
    assert reproduce("--regress", "stance", "for", "age")["age"].keys() >= {"value", "low", "p"}
    assert reproduce("--plan", "--period", "week") == "--period is no option of plan.\n"
    assert reproduce("--trend", "stance") == "Write --trend QUESTION VALUE OVER.\n"


def test_the_script_knows_every_operation():
    assert operations().keys() >= {
        "shares",
        "compare",
        "dividing_topics",
        "trend",
        "regress",
        "plan",
    }


@pytest.mark.slow
def test_groups_that_look_like_formulas_and_dates_in_doubt(db, package):
    project = make_project(topics=None)
    cells = {
        "outlet": ["@CNN", "=Fox", "'+x"],
        "day": ["01/02/2025", "03/04/2025", "05/06/2025"],
        "month": ["Jan 2025", "Feb 2025", "Mar 2025"],
    }
    posts = store_posts(project, 120, cells)
    label_at_random(project, posts[:90], ["for" if it else "against" for it in IS_FOR[:90]])
    reproduce = package(project, "--column", *cells)
    ours = run("compare", project, "stance", "for", "--by", "outlet", "@CNN", "=Fox", "--json")
    assert_same(reproduce("--compare", "stance", "for", "outlet", "@CNN", "=Fox"), ours)
    for by in ("--by outlet", "--by month", "--by day --dates day", "--by day --dates month"):
        assert_same(reproduce(*by.split()), run("shares", project, *by.split(), "--json"))
    assert "Say which with --dates" in reproduce("--by", "day")


@pytest.mark.slow
def test_topics_and_their_sides(db, package, admin_of):
    project = make_project()
    posts = store_posts(project, 200, {"party": ["left", "right"]})
    is_for = IS_FOR[:200].tolist()
    label_at_random(project, posts[:160], ["for" if it else "against" for it in is_for[:160]])
    source = project.imports.latest("id")
    for number, post in enumerate(posts[:140]):
        value = "support" if is_for[number] == bool(number % 5) else "oppose"
        annotation = Post.objects.get(pk=post.pk).annotations.get(source=source)
        annotation.answers.create(question=question_for(project, "topic:tax"), value=value)
    predict(project, posts[:140] + posts[160:190], [[0.5, 0.4, 0.1]] * 170, "topic:tax")
    reproduce = package(project, "--column", "party")
    assert_same(reproduce("--dividing-topics"), run("dividing_topics", project, "--json"))
    client = admin_of(project)
    [topic] = client.get(address(project, "topic_results")).context["topics"].rows
    theirs = reproduce("--side", "for")["topic:tax"]["support"]
    assert theirs["low"] == pytest.approx(topic.sides[0].first.low)
    query = {"column": "party", "topic": "tax", "question": question_for(project, "stance").pk}
    row = client.get(address(project, "split"), query).context["split"].table.rows[0]
    theirs = reproduce("--by", "party", "--on-topic", "tax")[row.name]["stance"]["for"]
    assert (theirs["low"], theirs["posts"]) == (pytest.approx(row.first.low), row.first.posts)


def test_a_report_names_no_one_whom_an_import_left_out(db, tmp_path):
    project, path = make_project(topics=None), tmp_path / "posts.csv"
    path.write_text("text,mail,user,lang\nOne,a@b.org,ann,en\nTwo,me@b.org,zelda,de\n")
    for where in ("mail!=me@b.org", "user!=zelda", "lang=de"):
        path.write_text(path.read_text() + f"Post {len(where)},c@b.org,bo,de\n")
        run("import_posts", project, str(path), "--no-wait", "--where", where)
    shared, own = (b"".join(report(project, pseudonyms=it).chunks).decode() for it in (True, False))
    assert "me@b.org" in own and "zelda" in own and "“lang” is “de”" in shared
    assert "me@b.org" not in shared and "zelda" not in shared
