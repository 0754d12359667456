"""`__in` with any number of values. A stock SQLite refuses a statement with 32,767 variables."""

import json
from typing import Any

from django.db.models import Field, ForeignObject
from django.db.models.fields.related_lookups import RelatedIn
from django.db.models.lookups import In

LONG_LIST = 500


class LongIn(In):
    """On SQLite, a long list of numbers or words goes in as one JSON array."""

    def process_rhs(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        sql, values = super().process_rhs(compiler, connection)
        is_long = self.rhs_is_direct_value() and len(values) > LONG_LIST
        if is_long and connection.vendor == "sqlite" and {*map(type, values)} <= {int, str}:
            return "(SELECT value FROM json_each(%s))", [json.dumps(values)]
        return sql, values


class LongRelatedIn(LongIn, RelatedIn):
    pass


def register_lookups() -> None:
    Field.register_lookup(LongIn)
    ForeignObject.register_lookup(LongRelatedIn)
