"""One import's page shows its preview, then its progress, then its outcome."""

from contextlib import suppress

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.core.errors import Conflict
from annotator.corpus.models import Import
from annotator.corpus.topics import lacks_key_topics
from annotator.files.exports.exporting import download
from annotator.files.exports.tables import faults_table
from annotator.files.imports import importing, undoing
from annotator.files.imports.forms import ReadingForm
from annotator.files.imports.mapping import READING, FileMapping, uses
from annotator.files.imports.matching import coders
from annotator.files.imports.preview import choose, preview, still_fitting
from annotator.files.imports.reading.table import SAMPLE_ROWS
from annotator.files.imports.tasks import import_jobs
from annotator.files.starting import NamingForm, is_starting, name_project
from annotator.labelling.progress import preparing_job, project_progress
from annotator.projects.access import requires
from annotator.projects.forms import cleaned
from annotator.projects.models import Annotator, Role
from annotator.projects.questions import load_codebook

FAULTS_SHOWN = 10
NOT_SHOWN = "The preview now shows your last change too. Check it, and press Import again."


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def show(request: HttpRequest, member: Annotator, import_id: int) -> HttpResponse:
    source = get_object_or_404(member.project.imports, pk=import_id)
    if request.method == "POST":
        _follow(request, member, source)
        return redirect("files:import", member.project.slug, source.pk)
    context: dict[str, object] = {"source": source}
    if source.status == Import.Status.STORING:
        job = import_jobs(source).last()
        return render(request, "files/storing.html", context | {"job": job})
    if source.status == Import.Status.UNDONE:
        job = member.project.jobs.filter(kind=undoing.erase_import.name).order_by("id").last()
        return render(request, "files/undone.html", context | {"job": job})
    if source.status == Import.Status.READY:
        job = preparing_job(member.project)
        outcome = {
            "job": job,
            "progress": project_progress(member.project),
            "lacks_topics": job is None and lacks_key_topics(member.project),
        }
        return render(request, "files/imported.html", context | outcome)
    return _unfinished(request, source, context)


def _follow(request: HttpRequest, member: Annotator, source: Import) -> None:
    """Only what the preview has shown is imported."""
    mapping, is_shown = FileMapping(**source.mapping), True
    if source.kind != Import.Kind.ARCHIVE and source.status in importing.OPEN:
        if is_starting(member.project):
            name_project(member, **cleaned(NamingForm(member.project, request.POST)))
        form = ReadingForm(request.POST)
        kind, shown = cleaned(form)["kind"], form.cleaned_data["shown"]
        earlier_kind, earlier = shown or (source.kind, mapping)
        mapping = form.mapping(earlier_kind, earlier)
        if any(getattr(mapping, name) != getattr(earlier, name) for name in READING):
            mapping = still_fitting(source, mapping)
        choose(source, kind, mapping)
        is_shown = shown in (None, (kind, mapping))
    if "start" in request.POST and not is_shown:
        messages.warning(request, NOT_SHOWN)
    elif "start" in request.POST:
        with suppress(Conflict):  # a second click
            importing.start_import(source, mapping, member)


def _unfinished(request: HttpRequest, source: Import, context: dict[str, object]) -> HttpResponse:
    faults = importing.faults_of(source)
    context |= {"faults": faults[:FAULTS_SHOWN], "fault_count": len(faults)}
    if source.kind == Import.Kind.ARCHIVE or not source.pieces.exists():
        return render(request, "files/failed.html", context)
    found, codebook = preview(source), load_codebook(source.project)
    form = ReadingForm.showing(source.kind, FileMapping(**source.mapping))
    form.offer_sheets(found.sheets)
    form.offer_columns(found.all_columns)
    context |= {
        "preview": found,
        "naming": NamingForm(source.project) if is_starting(source.project) else None,
        "early_faults": found.faults[:FAULTS_SHOWN],
        "form": form,
        "columns": [column for column in found.columns if not column.is_spare],
        "spare_columns": [column for column in found.columns if column.is_spare],
        "sample_rows": SAMPLE_ROWS,
        "coder_questions": coders.questions(codebook),
        "uses": uses(codebook),
    }
    return render(request, "files/preview.html", context)


@requires(Role.ADMIN)
@require_GET
def faults(request: HttpRequest, member: Annotator, import_id: int) -> StreamingHttpResponse:
    """Those of the whole file once it has been tried, and before that those of its first rows."""
    source = get_object_or_404(member.project.imports, pk=import_id)
    is_untried = source.status == Import.Status.PREVIEW
    found = preview(source).faults if is_untried else importing.faults_of(source)
    return download(f"{source.file_name}-faults", faults_table(found), "csv").response()


@requires(Role.ADMIN)
@require_POST
def stop(request: HttpRequest, member: Annotator, import_id: int) -> HttpResponse:
    importing.stop_import(get_object_or_404(member.project.imports, pk=import_id))
    return redirect("files:import", member.project.slug, import_id)


@requires(Role.ADMIN)
@require_POST
def discard(request: HttpRequest, member: Annotator, import_id: int) -> HttpResponse:
    importing.discard(get_object_or_404(member.project.imports, pk=import_id))
    return redirect("files:files", member.project.slug)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def undo(request: HttpRequest, member: Annotator, import_id: int) -> HttpResponse:
    """Says what will go, and asks."""
    source = get_object_or_404(member.project.imports, pk=import_id)
    if source.status != Import.Status.UNDONE:  # as after a second click
        if request.method == "GET":
            context = {"source": source, "plan": undoing.plan_undo(source)}
            return render(request, "files/undo.html", context)
        undoing.undo_import(source, member)
    return redirect("files:import", member.project.slug, import_id)
