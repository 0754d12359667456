"""Insert many rows without building a model object for each, which is most of the ORM's cost."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model


def insert(
    model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]], **shared: Any
) -> None:
    """`rows` hold database values for `names`. Other fields take `shared` or their default."""
    others = [
        field
        for field in model._meta.concrete_fields
        if field.attname not in names and not field.primary_key
    ]
    rest = [
        field.get_db_prep_save(shared.get(field.attname, field.get_default()), connection)
        for field in others
    ]
    quote = connection.ops.quote_name
    columns = [quote(name) for name in [*names, *(field.attname for field in others)]]
    statement = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) "
        f"VALUES ({', '.join(['%s'] * len(columns))})"
    )
    with connection.cursor() as cursor:
        cursor.executemany(statement, [(*row, *rest) for row in rows])
