from typing import Any

from django import template

from annotator.learning.reading.presets import offered_models
from annotator.learning.reading.status import encoding_status
from annotator.projects.creating import memory_notice
from annotator.projects.models import Project

register = template.Library()


@register.inclusion_tag("learning/encoding.html", name="encoding_panel")
def panel_context(project: Project) -> dict[str, Any]:
    return {
        "project": project,
        "status": encoding_status(project),
        "offer": offered_models(project),
        "memory_notice": memory_notice(project),
    }
