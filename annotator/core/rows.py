"""Plain SQL, for the queries that stand between one post and the next.

The ORM takes several times as long to build one of these small queries as the database takes to
answer it, and annotators wait in turn for the lock under which they run. `benchmarks/queries.py`
measures the difference. Use the ORM elsewhere.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, JSONField, Model
from django.db.models.base import ModelState

Row = TypeVar("Row", bound=Model)

# A longer list goes in as one parameter, so it may have any length and makes no new statement.
_SHORT_LIST = 8
_IN_LIST = {"sqlite": "IN (SELECT value FROM json_each(%s))", "postgresql": "= ANY(%s)"}
_PLACES = re.compile(r"(?<!NOT )IN \(\?\)|\?")
_PLAIN = (int, str, float, type(None))  # what both drivers take as it is
_FEW = 100


def query(sql: str, *parameters: Any) -> list[Any]:
    """Run a statement. Each `?` takes one parameter, and `IN (?)` or `(?)` takes a collection."""
    database = connections[DEFAULT_DB_ALIAS]
    template, places = _parse(sql)
    marks, values = [], []
    for place, parameter in zip(places, parameters, strict=True):
        if isinstance(parameter, datetime):
            parameter = database.ops.adapt_datetimefield_value(parameter)
        if isinstance(parameter, _PLAIN) or not isinstance(parameter, Collection):
            marks.append("%s" if place == "?" else "IN (%s)")
            values.append(parameter)
        elif place != "?" and len(parameter) > _SHORT_LIST:
            marks.append(_IN_LIST[database.vendor])
            members = list(parameter)
            values.append(json.dumps(members) if database.vendor == "sqlite" else members)
        else:
            marks.append(place.replace("?", ", ".join(["%s"] * len(parameter)) or "NULL"))
            values += list(parameter)
    return _execute(database, template % tuple(marks), values)


def select(model: type[Row], rest: str, *parameters: Any) -> list[Row]:
    """The rows that a statement's `rest` picks, from WHERE on."""
    columns, read = _reader(model)
    found = query(f"SELECT {columns} FROM {model._meta.db_table} {rest}", *parameters)
    return [read(iter(values)) for values in found]


def select_joined(models: Sequence[type[Model]], rest: str, *parameters: Any) -> list[list[Any]]:
    """One row of each model for each match. `rest` joins the others to the first."""
    readers = [_reader(model) for model in models]
    columns = ", ".join(columns for columns, _ in readers)
    found = query(f"SELECT {columns} FROM {models[0]._meta.db_table} {rest}", *parameters)
    return [[read(values) for _, read in readers] for values in map(iter, found)]


def save(row: Model, *names: str) -> None:
    """Insert a new row with an automatic id, or update a stored one: all fields, or these."""
    database, pk = connections[DEFAULT_DB_ALIAS], row.pk
    fields, insert, update = _writer(type(row), names)
    values = []
    for field in fields:
        value = getattr(row, field.attname)
        is_plain = isinstance(value, _PLAIN) and not isinstance(field, JSONField)
        values.append(value if is_plain else field.get_db_prep_save(value, database))
    if pk is None:
        [(row.pk,)] = _execute(database, insert, values)
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    else:
        _execute(database, update, [*values, pk])


@lru_cache(maxsize=200)
def _parse(sql: str) -> tuple[str, list[str]]:
    return _PLACES.sub("%s", sql), _PLACES.findall(sql)


def _execute(database: Any, sql: str, values: list[Any]) -> list[Any]:
    if database.queries_logged:
        with database.cursor() as cursor:
            cursor.execute(sql, values)
            return cursor.fetchall() if cursor.description else []
    # The driver's own cursor. Django's would rewrite the SQL each time, and never prepare it.
    if not database.in_atomic_block:
        database.close_if_health_check_failed()
        database.ensure_connection()
    database.validate_no_broken_transaction()
    with database.wrap_database_errors:
        if database.vendor == "sqlite":
            return database.connection.execute(sql.replace("%s", "?"), values).fetchall()
        return _execute_on_postgres(database, sql, values)


def _execute_on_postgres(database: Any, sql: str, values: list[Any]) -> list[Any]:
    """A statement keeps its cursor, which keeps its adapters while it is given the same `str`."""
    kept = vars(database.connection).setdefault("cursors_by_statement", {})
    sql, cursor = kept.pop(sql, None) or (sql, database.Database.Cursor(database.connection))
    rows = cursor.fetchall() if cursor.execute(sql, values).rownumber is not None else []
    # A cursor also keeps its last result, so the cursor of a large one is let go.
    if len(rows) <= _FEW:
        kept[sql] = sql, cursor
    return rows


@cache
def _writer(model: type[Model], names: tuple[str, ...]) -> tuple[list[Field], str, str]:
    """The fields to write, and the statements that insert and update them."""
    meta = model._meta
    fields = [
        field
        for field in meta.concrete_fields
        if not field.primary_key and (field.name in names or not names)
    ]
    columns = [f'"{field.column}"' for field in fields]
    marks, changes = ", ".join("%s" for _ in columns), ", ".join(f"{it} = %s" for it in columns)
    return (
        fields,
        f"INSERT INTO {meta.db_table} ({', '.join(columns)}) VALUES ({marks}) RETURNING id",
        f"UPDATE {meta.db_table} SET {changes} WHERE {meta.pk.column} = %s",
    )


@cache
def _reader(model: type[Model]) -> tuple[str, Callable[[Iterator[Any]], Any]]:
    """A model's columns, and a function that takes their values from an iterator."""
    database, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields = model._meta.concrete_fields
    names = [field.attname for field in fields]
    converters = [
        (field.attname, convert, column)
        for field in fields
        for column in [field.get_col(table)]
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]

    def read(source: Iterator[Any]) -> Model:
        # As unpickling does. The constructor would take as long as the query.
        row = model.__new__(model)
        row._state = ModelState()
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        values = vars(row)
        values.update(zip(names, source, strict=False))
        for name, convert, column in converters:
            values[name] = convert(values[name], column, database)
        return row

    return ", ".join(f'{table}."{field.column}"' for field in fields), read
