"""Write many rows without a model object or a statement for each, which is most of the cost."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from django.db import connection, transaction
from django.db.models import Model, QuerySet

from annotator.core.batches import batches
from annotator.core.jobs.running import Progress

ROWS_IN_STATEMENT = 50


def insert(
    model: type[Model],
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    replacing: Sequence[str] = (),
    **shared: Any,
) -> None:
    """`rows` hold database values for `names`. Other fields take `shared` or their default.

    A row that is there already, by its primary key, gets the columns in `replacing`.
    """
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
    changes = ", ".join(f"{it} = excluded.{it}" for it in map(quote, replacing))
    end = changes and f" ON CONFLICT ({model._meta.pk.column}) DO UPDATE SET {changes}"
    _execute(start, ((*row, *rest) for row in rows), end)


def update(
    model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]], where: str = "TRUE"
) -> None:
    """Each of `rows` holds a primary key, and then database values for `names`."""
    meta = model._meta
    types = {field.attname: field.cast_db_type(connection) for field in meta.concrete_fields}
    changes = (f'"{it}" = CAST(column{n} AS {types[it]})' for n, it in enumerate(names, 2))
    start = f"UPDATE {meta.db_table} SET {', '.join(changes)} FROM (VALUES "
    _execute(start, rows, f") AS given WHERE {meta.pk.column} = column1 AND {where}")


def _execute(start: str, rows: Iterable[Sequence[Any]], end: str) -> None:
    with connection.cursor() as cursor:
        for size, same in groupby(batches(rows, ROWS_IN_STATEMENT), len):
            values = [[value for row in group for value in row] for group in same]
            marks = f"({', '.join(['%s'] * (len(values[0]) // size))})"
            cursor.executemany(start + ", ".join([marks] * size) + end, values)


def delete(rows: QuerySet[Any], progress: Progress | None = None) -> None:
    """In short transactions, and with no cascade: the rows that name these must be gone."""
    meta = rows.model._meta
    for ids in batches(list(rows.values_list("pk", flat=True)), 1_000):
        marks = ", ".join(["%s"] * len(ids))
        with transaction.atomic(), connection.cursor() as cursor:
            if progress:
                progress.confirm()
            cursor.execute(f"DELETE FROM {meta.db_table} WHERE {meta.pk.column} IN ({marks})", ids)
