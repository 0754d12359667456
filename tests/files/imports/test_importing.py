import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.running import Progress, run_job
from annotator.core.jobs.sweep import sweep
from annotator.corpus.models import Import, Post
from annotator.files.imports.storing import writing
from annotator.files.imports.tasks import sweep_imports
from annotator.labelling.models import Answer
from annotator.labelling.tasks import preparing_jobs
from annotator.setup.codebook import add_question
from ml.refusal import Refusal
from tests.factories import add_posts, debate_texts, label_next, make_member, make_project
from tests.files.archive.contents import exported

POSTS = "id,text,stance\n007,One,for\n8,Two,\n9,Three,against\n"
LABELS = "id,annotator,question,value\n007,ann,stance,for\n007,bo,topic:Night Bus,oppose\n"


class Killed(BaseException):
    """Passes every handler, as the death of the process would."""


def keys(project):
    return list(Post.objects.visible(project).order_by("id").values_list("key", flat=True))


def many(count):
    return "id,text,stance\n" + "".join(f"n{n},Post {n},for\n" for n in range(count))


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(writing, "AT_ONCE", 2)


@pytest.fixture
def cut_short(monkeypatch, small_batches):
    """Makes the next import raise an error once it has written posts and some labels."""
    write = writing.Storer._write

    def arrange(error):
        def fail_second_time(storer, *arguments):
            if storer.counts["answers"]:
                monkeypatch.setattr(writing.Storer, "_write", write)
                raise error
            write(storer, *arguments)

        monkeypatch.setattr(writing.Storer, "_write", fail_second_time)

    return arrange


def test_the_commands_import_posts_and_labels(project, save, capsys):
    options = ["--column", "Tweet=text", "--value", "1=for", "--skip-empty"]
    call_command("import_posts", "town", save("id,Tweet,stance\n007,The bus,1\n8,,\n"), *options)
    assert project.queue.is_open
    call_command("import_labels", "town", save(LABELS))
    assert capsys.readouterr().out.splitlines() == [
        "Imported 1 post and 1 answer.",
        "Left out 1 row without a text.",
        "Read “Tweet” as text.",
        "Imported 2 answers.",
    ]
    assert project.annotators.get(name="ann").user is None
    assert exported(project, "labels")[1]["question"] == "topic:night bus"


def test_a_refusal_by_the_command_lists_its_faults_in_a_file(project, save, tmp_path):
    faults = tmp_path / "faults.csv"
    with pytest.raises(CommandError, match="Row 2, column “stance”: “banana”"):
        call_command("import_posts", "town", save("text,stance\na,banana\n"), "--faults", faults)
    assert faults.read_text().startswith("row,column,cause\n2,stance,")


@pytest.mark.parametrize("content", [POSTS, "text\nOne\nOne\nTwo\n"])
def test_the_same_file_twice_doubles_nothing_and_says_so(project, store, content):
    store(project, content)
    answers = Answer.objects.count()
    assert "already imported" in store(project, content).message
    assert "already had 3 posts" in store(project, content, name="copy.csv").message
    assert (len(keys(project)), Answer.objects.count()) == (3, answers)


def test_a_longer_file_adds_only_what_is_new(project, store):
    store(project, POSTS)
    message = store(project, POSTS.replace("Two,", "Two,for") + "10,Four,\n").message
    assert message.startswith("Imported 1 post and 1 answer. The project already had 3 posts")


def test_the_same_file_gives_its_labels_once_the_scheme_asks_for_them(owner, store):
    content = "id,text,the mayor\n1,One,oppose\n"
    store(owner.project, content)
    add_question(owner, "target", "the mayor")
    assert store(owner.project, content).answer_count == 1


def test_a_changed_label_is_a_new_revision(project, store):
    store(project, POSTS)
    store(project, LABELS, "labels")
    changed = store(project, LABELS.replace("stance,for", "stance,against"), "labels")
    assert "changes 1 earlier answer" in changed.message
    given = Answer.objects.filter(annotation__annotator__name="ann").order_by("id")
    assert [answer.value for answer in given] == ["for", "against"]


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        ("posts", "id,colour\n1,red\n", "no text column"),
        ("posts", "id,text,stance\n1,a,for\n2,b,banana\n", "Row 3, column “stance”: “banana”"),
        ("posts", "id,text\n1,a\n1,b\n", "Row 3: an earlier row has the id “1”"),
        ("posts", "id,text\n1,a\n8,Not two\n", "Row 3: the project already has .* “8”"),
        ("labels", f"{LABELS}7,ann,stance,for\n", "Row 4: the project has no post with the id “7”"),
        ("labels", f"{LABELS}8,ann,mood,for\n", "Row 4, column “question”: “mood”"),
        ("labels", f"{LABELS}007,ANN,stance,against\n", "Row 4: ann answers stance .* in row 2"),
    ],
)
def test_bad_input_names_its_row_and_changes_nothing(project, store, kind, content, cause):
    store(project, POSTS)
    tables = (project.posts, project.annotators, project.questions, project.annotations)
    before = [table.count() for table in tables]
    with pytest.raises(Refusal, match=cause):
        store(project, content, kind)
    assert [table.count() for table in tables] == before


def test_ctrl_c_leaves_nothing(project, store, cut_short):
    cut_short(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        store(project, many(5))
    assert not project.posts.exists()
    assert not project.annotators.exists()


def test_a_killed_command_shows_nothing_and_can_be_run_again_at_once(project, store, cut_short):
    cut_short(Killed())
    with pytest.raises(Killed):
        store(project, many(5))
    assert project.posts.count() == 5
    assert keys(project) == exported(project, "consensus") == []
    assert store(project, many(5)).message == "Imported 5 posts and 5 answers."
    assert (project.posts.count(), Answer.objects.count()) == (5, 5)


def test_the_sweep_deletes_what_a_killed_command_left(project, store, cut_short):
    cut_short(Killed())
    with pytest.raises(Killed):
        store(project, many(5))
    project.jobs.update(heartbeat_at=timezone.now() - timedelta(hours=1))
    sweep()
    run_job(project.jobs.get().pk)
    sweep_imports()
    assert not project.posts.exists()
    assert project.imports.get().status == Import.Status.FAILED


def test_a_full_disk_is_named_and_leaves_nothing(project, store, cut_short):
    cut_short(OSError(28, "No space left on device"))
    with pytest.raises(Refusal, match="disk is full"):
        store(project, many(5))
    assert not project.posts.exists()


@pytest.mark.races
def test_answers_are_saved_in_the_middle_of_an_import(
    transactional_db, store, small_batches, monkeypatch
):
    project = make_project(topics=None)
    add_posts(project, debate_texts(8))
    alice, saved, report = make_member(project, "alice"), [], Progress.report

    def work():
        saved.append((label_next(alice), len(keys(project))))
        connection.close()

    def work_between_batches(progress, stage, *counts):
        if stage.startswith("Storing"):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(work).result()
        report(progress, stage, *counts)

    monkeypatch.setattr(Progress, "report", work_between_batches)
    store(project, many(6))
    assert [visible for _, visible in saved] == [8] * 6
    assert set(alice.annotations.values_list("post", flat=True)) == {post for post, _ in saved}
    finish_jobs(preparing_jobs(project))
    assert project.queue_rows.count() == 14


@pytest.mark.slow
def test_a_command_prints_its_quotation_marks_in_an_ascii_locale(save, tmp_path):
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    own = {"STANCELOOP_DATA": str(tmp_path), "DJANGO_SETTINGS_MODULE": "annotator.settings"}
    environment = {"PATH": os.environ["PATH"]} | ascii_locale | own
    scheme = save('title = "Town"\ntargets = ["tram"]\n', "scheme.toml")
    for line in (["create_project", scheme], ["import_posts", save("tweet\nOne\n"), "--no-wait"]):
        command = [sys.executable, "manage.py", line[0], "town", *line[1:]]
        done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert rb"Read \u201ctweet\u201d as text." in done.stdout
