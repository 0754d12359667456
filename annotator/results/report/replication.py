"""The replication package: what the estimates rest on, and a script that makes them again."""

import json
import math
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from django.template.loader import render_to_string

from annotator.files.downloads import Download, read_once
from annotator.files.exports.writers import Cell, write_csv
from annotator.projects.models import Project
from annotator.results.columns import EMPTY, by_value, column_names, read_column
from annotator.results.evidence import Evidence
from annotator.results.regression import column_numbers
from annotator.results.report.document import study_methods
from annotator.results.scope import AUTHOR
from annotator.results.shares import (
    Cut,
    ProjectData,
    common_questions,
    describe_shares,
    ranked_topics,
)
from ml import estimates
from ml.columns.dates import UnclearDates
from ml.refusal import Refusal

TOPICS = 10  # the commonest
MODULES = ("estimator", "shares", "differences", "regression")

Column = tuple[str, Iterable[Cell]]


def replication_package(project: Project, *, with_texts: bool = False) -> Download:
    questions = common_questions(project) + ranked_topics(project)[:TOPICS]
    data, methods = ProjectData(project, questions), study_methods(project)
    evidence = [data.evidence(question) for question in questions]
    columns = [*_posts(data, with_texts), *(_groups(data, evidence[0]) if evidence else ())]
    columns += [column for it in evidence for column in _question(it, len(data.corpus))]
    published = {
        it.question.key: describe_shares(it, it.question.traits.is_per_post, False)
        for it in evidence
    }
    texts = {
        "README.txt": render_to_string(
            "results/report/replication.txt", {"study": project, "methods": methods}
        ),
        "shares.json": json.dumps(published, indent=2, ensure_ascii=False),
        "reproduce.py": _source(Path(__file__).with_name("reproduce.py")),
    } | {
        f"estimates/{it}.py": _source(Path(estimates.__file__).with_name(f"{it}.py"))
        for it in MODULES
    }
    file = tempfile.TemporaryFile()  # noqa: SIM115 - `read_once` closes it
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        with package.open("posts.csv", "w", force_zip64=True) as table:
            names, cells = zip(*columns, strict=True)
            table.writelines(write_csv(names, zip(*cells, strict=False)))
        for name, text in texts.items():
            package.writestr(name, text)
    return Download(f"{project.slug}-replication.zip", "application/zip", read_once(file))


def _source(path: Path) -> str:
    return path.read_text("utf-8").replace("from ml.estimates.", "from estimates.")


def _posts(data: ProjectData, with_texts: bool) -> Iterator[Column]:
    posts = data.project.posts.filter(source__in=np.unique(data.corpus.sources).tolist()).order_by(
        "id"
    )
    yield "id", posts.values_list("key", flat=True)
    if with_texts:
        yield "text", posts.values_list("text", flat=True).iterator()
    yield "text number", data.corpus.texts.tolist()
    for name, clusters in data.clusters.items():
        yield f"cluster: {name}", np.unique_inverse(clusters)[1].tolist()


def _groups(data: ProjectData, evidence: Evidence) -> Iterator[Column]:
    """Authors go by their numbers alone."""
    for name in column_names(data.project):
        column = read_column(data.project, data.corpus, name)
        groups, numbers = by_value(column), None
        if name == AUTHOR:
            continue
        with suppress(UnclearDates):
            groups = data.grouping(Cut(name), evidence)
        with suppress(Refusal):
            numbers = column_numbers(data, name, "", "year")
        names = ["" if it.name == EMPTY else it.name for it in groups.groups]
        yield f"group: {name}", map(names.__getitem__, groups.of_post)
        if numbers is not None:
            yield f"number: {name}", _cells(numbers)


def _question(evidence: Evidence, posts: int) -> Iterator[Column]:
    data, key = evidence.with_unreached, evidence.question.key

    def cells(numbers: np.ndarray) -> Iterator[Cell]:
        column = np.full(posts, np.nan)
        column[evidence.rows] = numbers
        return _cells(column)

    yield f"chance: {key}", cells(data.chances)
    yield f"chance of a probability: {key}", cells(data.prediction_chances)
    for name, table in (("answer", data.answers), ("probability", data.predictions)):
        for value, numbers in zip(evidence.values, table.T, strict=True):
            yield f"{name}: {key}={value}", cells(numbers)


def _cells(numbers: np.ndarray) -> Iterator[Cell]:
    return (None if math.isnan(number) else number for number in map(float, numbers))
