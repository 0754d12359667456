"""Reading a page as its user does."""

import html
import re

from django.urls import reverse
from django.utils.html import strip_tags

from tests.routes.table import ROUTES


def address(project, route, *arguments):
    space = "learning" if f"learning:{route}" in ROUTES else "results"
    return reverse(f"{space}:{route}", args=[project.slug, *arguments])


def words(response):
    assert response.status_code == 200
    spaced = re.sub("<(?:small|td|th)", r" \g<0>", response.text)
    return " ".join(html.unescape(strip_tags(spaced)).split())


def read(client, project, route, *arguments, **query):
    return words(client.get(address(project, route, *arguments), query))


def bar_links(response):
    chart = "".join(re.findall(r"<svg.*?</svg>", response.text, re.DOTALL))
    return [html.unescape(link) for link in re.findall(r'href="([^"]+)"', chart)]


def listed(response):
    return [row.post.key for row in response.context["rows"]]
