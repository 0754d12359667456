"""Take off what a platform or a collector put around a post's words."""

import html
import re
from html.entities import html5
from html.parser import HTMLParser

# What stands in for a text or an author that is gone.
DELETED = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")
ENTITY = re.compile(r"&(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z]\w{1,30};)")
WRITTEN_BREAK = re.compile(r"\\r\\n|\\n")
MOST_ESCAPES = 3
BLOCKS = ("p", "div", "blockquote", "pre", "ul", "ol", "h1", "h2", "h3")


def without_entities(text: str) -> str:
    """Only whole entities, so that `?a=1&copy=2` stays. Collectors often escape a text twice."""
    for _ in range(MOST_ESCAPES):
        before, text = text, ENTITY.sub(_character, text)
        if text == before:
            break
    return text


def _character(entity: re.Match[str]) -> str:
    if not entity[1].startswith("#"):
        return html5.get(entity[1], entity[0])
    return html.unescape(entity[0]).strip("\u200b")  # Reddit's editor fills empty lines with it


def with_line_breaks(text: str) -> str:
    return WRITTEN_BREAK.sub("\n", text)


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.pieces.append("\n\n" if tag in BLOCKS else "\n" if tag in ("br", "li") else "")

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append("\n\n" if tag in BLOCKS else "")


def from_html(text: str) -> str:
    parser = _TextParser()
    parser.feed(text.replace("<![", "&lt;!["))  # which some versions of the parser fail on
    parser.close()
    return re.sub(r"\n{3,}", "\n\n", "".join(parser.pieces))
