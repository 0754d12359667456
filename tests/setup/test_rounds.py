"""Pilots, from the queue to the page that a team meets over."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils.html import escape

from annotator.agreement.rounds import Advice, running_pilot
from annotator.core.pages.markdown import render_markdown
from annotator.labelling.adjudication import settle
from annotator.labelling.assignment import already_left, earlier_post, next_posts
from annotator.labelling.history import load_answers
from annotator.labelling.models import Lane
from annotator.labelling.progress import project_progress
from annotator.projects.creating import create_without_codebook
from annotator.results.report.document import report, study_methods
from annotator.results.study import load_study
from annotator.setup.quoting import add_example
from annotator.setup.steps import next_steps
from ml.refusal import Refusal
from tests.factories import add_posts, make_member, make_project, question_for, submit
from tests.files.archive.contents import exported
from tests.setup.pages import address
from tests.setup.studies import (
    KEY,
    SCHEME,
    abuse,
    alpha_of,
    begin,
    code,
    of_round,
    rightly,
    strictly,
    texts,
)


@pytest.fixture
def project(db):
    project = make_project(**SCHEME, guidelines="Read with care.")
    add_posts(project, texts(120))
    return project


def command(*arguments):
    return call_command(*arguments, stdout=StringIO())


def agreement(*flags):
    return json.loads(command("agreement", "town", "--json", *flags))[KEY]


def step(member):
    member.project.refresh_from_db()
    return next(next_steps(member, project_progress(member.project))).action


def test_a_pilot_gives_everyone_the_same_fresh_posts_and_no_others(project, owner, alice, bob):
    earlier = code(alice, 5)
    assert command("start_round", "town", "one", "--pilot", "--posts", "12").endswith("12 posts.")
    first = code(alice)
    assert len(first) == 12 and first == code(bob) == code(owner)
    begin(owner, "two", 12)
    second = code(bob)
    assert len({*earlier, *first, *second}) == 29
    assert not project.posts.filter(pk__in=first + second, is_test=True).exists()
    begin(owner, "main")
    assert earlier_post(bob) is None
    assert sorted(code(bob, 5)) == sorted(earlier)


def test_a_round_that_cannot_start_changes_nothing(project, owner, alice):
    begin(owner, "One", 5)
    for arguments, cause in [
        (["one"], "already a round called “One”"),
        (["two", "--posts", "5"], "Only a pilot"),
        (["two", "--pilot", "--posts", "500"], "at most"),
        ([" "], "name"),
    ]:
        with pytest.raises(CommandError, match=cause):
            command("start_round", "town", *arguments)
    assert len(code(alice)) == 5
    with pytest.raises(CommandError, match="The rounds are: “One”"):
        agreement("--round", "two")


def test_a_pilot_leaves_the_estimate_as_if_it_had_never_been(project, owner, alice, bob):
    begin(owner, "pilot", 60)
    for member in (alice, bob):
        piloted = code(member, by=lambda text: "abuse")
    settle(owner, project.posts.get(pk=piloted[0]), KEY, "abuse")
    assert not load_study(project).evidence(KEY).is_sampled.any()
    assert not len(load_answers(project).labels(KEY).posts)
    begin(owner, "main")
    assert project_progress(project).missing == 240
    code(alice, 30), code(bob, 30)
    share = abuse(project)
    assert share["n"] == 30 and share["low"] < 0.25 < share["high"] < 0.5
    code(alice), code(bob)
    assert (abuse(project)["share"], abuse(project)["n"]) == pytest.approx((0.25, 120))
    assert {it[0][KEY] for it in load_answers(project).by_post().values()} >= {"spam", "fine"}
    assert agreement()["n"] == 60  # the team had met over the others


def test_each_round_has_its_own_alpha(project, owner, alice, bob):
    begin(owner, "one", 20)
    code(alice), code(bob, by=strictly)
    begin(owner, "two", 20)
    code(alice), code(bob, 3, by=lambda text: "threat"), code(bob)
    assert agreement() == agreement("--round", "two")
    assert len(load_answers(project).by_post()) == 20  # a pilot that was repeated teaches nothing
    begin(owner, "main")
    code(alice, 25), code(bob, 25, by=lambda text: "fine" if "1" in text else rightly(text))
    rows = exported(project, "labels")
    for name in ("one", "two", "main"):
        assert agreement("--round", name)["alpha"] == pytest.approx(alpha_of(of_round(rows, name)))
    assert agreement() == agreement("--round", "main")
    assert {it["round"] for it in rows if "yes" in (it["agreement"], it["estimate"])} == {"main"}


def test_answers_on_their_way_keep_the_round_that_they_were_given_in(project, owner, alice):
    [before] = next_posts(alice)
    begin(owner, "pilot", 5)
    assert already_left(alice, [before.row.post_id])
    early = submit(alice, before.row.post_id, {KEY: "fine"})
    [during] = next_posts(alice)
    begin(owner, "main")
    late = submit(alice, during.row.post_id, {KEY: "fine"})
    assert [(it.round, it.purpose) for it in (early, late)] == [(0, "lot"), (1, "pilot")]
    row = project.queue_rows.get(post=late.post)
    assert (row.lane, row.missing) == (Lane.TRAINING, 2)
    assert late.post_id in code(alice)


def test_labels_from_a_file_belong_to_the_round(project, owner, tmp_path):
    rows = [f"p{n},{name},harm,{rightly(text)}" for n, text in enumerate(texts(8)) for name in "ab"]
    for name, posts in [("one", 8), ("two", 8), ("main", None)]:
        begin(owner, name, posts)
        (file := tmp_path / f"{name}.csv").write_text(
            "\n".join(["id,annotator,question,value", *rows])
        )
        command("import_labels", "town", str(file))
        assert agreement("--round", name)["n"] == 8
        assert len(load_answers(project).labels(KEY).posts) == 8 * (name == "main")


def test_the_next_step_follows_the_result(project, owner, alice, bob, client_of):
    begin(owner, "one", 40)
    assert step(owner) == step(alice) == "Label the pilot"
    code(alice), code(bob, by=lambda text: "abuse" if "watches" in text else strictly(text))
    assert step(owner) == "Revise the codebook"
    revision = {"guidelines": "Rude is fine.", "meaning": "same"}
    client_of(owner).post(address("guidelines"), revision)
    assert step(owner) == "Pilot again"
    begin(owner, "two", 20)
    code(alice), code(bob)
    assert step(owner) == "Start the main coding"
    assert running_pilot(project).advice[0] == Advice.START


def test_the_page_shows_nobody_the_answers_before_they_give_their_own(
    project, owner, reviewer, alice, bob, client_of
):
    begin(owner, "one", 20)
    code(alice), code(reviewer, 1)
    assert "under way" in client_of(owner).get(address("round", 1)).text
    code(bob, by=strictly)
    assert "Finish your own" in client_of(reviewer).get(address("round", 1)).text
    page = client_of(owner).get(address("round", 1))
    [group] = page.context["result"].groups
    assert group.unused == ["threat"]
    assert {it.name: it.alpha.value < 1 for it in group.values if it.answers} == {
        "abuse": True,
        "spam": False,
        "fine": True,
    }
    assert {it.post.text[:11] for it in page.context["cases"]} == {"What a damn"}
    before = agreement()
    code(owner)
    assert agreement()["alpha"] == before["alpha"]


def test_an_example_is_text_in_the_guidelines_and_stays_out_of_the_report(db):
    project = make_project(**SCHEME, test_share=0)
    owner, alice = make_member(project, "owner", "admin"), make_member(project, "alice")
    text = "# 1. **Secret** [a](http://b.example) <b>&amp;\n\n> `x` | y_z_ \\"
    [post] = add_posts(project, [text])
    begin(owner, "one", 1)
    code(alice, by=lambda text: "fine"), code(owner, by=lambda text: "spam")
    settle(owner, post, KEY, "fine")
    for _ in range(2):
        add_example(owner, post, question_for(project, KEY), "It sells nothing.")
    html = render_markdown(project.guidelines)
    assert html.count(f"<p>{escape(' '.join(text.split()))} (post p0)</p>") == 1
    assert "<strong>harm: fine.</strong> It sells nothing." in html
    document = b"".join(report(project).chunks).decode()
    assert "It sells nothing." in document and "Secret" not in document


def test_a_study_without_rounds_is_one_round_of_one_version(project, owner, alice, client_of):
    code(alice, 3)
    assert {(it["round"], it["version"]) for it in exported(project, "labels")} == {("initial", 1)}
    assert len(client_of(owner).get(address("rounds")).context["results"]) == 1
    assert len(client_of(owner).get(address("versions")).context["versions"]) == 1
    assert "codebook" not in study_methods(project).paragraph


def test_a_pilot_needs_a_codebook(owner):
    bare = create_without_codebook("Bare", owner.user)
    add_posts(bare, texts(8))
    with pytest.raises(Refusal, match="Write one first"):
        begin(bare.annotators.get(), "one", 4)


@pytest.fixture
def meeting(project, owner, alice, bob, client_of):
    """Sends one of the forms of a case on the pilot's page, with the answer that it showed."""
    begin(owner, "one", 12)
    post = code(alice)[0]
    code(bob)

    def send(route, seen, value, **more):
        data = {"question": question_for(project, KEY).pk, "seen": seen, "value": value}
        response = client_of(owner).post(address(route, 1, post), data | more)
        project.refresh_from_db()
        return response

    return send


def test_a_team_that_changes_its_mind_corrects_its_example(project, meeting):
    meeting("settle_case", "", "fine")
    meeting("example", "fine", "fine", reason="It is polite.")
    meeting("settle_case", "fine", "abuse")
    meeting("example", "abuse", "abuse", reason="It is rude.")
    assert project.guidelines.endswith("abuse.** It is rude.")
    assert project.guidelines.count("(post ") == 1 and "polite" not in project.guidelines


def test_a_case_that_someone_else_has_settled_is_not_overwritten_or_quoted(project, meeting):
    meeting("settle_case", "", "fine")
    assert meeting("settle_case", "", "abuse").status_code == 409
    assert meeting("example", "abuse", "abuse", reason="It is rude.").status_code == 409
    assert project.guidelines == "Read with care."
    assert meeting("settle_case", "", "fine").status_code == 302
