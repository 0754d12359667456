from typing import Any

from django import template

from annotator.crowd.participants import awaiting_review
from annotator.projects.models import Annotator

register = template.Library()


@register.inclusion_tag("crowd/notices.html")
def crowd_notices(member: Annotator) -> dict[str, Any]:
    """What waits for an admin's decision."""
    if not member.is_admin:
        return {}
    project = member.project
    return {
        "count": awaiting_review(project).count(),
        "outdated": project.check_posts.filter(is_outdated=True).count(),
        "slug": project.slug,
    }
