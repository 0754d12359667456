"""Keeping a result as it stands, and telling what has moved since."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.text import slugify
from pydantic import Field

from annotator.files.downloads import Download
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from annotator.results.models import NAME_LENGTH, FrozenPart, FrozenResult
from annotator.results.report.chosen import chosen_pages
from annotator.results.report.disclosure import ReplicationRequest
from annotator.results.report.document import report
from annotator.results.report.needs import needed_columns
from annotator.results.report.replication import replication_package
from annotator.results.sections.shares import share_tables
from annotator.results.study import load_study
from ml.refusal import Refusal
from ml.requests import Scope

FILES = {"report.html": "text/html; charset=utf-8", "replication.zip": "application/zip"}
PART = 1 << 18  # bytes
TRIES = 3

Figure = list[float | None]  # an estimate, and the ends of its interval


class FreezeRequest(ReplicationRequest):
    name: str = Field(
        min_length=1, max_length=NAME_LENGTH, pattern=r"^[^\x00-\x1f]*$", description="For good."
    )


@dataclass(frozen=True)
class Move:
    title: str
    name: str
    then: Figure
    now: Figure | None  # None if it is no longer reported


def freeze(project: Project, admin: Annotator | None, asked: FreezeRequest) -> FrozenResult:
    taken = Refusal(f"There is already a frozen result called “{asked.name}”. Give another name.")
    if project.frozen_results.filter(name__iexact=(name := asked.name.strip())).exists():
        raise taken
    if not name:
        raise Refusal("Give the result a name, such as “first submission”.")
    figures, files = _as_it_stands(project, asked)
    try:
        with transaction.atomic():
            result = project.frozen_results.create(name=name, figures=figures)
            for file, content in zip(FILES, files, strict=True):
                for start in range(0, len(content), PART):
                    part = b64encode(content[start : start + PART]).decode()
                    FrozenPart.objects.create(result=result, file=file, content=part)
            log_action(project, admin, "freeze", f"Froze the results as “{name}”")
    except IntegrityError:
        raise taken from None
    return result


def frozen_file(result: FrozenResult, file: str) -> Download:
    if file not in FILES:
        raise Refusal(f"A frozen result has the files {' and '.join(FILES)}.")
    parts = result.parts.filter(file=file).order_by("id").values_list("content", flat=True)
    name = f"{result.project.slug}-{slugify(result.name) or result.pk}-{file}"
    return Download(name, FILES[file], map(b64decode, parts.iterator(4)))


def moves(result: FrozenResult, figures: list[list[Any]]) -> list[Move]:
    """Its figures that differ from these, in their first four decimals."""

    def rounded(figure: Figure | None) -> object:
        return figure and [it and round(it, 4) for it in figure]

    now = {(title, name): figure for title, name, *figure in figures}
    return [
        Move(title, name, then, now.get((title, name)))
        for title, name, *then in result.figures
        if rounded(then) != rounded(now.get((title, name)))
    ]


def current_figures(project: Project) -> list[list[Any]]:
    """Those of the report, as `FrozenResult.figures` holds them."""

    def rows() -> Iterator[list[Any]]:
        shares = [(it.plot.title, it) for it in share_tables(load_study(project), Scope()).tables]
        chosen = [(it.title, exhibit) for it, exhibit, _ in chosen_pages(project) if exhibit]
        for title, exhibit in [*shares, *chosen]:
            header, *lines = exhibit.figures()
            at = list(header).index("estimate", 1)
            for line in lines:
                name = ": ".join(map(str, line[: 1 + (header[1] == "value")]))
                yield [title, name, *line[at : at + 3]]

    return list(rows())


def _as_it_stands(project: Project, asked: FreezeRequest) -> tuple[list[list[Any]], list[bytes]]:
    """People may be labelling, and the files must tell of the same moment."""
    figures = current_figures(project)
    for _ in range(TRIES):
        package = replication_package(project, asked, needed_columns(project))
        files = [b"".join(it.chunks) for it in (report(project), package)]
        if figures == (figures := current_figures(project)):
            return figures, files
    raise Refusal(
        "The figures kept moving while they were being saved. Try when nobody is labelling."
    )
