from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from annotator.core.requests import read_query
from annotator.corpus.loading import column_uses, load_corpus
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role
from annotator.results.forms.base import ScopeForm
from annotator.results.report.disclosure import ReplicationRequest, offers
from annotator.results.report.document import report, study_methods
from annotator.results.report.exhibits import exhibit_file
from annotator.results.report.methods import Methods, comparison_methods
from annotator.results.report.replication import replication_package
from annotator.results.views import effects, results
from ml.estimates.differences import HOLM
from ml.refusal import Refusal

# By the names of their routes.
PAGES = {
    "results": results.results_context,
    "split": results.split_context,
    "topic_results": results.topics_context,
    "two_way": results.two_way_context,
    "effect": effects.effect_context,
    "compare": effects.compare_context,
    "regression": effects.regression_context,
    "dividing_topics": effects.dividing_context,
}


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
    """The address is its page's own, with which page it is, which table and which format."""
    if not (read_page := PAGES.get(request.GET.get("of", "results"))):
        raise Http404
    context = read_page(request, member, "of", "number", "format")
    exhibits = {str(number): it for number, it in enumerate(context["exhibits"])}
    if not (exhibit := exhibits.get(request.GET.get("number", "0"))):
        raise Refusal(context.get("reason", "That page no longer has this table. Reload it."))
    return exhibit_file(member.project, exhibit, request.GET.get("format", "csv")).response()


@requires(Role.ADMIN)
@require_GET
def paper(request: HttpRequest, member: Annotator) -> HttpResponse:
    form = ScopeForm.read(member, request.GET)
    with results.explaining(member.project, form) as context:
        context["offers"] = offers(member.project, load_corpus(member.project))
        context["methods"] = study_methods(member.project, form.scope())
        if column_uses(member.project).splits:
            context["comparing"] = Methods.citing([comparison_methods(HOLM)])
    return render(request, "results/report/paper.html", context)


@requires(Role.ADMIN)
@require_GET
def download_replication(request: HttpRequest, member: Annotator) -> StreamingHttpResponse:
    asked = read_query(ReplicationRequest, request.GET)
    return replication_package(member.project, asked).response()
