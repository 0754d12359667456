"""A plan in words."""

import math

from annotator.core.pages.wording import counted
from annotator.results.planning import USUAL_MARGIN, Plan, plan_questions
from annotator.results.shares import ProjectData


def main_plan_sentence(data: ProjectData) -> str:
    """On the first of its questions."""
    plans = plan_questions(data, list(data.known)[:1], USUAL_MARGIN)
    return plan_sentence(plans[0], USUAL_MARGIN) if plans else ""


def plan_sentence(it: Plan, margin: float) -> str:
    name, wanted = f"“{it.question.name}”" if it.question.name else "the stance", _points(margin)
    if it.margin is None:
        now = f"There are too few labels in the random sample for a margin on {name}."
    else:
        now = f"The shares of {name} are known to within {_points(round(it.margin, 3))}."
    if it.worth and it.worth > it.n:
        now += f" With the model, your {it.n:,} labels count as {it.worth:,}."
    elif it.worth:
        now += f" That rests on {it.n:,} labels, to which the model adds nothing yet."
    if it.least_margin:
        least = _points(math.ceil(1000 * it.least_margin) / 1000)
        return f"{now} This corpus is too small for {wanted}: labelling it all gives about {least}."
    if it.more_posts is None:
        return f"{now} This corpus is too small for {wanted}, even with every post labelled."
    if not it.more_posts:
        return f"{now} That meets a margin of {wanted}."
    time = "" if it.minutes is None else f", or {_duration(it.minutes)} of labelling"
    return f"{now} For {wanted}, label about {it.more_posts:,} more posts{time}."


def _duration(minutes: int) -> str:
    return counted(minutes, "minute") if minutes < 120 else f"{minutes / 60:.0f} hours"


def _points(margin: float) -> str:
    return f"±{100 * margin:g} points"
