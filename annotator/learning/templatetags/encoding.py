from typing import Any

from django import template

from annotator.learning.reading.status import encoding_status
from annotator.projects.models import Project

register = template.Library()


@register.inclusion_tag("learning/encoding.html", name="encoding_panel")
def panel_context(project: Project) -> dict[str, Any]:
    return {"project": project, "status": encoding_status(project)}
