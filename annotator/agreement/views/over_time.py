from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotator.agreement.charts import alpha_over_time, own_charts
from annotator.agreement.drift import describe_drift, drift_report, load_series
from annotator.agreement.views.options import chosen_id, group_context
from annotator.core.requests import takes
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role
from annotator.results.study import load_study
from ml.agreement.drift import FEWEST_BEFORE, FEWEST_SINCE, find_drift
from ml.agreement.stretches import own_stretches, team_stretches


@requires(Role.REVIEWER)
@require_safe
@takes("kind", "annotator")
def over_time(request: HttpRequest, member: Annotator) -> HttpResponse:
    study = load_study(member.project)
    context, groups = group_context(request, study.answers), load_series(member.project, study)
    series, names = groups.get(context["group"]), study.answers.annotators
    if series and (ids := set(series.person[series.is_timed].tolist())):
        found, people = find_drift(groups), sorted(ids, key=names.__getitem__)
        wanted = chosen_id(request, "annotator"), *(it.person for it in found), *people
        person = next(it for it in wanted if it is not None and it in ids)
        team = team_stretches(series, study.codebook.describe(context["group"]).points)
        own = own_stretches(series, person)
        context |= {
            "notices": [describe_drift(study.answers, it) for it in found],
            "fewest": FEWEST_BEFORE + FEWEST_SINCE,
            "team": team,
            "team_chart": alpha_over_time(team),
            "people": [(pk, names[pk]) for pk in people],
            "person": person,
            "own": [(it, zip(it.mix, it.expected, strict=True)) for it in own],
            "own_charts": own_charts(own, context["values"]),
        }
    return render(request, "agreement/over_time.html", context)


@requires(Role.REVIEWER)
@require_safe
@takes()
def notices(request: HttpRequest, member: Annotator) -> HttpResponse:
    """Other pages fetch them apart, since they read every answer and prediction."""
    return render(request, "agreement/drift.html", dict(drift_report(member.project)))
