from typing import Any

from django import template

from annotator.projects.models import Project
from annotator.training.encoding_status import encoding_status

register = template.Library()


@register.inclusion_tag("training/encoding.html", name="encoding_panel")
def panel_context(project: Project) -> dict[str, Any]:
    return {"project": project, "status": encoding_status(project)}
