"""The replication package: what the estimates rest on, and a script that makes them again."""

import ast
import json
import math
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from django.template.loader import render_to_string
from pydantic import Field

import ml
from annotator.core.requests import StrictRequest
from annotator.files.downloads import Download, read_once
from annotator.files.exports.writers import Cell, write_csv
from annotator.projects.models import Project
from annotator.results.report.document import study_methods
from annotator.results.study import load_study
from ml.analyses.evidence import Evidence
from ml.analyses.shares import QuestionShares, Shares, cut
from ml.columns.dates import UnclearDates
from ml.columns.groups import EMPTY, by_value
from ml.posts import AUTHOR, Posts
from ml.published import COLUMN, evidence_columns
from ml.refusal import Refusal
from ml.requests import CompareRequest, Cutting, RegressRequest, SharesRequest
from ml.study import Study

TOPICS = 10  # the commonest
_ROOT = Path(ml.__file__).parent.parent


Column = tuple[str, Iterable[Cell]]


class ReplicationRequest(StrictRequest):
    texts: bool = Field(default=False, description="With the posts' texts.")


def replication_package(project: Project, *, with_texts: bool = False) -> Download:
    study, methods = load_study(project), study_methods(project)
    topics = study.topics[:TOPICS]
    if keys := study.codebook.keys + topics:
        study.predictions(*keys)
    evidence = list(map(study.evidence, keys))
    columns = [*_posts(project, study.posts, with_texts)]
    columns += _groups(study, evidence[0]) if evidence else ()
    columns += [(name, _cells(own)) for it in evidence for name, own in evidence_columns(it)]
    published = Shares([QuestionShares.of(it, may_guess=False) for it in evidence]).document()
    options = (it.model_fields.items() for it in (SharesRequest, CompareRequest, RegressRequest))
    about = {
        "codebook": study.codebook.to_json(),
        "topics": topics,
        "dated": [it for it in study.posts.column_names if study.posts.column(it).has_dates],
        "pace": vars(study.read_pace()),
        "defaults": {key: it.default for own in options for key, it in own if not it.is_required()},
    }
    script = Path(__file__).with_name("reproduce.py")
    texts = {
        "README.txt": render_to_string(
            "results/report/replication.txt", {"study": project, "methods": methods}
        ),
        "shares.json": json.dumps(published, indent=2, ensure_ascii=False),
        "study.json": json.dumps(about, indent=2, ensure_ascii=False),
        "reproduce.py": script.read_text("utf-8"),
    }
    for module in _imported_by(script):
        path = module.relative_to(_ROOT)
        texts[path.as_posix()] = module.read_text("utf-8")
        texts |= {f"{it.as_posix()}/__init__.py": "" for it in path.parents[:-1]}
    file = tempfile.TemporaryFile()  # noqa: SIM115 - `read_once` closes it
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        with package.open("posts.csv", "w", force_zip64=True) as table:
            names, cells = zip(*columns, strict=True)
            table.writelines(write_csv(names, zip(*cells, strict=False)))
        for name, text in texts.items():
            package.writestr(name, text)
    return Download(f"{project.slug}-replication.zip", "application/zip", read_once(file))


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


def _posts(project: Project, corpus: Posts, with_texts: bool) -> Iterator[Column]:
    posts = project.posts.filter(source__in=np.unique(corpus.sources).tolist()).order_by("id")
    yield "id", posts.values_list("key", flat=True)
    if with_texts:
        yield "text", posts.values_list("text", flat=True).iterator()
    yield "text number", corpus.texts.tolist()
    for name, clusters in corpus.clusters.items():
        yield f"cluster: {name}", np.unique_inverse(clusters)[1].tolist()


def _groups(study: Study, evidence: Evidence) -> Iterator[Column]:
    """Authors go by their numbers alone."""
    for name in (it for it in study.posts.column_names if it != AUTHOR):
        column = study.posts.column(name)
        cells, groups, numbers = column.cells, by_value(column), None
        with suppress(UnclearDates):
            groups = cut(study, name, Cutting(), evidence)
            if column.has_dates:
                cells = [day.isoformat() if day else "" for day in column.days("")]
        with suppress(Refusal):
            numbers = column.numbers("", "year")
        names = ["" if it.name == EMPTY else it.name for it in groups.groups]
        yield f"{COLUMN}{name}", map(cells.__getitem__, column.of_post)
        yield f"group: {name}", map(names.__getitem__, groups.of_post)
        if numbers is not None:
            yield f"number: {name}", _cells(numbers)


def _cells(numbers: np.ndarray) -> Iterator[Cell]:
    return (None if math.isnan(number) else number for number in map(float, numbers))
