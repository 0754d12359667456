from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotator.core.requests import build, check_names, options_of
from annotator.corpus.loading import column_uses
from annotator.learning.predictions.staleness import live_run
from annotator.learning.sections.scores import score_bars
from annotator.learning.sections.waves import WavesRequest, group_titles, wave_scores
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role
from ml.columns.dates import UnclearDates
from ml.refusal import Refusal


@requires(Role.ADMIN)
@require_safe
def waves(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, options = member.project, options_of(WavesRequest)
    check_names(request.GET, options)
    asked = build(WavesRequest, {name: it for name, it in request.GET.items() if it})
    context: dict[str, Any] = {"asked": asked, "periods": options["period"]["enum"]}
    context["orders"] = options["dates"]["enum"]
    if run := live_run(project):
        uses = column_uses(project)
        if (asked.by in uses.splits and asked.by not in uses.dates) or not asked.by:
            asked = asked.model_copy(update={"period": ""})  # left over from another column
        context |= {"run": run, "groups": group_titles(run), "group": asked.kind, "uses": uses}
        try:
            found = wave_scores(project, run, asked)
        except Refusal as refusal:
            context |= {"refusal": str(refusal), "is_unclear": isinstance(refusal, UnclearDates)}
        else:
            context |= {"found": found, "group": found.kind}
            if scored := {it.name: it.score for it in found.waves if it.score.value is not None}:
                context["chart"] = score_bars(found.metric, [*scored], score=[*scored.values()])
    return render(request, "learning/waves.html", context)
