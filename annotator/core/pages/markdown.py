from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# Raw HTML stays text, `javascript:` links are refused, and no image is fetched from elsewhere.
_RENDERER = MarkdownIt("js-default").disable("image")


def render_markdown(source: str) -> SafeString:
    return mark_safe(_RENDERER.render(source))
