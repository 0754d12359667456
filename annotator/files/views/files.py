from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from annotator.core.pages.paging import page_of
from annotator.corpus.models import Post
from annotator.files import limits
from annotator.files.exports import notices
from annotator.files.exports.forms import ExportForm
from annotator.files.imports.forms import RestoreForm, UploadForm
from annotator.files.imports.importing import start_restore
from annotator.files.imports.mapping import POSTS, FileMapping
from annotator.files.imports.models import AddedCells
from annotator.files.imports.preview import choose, guess_kind
from annotator.files.imports.uploads import receive
from annotator.files.starting import start_from_posts
from annotator.learning.predictions.refreshing import live_run
from annotator.projects.access import may_create_projects, requires, user_of
from annotator.projects.creating import memory_notice
from annotator.projects.forms import cleaned, refusals_on
from annotator.projects.models import Annotator, Role
from ml.refusal import Refusal


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def files(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, form = member.project, UploadForm()
    if request.method == "POST" and (form := UploadForm(request.POST, request.FILES)).is_valid():
        with refusals_on(form):
            file = form.cleaned_data["file"]
            source = receive(project, POSTS, file.name, file)
            choose(source, guess_kind(source), FileMapping())
            return redirect("files:import", project.slug, source.pk)
    imports = project.imports.order_by("-id").defer("faults")
    added = AddedCells.objects.filter(source=OuterRef("pk"))
    context = {
        "form": form,
        "megabytes": limits.FILE_BYTES // limits.MEGABYTE,
        "export": ExportForm(),
        "has_posts": Post.objects.visible(project).exists(),
        "empty": notices.empty_tables(project),
        "guarded": notices.GUARDED if notices.has_guarded_texts(project) else "",
        "has_run": live_run(project) is not None,
        "page": page_of(request, imports.annotate(fills_cells=Exists(added)), 10),
    }
    return render(request, "files/files.html", context)


@login_required
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    """A new project from a file of posts alone."""
    user = user_of(request)
    if not may_create_projects(user):
        raise PermissionDenied("Only admins can make a project.")
    try:
        file = cleaned(UploadForm(request.POST, request.FILES))["file"]
        source = start_from_posts(file.name, file, user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("projects:new")
    if notice := memory_notice(source.project):
        messages.warning(request, notice)
    return redirect("files:import", source.project.slug, source.pk)


@login_required
@require_http_methods(["GET", "POST"])
def restore(request: HttpRequest) -> HttpResponse:
    user, form = user_of(request), RestoreForm()
    if not may_create_projects(user):
        raise PermissionDenied("Only admins can restore a project.")
    if request.method == "POST" and (form := RestoreForm(request.POST, request.FILES)).is_valid():
        with refusals_on(form):
            file = form.cleaned_data["file"]
            source = start_restore(file.name, file, form.cleaned_data["slug"], user)
            return redirect("files:import", source.project.slug, source.pk)
    return render(request, "files/restore.html", {"form": form})
