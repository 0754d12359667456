"""Which labels count, through the real queue."""

from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator.files.imports.importing import restore_file
from annotator.labelling.assignment import leave_post, next_posts
from annotator.labelling.models import Assignment, Reason
from annotator.labelling.selection import set_priorities
from annotator.results.report.document import study_methods
from annotator.setup.configuration import change_settings
from ml.records import DRAWN
from tests.factories import (
    CODEBOOK,
    add_posts,
    answer_all,
    debate_texts,
    label_next,
    make_member,
    make_project,
    submit,
)
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.reading import read, words
from tests.learning.studies import retrain
from tests.results.conftest import label_at_random, predict, run
from tests.results.figures import shares_document


@pytest.fixture
def project(db):
    return make_project(topics=None, annotators_per_post=1)


def share(project):
    return shares_document(project)["stance"]["for"]


def label_truly(annotator, count):
    """The even posts of `debate_texts` are for."""
    for _ in range(count):
        post = next_posts(annotator)[0].row.post
        submit(
            annotator,
            post.pk,
            {"stance": "against" if int(post.key[1:]) % 2 else "for"},
            seconds=30,
        )


@pytest.mark.races
def test_every_drawn_post_counts_and_skips_are_counted(project, alice):
    add_posts(project, debate_texts(100))
    leave_post(alice, next_posts(alice)[0].row.post_id, Assignment.Status.SKIPPED)
    label_truly(alice, 30)
    assert [share(project)[it] for it in ("n", "unanswered", "basis")] == [30, 1, "sample"]
    planned = run("plan", project, "--margin", "0.12", "--json")["stance"]
    assert planned["minutes"] == -(-planned["more_posts"] // 2)


def test_no_post_is_chosen_for_its_topics_when_the_aim_is_to_estimate(db):
    project = make_project()
    add_posts(project, debate_texts(12))
    assert set(project.queue_rows.values_list("reason", flat=True)) <= set(DRAWN)


def test_a_second_import_is_a_stratum_and_does_not_shrink_the_sample(project, alice):
    add_posts(project, debate_texts(40))
    for _ in range(30):
        label_next(alice, 0)
    add_posts(project, debate_texts(200)[40:])
    assert [share(project)[it] for it in ("share", "n", "posts", "left_out")] == [
        None,
        30,
        200,
        160,
    ]
    assert [share(project)["part"][it] for it in ("share", "posts")] == [1, 40]
    for _ in range(20):
        label_next(alice, 1)
    found = share(project)
    assert (found["share"], found["n"], found["left_out"]) == (pytest.approx(0.2, abs=0.03), 50, 0)


def test_posts_that_the_model_chose_count_only_once_their_lot_comes_up(project, owner):
    posts = add_posts(project, debate_texts(160), is_test=False)
    change_settings(owner, selection="uncertain")
    set_priorities(project, {post.pk: 0 for post in posts[::2]}, Reason.UNCERTAIN)
    label_truly(owner, 80)
    assert share(project)["low"] is None
    change_settings(owner, selection="random")
    label_truly(owner, 30)  # only posts that are against are left
    found = share(project)
    assert found["low"] < 0.5 < found["high"] and 30 < found["n"] < 110


def test_an_answer_after_a_suggestion_does_not_count(project):
    posts = store_posts(project, 40)
    label_from_file(project, posts[:30], "against")
    label_from_file(project, posts, "for", "ben", suggested=True)
    assert [share(project)[it] for it in ("share", "n", "unanswered")] == [0, 30, 0]


def test_a_file_counts_once_it_is_stated_to_be_random(project):
    posts = store_posts(project, 200)
    label_at_random(project, posts[:50], ["for"] * 20 + ["against"] * 30)
    assert [share(project)[it] for it in ("share", "n")] == [pytest.approx(0.4), 50]
    project.imports.update(is_random=False)
    assert share(project)["low"] is None


def test_a_random_file_of_posts_is_a_sample_of_those_before_it_too(project):
    store_posts(project, 200)
    posts = store_posts(project, 50)
    project.imports.filter(pk=posts[0].source_id).update(is_random=True)
    label_from_file(project, posts, "for", source_id=posts[0].source_id)
    assert [share(project)[it] for it in ("basis", "n", "posts")] == ["sample", 50, 250]


def test_predictions_for_only_some_posts_do_not_narrow_the_interval(project):
    posts = store_posts(project, 200)
    label_at_random(project, posts[:60], ["for", "against"] * 30)
    predict(project, posts[:100], np.eye(2)[np.arange(100) % 2])
    assert share(project)["basis"] == "sample"


def test_a_favoured_group_is_drawn_more_often_and_weighed_back(project, alice):
    posts = add_posts(project, debate_texts(200), columns={"party": "big"})
    project.posts.filter(pk__in=[it.pk for it in posts[::10]]).update(columns={"party": "small"})
    project.imports.update(columns=["party"])
    assert "8 times the chance" in run(
        "oversample", project, "--by", "party", "small", "--factor", "8"
    )
    for _ in range(40):
        label_next(alice, next_posts(alice)[0].row.post.columns["party"] == "big")
    assert run("shares", project, "--json", "--by", "party")["small"]["stance"]["for"]["n"] >= 10
    assert share(project)["share"] == pytest.approx(0.1)
    run("oversample", project, "--stop")
    waiting = project.queue_rows.filter(slots__gt=0).values_list("priority", "post__draw")
    assert all(priority == pytest.approx(1000 + draw) for priority, draw in waiting)
    with pytest.raises(CommandError, match="once a run has predicted"):
        run("oversample", project, "--doubtful")


def test_gated_shares_are_among_those_that_pass_and_a_scale_has_a_mean(db, admin_of):
    project = make_project(**CODEBOOK)
    posts = store_posts(project, 300)
    label_at_random(project, posts[:100], ["yes"] * 40 + ["no"] * 60, "choice:relevant")
    label_at_random(project, posts[:40], ["for"] * 30 + ["against"] * 10)
    label_at_random(project, posts[:100], ["2", "5"] * 50, "choice:strength")
    found = shares_document(project)
    assert [found["stance"]["for"][it] for it in ("share", "n", "posts", "unanswered")] == [
        pytest.approx(0.75),
        40,
        120,
        0,
    ]
    mean = found["choice:strength"]["1"]["mean"]
    assert mean["low"] < mean["mean"] == pytest.approx(3.5)
    assert "simple random sample of 100 posts" in study_methods(project).paragraph
    page = read(admin_of(project), project, "results")
    assert "75% of the posts where “relevant” is yes are for" in page and "The mean is 3.50" in page


@pytest.mark.parametrize("options", [(), ("--by", "party"), ("--weight", "size")])
def test_the_posts_behind_a_gate_are_as_many_as_its_own_share_implies(db, admin_of, options):
    project = make_project(**CODEBOOK)
    posts = store_posts(project, 400, {"party": ["left", "right"], "size": ["1", "2", "9"]})
    # The model knows that the unlabelled posts pass more often than the sample does.
    passes = np.r_[np.arange(100) < 50, np.arange(300) < 240]
    label_at_random(project, posts[:100], ["yes"] * 50 + ["no"] * 50, "choice:relevant")
    label_at_random(project, posts[:50], ["for"] * 30 + ["against"] * 20)
    predict(project, posts, np.column_stack([passes, ~passes]), "choice:relevant")
    found = run("shares", project, "--json", *options)
    found = found.get("left", found)
    unweighted = run("shares", project, "--json") if "--weight" in options else found
    gate, behind = unweighted["choice:relevant"]["yes"], found["stance"]["for"]
    assert gate["share"] > 0.7 and behind["posts"] == round(gate["share"] * gate["posts"])
    assert behind["posts_estimated"] and not gate["posts_estimated"]
    assert "(about " in run("shares", project, *options)
    assert "~290 50" in read(admin_of(project), project, "results")


def test_the_posts_behind_a_gate_are_counted_once_all_are_labelled(db):
    project = make_project(**CODEBOOK)
    posts = store_posts(project, 30)
    label_at_random(project, posts, ["yes"] * 20 + ["no"] * 10, "choice:relevant")
    label_at_random(project, posts[:20], ["for", "against"] * 10)
    found = shares_document(project)["stance"]["for"]
    assert (found["posts"], found["posts_estimated"]) == (20, False)


@pytest.mark.slow
def test_a_test_of_a_gated_question_says_which_posts_it_is_of(db, admin_of):
    project = make_project(**CODEBOOK)
    posts = store_posts(project, 200, {"party": ["left", "right"], "age": ["20", "30", "50"]})
    label_at_random(project, posts[:100], ["yes"] * 70 + ["no"] * 30, "choice:relevant")
    label_at_random(project, posts[:70], ["for"] * 40 + ["against"] * 30)
    client = admin_of(project)
    texts = [
        read(client, project, "compare", column="party"),
        read(client, project, "regression", on="party"),
        run("compare", project, "stance", "for", "--by", "party"),
        run("regress", project, "stance", "for", "--on", "party"),
        run("trend", project, "stance", "for", "--over", "age"),
    ]
    assert all("Only the posts where “relevant” is yes count here." in it for it in texts)
    assert "by party, where “relevant” is yes" in texts[0] and "Newcombe" in texts[0]
    for page, title in {
        "compare": "Stance: differences in the share of “for” by party",
        "split": "Stance by party",
    }.items():
        query = {"of": page, "format": "svg", "weight": "age"}
        figure = client.get(reverse("results:exhibit", args=["town"]), query).getvalue()
        drawn = " ".join(" ".join(ElementTree.fromstring(figure).itertext()).split())
        assert f"{title}, where “relevant” is yes, weighted by age" in drawn


def test_the_topics_that_divide_the_sides_come_first(db):
    project = make_project()
    posts = store_posts(project, 200)[:60]
    label_at_random(project, posts, ["for", "against"] * 30)
    label_at_random(project, posts, ["support"] * 30 + ["oppose"] * 30, "topic:bus")
    label_at_random(project, posts, ["support", "oppose"] * 30, "topic:tax")
    found = run("dividing_topics", project, "--json")
    assert {topic: it["difference"] for topic, it in found.items()} == pytest.approx(
        {"tax": 1, "bus": 0}
    )
    assert "“tax” divides the sides most" in run("dividing_topics", project)


def test_before_a_run_a_topics_count_is_not_passed_off_as_the_corpus(db, client_of):
    project = make_project()
    posts = store_posts(project, 200)
    label_at_random(project, posts[:20], ["support", "oppose"] * 10, "topic:bus")
    label_at_random(project, posts[:2], ["support", "oppose"], "topic:tax")
    client = client_of(make_member(project, "owner", "admin"))
    page = client.get(reverse("results:topic_results", args=[project.slug]))
    assert "Of the 20 posts that are so far known to have the key topic “bus”" in words(page)
    chart = page.text.partition("<figure")[2].partition("</figure>")[0]
    assert ">bus<" in chart and ">tax<" not in chart  # which has no estimate to draw


def test_raising_the_minimum_does_not_deny_the_topics_that_were_answered(db, client_of):
    project = make_project()
    owner = make_member(project, "owner", "admin")
    add_posts(project, debate_texts(4))
    label_next(owner)
    change_settings(owner, min_posts=50)
    for route in ("labelling:label", "setup:topics"):
        assert "were asked keep theirs" in client_of(owner).get(reverse(route, args=["town"])).text


@pytest.mark.slow
def test_a_run_narrows_the_interval_and_an_archive_keeps_the_sample(db, tmp_path):
    project = make_project(annotators_per_post=1)
    alice = make_member(project, "alice")
    add_posts(project, debate_texts(70))
    add_posts(project, debate_texts(100)[70:], columns={"party": "small"})
    project.imports.update(columns=["party"])
    run("oversample", project, "--by", "party", "small", "--factor", "2")
    for _ in range(45):
        [state] = next_posts(alice)
        submit(alice, state.row.post_id, answer_all(state, int(state.row.post.key[1:]) % 2))
    before = shares_document(project, topics=True)
    assert before["topic:tax"]["support"]["n"] == before["stance"]["for"]["n"] == 45
    call_command("archive_project", project.slug, str(tmp_path / "town.zip"))
    restored = restore_file(tmp_path / "town.zip", "copy").project
    assert shares_document(restored, topics=True) == before
    retrain(project)
    for key, value in (("stance", "for"), ("topic:tax", "support")):
        then, now = before[key][value], shares_document(project, topics=True)[key][value]
        assert now["basis"] == "assisted" and now["low"] < 0.5 < now["high"]
        assert now["high"] - now["low"] < then["high"] - then["low"]


def test_a_file_imported_as_random_is_a_sample(project, tmp_path):
    rows = (f"{n},Post {n},{'' if n % 4 else 'for' if n % 3 else 'against'}" for n in range(120))
    (tmp_path / "posts.csv").write_text("\n".join(["id,text,stance", *rows]))
    run("import_posts", project, str(tmp_path / "posts.csv"), "--random")
    assert [share(project)[it] for it in ("share", "n")] == [pytest.approx(2 / 3), 30]
