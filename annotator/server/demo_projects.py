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
from annotator.labelling.rounds import RoundRequest, start_round
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.models import Schedule
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.projects.creating import create_project
from annotator.projects.log import THE_APP
from annotator.projects.models import Annotator, Project
from annotator.setup.applying import apply_scheme
from annotator.setup.revising import Meaning
from annotator.spawning import end_with_parent
from ml.models.debate import CRDD_BOTH
from ml.scheme_file import SchemeFile, read_scheme

FOLDER = Path(__file__).parent / "demo"
NOTICE = (
    "This is a demo. Its posts are model-written, its first labels are model-labelled, "
    "and its town, people and rounds are invented."
)
# Each project, with the system of its first run: one that needs no download.
FIRST_RUNS = {"car-free": CRDD_BOTH, "library": "ft-lp"}
DRAFT, PILOT_POSTS = "draft.toml", 30


def load_demo() -> None:
    """Make the demo projects, or finish those that an interrupted start left half made."""
    end_with_parent()
    loaded = []
    for slug, system in FIRST_RUNS.items():
        project = Project.objects.filter(slug=slug).first() or _create(slug)
        if not project.notice or project.runs.exists():
            continue
        # The pages show the progress. Here it would bury the sign-in advice.
        with redirect_stderr(StringIO()):
            _replay_study(project)
        request_run(project, forced=system)
        loaded.append(project)
    for project in loaded:
        with redirect_stderr(StringIO()):
            finish_jobs(run_jobs(project))
        # A run that chooses among all the models then follows, once the posts are encoded.
        Schedule.note(project, wants_encoding=True)


def _replay_study(project: Project) -> None:
    """Each step is passed over if an earlier start has taken it."""
    _import(project, "csv", Import.Kind.POSTS)
    if _file(project.slug, DRAFT).exists() and not _has_imported(project, "labels.csv"):
        _pilot_and_revise(project)
    _import(project, "labels.csv", Import.Kind.LABELS)
    _import(project, "sample.csv", Import.Kind.LABELS, random=True)  # its posts were drawn by lot
    # Another model's stored answers show what a good model is worth, with no download.
    if (path := _file(project.slug, "predictions.csv")).exists():
        import_predictions(project, "A language model", path, FileMapping())


def _pilot_and_revise(project: Project) -> None:
    """The first draft fails its pilot, and the revised codebook passes a second one.

    A pilot's posts follow from their texts, so its file can answer just those.
    """
    _start(project, RoundRequest(name="First pilot", pilot=True, posts=PILOT_POSTS))
    _import(project, "pilot-1.csv", Import.Kind.LABELS)
    admin = Annotator(project=project, name=THE_APP)
    apply_scheme(admin, _final_scheme(project.slug), Meaning(changes_meaning=True))
    _start(project, RoundRequest(name="Second pilot", pilot=True, posts=PILOT_POSTS))
    _import(project, "pilot-2.csv", Import.Kind.LABELS)
    _start(project, RoundRequest(name="Main coding", pilot=False, posts=None))


def _start(project: Project, request: RoundRequest) -> None:
    if not project.rounds.filter(name=request.name).exists():
        start_round(project, None, request)


def _import(project: Project, ending: str, kind: Import.Kind, *, random: bool = False) -> None:
    if (path := _file(project.slug, ending)).exists() and not _has_imported(project, ending):
        import_file(project, kind, path, FileMapping(random=random))
    finish_jobs(preparing_jobs(project))


def _has_imported(project: Project, ending: str) -> bool:
    name = _file(project.slug, ending).name
    return project.imports.filter(file_name=name, status=Import.Status.READY).exists()


def _file(slug: str, ending: str) -> Path:
    return FOLDER / f"{slug}.{ending}"


def _final_scheme(slug: str) -> SchemeFile:
    guidelines = _file(slug, "md").read_text(encoding="utf-8")
    return read_scheme(_file(slug, "toml").read_bytes()).model_copy(
        update={"guidelines": guidelines}
    )


@transaction.atomic
def _create(slug: str) -> Project:
    draft = _file(slug, DRAFT)
    scheme = read_scheme(draft.read_bytes()) if draft.exists() else _final_scheme(slug)
    project = create_project(slug, scheme)
    project.notice = NOTICE
    project.save(update_fields=["notice"])
    return project
