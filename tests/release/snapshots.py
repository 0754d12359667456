"""A worked-on demo as a release leaves it, and all that can be read back from it."""

import json
import lzma
import sqlite3
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.http import QueryDict
from pydantic_core import to_jsonable_python

from annotator.api.models import Token
from annotator.core.jobs.inline import finish_jobs
from annotator.crowd.admission import enter, read_visitor
from annotator.crowd.checks import CheckText, add_check_texts
from annotator.crowd.studies import configure_study, set_link
from annotator.files.archive.writing import archive
from annotator.labelling.adjudication import decide
from annotator.labelling.consensus import read_units
from annotator.labelling.flags import raise_flag
from annotator.labelling.stars import set_star
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.models import PredictedPost
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.runs.requesting import run_jobs
from annotator.projects.access import join
from annotator.projects.commands import migrate
from annotator.projects.models import Project, Role
from annotator.results.report.chosen import choose
from annotator.results.report.freezing import FreezeRequest, freeze
from annotator.server import demo_projects
from annotator.setup import curation
from annotator.setup.choices import add_choice
from annotator.setup.configuration import change_settings
from annotator.setup.focus import Focus, set_focus
from annotator.setup.notes import reply_to
from ml.questions import Description
from tests.factories import label_next
from tests.files.archive.contents import exported, results, rows
from tests.results.figures import shares_document

SLUG = "car-free"
ARCHIVE, DUMP, EXPECTED = "archive.zip", "database.sql.xz", "expected.json.xz"


def make(folder):
    migrate()
    project = _worked_demo()
    assert not Token.objects.exists()
    assert not any(user.has_usable_password() for user in User.objects.all())
    Path(folder, ARCHIVE).write_bytes(b"".join(archive(project).chunks))
    dump = "\n".join(connection.connection.iterdump())
    for name, text in ((DUMP, dump), (EXPECTED, json.dumps(_everything(project)))):
        Path(folder, name).write_bytes(lzma.compress(text.encode()))


def _worked_demo():
    """The demo, after a script has done a little of everything that a team does."""
    demo_projects.FIRST_RUNS = {SLUG: "crdd-both"}
    demo_projects.load_demo()
    project = Project.objects.get(slug=SLUG)
    admin = join(project, User.objects.create_user("script-admin"), Role.ADMIN)
    annotator = join(project, User.objects.create_user("script-annotator"), Role.ANNOTATOR)
    change_settings(admin, retrain_every=50)
    scale = Description(
        "choice:strength", dict.fromkeys("12345", ""), "How strongly?", True, {"stance": ("for",)}
    )
    add_choice(admin, scale)
    finish_jobs(preparing_jobs(project))
    for _ in range(3):
        label_next(annotator)
    reply_to(admin, raise_flag(annotator, label_next(annotator), "Is this sarcasm?"), "It is.")
    for unit in [unit for unit in read_units(project) if unit.is_disputed][:3]:
        post = project.posts.get(pk=unit.post_id)
        decide(admin, post, {unit.question.key: min(unit.answers.values())})
    topics = sorted(project.questions.filter(kind="topic").values_list("phrase", flat=True))
    curation.merge_topics(admin, topics[:2])
    curation.rename_topic(admin, topics[2], f"the {topics[2]}")
    curation.set_hidden(admin, [topics[3]], True)
    curation.set_undone(admin, curation.set_hidden(admin, [topics[4]], True), True)
    finish_jobs(preparing_jobs(project))
    _pilot_and_recode(admin, annotator)
    _hire_a_crowd(admin)
    set_focus(admin, Focus(focus="stance", focus_by="district"))
    project.refresh_from_db()
    finish_jobs(preparing_jobs(project))
    finish_jobs(run_jobs(project))
    finish_predictions(project)
    choose(admin, QueryDict("of=compare&column=district"))
    freeze(project, admin, FreezeRequest(name="First submission", column=["district"]))
    return project


def _pilot_and_recode(admin, annotator):
    call_command("start_round", SLUG, "Pilot", "--pilot", "--posts", "3")
    for person in (admin, annotator):
        person.project.refresh_from_db()
        for _ in range(3):
            set_star(person, label_next(person), True)
    call_command("start_round", SLUG, "Main")
    call_command("recode", SLUG, "choice:strength")
    finish_jobs(preparing_jobs(admin.project))
    for person in (admin, annotator):
        person.project.refresh_from_db()
        for _ in range(10):
            label_next(person)


def _hire_a_crowd(admin):
    configure_study(admin, consent="I agree.", quota=4)
    add_check_texts(admin, {"One": CheckText("check", "No cars, please!", {"stance": "for"})})
    study = set_link(admin, True)
    visitor = read_visitor(study, {study.id_parameter: "script-participant"}, cookie="script")
    label_next(enter(study, visitor, consents=True).annotator)
    set_link(admin, False)


def study(project):
    """What an archive must keep."""
    found = results(project)
    # The changelog's upgrade step: earlier releases exported only these rows.
    found["labels"] = [row for row in found["labels"] if row["status"] in ("current", "conflict")]
    return {"rows": rows(project), "results": found}


def _everything(project):
    models = [model for model in apps.get_models() if model.__module__.startswith("annotator.")]
    return {
        "study": study(project),
        "tables": {model._meta.label: len(model._base_manager.all()) for model in models},
        "report": to_jsonable_python(project.runs.get(is_live=True).report),
        "predictions": exported(project, "predictions"),
        "shares": shares_document(project),
        "eight_bits": project.reads_in_eight_bits,
    }


def copy_into_postgres(path):
    """Give an empty PostgreSQL database the tables and rows of a release's SQLite file."""
    source = sqlite3.connect(path)
    applied = source.execute("SELECT app, max(name) FROM django_migrations GROUP BY app")
    MigrationExecutor(connection).migrate(applied.fetchall())
    tables = set(connection.introspection.table_names()) - {"django_migrations"}
    with transaction.atomic(), connection.cursor() as cursor:
        for table in tables:
            rows = source.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{name}"' for name, *_ in rows.description)
            with cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            if '"id"' in columns:
                sequence = f"pg_get_serial_sequence('{table}', 'id')"
                cursor.execute(f"SELECT setval({sequence}, max(id)) FROM {table}")


def upgrade():
    """Migrate a loaded dump and print what it holds, and what its stored model says now."""
    migrate()
    project = Project.objects.get(slug=SLUG)
    found = _everything(project)
    PredictedPost.objects.update(signature="")
    finish_predictions(project)
    print(json.dumps(found | {"predicted_again": exported(project, "predictions")}))
