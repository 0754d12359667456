"""Insert or delete many rows without a model object for each, which is most of the cost."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from django.db import connection, transaction
from django.db.models import Model, QuerySet

from annotator.core.batches import batches
from annotator.core.jobs.running import Progress

ROWS_IN_STATEMENT = 50


def insert(
    model: type[Model], names: Sequence[str], rows: Iterable[tuple[Any, ...]], **shared: Any
) -> None:
    """`rows` hold database values for `names`. Other fields take `shared` or their default."""
    others = [
        field
        for field in model._meta.concrete_fields
        if field.attname not in names and not field.primary_key
    ]
    rest = tuple(
        field.get_db_prep_save(shared.get(field.attname, field.get_default()), connection)
        for field in others
    )
    quote = connection.ops.quote_name
    columns = [quote(name) for name in [*names, *(field.attname for field in others)]]
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) VALUES "
    marks = f"({', '.join(['%s'] * len(columns))})"
    with connection.cursor() as cursor:
        for size, groups in groupby(batches(rows, ROWS_IN_STATEMENT), len):
            values = [[value for row in group for value in row + rest] for group in groups]
            cursor.executemany(start + ", ".join([marks] * size), values)


def delete(rows: QuerySet[Any], progress: Progress | None = None) -> None:
    """In short transactions, and with no cascade: the rows that name these must be gone."""
    meta = rows.model._meta
    for ids in batches(list(rows.values_list("pk", flat=True)), 1_000):
        marks = ", ".join(["%s"] * len(ids))
        with transaction.atomic(), connection.cursor() as cursor:
            if progress:
                progress.confirm()
            cursor.execute(f"DELETE FROM {meta.db_table} WHERE {meta.pk.column} IN ({marks})", ids)
