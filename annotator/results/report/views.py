from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.core.requests import build, read_query
from annotator.corpus.loading import column_uses, load_corpus
from annotator.projects.access import done, requires
from annotator.projects.models import Annotator, Role
from annotator.results.forms.base import ScopeForm
from annotator.results.report import freezing
from annotator.results.report.chosen import choose, find_exhibit
from annotator.results.report.disclosure import ReplicationRequest, offers
from annotator.results.report.document import report, study_methods
from annotator.results.report.exhibits import exhibit_file
from annotator.results.report.methods import Methods, comparison_methods
from annotator.results.report.needs import needed_columns
from annotator.results.report.replication import replication_package
from annotator.results.views import effects, results
from ml.estimates.differences import HOLM


@requires(Role.ADMIN)
@require_GET
def download_report(request: HttpRequest, member: Annotator) -> StreamingHttpResponse:
    """About the population of the page that it came from, and with any comparison of that page."""
    is_chosen, pseudonyms = request.GET.get("of") == "compare", request.GET.get("names") != "real"
    shown = []
    if is_chosen:
        shown = effects.compare_context(request, member, "of", "names")["exhibits"]
        scope = ScopeForm(member, request.GET).scope()
    else:
        scope = ScopeForm.read(member, request.GET, "names").scope()
    return report(member.project, scope, pseudonyms=pseudonyms, comparisons=shown).response()


@requires(Role.ADMIN)
@require_GET
def download_exhibit(request: HttpRequest, member: Annotator) -> StreamingHttpResponse:
    exhibit, _ = find_exhibit(member, request.GET)
    return exhibit_file(member.project, exhibit, request.GET.get("format", "csv")).response()


@requires(Role.ADMIN)
@require_GET
def paper(request: HttpRequest, member: Annotator) -> HttpResponse:
    form = ScopeForm.read(member, request.GET)
    with results.explaining(member.project, form) as context:
        context["offers"] = offers(member.project, load_corpus(member.project))
        context["chosen"] = member.project.chosen_analyses.order_by("id")
        context["methods"] = study_methods(member.project, form.scope())
        if column_uses(member.project).splits:
            context["comparing"] = Methods.citing([comparison_methods(HOLM)])
    return render(request, "results/report/paper.html", context)


@requires(Role.ADMIN)
@require_GET
def download_replication(request: HttpRequest, member: Annotator) -> StreamingHttpResponse:
    asked = read_query(ReplicationRequest, request.GET)
    return replication_package(member.project, asked).response()


@requires(Role.ADMIN)
@require_POST
def add_analysis(request: HttpRequest, member: Annotator) -> HttpResponse:
    chosen = choose(member, request.GET)
    return done(request, "results:paper", f"The report now has “{chosen.title}”.")


@requires(Role.ADMIN)
@require_POST
def remove_analysis(request: HttpRequest, member: Annotator, analysis_id: int) -> HttpResponse:
    get_object_or_404(member.project.chosen_analyses, pk=analysis_id).delete()
    return done(request, "results:paper", "That analysis is no longer in the report.")


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def frozen(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, sent = member.project, request.POST
    with results.explaining(project) as context:
        kept = list(project.frozen_results.order_by("-id"))
        figures = freezing.current_figures(project) if kept else []
        context["frozen"] = [(it, freezing.moves(it, figures)) for it in kept]
        context["offers"] = offers(project, load_corpus(project))
        context["needed"] = needed_columns(project)
        if request.method == "POST":
            values = {it: sent[it] for it in ("name", "ids", "texts") if it in sent}
            asked = build(freezing.FreezeRequest, values | {"column": sent.getlist("column")})
            name = freezing.freeze(project, member, asked).name
            return done(request, "results:frozen", f"The results are frozen as “{name}”.")
    return render(request, "results/report/frozen.html", context)


@requires(Role.ADMIN)
@require_GET
def frozen_summary(request: HttpRequest, member: Annotator) -> HttpResponse:
    """A notice that Results fetches once it is shown."""
    project, context = member.project, {}
    if last := project.frozen_results.order_by("id").last():
        moves = freezing.moves(last, freezing.current_figures(project))
        context = {"project": project, "result": last, "moves": moves}
    return render(request, "results/report/frozen_summary.html", context)


@requires(Role.ADMIN)
@require_GET
def download_frozen(
    request: HttpRequest, member: Annotator, frozen_id: int, file: str
) -> StreamingHttpResponse:
    result = get_object_or_404(member.project.frozen_results, pk=frozen_id)
    return freezing.frozen_file(result, file).response()
