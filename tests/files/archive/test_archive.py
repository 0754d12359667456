import io
import json
import re
import zipfile

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import call_command

from annotator.agreement.exclusion import set_excluded
from annotator.core.jobs.inline import finish_jobs
from annotator.files import limits
from annotator.files.archive import format
from annotator.files.archive.writing import archive
from annotator.files.imports.importing import restore_file
from annotator.labelling.assignment import next_posts
from annotator.labelling.flags import raise_flag
from annotator.labelling.submitting import adjudicate, ask_one_more
from annotator.labelling.tasks import preparing_jobs
from annotator.projects.models import Project
from annotator.setup import curation
from annotator.setup.codebook import add_question, set_retired
from annotator.setup.configuration import change_settings, set_guidelines
from annotator.setup.notes import reply_to
from ml.refusal import Refusal
from tests.factories import add_labels, add_posts, debate_texts, label_next, make_member, submit
from tests.files.archive.contents import results, rows

# What an archive leaves out on purpose: whole apps, models, or single fields.
LEFT_OUT = {
    "outside.BorrowedModel": "a fitted model, as a run is; its answers are archived",
    "api": "tokens are secrets",
    "projects.Invite": "links are secrets",
    "projects.Annotator.user": "accounts belong to the server; the manifest has their names",
    "projects.Project.reads_in_eight_bits": "it is for stored outputs, which an archive lacks",
    "projects.Project.reads_every_post": "on another machine, an admin must see the time again",
    "jobs": "work belongs to the server",
    "pages": "receipts of forms belong to the server",
    "training": "runs and predictions are made again from the labels",
    "corpus.StoredParse": "made again from the texts",
    "corpus.Import.languages": "counted again from the texts",
    "corpus.PackedPosts": "made again from the posts",
    "corpus.Tagger": "each server has its own pipelines",
    **dict.fromkeys(
        [f"corpus.Import.{name}" for name in ("status", "digest", "mapping", "faults")],
        "only finished imports are archived, and without their files",
    ),
    "exchange.AddedCells": "the cells themselves are in their posts",
    "outside.OutsideModel.is_ready": "a restored model is ready once its answers are in",
    "llm.Consent.cap": "on another server, an admin must agree again",
    "llm.Consent.last_fault": "it is about this server's endpoint",
    **dict.fromkeys(
        ["crowd.CrowdStudy.token", "crowd.Participant.browser"], "links and cookies are secrets"
    ),
    "crowd.Participant.may_change_browser": "a copy lets nobody in",
    "corpus.Upload": "the files themselves",
    "projects.Project.revision": "a cache key",
    "labelling.ReviewHold": "it lasts only while a page is open",
    "labelling.Queue.version": "a cache key",
    "projects.Project.is_deleted": "a deleted project has no archive",
}
IMPLIED = {"id", "project", "source"}


def test_every_field_is_archived_or_left_out_on_purpose():
    archived = {table.model: table.names.split() for table in format.TABLES}
    forgotten = [
        f"{model._meta.label}.{field.name}"
        for model in apps.get_models()
        if model.__module__.startswith("annotator.")
        for field in model._meta.concrete_fields
        if field.name not in {*archived.get(model, ()), *IMPLIED}
        and LEFT_OUT.keys().isdisjoint(
            [model._meta.app_label, model._meta.label, f"{model._meta.label}.{field.name}"]
        )
    ]
    assert forgotten == [], "Name them in archive/format.py, or in LEFT_OUT with the reason."


@pytest.fixture
def study(project, owner, reviewer, alice, bob):
    """A project in which one of everything has happened."""
    posts = add_posts(project, debate_texts(6))
    set_guidelines(owner, "# Read *twice*")
    change_settings(owner, show_suggestions=True, retrain_every=0)
    set_retired(owner, add_question(owner, "tag", "rude", "Insults."), True)
    post_id = label_next(alice)
    label_next(bob, 1)
    submit(alice, post_id, {"stance": "against", "topic:fares": "oppose"}, added_topics=["fares"])
    curation.set_undone(owner, curation.topic_changes(project).first(), True)
    adjudicate(reviewer, post_id, {"stance": "for"})
    ask_one_more(project, post_id)
    reply_to(reviewer, raise_flag(bob, post_id, "Sarcasm?"), "Yes.")
    stance = project.questions.get(kind="stance")
    add_labels(project, "eve", posts[5], {"stance": "for"}, suggestion={stance.pk: "against"})
    set_excluded(owner, project.annotators.get(name="eve"), True)
    curation.merge_topics(owner, ["bus", "tax"])
    curation.rename_topic(owner, "bus", "transport")
    curation.set_pinned(owner, "drive", True)
    finish_jobs(preparing_jobs(project))
    next_posts(alice)
    return Project.objects.get(pk=project.pk)


@pytest.fixture
def members(project, store):
    """The members of a small archive, by name."""
    store(project, "id,text,stance\n1,One,for\n2,Two,against\n")
    package = zipfile.ZipFile(io.BytesIO(b"".join(archive(project).chunks)))
    return {name: package.read(name).decode() for name in package.namelist()}


def packed(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        for name, content in members.items():
            package.writestr(name, content)
    return file.getvalue()


def _is_of_every_study(table):
    return not table.is_optional and table is not format.IMPORTS


@pytest.mark.slow
def test_a_restored_study_is_the_same_and_goes_on(study, tmp_path):
    call_command("archive_project", "town", tmp_path / "town.zip")
    call_command("restore_project", "copy", tmp_path / "town.zip", "--accounts")
    copy, original = Project.objects.get(slug="copy"), rows(study)
    # The crowd's and the outside models' tables have round trips of their own.
    assert all(original[table.name] for table in format.TABLES if _is_of_every_study(table))
    assert rows(copy) == original
    assert results(copy) == results(study)
    admin, alice = (copy.annotators.get(user__username=name) for name in ("owner", "alice"))
    assert label_next(alice)
    for change in curation.topic_changes(copy).filter(kind=curation.CURATE):
        curation.set_undone(admin, change, True)
    assert not copy.questions.exclude(merged_into=None).exists()
    assert rows(study) == original


def test_each_post_and_label_returns_to_its_own_import(project, store, save):
    store(project, "id,text\n1,One\n2,Two\n", name="first.csv")
    store(project, "id,text,stance\n3,Three,for\n", name="second.csv")
    project.imports.filter(file_name="second.csv").update(is_random=True)
    copy = restore_file(save(b"".join(archive(project).chunks)), "copy").project
    names = copy.posts.order_by("key").values_list("source__file_name", flat=True)
    assert list(names) == ["first.csv", "first.csv", "second.csv"]
    assert copy.annotations.get().source.is_random


def test_an_archive_holds_no_secret_and_opens_no_door(alice, members, save):
    assert alice.user.password not in "".join(members.values())
    copy = restore_file(save(packed(members)), "copy").project
    assert copy.annotators.get(name="alice").user is None
    alice.user.delete()
    restore_file(save(packed(members)), "moved", accounts=True)
    assert not User.objects.get(username="alice").has_usable_password()


def test_a_field_that_an_older_archive_lacks_takes_its_default(members, save):
    older = json.loads(members["project.jsonl"])
    del older["retrain_every"]
    content = packed(members | {"project.jsonl": json.dumps(older)})
    assert restore_file(save(content), "copy").project.retrain_every == 25


@pytest.mark.parametrize(
    ("member", "old", "new", "cause"),
    [
        (format.MANIFEST, '"version": 3', '"version": 4', "version 4.*Upgrade"),
        (format.MANIFEST, '"posts": 2', '"posts": 3', "has 2 rows and should have 3"),
        ("posts.jsonl", '"text":"Two"', '"text":null', "posts.jsonl, line 2, text"),
        ("posts.jsonl", '"key":"2"', '"key":"1"', "damaged"),
        ("annotations.jsonl", '"post":', '"post":9', "not in the archive"),
        ("answers.jsonl", '"against"', '"banana"', "“banana” is not a value"),
        ("project.jsonl", '"test_share":0.2', '"test_share":7', "test_share"),
    ],
)
def test_a_damaged_archive_makes_no_project(members, save, member, old, new, cause):
    content = packed(members | {member: members[member].replace(old, new)})
    with pytest.raises(Refusal, match=cause):
        restore_file(save(content), "copy")
    assert not Project.with_deleted.filter(slug="copy").exists()


def test_an_archive_is_refused_when_cut_short_too_large_or_misplaced(
    project, members, save, store, monkeypatch
):
    content = packed(members)
    with pytest.raises(Refusal, match="cut short"):
        restore_file(save(content[:-40]), "copy")
    with pytest.raises(Refusal, match="already a project called “town”"):
        restore_file(save(content), "town")
    with pytest.raises(Refusal, match="Restore it as a project of its own"):
        store(project, content, name="town.zip")
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 10)
    with pytest.raises(Refusal, match="unpacks to"):
        restore_file(save(content), "copy")


def test_an_archive_of_version_2_gets_its_record(project, owner, save):
    change_settings(owner, break_ties=True)
    add_posts(project, debate_texts(1))
    for index, name in enumerate("abc"):
        label_next(make_member(project, name), index % 2)
    old = io.BytesIO()
    new = zipfile.ZipFile(io.BytesIO(b"".join(archive(project).chunks)))
    with zipfile.ZipFile(old, "w") as package:
        for name in new.namelist():
            content = new.read(name).decode().replace('"version": 3', '"version": 2')
            if name == format.ANNOTATIONS.file:
                content = content.replace('"purpose":"tie-break"', '"is_tie_break":true')
                content = re.sub(r'"(purpose|overlap)":[^,]*,', "", content)
            package.writestr(name, content)
    copy = restore_file(save(old.getvalue()), "copy").project
    found = copy.annotations.order_by("id").values_list("purpose", "overlap")
    assert list(found) == [("lot", 2), ("second opinion", 2), ("tie-break", 2)]


def test_a_killed_restore_does_not_block_its_name(project, save, monkeypatch):
    class Killed(BaseException):
        pass

    def kill(*arguments):
        raise Killed

    add_posts(project, debate_texts(3))
    first = save(b"".join(archive(project).chunks)).read_bytes()
    add_posts(project, ["One more post."])
    second = save(b"".join(archive(project).chunks)).read_bytes()
    with monkeypatch.context() as dying, pytest.raises(Killed):
        dying.setattr("annotator.files.imports.tasks._publish", kill)
        restore_file(save(first), "copy")
    with pytest.raises(Refusal, match="already a project"):  # it may still be at work
        restore_file(save(second), "copy")
    copy = restore_file(save(first), "copy").project
    assert copy.posts.count() == 3 and type(project).with_deleted.count() == 2
    with pytest.raises(Refusal, match="already a project"):
        restore_file(save(first), "copy")
