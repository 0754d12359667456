"""A plan in words."""

import math

from annotator.core.pages.wording import counted
from ml.analyses.plans import Plan, plan
from ml.requests import USUAL_MARGIN, PlanRequest, Scope
from ml.study import Study


def main_plan(study: Study, scope: Scope) -> Plan | None:
    """For the usual margin, on the question that the study is for."""
    focus = study.codebook.focus
    return plan(study, PlanRequest(**dict(scope)), [focus.key]).plans[0] if focus else None


def main_plan_sentence(study: Study, scope: Scope) -> str:
    return plan_sentence(found, USUAL_MARGIN, scope) if (found := main_plan(study, scope)) else ""


def plan_sentence(it: Plan, margin: float, scope: Scope) -> str:
    name, wanted = f"“{it.question.name}”" if it.question.name else "the stance", _points(margin)
    if it.margin == 0:
        return f"The shares of {name} are counted, for {scope.population_words}."
    if it.margin is None:
        now = f"There are too few labels in the random sample for a margin on {name}."
    else:
        within = f"{_points(round(it.margin, 3))}, for {scope.population_words}"
        now = f"The shares of {name} are known to within {within}."
    if it.worth and it.worth > it.n:
        saved = f", which has saved {_duration(it.minutes_saved)}" if it.minutes_saved else ""
        now += f" With the model, your {it.n:,} labels count as {it.worth:,}{saved}."
    elif it.worth:
        now += f" That rests on {it.n:,} labels, to which the model adds nothing yet."
    if it.skipped and it.more_posts != 0:
        now += f" Answering the {counted(it.skipped, 'skipped post')} would narrow that."
        if it.more_posts is None:
            return f"{now} Without them, no further labels reach {wanted}."
    if 0 < (least := math.ceil(1000 * (it.least_margin or 0)) / 1000) < round(it.margin or 1, 3):
        best = f"labelling it all gives about {_points(least)}"
        return f"{now} This corpus is too small for {wanted}: {best}."
    if it.more_posts is None:
        return f"{now} This corpus is too small for {wanted}, even with every post labelled."
    if not it.more_posts:
        return f"{now} That meets a margin of {wanted}."
    time = "" if it.minutes is None else f", or {_duration(it.minutes)} of labelling"
    return f"{now} For {wanted}, label about {it.more_posts:,} more posts{time}."


def hour_sentence(it: Plan) -> str:
    """What another hour buys, and the margin of the difference that the study is for."""
    said = []
    if it.margin and it.margin_in_an_hour:
        later = _points(round(it.margin_in_an_hour, 3))
        said.append(f"Another hour of labelling would bring the shares to {later}.")
    if (gap := it.difference) and gap.margin != 0:
        now = (
            f"is known to within {_points(round(gap.margin, 3))}"
            if gap.margin
            else "has no margin yet"
        )
        later = _points(round(gap.margin_in_an_hour or 0, 3))
        said.append(
            f"The difference between “{gap.groups[0]}” and “{gap.groups[1]}” {now}"
            + (f", and that hour would bring it to {later}." if gap.margin_in_an_hour else ".")
        )
    return " ".join(said)


def _duration(minutes: int) -> str:
    return counted(minutes, "minute") if minutes < 120 else f"{minutes / 60:.0f} hours"


def _points(margin: float) -> str:
    return f"±{100 * margin:g} points"
