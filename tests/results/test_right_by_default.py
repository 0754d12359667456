"""Ordinary data under default settings, where a narrow interval could miss the truth."""

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator.labelling.assignment import leave_post, next_posts
from annotator.labelling.models import Assignment
from annotator.labelling.selection import UNRANKED
from tests.factories import add_posts, make_project, submit
from tests.learning.corpora import store_posts
from tests.learning.reading import read
from tests.results.conftest import label_at_random, predict, run

VIRAL = "For it, says everyone"


@pytest.fixture
def project(db):
    return make_project(topics=None, annotators_per_post=1)


def texts(count, start=0):
    """One in four is for."""
    return [f"{'Against' if n % 4 else 'For'} it, says {n}" for n in range(start, start + count)]


def label(annotator, count, skips=lambda text: False):
    for _ in range(count):
        post = next_posts(annotator)[0].row.post
        if skips(post.text):
            leave_post(annotator, post.pk, Assignment.Status.SKIPPED)
        else:
            submit(annotator, post.pk, {"stance": post.text.split()[0].lower()})


def share(project, *options):
    return run("shares", project, "--json", *options)["stance"]["for"]


def holds(found, truth):
    return found["low"] <= truth <= found["high"]


def test_a_much_copied_text_is_labelled_early_and_counts_for_itself(project, alice):
    add_posts(project, texts(400) + [VIRAL] * 120)
    label(alice, 80)
    assert project.annotations.filter(post__text=VIRAL).count() == 1
    exact = share(project, "--population", "corpus")
    assert holds(exact, 220 / 520) and exact["high"] - exact["low"] < 0.15
    assert holds(share(project), 220 / 520)
    assert holds(once := share(project, "--unit", "text"), 101 / 401) and once["high"] < 0.4


def test_a_stored_study_allows_for_a_much_copied_text_that_has_not_come_up(project, alice):
    add_posts(project, texts(100) + [VIRAL] * 20)
    project.posts.filter(text=VIRAL).update(draw=0.999)
    project.queue_rows.filter(post__text=VIRAL).update(priority=UNRANKED + 0.999)
    label(alice, 80)
    found = share(project, "--population", "corpus")
    assert holds(found, 45 / 120) and found["left_out"] == 20


def test_skips_on_one_side_widen_the_interval_until_they_are_answered(project, owner, client_of):
    add_posts(project, texts(200))
    label(owner, 160, skips=lambda text: text.startswith("For") and int(text.split()[-1]) % 8)
    before = share(project)
    assert before["share"] < 0.2 and holds(before, 0.25) and before["unanswered"] > 10
    client = client_of(owner)
    assert f"{before['unanswered']} drawn posts were skipped" in read(client, project, "results")
    listed = client.get(reverse("results:posts", args=["town"]), {"unanswered": "on"})
    assert listed.context["page"].paginator.count == before["unanswered"]
    client.post(reverse("results:ask_again", args=["town"]))
    assert share(project) == before
    label(owner, before["unanswered"])
    after = share(project)
    assert holds(after, 0.25) and after["high"] - after["low"] < 0.75 * (
        before["high"] - before["low"]
    )


def test_a_post_on_the_screen_is_not_unanswered(project, alice):
    add_posts(project, texts(100))
    label(alice, 40)
    before = share(project)
    next_posts(alice, 3)
    assert share(project) == pytest.approx(before) and before["unanswered"] == 0


def test_blank_cells_in_a_random_file_are_unanswered(project, owner, client_of, tmp_path):
    posts = pd.DataFrame({"id": range(1000), "text": texts(1000)})
    posts.to_csv(tmp_path / "posts.csv", index=False)
    call_command("import_posts", "town", tmp_path / "posts.csv")
    sample = posts[:400].assign(annotator="ann", stance=posts["text"].str.split().str[0])
    sample.loc[sample["id"] % 8 == 0, "stance"] = ""
    sample.drop(columns="text").to_csv(tmp_path / "labels.csv", index=False)
    assert "leaves 50 posts blank" in run(
        "import_labels", project, tmp_path / "labels.csv", "--random"
    )
    found = share(project)
    assert (found["unanswered"], found["n"]) == (50, 350) and holds(found, 0.25)
    client_of(owner).post(reverse("results:ask_again", args=["town"]))
    label(owner, 50)
    assert [share(project)[it] for it in ("unanswered", "n", "share")] == pytest.approx(
        [0, 400, 0.25]
    )


def test_an_import_that_the_sample_has_not_reached_leaves_no_figure(project, owner, client_of):
    add_posts(project, texts(60), columns={"wave": "1"})
    label(owner, 60)
    later = add_posts(project, texts(1000, 60), columns={"wave": "2"})
    project.posts.filter(pk__in=[it.pk for it in later[::2]]).update(columns={"wave": "1"})
    project.imports.update(columns=["wave"])
    found = share(project)
    assert (found["share"], found["basis"], found["part"]["n"]) == (None, "partial", 60)
    assert "reached only 60 of the 1,060 posts" in found["reason"]
    assert "Among the 60 that it has reached" in read(client_of(owner), project, "results")
    for command in ("trend stance for --over wave", "regress stance for --on wave"):
        with pytest.raises(CommandError, match="reached only 60"):
            run(command.split()[0], project, *command.split()[1:])


def test_a_small_later_import_stretches_every_kind_of_interval(project):
    groups = ["a", "b"] * 200
    posts = store_posts(project, 400, {"party": groups})
    values = np.where(np.arange(400) % 10 < np.where(np.arange(400) % 2, 4, 7), "for", "against")
    label_at_random(project, posts[:200], values[:200].tolist())

    def intervals():
        gap = run("compare", project, "stance", "for", "--by", "party", "a", "b", "--json")
        term = run("regress", project, "stance", "for", "--on", "party", "--json")["intercept"]
        return np.array([[it["low"], it["high"]] for it in (share(project), gap, term)])

    before = intervals()
    store_posts(project, 60, {"party": groups[:60]})
    after = intervals()
    assert (after[:, 0] < before[:, 0] - 0.02).all() and (after[:, 1] > before[:, 1] - 1e-9).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_comparison_and_a_regression_on_the_same_groups_agree(project, seed):
    rng = np.random.default_rng(seed)
    party = rng.choice(["left", "right"], 600)
    is_for = rng.random(600) < np.where(party == "left", 0.58, 0.45)
    posts = store_posts(project, 600, {"party": party.tolist()})
    label_at_random(project, posts[:150], np.where(is_for, "for", "against")[:150].tolist())
    chances = 1 / (1 + np.exp(-rng.normal(np.where(party == "left", 2, 0.5) * (2 * is_for - 1))))
    predict(project, posts, np.column_stack([chances, 1 - chances]))
    gap = run("compare", project, "stance", "for", "--by", "party", "right", "left", "--json")
    term = run("regress", project, "stance", "for", "--on", "party", "--json")["party=right"]
    assert term["p"] == pytest.approx(gap["p"])
    assert (term["low"] < 0 < term["high"]) == (gap["low"] < 0 < gap["high"]) == (gap["p"] > 0.05)


def test_the_import_says_how_many_copies_there_are(project, tmp_path):
    pd.DataFrame({"text": texts(5) + [VIRAL] * 4}).to_csv(tmp_path / "posts.csv", index=False)
    said = run("import_posts", project, tmp_path / "posts.csv")
    assert "such as retweets: 3. The commonest text comes 4 times" in said


def test_a_retweet_of_a_reply_is_a_copy_of_it_wherever_it_stands(project, tmp_path):
    rows = [
        ("1", "RT @bo: @ann For it", ""),
        ("2", "Trams?", ""),
        ("3", "@ann For it", "2"),
        ("4", "RT @bo: @ann For it", ""),
        ("5", "@ann Yes", "2"),
        ("6", "@ann Yes", "3"),
        ("7", "RT @bo: @ann Yes", ""),  # of either
        ("8", "@ann For it", ""),  # no retweet
    ]
    table = pd.DataFrame(rows, columns=["id", "text", "parent_id"])
    table.to_csv(tmp_path / "posts.csv", index=False)
    said = run("import_posts", project, tmp_path / "posts.csv")
    assert "such as retweets: 2. The commonest text comes 3 times" in said
    parents = dict(project.posts.values_list("key", "parent_key"))
    assert [parents[key] for key in "1478"] == ["2", "2", "", ""]
