"""The analyses that a researcher has picked for the report."""

import re
from collections.abc import Iterator

from django.http import HttpRequest, QueryDict

from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project, Role
from annotator.results.models import ChosenAnalysis
from annotator.results.sections.plots import Exhibit
from annotator.results.views import effects, results
from ml.refusal import Refusal

MOST_CHOSEN = 30
# By the names of their routes.
PAGES = {
    "results": results.results_context,
    "split": results.split_context,
    "two_way": results.two_way_context,
    "topic_results": results.topics_context,
    "compare": effects.compare_context,
    "regression": effects.regression_context,
    "effect": effects.effect_context,
    "dividing_topics": effects.dividing_context,
}
_QUESTION = re.compile(r"(?:^|(?<=&))((?:outcome|question)=)(\d{1,15})")
GONE = "That page no longer has this table. Reload it."


def find_exhibit(member: Annotator, query: QueryDict) -> tuple[Exhibit, results.Context]:
    """The query is a page's own, with which page it is (`of`) and which table (`number`)."""
    if not (read_page := PAGES.get(query.get("of", "results"))):
        raise Refusal(GONE)
    request = HttpRequest()
    request.GET = query  # type: ignore[assignment]
    context = read_page(request, member, "of", "number", "format")
    exhibits = {str(number): it for number, it in enumerate(context["exhibits"])}
    if not (exhibit := exhibits.get(query.get("number", "0"))):
        raise Refusal(context.get("reason", GONE))
    return exhibit, context


def choose(admin: Annotator, query: QueryDict) -> ChosenAnalysis:
    project, (exhibit, context), kept = admin.project, find_exhibit(admin, query), query.copy()
    if project.chosen_analyses.count() >= MOST_CHOSEN:
        raise Refusal(f"A report takes up to {MOST_CHOSEN} analyses. Take one out first.")
    if "cut" in context:  # a later import may change the columns that a page starts with
        if "lines" in context["form"].fields:
            kept["lines"] = context["form"]["lines"].value() or ""
        kept["column"] = context["cut"]["column"]
    page, number = kept.pop("of", ["results"])[0], kept.pop("number", ["0"])[0]
    kept.pop("page", None)
    named = _QUESTION.search(address := kept.urlencode())
    chosen, is_new = project.chosen_analyses.get_or_create(
        page=page,
        number=number,
        query=_QUESTION.sub(r"\g<1>0", address),
        question=project.questions.filter(pk=named[2]).first() if named else None,
        defaults={"title": exhibit.plot.title if exhibit.plot else exhibit.title},
    )
    if is_new:
        log_action(project, admin, "choose_analysis", "Added an analysis to the report")
    return chosen


def chosen_pages(
    project: Project,
) -> Iterator[tuple[ChosenAnalysis, Exhibit | None, results.Context]]:
    """None for one that has no answer now, as when its column is gone."""
    admin = Annotator(project=project, role=Role.ADMIN)
    for it in project.chosen_analyses.order_by("id"):
        query = QueryDict(_QUESTION.sub(rf"\g<1>{it.question_id}", it.query), mutable=True)
        query.update({"of": it.page, "number": str(it.number), "format": "whole"})
        try:
            yield it, *find_exhibit(admin, query)
        except Refusal:
            yield it, None, {}
