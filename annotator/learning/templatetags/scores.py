"""Table cells that keep a figure together with its interval, or with why it has none."""

from dataclasses import replace

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotator.learning.models import Run
from annotator.learning.outside.live import SUFFIX
from annotator.learning.runs.outdated import outdated_reasons
from ml.estimates.shares import Basis, ShareEstimate
from ml.figure import Figure
from ml.models.debate import ILP
from ml.models.registry import describe_system, spec_of, specs_behind
from ml.questions import STANCE, name_of

register = template.Library()

_CELL = '<td class="number figure">{}</td>'
_FIGURE = "{}<small>{}</small>"
_UNDEFINED = '<span class="muted">undefined</span><small class="reason">{}</small>'


@register.filter
def score_figure(score: Figure, sign: str = "") -> SafeString:
    """In points, as the papers print them. With the sign `+`, the score is a difference."""
    if score.value is None:
        return format_html(_UNDEFINED, score.reason.rstrip("."))
    return format_html(_FIGURE, _points(score.value, sign), _bounds(score, sign))


@register.simple_tag
def score_cell(score: Figure | None, sign: str = "") -> SafeString:
    return format_html(_CELL, score_figure(score, sign) if score else "")


@register.filter
def interval(score: Figure, sign: str = "") -> str:
    return "no interval" if score.low == score.high else f"95% interval {_bounds(score, sign)}"


@register.filter
def with_interval(score: Figure, sign: str = "") -> str:
    """A score in a sentence."""
    if score.value is None:
        return f"an undefined amount ({score.reason.rstrip('.').lower()})"
    return f"{_points(score.value, sign)} ({interval(score, sign)})"


@register.simple_tag
def seconds_cell(score: Figure, sign: str = "") -> SafeString:
    """The unit is the second, where a score's is a hundredth."""
    value, low, high = (
        None if it is None else it / 100 for it in (score.value, score.low, score.high)
    )
    return score_cell(replace(score, value=value, low=low, high=high), sign)


@register.simple_tag
def share_cell(share: ShareEstimate, link: str = "", link_name: str = "") -> SafeString:
    if share.share is None:
        reason = "no label or prediction" if share.posts else "no posts"
        return format_html(_CELL, format_html(_UNDEFINED, reason))
    is_guess = share.basis in (Basis.THIN, Basis.UNBACKED)
    figure = f"≈ {share.share:.0%}" if is_guess else f"{share.share:.1%}"
    note = ""
    if share.low is not None and share.high is not None and share.low < share.high:
        note = f"{_points(share.low, '')} to {_points(share.high, '')}"
    if link:
        figure = format_html('<a href="{0}" aria-label="{1} {2}">{1}</a>', link, figure, link_name)
    return format_html(_CELL, format_html(_FIGURE, figure, note))


@register.filter
def question_name(key: str) -> str:
    return "Stance" if key == STANCE else name_of(key) or key


@register.filter
def system_option(name: str) -> str:
    spec = spec_of(name)
    cost = f", about {spec.reads.seconds_a_post:g} s a post" if spec.reads else ""
    return f"{spec.title} ({name}{cost})"


@register.filter
def system_title(name: str) -> str:
    """A readable name for whatever a score or an answer is credited to."""
    if name.endswith(SUFFIX):
        return f"{system_title(name.removesuffix(SUFFIX))}, with outside predictions"
    title = " with ".join(spec.title for spec in specs_behind(name)) or name
    return f"{title}, then the ILP" if name.endswith(ILP) else title


@register.filter
def system_name(name: str) -> str:
    return f"“{system_title(name)}” ({name})"


@register.simple_tag
def system_cell(name: str, badge: str = "") -> SafeString:
    shown = format_html(' <span class="badge good">{}</span>', badge) if badge else ""
    cell = '<th scope="row" class="described">{} <code>{}</code>{}<small>{}</small></th>'
    return format_html(cell, system_title(name), name, shown, describe_system(name))


@register.simple_tag
def run_notice(run: Run | None, offers_retraining: bool = False) -> str:
    """Says that a run is out of date, and why, on each page that rests on it."""
    if not run or not (reasons := outdated_reasons(run)):
        return ""
    notice = '<p class="notice" role="note"><strong>Run {} is out of date.</strong> {}</p>'
    text = " ".join(reasons)
    if offers_retraining:
        address = reverse("learning:scores", args=[run.project.slug])
        text = format_html('{} Retrain under <a href="{}">Scores</a>.', text, address)
    return format_html(notice, run.pk, text)


def _bounds(score: Figure, sign: str) -> str:
    """Where every resample gives the same figure, the bootstrap says nothing of its precision."""
    if score.low is None or score.high is None or score.low == score.high:
        return "no interval"
    return f"{_points(score.low, sign)} to {_points(score.high, sign)}"


def _points(fraction: float, sign: str) -> str:
    return f"{100 * fraction:{sign}z.1f}".replace("-", "−")
