"""Reading check posts from a file that is laid out like a posts file."""

import shutil
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from annotator.crowd.checks import MOST_CHECKS, CheckText
from annotator.crowd.models import Use
from annotator.files.imports.matching.values import RowFault, Vocabulary
from annotator.files.imports.reading.files import open_table
from annotator.files.imports.reading.table import FileRow, Options
from annotator.files.layout import NO_TAG, SUBJECT, TAGS, TEXT, fold
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.questions import TAG, group_of, question_key
from ml.refusal import Refusal

USE, REASON = "use", "reason"


def read_checks(project: Project, file: IO[bytes], name: str, use: str) -> dict[str, CheckText]:
    """By row. `use` holds where a row has none of its own."""
    with NamedTemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        with open_table(Path(copy.name), name, Options()) as table:
            rows = list(islice(table.rows, MOST_CHECKS + 1))
    if TEXT not in map(fold, table.columns) or not rows:
        raise Refusal("The file needs a column “text”, and a row for each post.")
    if len(rows) > MOST_CHECKS:
        raise Refusal(f"The file has more than {MOST_CHECKS} rows.")
    vocabulary, found = Vocabulary(load_codebook(project), {}), {}
    for row in rows:
        try:
            found[f"Row {row.number}"] = _read_row(row, vocabulary, use)
        except RowFault as fault:
            raise Refusal(f"Row {row.number}: {fault}. Nothing was added.") from None
    return found


def _read_row(row: FileRow, vocabulary: Vocabulary, use: str) -> CheckText:
    if row.fault:
        raise RowFault(row.fault)
    answers, others = {}, {}
    for column, cell in row.cells.items():
        if key := vocabulary.column_question(column, loosely=False):
            answers[key] = vocabulary.read(group_of(key), cell)
        else:
            others[fold(column)] = cell
    if TAGS in others and vocabulary.codebook.asks(TAG):
        named = {vocabulary.read(TAGS, it) for it in vocabulary.tag_words(others[TAGS])}
        known = vocabulary.codebook.names(TAG)
        tags = known if named & {*known, NO_TAG} else []
        answers |= {question_key(TAG, it): "yes" if it in named else "no" for it in tags}
    if (use := fold(others.get(USE, use))) not in Use.values:
        raise RowFault(f"its use is “{use}”, which is neither practice nor check")
    answers = {key: value for key, value in answers.items() if value}
    text, reason, subject = (others.get(it, "") for it in (TEXT, REASON, SUBJECT))
    return CheckText(use, text, answers, reason, subject)
