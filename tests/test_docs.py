"""The manual's links lead somewhere, and every page can be reached from the README."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *MANUAL]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def relative_links(page):
    """The file and the anchor of each link and image."""
    for token in (child for block in tokens(page) for child in block.children or ()):
        address = urlsplit(token.attrGet("href") or token.attrGet("src") or "")
        if not address.scheme and (address.path or address.fragment):
            yield (page.parent / address.path).resolve() if address.path else page, address.fragment


def anchors(page):
    """As GitHub makes them from the headings."""
    found = tokens(page)
    titles = [found[n + 1].content for n, it in enumerate(found) if it.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in relative_links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in relative_links(ROOT / "README.md")}
    assert MANUAL and [page for page in MANUAL if page not in listed] == []
