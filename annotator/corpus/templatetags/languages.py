from typing import Any

from django import template

from annotator.corpus.languages import check_language, tagger_note
from annotator.corpus.models import Import
from annotator.corpus.taggers import lacks_pipeline
from annotator.projects.models import Annotator

register = template.Library()
register.simple_tag(tagger_note)
register.simple_tag(lacks_pipeline)


@register.inclusion_tag("corpus/language_warning.html")
def language_warning(
    member: Annotator, source: Import | None = None, if_mixed: bool = True
) -> dict[str, Any]:
    """With `if_mixed` off, it warns only if most posts are in another language."""
    check = check_language(member.project, source)
    return {"member": member, "check": check if if_mixed or check.suggestion else None}
