"""The replication package: what the estimates rest on, and a script that makes them again."""

import ast
import json
import math
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from django.template.loader import render_to_string
from pydantic_core import to_jsonable_python

import ml
from annotator.core.requests import lists_of, options_of, required_of
from annotator.files.downloads import Download, read_once
from annotator.files.exports.writers import Cell, write_csv
from annotator.projects.models import Project
from annotator.results.report.disclosure import ReplicationRequest, without_cells
from annotator.results.report.document import study_methods
from annotator.results.study import load_study
from ml import requests
from ml.analyses.comparisons import MOST_TOPICS
from ml.analyses.evidence import Evidence
from ml.analyses.shares import QuestionShares, Shares
from ml.columns import cells as columns
from ml.columns.dates import DAY_FIRST, MONTH_FIRST, YEAR_FIRST, UnclearDates, lacks_day
from ml.columns.groups import EMPTY, by_value, group_posts
from ml.estimates.shares import MIN_GROUP_SAMPLE
from ml.posts import Posts
from ml.published import COLUMN, evidence_columns, in_order
from ml.refusal import Refusal
from ml.study import Study

_ROOT = Path(ml.__file__).parent.parent

Column = tuple[str, Iterable[Cell]]


def replication_package(
    project: Project, asked: ReplicationRequest, needed: Iterable[columns.Column] = ()
) -> Download:
    """It has the `needed` columns as they are given, and those that are asked for whole."""
    study, methods = load_study(project), study_methods(project)
    ticked = list(map(study.posts.column, asked.column))
    held = {it.name: it for it in (*needed, *ticked)}
    topics = [
        key
        for place, key in enumerate(study.topics)
        if place < MOST_TOPICS or len(study.answers.labels(key).posts) >= MIN_GROUP_SAMPLE
    ]
    if keys := study.codebook.keys + topics:
        study.predictions(*keys)
    table, shares = [*_posts(project, study.posts, asked)], list[QuestionShares]()
    for evidence in map(study.evidence, keys):
        if not shares:
            table += (it for column in held.values() for it in _groups(column, evidence))
        table += ((name, _cells(own)) for name, own in evidence_columns(evidence))
        shares.append(QuestionShares.of(evidence, may_guess=False))
    if study.sizes is not None:
        table.append(("size", _cells(study.sizes)))
    about = {
        "codebook": study.codebook.to_json(),
        "topics": topics,
        "predicted": [key for key in keys if study.predictions(key).is_whole],
        "dated": [name for name, it in held.items() if it.has_dates],
        "pace": vars(study.read_pace()),
        "operations": operations(),
    }
    shown = [*(it.name for it in ticked), *["text"] * asked.texts, *["id"] * asked.ids]
    readme = {"study": project, "columns": list(held), "references": methods.references}
    readme["paragraph"] = without_cells(project, methods.paragraph, shown)
    script = Path(__file__).with_name("reproduce.py")
    texts = {
        "README.txt": render_to_string("results/report/replication.txt", readme),
        "shares.json": json.dumps(Shares(shares).document(), indent=2, ensure_ascii=False),
        "study.json": json.dumps(about, indent=2, ensure_ascii=False),
        "reproduce.py": script.read_text("utf-8"),
    }
    for module in _imported_by(script):
        path = module.relative_to(_ROOT)
        texts[path.as_posix()] = module.read_text("utf-8")
        texts |= {f"{it.as_posix()}/__init__.py": "" for it in path.parents[:-1]}
    file = tempfile.TemporaryFile()  # noqa: SIM115 - `read_once` closes it
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        with package.open("posts.csv", "w", force_zip64=True) as posts:
            header, cells = zip(*table, strict=True)
            posts.writelines(write_csv(header, zip(*cells, strict=False)))
        for name, text in texts.items():
            package.writestr(name, text)
    return Download(f"{project.slug}-replication.zip", "application/zip", read_once(file))


def operations() -> dict[str, dict[str, Any]]:
    """Each method of a study that takes a request, with that request's options.

    Its `arguments` follow its flag: those that it needs, and a list if one comes next.
    """
    found = {}
    for name, method in vars(Study).items():
        annotation = str(getattr(method, "__annotations__", {}).get("request"))
        if not annotation.endswith("Request"):
            continue
        request = getattr(requests, annotation.rpartition(".")[2])
        fields, needed = request.model_fields, required_of(request)
        following = list(fields)[list(fields).index(needed[-1]) + 1 :][:1] if needed else []
        takes_list = set(following) <= lists_of(request) and lists_of(request).isdisjoint(needed)
        defaults = {key: it.default for key, it in fields.items() if key not in needed}
        found[name] = {
            "options": options_of(request),
            "arguments": needed + following * takes_list,
            "defaults": to_jsonable_python(defaults),
        }
    return found


def _imported_by(script: Path) -> list[Path]:
    """The modules of `ml` that a script needs."""
    found = [script]
    for path in found:
        lines = ast.parse(path.read_text("utf-8")).body
        for line in (it for it in lines if isinstance(it, ast.ImportFrom)):
            if (module := line.module or "").partition(".")[0] == "ml":
                names = module, *(f"{module}.{it.name}" for it in line.names)
                paths = (_ROOT / f"{name.replace('.', '/')}.py" for name in names)
                found += [it for it in paths if it.is_file() and it not in found]
    return found[1:]


def _posts(project: Project, corpus: Posts, asked: ReplicationRequest) -> Iterator[Column]:
    """An id can hold its author's name, as Bluesky's and Mastodon's do."""
    posts = project.posts.filter(source__in=np.unique(corpus.sources).tolist()).order_by("id")
    yield "row", range(1, len(corpus) + 1)
    if asked.ids:
        yield "id", posts.values_list("key", flat=True)
    if asked.texts:
        yield "text", posts.values_list("text", flat=True).iterator()
    yield "text number", corpus.texts.tolist()
    for name, clusters in corpus.clusters.items():
        yield f"cluster: {name}", np.unique_inverse(clusters)[1].tolist()


def _groups(column: columns.Column, evidence: Evidence) -> Iterator[Column]:
    name, cells, groups, numbers = column.name, column.cells, by_value(column), None
    try:
        groups = group_posts(column, backed=evidence.labelled // MIN_GROUP_SAMPLE)
        cells = _iso_dates(column, "") if column.has_dates else cells
    except UnclearDates:
        for order in (DAY_FIRST, MONTH_FIRST, YEAR_FIRST):
            with suppress(UnclearDates):  # the year cannot come first in 01/02/2025
                days = _iso_dates(column, order)
                yield in_order(name, order), map(days.__getitem__, column.of_post)
    with suppress(Refusal):
        numbers = column.numbers("", "year")
    names = ["" if it.name == EMPTY else it.name for it in groups.groups]
    yield f"{COLUMN}{name}", map(cells.__getitem__, column.of_post)
    yield f"group: {name}", map(names.__getitem__, groups.of_post)
    if numbers is not None:
        yield f"number: {name}", _cells(numbers)


def _iso_dates(column: columns.Column, order: str) -> list[str]:
    """Which the script can read without a library. A month stays a month."""
    return [
        day.isoformat()[: 7 if lacks_day(cell) else 10] if day else ""
        for cell, day in zip(column.cells, column.days(order), strict=True)
    ]


def _cells(numbers: np.ndarray) -> Iterator[Cell]:
    """A topic's columns are nearly empty, so they wait for their turn in a byte a post."""
    distinct, places = np.unique(numbers, return_inverse=True)
    cells = [None if math.isnan(it) else it for it in distinct.astype(float).tolist()]
    return map(cells.__getitem__, places.astype(np.min_scalar_type(len(cells))))
