"""Filters and tags that every template has."""

from collections.abc import Mapping

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import slugify

from annotator.core.pages.markdown import render_markdown
from annotator.core.pages.navigation import MenuLink, navigation_rows
from ml.codebook import Codebook
from ml.questions import Description, gate_words

register = template.Library()
register.filter("markdown", render_markdown)
register.filter(gate_words)

UNDEFINED = "–"


@register.filter
def percent(fraction: float | None, digits: int = 0) -> str:
    return UNDEFINED if fraction in (None, "") else f"{fraction:.{digits}%}"


@register.filter
def points(fraction: float | None) -> str:
    """A score as the papers print it: 0.611 is 61.1."""
    return UNDEFINED if fraction is None or fraction == "" else f"{100 * fraction:.1f}"


@register.filter
def decimal(number: float | None, digits: int = 2) -> str:
    return UNDEFINED if number in (None, "") else f"{number:z.{digits}f}".replace("-", "−")


@register.filter
def answer(value: str | None) -> SafeString | str:
    """A value with its shape and colour."""
    if not value:
        return UNDEFINED
    return format_html('<span class="answer is-{}">{}</span>', slugify(value), value)


@register.simple_tag(takes_context=True)
def navigation(context: template.Context) -> list[list[MenuLink]]:
    request = context.get("request")
    if request is None or not hasattr(request, "member"):
        return []
    return navigation_rows(request.member, request.path, request.resolver_match.view_name)


@register.filter
def pairs(mapping: Mapping[str, object]) -> list[tuple[str, object]]:
    """For keys that users chose: in a template, `.items` would find one that is called “items”."""
    return list(mapping.items())


@register.filter
def of_kind(codebook: Codebook, kind: str) -> list[Description]:
    return codebook.of_kind(kind)
