"""Versions of the codebook, the question of their meaning, and recoding."""

import json
import tomllib
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotator.agreement.disputes import find_disputes
from annotator.api.tokens import create_token
from annotator.labelling.adjudication import settle
from annotator.labelling.assignment import next_posts
from annotator.labelling.bodies import ReasonSpan
from annotator.labelling.cards import make_card
from annotator.labelling.history import load_answers
from annotator.labelling.queue import set_suggestions
from annotator.labelling.rationales import standing_reasons
from annotator.labelling.recoding import awaiting_recoding
from annotator.labelling.versions import list_versions
from annotator.projects.models import IMPORTED, Project
from annotator.projects.questions import load_codebook
from annotator.projects.schemes import scheme_of
from annotator.results.report.document import study_methods
from annotator.results.study import load_study
from annotator.setup.configuration import change_settings
from annotator.setup.revising import RecodeRequest, recode
from ml.agreement.reliability import verdict_on
from ml.figure import Figure
from ml.questions import Description
from ml.revisions import Difference, may_change_meaning
from tests.factories import (
    CODEBOOK,
    add_labels,
    add_posts,
    debate_texts,
    label_next,
    make_member,
    make_project,
    question_for,
    submit,
)
from tests.files.archive.contents import exported, results, rows
from tests.setup.pages import address
from tests.setup.studies import KEY, SCHEME, abuse, alpha_of, begin, code, of_round, strictly, texts

NARROWER = "The post insults a person."


@pytest.fixture
def project(db):
    project = make_project(**SCHEME)
    add_posts(project, texts(120))
    return project


@pytest.fixture
def api(owner, client):
    headers = {"Authorization": f"Bearer {create_token(owner.user, 'test')}"}

    def call(route, body=None):
        if body is None:
            return client.get(f"/api/v1/projects/{route}", headers=headers)
        return client.post(f"/api/v1/projects/{route}", body, "application/json", headers=headers)

    return call


@pytest.fixture
def reword(project, api):
    def send(**meaning):
        body = {"sentences": {"abuse": NARROWER}, **meaning}
        response = api(f"town/choices/{question_for(project, KEY).pk}/", body)
        project.refresh_from_db()
        return response

    return send


def command(*arguments):
    return call_command(*arguments, stdout=StringIO())


def sentence(project):
    return load_codebook(project).describe(KEY).sentences["abuse"]


def test_a_rewording_is_not_saved_until_its_meaning_is_stated(project, alice, reword):
    code(alice, 8)
    refused = reword()
    assert refused.status_code == 422 and "changes_meaning" in refused.json()["error"]
    assert reword(changes_meaning=False, recode={"harm": []}).status_code == 422
    assert reword(recode={"harm": ["nonsense"]}).status_code == 422
    assert (sentence(project), project.version) == ("The post is unkind.", 1)
    assert reword(changes_meaning=False).status_code == 200
    assert (sentence(project), project.version, awaiting_recoding(project)) == (NARROWER, 2, 0)


def test_a_draft_needs_no_statement_and_makes_no_version(project, reword):
    assert reword().status_code == 200 and project.version == 1


def test_touched_answers_leave_every_figure_until_they_are_recoded(
    project, owner, alice, bob, reword
):
    code(alice, 60, by=strictly), code(bob, 60, by=strictly)
    touched = {it.post_id for it in project.annotations.filter(answers__value="abuse")}
    settle(owner, project.posts.get(pk=min(touched)), KEY, "abuse")
    assert abuse(project)["low"] > 0.25
    stored = project.annotations.count()
    reword(recode={"harm": ["abuse"]})
    answers, evidence = load_answers(project), load_study(project).evidence(KEY)
    assert len(answers.by_post()) == len(answers.independent.units) == 60 - len(touched)
    assert evidence.is_skipped.sum() == awaiting_recoding(project) == len(touched)
    waiting = abuse(project)
    assert waiting["share"] is None or waiting["low"] < 0.25 < waiting["high"]
    assert "had yet to be" in study_methods(project).paragraph

    assert set(code(bob, len(touched))) == set(code(alice, len(touched))) == touched
    share = abuse(project)
    assert share["n"] == 60 and share["low"] < 0.25 < share["high"] < 0.45
    assert project.annotations.count() == stored + 2 * len(touched)
    assert len(load_answers(project).independent.units) == 60
    labels = [it for it in exported(project, "labels") if it["role"] == "annotator"]
    assert {(it["status"], it["version"], it["estimate"]) for it in labels} == {
        ("outdated", 1, "no"),
        ("current", 1, "yes"),
        ("current", 2, "yes"),
    }
    assert {it["purpose"] for it in labels if it["version"] == 2} == {"recoding"}
    told = "Version 2 of the codebook changed “harm”, and we set aside the answers to “harm” "
    told += f"on {len(touched)} posts that had “abuse”."
    assert told in study_methods(project).paragraph


def test_a_recoding_comes_before_the_second_opinions_that_are_owed(project, alice, bob):
    code(alice, 40)
    touched = {it.post_id for it in project.annotations.filter(answers__value="abuse")}
    command("recode", "town", "harm", "abuse")
    assert set(code(bob, len(touched))) == touched


def test_recoding_shows_neither_the_old_answer_nor_the_models(project, owner, alice):
    done = code(alice, 12)
    change_settings(owner, show_suggestions=True)
    set_suggestions(project, {pk: {KEY: "spam"} for pk in done})
    assert "on 12 posts" in command("recode", "town", "harm")
    cards = [make_card(it, alice.pk, revising=True) for it in next_posts(alice, 12)]
    assert {it.post for it in cards} == set(done)
    assert {(it.questions[0].answer, it.questions[0].suggestion) for it in cards} == {(None, None)}
    with pytest.raises(CommandError, match="nothing to recode"):
        command("recode", "town", "harm", "threat")


def test_nor_does_it_show_the_old_reasons(project, alice):
    post = next_posts(alice)[0].row.post_id
    submit(alice, post, {KEY: "fine"}, reasons=[ReasonSpan(question=KEY, start=0, end=3)])
    command("recode", "town", "harm")
    assert not standing_reasons(project, post)


def test_an_answer_that_was_given_before_the_revision_and_arrives_after_it(project, alice, reword):
    code(alice, 1, by=lambda text: "fine")
    touched, untouched = (it.row.post_id for it in next_posts(alice, 2))
    reword(recode={KEY: ["abuse"]})
    submit(alice, touched, {KEY: "abuse"}), submit(alice, untouched, {KEY: "spam"})
    assert touched not in load_answers(project).by_post()
    assert untouched in load_answers(project).by_post()
    assert code(alice, 1, by=lambda text: "abuse") == [touched]
    assert touched in load_answers(project).by_post()


def test_a_rounds_alpha_never_pairs_an_old_meaning_with_a_new(project, alice, bob, reword):
    code(alice, 40, by=strictly), code(bob, 40, by=strictly)
    reword(recode={KEY: ["abuse"]})
    code(alice, 12)
    found = json.loads(command("agreement", "town", "--json", "--round", "initial"))[KEY]
    assert (found["n"], found["alpha"]) == (28, 1)
    assert alpha_of(of_round(exported(project, "labels"), "initial")) == 1


def test_a_pilot_is_set_aside_but_not_asked_again(project, owner, alice, bob, reword):
    begin(owner, "one", 20)
    code(alice), code(bob, by=strictly)
    before = command("agreement", "town", "--round", "one")
    reword(changes_meaning=True)
    assert code(alice) == [] and not load_answers(project).by_post()
    assert command("agreement", "town", "--round", "one") == before


def test_what_is_behind_a_gate_waits_for_its_recoding(db):
    project = make_project(**CODEBOOK, annotators_per_post=1)
    alice = make_member(project, "alice")
    add_posts(project, debate_texts(4))
    for _ in range(4):
        label_next(alice)
    recode(project, None, RecodeRequest(question="relevant", values=["YES"]))
    assert not load_study(project).evidence("stance").is_sampled.any()
    assert [it.key for it in make_card(next_posts(alice)[0], alice.pk).questions] == [
        "choice:relevant"
    ]
    for index in (0, 0, 0, 1):
        label_next(alice, index)
    assert len(load_answers(project).labels("stance").posts) == 3
    assert not load_study(project).evidence("stance").is_skipped.any()


def test_key_topics_are_recoded_together_or_alone(db):
    project = make_project(annotators_per_post=1)
    alice = make_member(project, "alice")
    add_posts(project, debate_texts(4))
    for _ in range(4):
        label_next(alice)
    recode(project, None, RecodeRequest(question="bus"))
    assert [it.key for it in next_posts(alice)[0].open_to(alice.pk)] == ["topic:bus"]
    recode(project, None, RecodeRequest(question="topic"))
    assert {key for it in load_answers(project).by_post().values() for key in it[0]} == {"stance"}


def test_a_files_labels_are_recoded_by_lot(project, alice, bob):
    for post in project.posts.all():
        add_labels(project, IMPORTED, post, {KEY: strictly(post.text)})
    command("recode", "town", "harm", "abuse")
    assert not load_study(project).evidence(KEY).is_sampled.any()
    code(alice, 30), code(bob, 30)
    share = abuse(project)
    assert share["n"] > 40 and share["low"] < 0.25 < share["high"] < 0.45


def test_the_page_asks_and_keeps_what_was_typed(project, owner, alice, client_of):
    code(alice, 12)
    client, typed = client_of(owner), {"guidelines": "Rude <b>is</b> fine."}
    page = client.post(address("guidelines"), typed)
    assert "<ins>Rude &lt;b&gt;" in page.text and "are saved" not in page.text
    sent = dict(page.context["sent"])
    for unclear in ({"meaning": "changed"}, {"meaning": "same", f"touched:{KEY}": "abuse"}):
        assert "Nothing was saved" in client.post(address("guidelines"), sent | unclear).text
    assert Project.objects.get().guidelines == ""
    said = {"meaning": "changed", f"touched:{KEY}": "abuse"}
    page = client.post(address("guidelines"), sent | said, follow=True)
    assert "Set aside the answers to “harm”" in page.text
    assert Project.objects.get().guidelines == typed["guidelines"] and awaiting_recoding(project)


def test_edits_share_a_version_until_someone_labels(project, owner, alice, client_of, reword):
    for words in ("One.", "Two."):
        code(alice, 1)
        for text in ("Draft.", words):
            client_of(owner).post(address("guidelines"), {"guidelines": text, "meaning": "same"})
    assert [it.differences for it in list_versions(project)] == [
        [],
        [Difference("the guidelines", "", "One.")],
        [Difference("the guidelines", "One.", "Two.")],
    ]


def test_the_command_revises_from_the_printed_scheme(project, alice, tmp_path):
    code(alice, 12)
    file = tmp_path / "scheme.toml"
    more = '[choices.a]\nvalues = [1, 2]\nonly_if = {b = "y"}\n[choices.b]\nvalues = ["y", "n"]\n'
    file.write_text(command("codebook", "town").replace("The post is unkind.", NARROWER) + more)
    with pytest.raises(CommandError, match="--meaning same"):
        command("revise_codebook", "town", str(file))
    assert load_codebook(project).keys == [KEY]
    said = command("revise_codebook", "town", str(file), "--recode", "harm", "abuse", "fine")
    assert "version 2" in said and "that had “abuse” or “fine”" in said
    assert sentence(project) == NARROWER and load_codebook(project).gates
    file.write_text('title = "T"\n[choices.a]\nvalues = [1, 2]')
    command("revise_codebook", "town", str(file))
    assert load_codebook(project).keys == ["choice:a"] and question_for(project, KEY).is_retired


def test_a_scheme_comes_back_as_it_went_out(db, api, tmp_path):
    scale = {"values": ["low", "high", "n/a"], "ordered": True, "scores": {"low": 0, "high": 9.5}}
    scheme = CODEBOOK | {"topics": {"top": 3}, "targets": ["a.b"], "tags": {'say "x"': ""}}
    scheme["choices"] = CODEBOOK["choices"] | {"größe": scale}
    guidelines = 'A """quote""", a \\ and\n\n\ta tab.'
    first = make_project("first", **scheme, guidelines=guidelines, overlap_share=0.5)
    make_member(first, "owner", "admin")
    (file := tmp_path / "scheme.toml").write_text(command("codebook", "first"), "utf-8")
    assert tomllib.loads(file.read_text("utf-8")) == api("first/codebook/").json()["scheme"]
    command("create_project", "second", str(file))
    assert scheme_of(Project.objects.get(slug="second")) == scheme_of(first)
    own = api("first/").json()["scheme"]
    assert api("", {"slug": "third", "scheme": own}).json()["scheme"] == own
    assert api("first/codebook/", {"scheme": own}).json()["scheme"] == scheme_of(first)
    assert api("", {"slug": "fourth", "scheme": own | {"tagz": {}}}).status_code == 422


def test_the_api_runs_a_pilot(project, alice, bob, api):
    assert api("town/rounds/", {"name": "one", "pilot": True, "posts": 20}).status_code == 201
    [post, *_], _ = code(alice), code(bob, by=lambda text: "spam")
    [pilot] = api("town/rounds/").json()["rounds"]
    assert (pilot["advice"], pilot["reliability"][KEY]["unused"]) == ("revise", ["threat"])
    alpha = api("town/agreement/?round=one").json()[KEY]["alpha"]
    assert pilot["reliability"][KEY]["alpha"]["value"] == alpha
    example = {"post": post, "question": "harm"}
    assert api("town/codebook/examples/", example).status_code == 422
    api("town/adjudications/", {"post": post, "answers": {KEY: "fine"}})
    assert "harm: fine" in api("town/codebook/examples/", example).json()["scheme"]["guidelines"]
    assert api("town/recode/", {"question": KEY}).json()["pilot_post_count"] == 20


def test_the_history_survives_the_archive(project, owner, alice, bob, reword, tmp_path):
    begin(owner, "one", 10)
    code(alice), code(bob, by=strictly)
    begin(owner, "main")
    code(alice, 20, by=strictly), code(bob, 20)
    reword(recode={KEY: ["abuse"]})
    code(alice, 2)
    begin(owner, "again", 5)
    command("archive_project", "town", str(file := tmp_path / "town.zip"))
    command("restore_project", "copy", str(file))
    copy = Project.objects.get(slug="copy")
    assert (rows(copy), results(copy)) == (rows(project), results(project))
    assert study_methods(copy) == study_methods(project)
    assert len(code(copy.annotators.get(name="alice"))) == 5


@pytest.mark.parametrize("dropped", ["", "chance"])
def test_an_export_brings_back_the_rounds_and_no_outdated_or_pilot_answer_as_a_label(
    project, owner, alice, bob, reword, tmp_path, dropped
):
    begin(owner, "b", 12)
    code(alice), code(bob, by=strictly)
    reword(recode={KEY: ["abuse"]})
    begin(owner, "a", 10)
    code(alice), code(bob)
    begin(owner, "main")
    code(alice, 20), code(bob, 20, by=strictly)
    command("recode", "town", "harm", "abuse")
    code(alice, 2)
    copy = make_project("copy", **SCHEME)
    add_posts(copy, texts(120))
    labels = exported(project, "labels")
    lines = (json.dumps({name: row[name] for name in row if name != dropped}) for row in labels)
    (file := tmp_path / "labels.jsonl").write_text("\n".join(lines))
    stored = project.annotations.count()
    for slug in ("copy", "town"):
        command("import_labels", slug, str(file))
    assert project.annotations.count() == stored

    def record(rows):
        names = "id", "annotator", "value", "status", "round", "training", "estimate", "agreement"
        return sorted([row[name] for name in names] for row in rows)

    assert record(exported(copy, "labels")) == record(labels)
    for name in ("b", "a", "main"):
        printed = (command("agreement", it, "--json", "--round", name) for it in ("town", "copy"))
        assert len({json.loads(it)[KEY]["alpha"] for it in printed}) == 1
    command("undo_import", "copy", str(copy.imports.get(kind="labels").pk))
    assert not copy.rounds.exists()
    command("import_labels", "copy", str(file))
    command("start_round", "copy", "next")
    assert [it.name for it in copy.rounds.order_by("number")] == ["b", "a", "main", "next"]


def test_a_pilots_disagreements_are_no_disputes_of_the_main_coding(project, owner, alice, bob):
    begin(owner, "one", 8)
    [post, *_], _ = code(alice), code(bob, by=lambda text: "threat")
    settle(owner, project.posts.get(pk=post), KEY, "fine")
    assert len(find_disputes(project)) == 8
    begin(owner, "main")
    main = code(alice, 2)
    code(bob, 2, by=lambda text: "threat")
    assert {it.post_id for it in find_disputes(project)} == set(main)


def test_a_verdict_goes_by_the_printed_figure():
    found = [verdict_on(Figure(it, 50)) for it in (0.794, 0.797, 0.664, 0.666)]
    assert found == ["tentative", "reliable", "unreliable", "tentative"]


@pytest.mark.parametrize(
    ("sentences", "is_asked"),
    [
        ({"b": "", "a": "A."}, False),
        ({"renamed": "A.", "b": ""}, False),
        ({"a": "A.", "renamed": ""}, True),
        ({"a": "Other.", "b": ""}, True),
        ({"a": "A.", "b": "", "new": "N."}, True),
    ],
)
def test_which_changes_may_alter_a_meaning(sentences, is_asked):
    before = Description(KEY, {"a": "A.", "b": ""})
    assert may_change_meaning(before, Description(KEY, sentences)) == is_asked


def test_another_answer_on_a_saved_change_is_said_to_have_done_nothing(
    project, owner, alice, client_of
):
    code(alice, 8)
    client, change = client_of(owner), {"guidelines": "Be strict."}
    first = client.post(address("guidelines"), change | {"meaning": "same"}, follow=True)
    change |= {"meaning": "changed", f"touched:{KEY}": ["fine", "abuse"]}
    second = client.post(address("guidelines"), change, follow=True)
    assert ["saved before" in it.text for it in (first, second)] == [False, True]
    assert not project.recodings.exists()
