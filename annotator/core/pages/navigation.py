"""A project's places, their pages and those pages' tabs. A new page is one line in `PLACES`.

`base.html` draws the first two rows. A template with tabs draws `menus.2` under its own heading.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.urls import reverse

if TYPE_CHECKING:
    from annotator.projects.models import Annotator, Project

ANNOTATOR, REVIEWER, ADMIN = "annotator", "reviewer", "admin"


@dataclass(frozen=True)
class Page:
    """It is also the current page at every address under its own, and on the routes in `also`."""

    title: str
    route: str
    role: str = ADMIN
    only_if: Callable[["Project"], object] | None = None
    also: tuple[str, ...] = ()


@dataclass(frozen=True)
class Menu:
    """It leads to the first of its entries that the member may open."""

    title: str
    entries: Sequence["Page | Menu"]


def _has_topics(project: "Project") -> bool:
    return project.has_topics


def _has_topics_and_sides(project: "Project") -> bool:
    return project.has_topics and bool(project.sides)


TOPICS = [
    Page("Asked", "setup:topics", only_if=_has_topics),
    Page("Suggestions", "setup:topic_suggestions", only_if=_has_topics),
    Page("Hidden", "setup:hidden_topics", only_if=_has_topics),
    Page("Changes", "setup:topic_changes", only_if=_has_topics),
]
SCORES = [
    Page("Summary", "learning:scores"),
    Page("In detail", "learning:score_details"),
    Page("By wave", "learning:waves"),
    Page("More labels?", "learning:learning"),
    Page("Models and calibration", "learning:models"),
    Page("Multilabel", "learning:multilabel"),
    Page("Suggestions", "learning:suggestions"),
    Page("Runs", "learning:runs"),
    Page("Try a text", "learning:try_text"),
]
CROWD = [
    Page("Participants", "crowd:participants"),
    Page("Check posts", "crowd:checks"),
    Page("Study settings", "crowd:settings"),
]
SET_UP: list[Page | Menu] = [
    Page("Files", "files:files"),
    Page("Read the posts", "setup:explore"),
    Page(
        "Questions",
        "setup:questions",
        also=("setup:choice", "setup:new_choice", "setup:first_codebook"),
    ),
    Page("Try a wording", "learning:try_wording"),
    Page("Guidelines", "setup:guidelines"),
    Page("Versions", "setup:versions"),
    Page("Context", "setup:context"),
    Menu("Topics", TOPICS),
    Page("Team", "setup:team"),
    Menu("Crowd", CROWD),
]
LABEL = [
    Page("Label posts", "labelling:label", ANNOTATOR),
    Page("Notes", "setup:notes", ANNOTATOR),
    Page("Starred", "files:starred", ANNOTATOR),
]
CHECK: list[Page | Menu] = [
    Page("Agreement", "agreement:dashboard", REVIEWER),
    Page("Rounds", "setup:rounds", REVIEWER),
    Page("Disputes", "agreement:disputes", REVIEWER),
    Page("Doubts", "results:doubts", REVIEWER),
    Page("Posts", "results:posts", REVIEWER),
    Menu("Scores", SCORES),
    Page(
        "Outside models",
        "learning:outside",
        also=("files:import_predictions", "learning:ask_language_model"),
    ),
]
TOPIC_RESULTS = [
    Page("Support and opposition", "results:topic_results", only_if=_has_topics),
    Page("What divides the sides", "results:dividing_topics", only_if=_has_topics_and_sides),
]
REGRESSIONS = [
    Page("Explain an answer", "results:regression"),
    Page("Explain a column", "results:effect"),
]
RESULTS: list[Page | Menu] = [
    Page("Whole corpus", "results:results"),
    Page("By column and over time", "results:split"),
    Page("Two-way", "results:two_way"),
    Page("Compare groups", "results:compare"),
    Menu("Regression", REGRESSIONS),
    Menu("Key topics", TOPIC_RESULTS),
    Page("When to stop", "results:plan"),
    Page("Methods and replication", "results:paper"),
    Page("Frozen", "results:frozen"),
]
SETTINGS = [
    Page("Project", "setup:settings", also=("setup:next_study",)),
    Page("Log", "setup:log"),
    Page("Delete", "setup:delete"),
]
OVERVIEW = Page("Overview", "setup:overview", ANNOTATOR)
PLACES: list[Page | Menu] = [
    OVERVIEW,
    Menu("Set up", SET_UP),
    Menu("Label", LABEL),
    Menu("Check", CHECK),
    Menu("Results", RESULTS),
    Menu("Settings", SETTINGS),
]


@dataclass(frozen=True)
class MenuLink:
    title: str
    address: str
    is_current: bool


def navigation_rows(member: "Annotator", path: str, route: str) -> list[list[MenuLink]]:
    """The places, then the pages of the current place, then the tabs of the current page."""
    addresses = {
        page: reverse(page.route, args=[member.project.slug])
        for page in pages_of(PLACES)
        if member.has_role(page.role) and (not page.only_if or page.only_if(member.project))
    }
    current = _current_page(addresses, path, route)
    rows, entries = [], tuple(PLACES)
    while entries:
        row, shown, entries = [], entries, ()
        for entry in shown:
            if pages := [page for page in pages_of([entry]) if page in addresses]:
                row.append(MenuLink(entry.title, addresses[pages[0]], current in pages))
                if current in pages and isinstance(entry, Menu):
                    entries = tuple(entry.entries)
        rows.append(row)
    return rows


def pages_of(entries: Sequence[Page | Menu]) -> Iterator[Page]:
    for entry in entries:
        yield from pages_of(entry.entries) if isinstance(entry, Menu) else [entry]


def _current_page(addresses: dict[Page, str], path: str, route: str) -> Page | None:
    if named := [page for page in addresses if route in (page.route, *page.also)]:
        return named[0]
    above = [page for page in addresses if page != OVERVIEW and path.startswith(addresses[page])]
    return max(above, key=lambda page: len(addresses[page]), default=None)
