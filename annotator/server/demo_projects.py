"""Loading the demo projects, whose posts are model-written and whose labels are model-labelled."""

from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from django.db import transaction

from annotator.core.jobs.inline import finish_jobs
from annotator.corpus.models import Import
from annotator.files.imports.importing import import_file
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.predictions import import_predictions
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.models import Schedule
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.projects.creating import create_project
from annotator.projects.models import Project
from annotator.spawning import end_with_parent
from ml.models.debate import CRDD_BOTH
from ml.scheme_file import read_scheme

FOLDER = Path(__file__).parent / "demo"
NOTICE = (
    "This is a demo. Its posts are model-written, its first labels are model-labelled, "
    "and its town and people are invented."
)
# Each project, with the system of its first run: one that needs no download.
FIRST_RUNS = {"car-free": CRDD_BOTH, "library": "ft-lp"}
FILES = (
    (".csv", Import.Kind.POSTS, FileMapping()),
    (".labels.csv", Import.Kind.LABELS, FileMapping()),
    (".sample.csv", Import.Kind.LABELS, FileMapping(random=True)),  # its posts were drawn by lot
)


def load_demo() -> None:
    """Make the demo projects, or finish those that an interrupted start left half made."""
    end_with_parent()
    loaded = []
    for slug, system in FIRST_RUNS.items():
        project = Project.objects.filter(slug=slug).first() or _create(slug)
        if project.notice != NOTICE or project.runs.exists():
            continue
        # The pages show the progress. Here it would bury the sign-in advice.
        with redirect_stderr(StringIO()):
            _import_files(project)
        request_run(project, forced=system)
        loaded.append(project)
    for project in loaded:
        with redirect_stderr(StringIO()):
            finish_jobs(run_jobs(project))
        # A run that chooses among all the models then follows, once the posts are encoded.
        Schedule.note(project, wants_encoding=True)


def _import_files(project: Project) -> None:
    for ending, kind, mapping in FILES:
        path = FOLDER / f"{project.slug}{ending}"
        imported = project.imports.filter(file_name=path.name, status=Import.Status.READY)
        if path.exists() and not imported.exists():
            import_file(project, kind, path, mapping)
        finish_jobs(preparing_jobs(project))
    # Another model's stored answers show what a good model is worth, with no download.
    if (path := FOLDER / f"{project.slug}.predictions.csv").exists():
        import_predictions(project, "A language model", path, FileMapping())


@transaction.atomic
def _create(slug: str) -> Project:
    project = create_project(slug, read_scheme((FOLDER / f"{slug}.toml").read_bytes()))
    project.notice = NOTICE
    project.guidelines = (FOLDER / f"{slug}.md").read_text(encoding="utf-8")
    project.save(update_fields=["notice", "guidelines"])
    return project
