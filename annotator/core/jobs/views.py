from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role


@requires(Role.REVIEWER)
@require_GET
def status(request: HttpRequest, member: Annotator, job_id: int) -> HttpResponse:
    """The fragment that a page polls. When the job ends, the page reloads to show its work."""
    job = get_object_or_404(member.project.jobs, pk=job_id)
    if job.is_finished and "HX-Request" in request.headers:
        return HttpResponseClientRefresh()
    return render(request, "core/jobs/status.html", {"job": job})
