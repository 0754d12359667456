"""Refuse a set of uses that cannot make posts or labels, and say what it lacks."""

import shlex
from collections import Counter

from annotator.files.imports import mapping as m
from annotator.files.imports.faults import NeedsOption
from annotator.files.imports.matching import likeliest
from annotator.files.imports.matching.columns import LONG_LAYOUT, Columns, is_answer
from annotator.files.layout import fold
from ml.refusal import Refusal


def check_columns(columns: Columns) -> None:
    counts = Counter(columns.values())
    names_annotators = m.ANNOTATOR in map(fold, columns.table.columns)
    by_id = columns.kind == m.LABELS or (columns.has_known_ids and not names_annotators)
    needed = [m.ID if by_id and not counts[m.TEXT] else m.TEXT]
    if columns.kind == m.LABELS and not (columns.table.tool or columns.coders or columns.annotator):
        needed.append(m.ANNOTATOR)
    for use in needed:
        if not counts[use]:
            raise _lack(columns, use)
    for use in m.SINGLE_USES:
        if counts[use] > 1:
            raise Refusal(f"Only one column can be the {use}: {' or '.join(columns.having(use))}.")
    if counts[m.QUESTION] != counts[m.VALUE]:
        raise Refusal(f"Each question column needs a value column. {columns.listing()}")
    asks = any(map(is_answer, counts))
    if counts[m.ANNOTATOR] and not asks and not columns.table.label_columns:
        raise Refusal(
            "The file has no question and value columns, and no column that answers a "
            f"question of this project. {columns.listing()}"
        )


def _lack(columns: Columns, use: str) -> Refusal:
    others = [name for name in columns.table.columns if fold(name) not in LONG_LAYOUT]
    column = likeliest.for_use(use, others, columns.sample)
    if use == m.TEXT and m.ANNOTATOR in map(fold, columns.table.columns) and not column:
        return Refusal(
            "The file has no text column: it holds labels only. "
            "Import the posts first, and then this file as labels."
        )
    if use == m.ANNOTATOR and not column:
        return NeedsOption(
            f"The file has no annotator column. {columns.listing()} "
            "Say which it is, or give the name of the one person whose labels these are.",
            "--annotator NAME",
        )
    guess = f"The likeliest is “{column}”. " if column else ""
    return NeedsOption(
        f"The file has no {use} column. {guess}{columns.listing()} "
        f"Say which it is, or name one “{use}” in the header row.",
        f"--column {shlex.quote(column or 'NAME')}={use}"
        + ", or --annotator NAME if all are one person's" * (use == m.ANNOTATOR),
    )
