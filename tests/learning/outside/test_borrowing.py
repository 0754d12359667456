"""A project that starts like another gets its codebook, and answers from a copy of its model."""

from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator.api.tokens import create_token
from annotator.core.jobs.inline import finish_jobs
from annotator.corpus.models import StoredParse
from annotator.corpus.parsing import parse_digest
from annotator.files.archive.writing import archive
from annotator.files.imports.importing import restore_file
from annotator.learning.outside.borrowing import _present_name, answering_jobs, finish_answers
from annotator.learning.outside.models import BorrowedModel, OutsideAnswer, OutsideModel
from annotator.learning.outside.storing import store_predictions
from annotator.learning.runs.examples import load_examples
from annotator.learning.schedule.rules import Due
from annotator.projects.models import Project, Role
from annotator.projects.schemes import scheme_text
from annotator.setup.deletion import delete_project
from annotator.setup.next_study import create_like
from ml.models.base import ModelState
from ml.models.multilabel.fasttext_models import Classifier
from ml.refusal import Refusal
from tests.factories import CODEBOOK, add_posts, debate_texts, make_member, make_project
from tests.learning.studies import look, predicted
from tests.results.conftest import label_at_random, run

NEW = debate_texts(200)[100:]
SIDES = ["for", "against"]


def command(*words):
    output = StringIO()
    call_command(*map(str, words), stdout=output)
    return output.getvalue()


def stances(project):
    rows = OutsideAnswer.objects.filter(model__project=project, question__kind="stance")
    return {text: rest for text, *rest in rows.values_list("post__text", "value", "probability")}


def test_commands_alone_get_every_import_answered(trained, tmp_path):
    Project.objects.filter(pk=trained.pk).update(guidelines="Read it\ntwice.")
    assert "will answer your posts" in command("create_project", "next", "--like", "trained")
    project = Project.objects.get(slug="next")
    assert command("codebook", "next") == command("codebook", "trained")
    for name, texts in (("a.txt", NEW[:20]), ("b.txt", NEW[20:30]), ("c.txt", NEW[30:40])):
        (tmp_path / name).write_text("\n".join(texts))
    command("import_posts", "next", tmp_path / "a.txt")
    assert len(stances(project)) == 20
    command("import_posts", "next", tmp_path / "b.txt")
    command("import_posts", "next", tmp_path / "c.txt", "--no-wait")
    assert len(stances(project)) == 30
    command("shares", "next")
    found = stances(project)
    assert [found[text][0] for text in NEW[:40]] == SIDES * 20
    assert project.outside_models.get().answers.filter(question__name="bus").count() == 40
    assert not project.annotations.exists()


def test_it_narrows_the_first_interval_without_a_run(trained):
    def width(project):
        posts = add_posts(project, NEW)
        label_at_random(project, posts[:30], SIDES * 15)
        found = run("shares", project, "--json", "--population", "corpus")["stance"]["for"]
        assert found["low"] < 0.5 < found["high"]
        return found["high"] - found["low"]

    assert width(create_like("next", trained)) < 0.7 * width(make_project("alone"))


def test_a_text_that_it_learnt_from_gets_its_answer_out_of_fold(trained):
    project, text = create_like("next", trained), debate_texts(5)[4]
    add_posts(project, [text.upper(), debate_texts(40)[39]])
    finish_answers(project)
    held_out = trained.runs.get().held_out.get(post__key="p4", question__kind="stance")
    found, live = stances(project), predicted(trained)
    assert found[text.upper()] == ["for", pytest.approx(max(held_out.probabilities), abs=1e-4)]
    assert found[text.upper()][1] != pytest.approx(live["p4", "stance"][1], abs=1e-3)
    assert found[debate_texts(40)[39]] == ["against", pytest.approx(live["p39", "stance"][1])]


def test_the_loop_asks_once_and_the_copy_outlives_its_source(trained, tmp_path):
    project = create_like("next", trained)
    job = delete_project(make_member(trained, "owner", Role.ADMIN), "trained")
    finish_jobs(type(job).objects.filter(pk=job.pk))
    add_posts(project, NEW[:4])
    assert Due.ASK_BORROWED in look(project) and Due.ASK_BORROWED not in look(project)
    finish_jobs(answering_jobs(project))
    assert Due.ASK_BORROWED not in look(project) and len(stances(project)) == 4
    (tmp_path / "a.zip").write_bytes(b"".join(archive(project).chunks))
    assert stances(restore_file(tmp_path / "a.zip", "copy").project) == stances(project)


def test_a_restored_copy_answers_new_posts_with_this_server_s_files(trained, tmp_path):
    project = create_like("next", trained)
    add_posts(project, NEW[:4])
    finish_answers(project)
    add_posts(project, NEW[4:6])
    settings = project.borrowed_model.settings
    foreign = {"mpqa_lexicon": str(tmp_path / "theirs"), "sentence_encoder": str(tmp_path)}
    BorrowedModel.objects.update(settings=settings | foreign)
    (tmp_path / "a.zip").write_bytes(b"".join(archive(project).chunks))
    BorrowedModel.objects.update(settings=settings)
    copy = restore_file(tmp_path / "a.zip", "copy").project
    assert copy.borrowed_model.settings == settings
    for each in (project, copy):
        add_posts(each, [*NEW[6:10], debate_texts(5)[4]])
        finish_answers(each)
    assert stances(copy) == stances(project) and len(stances(copy)) == 11


def test_a_restore_keeps_a_fasttext_model_and_names_a_damaged_one(trained, tmp_path):
    project, path = create_like("next", trained), tmp_path / "a.zip"
    classifier = Classifier.train(["yes", "no"], np.eye(2), width=2, ngrams=1, seed=0)
    model = ModelState({"classifiers": 1}, {"0": classifier.to_array()}).to_bytes()
    models = {"models": [["tag", "ft-br", {}]], "rules": []}
    content = ModelState(models, {"0": np.frombuffer(model, np.uint8)}).to_bytes()
    BorrowedModel.objects.update(content=content)
    path.write_bytes(b"".join(archive(project).chunks))
    assert bytes(restore_file(path, "copy").project.borrowed_model.content) == content
    BorrowedModel.objects.update(content=b"cut short")
    path.write_bytes(b"".join(archive(project).chunks))
    with pytest.raises(Refusal, match="model cannot be read"):
        restore_file(path, "other")


def test_a_run_brings_back_no_parse_of_a_deleted_project(db):
    def examples(slug, texts):
        project = make_project(slug, topics=None)
        label_at_random(project, add_posts(project, texts), ["for"] * len(texts))
        found = load_examples(project)
        return project, found.training + found.test

    first, _ = examples("first", NEW[:2])
    job = delete_project(make_member(first, "owner", Role.ADMIN), "first")
    finish_jobs(type(job).objects.filter(pk=job.pk))
    assert examples("first", NEW[:1])[1][0].post.parse.tokens
    assert not StoredParse.objects.filter(digest=parse_digest(NEW[1])).exists()


@pytest.mark.parametrize("is_replaced", [False, True])
def test_it_stays_away_once_it_is_removed_or_replaced(trained, is_replaced):
    project = create_like("next", trained)
    add_posts(project, NEW[:2])
    finish_answers(project)
    if is_replaced:
        store_predictions(OutsideModel(project=project, name="Model of trained", origin="x"), [])
    else:
        command("remove_predictions", "next", "--name", "Model of trained")
    add_posts(project, NEW[2:4])
    finish_answers(project)
    assert stances(project) == {}


def test_a_failure_is_shown_and_holds_nothing_up(trained, admin_of, capsys):
    project = create_like("next", trained)
    settings = trained.runs.get().settings | {"mpqa_lexicon": "missing.tff"}
    BorrowedModel.objects.update(settings=settings)
    add_posts(project, NEW[:2])
    command("shares", "next")
    assert "could not answer" in capsys.readouterr().err
    assert Due.ASK_BORROWED not in look(project)
    assert (
        "could not answer" in admin_of(project).get(reverse("learning:outside", args=["next"])).text
    )


def test_a_model_of_labels_that_were_taken_back_is_refused(trained):
    trained.annotations.order_by("id").first().delete()
    with pytest.raises(CommandError, match="Retrain it first"):
        command("create_project", "next", "--like", "trained")
    assert not Project.objects.filter(slug="next").exists()


def test_without_a_model_only_the_codebook_is_copied(db):
    other = make_project("gated", **CODEBOOK)
    assert "no model yet" in command("create_project", "next", "--like", "gated")
    assert scheme_text(Project.objects.get(slug="next")) == scheme_text(other)
    for words in ([], ["a.toml", "--like", "gated"], ["--like", "none"]):
        with pytest.raises(CommandError, match=r"Give either|no project called"):
            command("create_project", "third", *words)


def test_the_page_and_the_route_need_an_admin_of_the_other_project(trained, client_of):
    def post(member, **body):
        headers = {"Authorization": f"Bearer {create_token(member.user, 'test')}"}
        address = reverse("api:next_study", args=["trained"])
        return client_of(member).post(address, body, "application/json", headers=headers)

    elsewhere = make_member(make_project("own"), "eve", Role.ADMIN)
    assert post(elsewhere, slug="next").status_code == 404
    make_member(trained, "eve", Role.REVIEWER)
    assert post(elsewhere, slug="next").status_code == 403
    admin = make_member(trained, "owner", Role.ADMIN)
    assert post(admin, slug="own").status_code == 422
    assert post(admin, slug="next", title="Two").json()["title"] == "Two"
    page = reverse("setup:next_study", args=["trained"])
    assert page not in client_of(elsewhere).get(reverse("projects:list")).text
    assert "will answer" in client_of(admin).post(page, {"title": "Wave 3"}, follow=True).text
    assert Project.objects.get(slug="wave-3").annotators.get().is_admin
    assert BorrowedModel.objects.count() == 2


def test_a_renamed_value_keeps_its_answers():
    assert [_present_name(n, "abc", "axc") for n in range(3)] == ["a", "x", "c"]
    assert [_present_name(n, "abc", "ca") for n in range(3)] == ["a", "", "c"]
