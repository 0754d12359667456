"""Reading many rows of numbers. The ORM's own loop would take three times as long."""

from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from ml.records import record


def to_array(rows: QuerySet[Any, Any], dtype: np.dtype) -> np.ndarray:
    """A `values_list` as a record array."""
    with connection.cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        return np.fromiter(cursor.cursor, dtype)


def ids_of(rows: QuerySet[Any, Any], field: str = "post") -> np.ndarray:
    return to_array(rows.order_by().values_list(field), record(id="i8"))["id"]
