"""Model rows by plain SQL, for the queries that stand between one post and the next.

The ORM takes several times as long to build one of these small queries as the database takes to
answer it, and annotators wait in turn for the lock under which they run. Use the ORM elsewhere.
"""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

Row = TypeVar("Row", bound=Model)


def query(sql: str, *parameters: Any) -> list[Any]:
    """Run a statement. Each `?` takes one parameter, and `IN (?)` takes a collection."""
    database = connections[DEFAULT_DB_ALIAS]
    marks, values = [], []
    for parameter in parameters:
        if not isinstance(parameter, int | str) and isinstance(parameter, Collection):
            marks.append(", ".join(["%s"] * len(parameter)) or "NULL")
            values += list(parameter)
        else:
            if isinstance(parameter, datetime):
                parameter = database.ops.adapt_datetimefield_value(parameter)
            marks.append("%s")
            values.append(parameter)
    with database.cursor() as cursor:
        cursor.execute(sql.replace("?", "%s") % tuple(marks), values)
        return cursor.fetchall() if cursor.description else []


def select(model: type[Row], rest: str, *parameters: Any) -> list[Row]:
    """The rows that a statement's `rest` picks, from WHERE on."""
    return [row for (row,) in select_joined([model], rest, *parameters)]


def select_joined(models: Sequence[type[Model]], rest: str, *parameters: Any) -> list[list[Any]]:
    """One row of each model for each match. `rest` joins the others to the first."""
    readers = [_reader(model) for model in models]
    columns = ", ".join(columns for columns, _ in readers)
    found = query(f"SELECT {columns} FROM {models[0]._meta.db_table} {rest}", *parameters)
    return [[read(values) for _, read in readers] for values in map(iter, found)]


def save(row: Model, *names: str) -> None:
    """Insert a new row with an automatic id, or update a stored one: all fields, or these."""
    database, meta = connections[DEFAULT_DB_ALIAS], row._meta
    fields = [
        field
        for field in meta.concrete_fields
        if not field.primary_key and (field.name in names or not names)
    ]
    values = [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    with database.cursor() as cursor:
        if row.pk is None:
            sql = f"INSERT INTO {meta.db_table} ({columns}) VALUES ({marks}) RETURNING id"
            [(row.pk,)] = cursor.execute(sql, values).fetchall()
            row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        else:
            changes = ", ".join(f'"{field.column}" = %s' for field in fields)
            sql = f"UPDATE {meta.db_table} SET {changes} WHERE {meta.pk.column} = %s"
            cursor.execute(sql, [*values, row.pk])


@cache
def _reader(model: type[Model]) -> tuple[str, Callable[[Any], Model]]:
    """A model's columns, and a function that takes their values from an iterator."""
    database, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields = model._meta.concrete_fields
    names = [field.attname for field in fields]
    columns = [field.get_col(table) for field in fields]
    converters = [
        (place, convert, column)
        for place, column in enumerate(columns)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]

    def read(source: Any) -> Model:
        values = [next(source) for _ in names]
        for place, convert, column in converters:
            values[place] = convert(values[place], column, database)
        return model.from_db(DEFAULT_DB_ALIAS, names, values)

    return ", ".join(f'{table}."{field.column}"' for field in fields), read
