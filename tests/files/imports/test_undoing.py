import pytest
from django.core.management import CommandError, call_command

from annotator.api.tokens import create_token
from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.running import run_job
from annotator.corpus.loading import load_corpus
from annotator.corpus.models import Import, Post
from annotator.corpus.packs import read_pack
from annotator.files.archive.writing import archive
from annotator.files.imports.importing import restore_file
from annotator.files.imports.storing import cells, erasing
from annotator.files.imports.undoing import plan_undo, undo_import
from annotator.labelling.assignment import next_posts
from annotator.labelling.tasks import preparing_jobs, refresh_queue
from annotator.learning.models import PredictedAnswer
from annotator.learning.predictions.loading import own_predictions
from annotator.learning.predictions.staleness import live_run
from annotator.projects.models import Project
from ml.refusal import Refusal
from tests.agreement.figures import agreement_document
from tests.factories import debate_texts, label_next, make_project
from tests.files.archive.contents import exported, results
from tests.learning.studies import retrain

LABELS = "id,annotator,stance\n0,ann,for\n0,bo,for\n1,ann,against\n1,bo,for\n"


def posts(numbers, labelled=False):
    texts, sides = debate_texts(max(numbers) + 1), ("for", "against")
    rows = (f'{n},"{texts[n]}",{sides[n % 2] * labelled}\n' for n in numbers)
    return "id,text,stance\n" + "".join(rows)


@pytest.fixture
def ready(store):
    def ready(project, *arguments, **choices):
        source = store(project, *arguments, **choices)
        finish_jobs(preparing_jobs(project))
        return source

    return ready


def state(project):
    project.refresh_from_db()
    queue = project.queue_rows.order_by("post__key")
    return results(project) | {
        "phrases": dict(project.frequencies.values_list("phrase", "posts")),
        "queue": list(queue.values_list("post__key", "lane", "missing", "post__topics__frozen")),
        "left": (project.queue.fresh_test, project.queue.fresh_training),
        "people": list(project.annotators.values_list("name", flat=True)),
    }


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("posts", "id,text,stance,ward\n7,The tram is a tax on the bus.,for,East\n"),
        ("posts", "id,ward,author\n0,East,ann\n"),
        ("posts", "id,stance\n0,for\n"),
        ("labels", LABELS),
    ],
)
@pytest.mark.slow
def test_an_undone_import_leaves_the_project_as_it_was(project, ready, kind, content):
    ready(project, posts(range(4)))
    before = state(project)
    ready(project, content, kind)
    after = state(project)
    call_command("undo_import", "town")
    assert state(project) == before != after
    ready(project, content, kind)
    assert state(project) == after


def test_the_command_says_what_will_go_and_undoes_one_import_after_another(project, ready, capsys):
    first = ready(project, posts(range(4)))
    ready(project, LABELS, "labels")
    ready(project, LABELS, "labels")
    call_command("undo_import", "town", "--dry-run")
    assert "removes 0 posts and 4 answers" in capsys.readouterr().out
    assert len(exported(project, "labels")) == 4
    call_command("undo_import", "town")
    call_command("undo_import", "town")
    assert not project.posts.exists()
    assert not project.frequencies.exists()
    for number, cause in ((first.pk, "already been undone"), (999, "no import 999")):
        with pytest.raises(CommandError, match=cause):
            call_command("undo_import", "town", number)


def test_no_answer_given_since_is_lost(project, ready, alice, bob):
    source = ready(project, posts(range(6)))
    labelled = Post.objects.get(pk=label_next(alice)).key
    by_file = "1" if labelled == "0" else "0"
    ready(project, f"id,annotator,stance\n{by_file},cy,for\n", "labels")
    answers, agreement = exported(project, "labels"), agreement_document(project)
    assert (plan_undo(source).posts, plan_undo(source).kept_posts) == (4, 2)
    undo_import(source)
    assert {row["id"] for row in exported(project, "posts")} == {labelled, by_file}
    finish_jobs(project.jobs.exclude(status="cancelled"))
    assert project.posts.count() == 2
    assert (exported(project, "labels"), agreement_document(project)) == (answers, agreement)
    assert next_posts(bob)


def test_the_file_can_come_again_before_the_undone_rows_are_erased(project, store):
    undo_import(store(project, posts(range(3))))
    assert store(project, posts(range(3))).post_count == project.posts.count() == 3


def test_a_later_file_can_bring_back_what_it_had_only_repeated(project, store):
    first = store(project, posts(range(2)))
    store(project, posts(range(3)), name="more.csv")
    assert "Import that file again" in plan_undo(first).sentences[-1]
    undo_import(first)
    assert store(project, posts(range(3)), name="more.csv").post_count == 2


def test_an_import_is_not_undone_under_another(project, store):
    store(project, posts(range(3)))
    project.imports.create(kind="posts", status=Import.Status.STORING)
    with pytest.raises(CommandError, match="under way"):
        call_command("undo_import", "town")


@pytest.mark.slow
def test_predictions_follow(db, ready):
    project = make_project(topics=None)
    first = ready(project, posts(range(24), labelled=True))
    ready(project, posts(range(24, 30), labelled=True))
    retrain(project)
    learnt = live_run(project)
    call_command("undo_import", "town")
    project.refresh_from_db()
    assert live_run(project).training_posts < learnt.training_posts
    assert len(exported(project, "predictions")) == 24
    assert len(own_predictions(project, project.questions.get()).posts) == 24
    ready(project, posts(range(30, 33)))
    call_command("undo_import", "town", first.pk)
    assert (live_run(project), PredictedAnswer.objects.count()) == (None, 0)


def test_the_api_imports_a_part_and_undoes_it(project, owner, client):
    headers = {"Authorization": f"Bearer {create_token(owner.user, 'test')}"}
    rows = [{"text": f"Post {number}", "stance": "for"} for number in range(5)]
    body = {"rows": rows, "mapping": {"where": ["text!=Post 1"], "sample": 3, "random": True}}
    started = client.post(
        "/api/v1/projects/town/imports/", body, "application/json", headers=headers
    )
    run_job(project.jobs.get().pk)
    address = started["Location"]
    assert client.get(address, headers=headers).json()["is_random"]
    assert client.get(f"{address}undo/", headers=headers).json()["posts"] == 3
    undos = [client.post(f"{address}undo/", headers=headers) for _ in range(2)]
    assert [response.status_code for response in undos] == [202, 409]
    assert client.get(address, headers=headers).json()["status"] == "undone"
    assert exported(project, "posts") == []


@pytest.fixture
def filled(project, store, monkeypatch):
    monkeypatch.setattr(cells, "AT_ONCE", 2)
    store(project, "id,text,ward\n1,One,East\n2,Two,\n3,Three,\n")
    return lambda: store(project, "id,ward,party,author\n1,W,Red,a\n2,W,Red,b\n3,W,Red,c\n")


def stored_cells(project):
    return list(project.posts.order_by("key").values_list("columns", "author"))


UNFILLED = [({"ward": "East"}, ""), ({}, ""), ({}, "")]


def restored(path):
    call_command("archive_project", "town", path / "town.zip")
    call_command("restore_project", "copy", path / "town.zip", "--no-wait")
    return Project.objects.get(slug="copy")


def test_cells_are_written_in_batches_and_go_if_the_import_fails(project, filled, monkeypatch):
    def fail(*_):
        assert stored_cells(project)[2] == ({"ward": "W", "party": "Red"}, "c")
        assert project.imports.latest("id").added_cells.filter(column="party").count() == 2
        assert load_corpus(project).column("ward").cells == ["East", "W"]
        raise Refusal("The disk is full.")

    monkeypatch.setattr("annotator.files.imports.tasks._publish", fail)
    with pytest.raises(Refusal, match="disk"):
        filled()
    assert stored_cells(project) == UNFILLED
    assert load_corpus(project).column("ward").cells == ["East", ""]


def test_an_archive_that_is_made_during_an_undo_lacks_the_cells(project, filled, tmp_path):
    undo_import(filled())
    assert stored_cells(project) != UNFILLED
    assert stored_cells(restored(tmp_path)) == UNFILLED


def test_a_restored_projects_undo_names_its_columns_and_empties_them(project, filled, tmp_path):
    filled()
    copy = restored(tmp_path)
    source = copy.imports.filter(kind="posts").latest("id")
    assert sorted(plan_undo(source).columns) == ["author", "party", "ward"]
    run_job(undo_import(source).pk)
    assert stored_cells(copy) == UNFILLED != stored_cells(project)


def test_an_undo_names_a_column_whose_cells_an_older_archive_did_not_record(filled):
    (source := filled()).added_cells.all().delete()
    assert plan_undo(source).columns == ["party"]


def test_undoing_a_column_leaves_the_queue_alone(project, filled):
    source = filled()
    finish_jobs(project.jobs.all())
    project.jobs.all().delete()
    run_job(undo_import(source).pk)
    assert stored_cells(project) == UNFILLED
    assert not project.jobs.filter(key="refresh_all").exists()


@pytest.mark.parametrize(("name", "is_read"), [("ward", False), ("author", True)])
def test_a_column_outdates_predictions_only_if_a_model_reads_it(
    project, ready, store, monkeypatch, name, is_read
):
    monkeypatch.setattr("annotator.labelling.tasks.MANY_POSTS", 2)
    ready(project, posts(range(3)))
    changes = {
        True: lambda: store(project, f"id,{name}\n0,East\n"),
        False: lambda: undo_import(project.imports.latest("id")),
    }
    for is_there, change in changes.items():
        finish_jobs(project.jobs.all())
        project.refresh_from_db()
        before = project.revision
        change()
        finish_jobs(project.jobs.all())
        project.refresh_from_db()
        assert (project.revision > before) == is_read
        assert (name in load_corpus(project).column_names) == is_there
        assert ("East" in str(stored_cells(project))) == is_there
        assert read_pack(project)


def test_a_large_undo_leaves_the_queue_to_its_job(project, alice, ready, save, monkeypatch):
    monkeypatch.setattr(erasing, "DEQUEUED_AT_ONCE", 4)
    first, second = ready(project, posts(range(5))), ready(project, posts(range(5, 20)))
    job = undo_import(second)
    assert project.queue_rows.count() == 20
    refresh_queue(project)
    finish_jobs(preparing_jobs(project))
    assert next_posts(alice) == []
    copy = restore_file(save(b"".join(archive(project).chunks)), "copy").project
    assert copy.queue_rows.count() == copy.posts.count() == 5

    def erase_posts(posts, erase=erasing.erase_posts):
        finish_jobs(preparing_jobs(project))
        assert next_posts(alice)[0].row.post.source == first
        erase(posts)

    monkeypatch.setattr(erasing, "erase_posts", erase_posts)
    finish_jobs(project.jobs.filter(pk=job.pk))
    assert project.queue_rows.count() == project.posts.count() == 5
