from typing import Any

from django import template

from annotator.corpus.models import Post

register = template.Library()


@register.inclusion_tag("labelling/star.html", takes_context=True)
def star_button(context: template.Context, post: Post, key: bool = False) -> dict[str, Any]:
    """With `key`, the page's script presses it on `*`."""
    member, request = context["member"], context["request"]
    if not hasattr(request, "starred"):  # once for a page
        request.starred = set(member.stars.values_list("post", flat=True))
    is_starred = post.pk in request.starred
    return {"project": member.project, "post_id": post.pk, "is_starred": is_starred, "key": key}
