"""Who stands where: the shares of the whole corpus, of its topics and of its parts.

Each page's context has its `exhibits`, which the downloads read too.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from annotator.core.jobs.models import UNFINISHED
from annotator.core.pages.paging import page_of, search_words
from annotator.core.requests import check_names
from annotator.corpus.loading import column_uses
from annotator.learning.models import Schedule
from annotator.learning.predictions.loading import ranked_topics
from annotator.learning.predictions.packing import packing_jobs
from annotator.learning.predictions.refreshing import prediction_jobs
from annotator.learning.predictions.staleness import live_run
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Project, Role
from annotator.projects.questions import common_questions
from annotator.results.forms.base import ScopeForm
from annotator.results.forms.estimates import SplitForm, TwoWayForm
from annotator.results.sections.effects import EffectTable, trend_table
from annotator.results.sections.planning import main_plan_sentence
from annotator.results.sections.plots import qualified, question_title
from annotator.results.sections.shares import share_tables
from annotator.results.sections.split import split_section
from annotator.results.sections.tables import SampleFacts, links_to_posts, no_links
from annotator.results.sections.topics import topics_section
from annotator.results.sections.two_way import two_way_section
from annotator.results.study import load_study
from ml.analyses.evidence import Evidence
from ml.analyses.regressions import trend_in
from ml.analyses.shares import MOST_GROUPS, cut, on_topic
from ml.columns.dates import UnclearDates
from ml.questions import STANCE
from ml.refusal import Refusal
from ml.requests import Cutting, Scope
from ml.study import Study

TOPICS_A_PAGE = 10
GROUPS_A_PAGE = 15
PERIODS_A_PAGE = 60
OFFERED_TOPICS = 300
MOST_TRENDS = 6  # values

Context = dict[str, Any]


@requires(Role.ADMIN)
@require_safe
def results(request: HttpRequest, member: Annotator) -> HttpResponse:
    if not common_questions(member.project):
        return redirect("results:topic_results", member.project.slug)
    return render(request, "results/results.html", results_context(request, member))


@requires(Role.ADMIN)
@require_safe
def topics(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "results/topic_results.html", topics_context(request, member))


@requires(Role.ADMIN)
@require_safe
def split(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "results/split.html", split_context(request, member))


@requires(Role.ADMIN)
@require_safe
def two_way(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "results/two_way.html", two_way_context(request, member))


def results_context(request: HttpRequest, member: Annotator, *also: str) -> Context:
    project, form = member.project, ScopeForm.read(member, request.GET, *also)
    with explaining(project, form) as context:
        if form.is_valid():
            study, scope = load_study(project), form.scope()
            shares = share_tables(
                study, scope, no_links if scope.where else links_to_posts(project)
            )
            context |= {"shares": shares, "sample": shares.sample, "exhibits": shares.tables}
            context["precision"] = main_plan_sentence(study, scope)
    return context


def topics_context(request: HttpRequest, member: Annotator, *also: str) -> Context:
    check_names(request.GET, ("q", "page", *also))
    project, words = member.project, search_words(request)
    found = [it for it in ranked_topics(project) if words.casefold() in it.name.casefold()]
    page = page_of(request, found, TOPICS_A_PAGE)
    with explaining(project) as context:
        section = topics_section(
            load_study(project), [it.key for it in page], Scope(), links_to_posts(project)
        )
        context |= {"page": page, "topics": section, "words": words}
        context["sample"] = section and section.sample
        context |= {
            "can_split": bool(column_uses(project).splits),
            "exhibits": [section.table] if section else [],
        }
    return context


def split_context(request: HttpRequest, member: Annotator, *also: str) -> Context:
    project, form = member.project, SplitForm.read(member, request.GET, "page", *also)
    with explaining(project, form) as context:
        context["topics"] = ranked_topics(project)[:OFFERED_TOPICS]
        if form.is_valid() and form.column_name() and form.cleaned_data["question"]:
            context["cut"] = {"column": form.column_name(), **dict(form.cutting())}
            context |= _split(request, project, form)
    return context


def two_way_context(request: HttpRequest, member: Annotator, *also: str) -> Context:
    project, form = member.project, TwoWayForm.read(member, request.GET, *also)
    with explaining(project, form) as context:
        if form.is_valid() and form.column_name() and form.outcomes:
            context["cut"] = {"column": form.column_name(), **dict(form.cutting())}
            asked = form.asked()
            section = two_way_section(
                load_study(project), form.request(), asked["question"], asked["value"]
            )
            context |= {"split": section, "sample": section.sample, "exhibits": [section.table]}
            context["grouping"] = section.axes[0].grouping
    return context


@contextmanager
def explaining(project: Project, form: ScopeForm | None = None) -> Iterator[Context]:
    """A Results page's context. A refusal becomes the `reason` why it shows no figure."""
    jobs = prediction_jobs(project) | packing_jobs(project)
    is_refreshing = (
        Schedule.objects.filter(project=project, needs_packing=True).exists()
        or jobs.filter(status__in=UNFINISHED).exists()
    )
    context: Context = {"project": project, "form": form, "run": live_run(project), "exhibits": []}
    context["is_refreshing"] = is_refreshing
    context["scope_query"] = form.scope_query().urlencode() if form else ""
    try:
        yield context
    except UnclearDates as unclear:
        context |= {"unclear": True, "reason": f"{unclear} Say which comes first, and press Show."}
    except Refusal as refusal:
        context["reason"] = str(refusal)
    if form and form.errors:
        context["reason"] = " ".join(str(it) for own in form.errors.values() for it in own)


def _split(request: HttpRequest, project: Project, form: SplitForm) -> Context:
    chosen, column, how = form.cleaned_data, form.column_name(), form.cutting()
    question, topic, side = chosen["question"], chosen["topic"], chosen["side"]
    study, scope = load_study(project), form.scope()
    evidence = study.evidence(question.key, scope)
    if topic:
        evidence = on_topic(study, evidence, topic.key)
    if side:
        evidence = study.among(evidence, STANCE, [side])
    grouping = cut(study, column, how, evidence)
    if not (places := grouping.places_of(evidence.rows)):
        return {}
    size = PERIODS_A_PAGE if grouping.period else GROUPS_A_PAGE
    # A download is not paged.
    page = page_of(request, places, MOST_GROUPS if "format" in request.GET else size)
    filters = dict(how) | {
        "column": column,
        "period": grouping.period,
        "topic": topic and topic.name,
        "side": side,
    }
    among = f", in posts on “{topic.name}”" if topic and topic != question else ""
    among += f", on the side “{side}”" * bool(side)
    title = qualified(
        f"{question_title(evidence.question)} by {column}{among}", question.gate, scope
    )
    link = no_links if scope.where else links_to_posts(project, **filters)
    section = split_section(evidence, grouping, list(page), link, column, title, scope)
    trends = (
        _trends(study, evidence, column, how, scope)
        if grouping.period or grouping.has_numbers
        else None
    )
    trends = trends and trends.about(evidence.question, among)
    return chosen | {
        "outcome": f"{question.pk}:{evidence.values[0]}",
        "grouping": grouping,
        "page": page,
        "split": section,
        "trends": trends,
        "sample": SampleFacts.of(evidence),
        "has_sample": evidence.has_sample,
        "exhibits": [section.table, *filter(None, [trends])],
    }


def _trends(
    study: Study, evidence: Evidence, column: str, how: Cutting, scope: Scope
) -> EffectTable | None:
    """For each value that has enough labels. Of two values, one tells all."""
    found = {}
    for value in evidence.values[: 1 if len(evidence.values) == 2 else MOST_TRENDS]:
        with suppress(Refusal):
            found[value] = trend_in(study, evidence, value, column, how)
    return trend_table(found, column, scope) if found else None
