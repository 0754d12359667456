"""A file's rows as another model's answers, and telling when a file of labels seems to be one."""

import re
import shlex
from collections.abc import Iterator

from annotator.files.imports import mapping as m
from annotator.files.imports.faults import NeedsOption
from annotator.files.imports.matching.columns import Columns, is_answer
from annotator.files.imports.matching.entries import Entries, FileEntry
from annotator.files.imports.matching.values import MISSING, Vocabulary
from annotator.files.imports.reading.table import FileTable
from annotator.files.layout import fold
from ml.codebook import Codebook
from ml.questions import group_of, name_of, traits_of
from ml.refusal import Refusal

PROBABILITY_NAMES = ("probability", "prob", "confidence")
PREDICTED = "predicted:"  # as the wide export names its columns
OF_A_MODEL = re.compile(
    r"gpt|llama|claude|gemini|mistral|qwen|deepseek|bert(?:a|\b)|predict|zero.?shot|few.?shot"
    r"|(?<![a-z])(?:llms?|ai|preds?|model|machine|auto)(?![a-z])"
)


def prediction_entries(table: FileTable, codebook: Codebook, mapping: m.FileMapping) -> Entries:
    """Read the table as a posts file is read, but with no need for texts."""
    vocabulary, names = Vocabulary(codebook, mapping.values), {fold(it): it for it in table.columns}
    table.open_sheet = None  # other sheets are no annotators' here
    uses = {names[m.QUESTION]: m.QUESTION} if m.QUESTION in names else {}
    for column in (it for it in table.columns if fold(it).startswith(PREDICTED)):
        if key := vocabulary.column_question(column[len(PREDICTED) :], loosely=False):
            uses |= {names[fold(key)]: m.IGNORE} if fold(key) in names else {}
            uses[column] = key
    uses |= {column: m.KEEP for column in table.columns if _is_probability(column)}
    kind = m.LABELS if m.ANNOTATOR in names else m.POSTS
    columns = Columns(table, kind, uses | mapping.columns, vocabulary)
    if not any(map(is_answer, columns.values())):
        uses |= _only_answers(columns, codebook)
    if m.ID in columns.values():
        uses |= dict.fromkeys(columns.having(m.TEXT), m.IGNORE)
    elif m.TEXT not in columns.values():
        raise NeedsOption(f"The file has no id column. {columns.listing()}", "--column NAME=id")
    # A column that the admin named for a question replaces the one that has the question's name.
    named = {columns.named(name) for name in mapping.columns}
    answered = {columns[it] for it in named if is_answer(columns[it])}
    uses |= {it: m.IGNORE for it, use in columns.items() if use in answered and it not in named}
    entries = Entries(
        table, kind, codebook, mapping.model_copy(update={"columns": uses | mapping.columns})
    )
    entries.columns.has_known_ids = True
    return entries


def _only_answers(columns: Columns, codebook: Codebook) -> dict[str, str]:
    """The one column, such as `gpt4`, whose words answer one question."""
    fitting = _fitting(columns, codebook, columns.having(m.KEEP))
    if len(fitting) == 1:
        return dict(fitting)
    column, key = next(iter(fitting), ("NAME", "QUESTION"))
    cause = "Several columns or questions fit" if fitting else "No column answers a question"
    raise NeedsOption(
        f"{cause}. {columns.listing()} Give the file the columns id, question and value, or say "
        "which column answers which question.",
        f"--column {shlex.quote(f'{column}={key}')}",
    )


def _fitting(columns: Columns, codebook: Codebook, names: list[str]) -> list[tuple[str, str]]:
    """Each of these columns with each question whose values it holds."""
    keys = [group for group in codebook.groups if traits_of(group).is_single]
    return [(name, key) for name in names for key in keys if columns.fits(name, group_of(key))]


def _is_probability(column: str) -> bool:
    return any(word in PROBABILITY_NAMES for word in re.split(r"[\s:.]", fold(column)))


def with_probabilities(entry: FileEntry) -> Iterator[tuple[str, str, float | None]]:
    """Each answer's key, value and probability. A bare `probability` needs a lone answer."""
    cells = {fold(column).replace(":", " "): cell for column, cell in entry.extra.items()}
    for key, value in entry.answers.items():
        spellings = {fold(it).replace(":", " ") for it in (key, name_of(key) or key)}
        names = [
            name
            for word in PROBABILITY_NAMES
            for it in spellings
            for name in (f"{word} {it}", f"{it} {word}")
        ]
        names += PROBABILITY_NAMES * (len(entry.answers) == 1)
        yield key, value, next((_probability(cells[it]) for it in names if it in cells), None)


def _probability(cell: str) -> float | None:
    if fold(cell) in MISSING:
        return None
    try:
        number = float(cell.removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
        if 0 <= number <= 1:
            return number
    except ValueError:
        pass
    raise Refusal(f"“{cell[:80]}” is not a probability from 0 to 1")


def note_model_columns(entries: Entries, file_name: str) -> None:
    """A model's answers that are imported as labels would be counted as the truth."""
    columns, codebook = entries.columns, entries.vocabulary.codebook
    suspects = [name for name in columns if OF_A_MODEL.search(fold(name))]
    labels = [name for name in suspects if is_answer(columns[name])]
    people = {row.cells.get(it, "") for it in columns.having(m.ANNOTATOR) for row in columns.sample}
    labels += sorted(name for name in people if OF_A_MODEL.search(fold(name)))
    if any(map(is_answer, columns.values())) and OF_A_MODEL.search(fold(file_name)):
        labels = labels or [file_name]
    where = "as outside predictions (on the Files page, or with import_predictions)"
    if labels:
        entries.table.note(
            f"“{labels[0]}” looks like a model’s work, and would count as people’s labels, errors "
            f"and all. If it is, leave it out here and import it {where}."
        )
    elif kept := _fitting(columns, codebook, [it for it in suspects if columns[it] == m.KEEP]):
        entries.table.note(
            f"“{kept[0][0]}” looks like a model’s answers. To let it narrow the estimates, import "
            f"this file once more, {where}."
        )
