from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.corpus.topics import lacks_key_topics
from annotator.labelling.progress import (
    is_importing,
    labelled_count,
    preparing_job,
    project_progress,
)
from annotator.labelling.tasks import prepare_posts
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role
from annotator.projects.questions import load_codebook
from annotator.setup.answer import current_answer
from annotator.setup.steps import next_steps


@requires(Role.ANNOTATOR)
@require_GET
def overview(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    progress, job = project_progress(project), preparing_job(project)
    rounds = list(project.rounds.order_by("number"))
    context = {
        "codebook": load_codebook(project),
        "progress": progress,
        "job": job,
        "is_importing": not progress.posts and is_importing(project),
        "unasked": progress.posts - progress.finished - progress.unfinished - progress.copies,
        "rounds": rounds if member.is_reviewer else [],
        "has_piloted": any(it.is_pilot for it in rounds),
        "own_posts": labelled_count(project, member),
        "lacks_topics": job is None and lacks_key_topics(project),
        "steps": list(next_steps(member, progress)),
    }
    return render(request, "setup/overview.html", context)


@requires(Role.ADMIN)
@require_GET
def answer(request: HttpRequest, member: Annotator) -> HttpResponse:
    """Fetched apart, since it reads the whole corpus. Only admins see it: it could sway labels."""
    found = current_answer(member.project, labelled_count(member.project))
    context: dict[str, object] = {"answer": found}
    if found and found.is_precise:
        progress = project_progress(member.project)
        context["steps"] = list(next_steps(member, progress, is_precise=True))
    return render(request, "setup/answer.html", context)


@requires(Role.ANNOTATOR)
@require_GET
def preparing(request: HttpRequest, member: Annotator) -> HttpResponse:
    """The progress bar. The page reloads when labelling opens, and when the work ends."""
    progress, job = project_progress(member.project), preparing_job(member.project)
    if job is None or job.is_finished or progress.is_open != (request.GET.get("open") == "1"):
        return HttpResponseClientRefresh()
    return render(request, "setup/preparing.html", {"progress": progress, "job": job})


@requires(Role.ADMIN)
@require_POST
def prepare(request: HttpRequest, member: Annotator) -> HttpResponse:
    prepare_posts(member.project)
    return redirect("setup:overview", member.project.slug)
