from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Max, OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from annotator.core.pages.paging import page_of
from annotator.projects.access import may_create_projects, user_of, visible_projects
from annotator.projects.creating import create_project, free_slug, memory_notice
from annotator.projects.forms import refusals_on
from annotator.projects.new_forms import CodebookForm, SchemeFileForm
from ml.scheme_file import check_scheme, read_scheme


@login_required
@require_GET
def project_list(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    role = user.annotators.filter(project=OuterRef("pk"), is_removed=False).values("role")
    restored_at = Max("imports__created_at", filter=Q(imports__kind="archive"))
    projects = visible_projects(user).annotate(role=Subquery(role), restored_at=restored_at)
    projects = projects.order_by("-id")
    context = {"page": page_of(request, projects, 50), "may_create": may_create_projects(user)}
    return render(request, "projects/list.html", context)


@login_required
@require_http_methods(["GET", "POST"])
def new_project(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if not may_create_projects(user):
        raise PermissionDenied("Only admins can make a project.")
    form, upload = CodebookForm.starting(request.GET), SchemeFileForm()
    if request.method == "POST":
        if from_file := "from_file" in request.POST:
            upload = SchemeFileForm(request.POST, request.FILES)
        else:
            form = CodebookForm(request.POST)
        sent = upload if from_file else form
        if sent.is_valid():
            with refusals_on(sent):
                scheme = (
                    read_scheme(upload.content()) if from_file else check_scheme(form.scheme_data())
                )
                project = create_project(free_slug(scheme.title), scheme, user)
                if notice := memory_notice(project):
                    messages.warning(request, notice)
                return redirect("files:files", project.slug)
    return render(request, "projects/new.html", {"form": form, "upload": upload})
