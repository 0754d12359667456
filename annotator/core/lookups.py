"""`__in` with any number of values. A stock SQLite refuses a statement with 32,767 variables.

Django also converts each value several times, which takes longer than a batch's query itself.
"""

import json
from typing import Any

from django.db.models import CharField, Field, ForeignObject, IntegerField
from django.db.models.fields.related_lookups import RelatedIn
from django.db.models.lookups import In

LONG_LIST = 500


class LongIn(In):
    is_plain = False  # the values are just what the column holds

    def get_prep_lookup(self) -> Any:
        if self.rhs_is_direct_value() and not hasattr(self.rhs, "resolve_expression"):
            self.rhs, field = list(self.rhs), getattr(self.lhs, "output_field", None)
            while isinstance(field, ForeignObject):
                field = field.target_field
            own = int if isinstance(field, IntegerField) else isinstance(field, CharField) and str
            self.is_plain = {*map(type, self.rhs)} == {own}
        return self.rhs if self.is_plain else super().get_prep_lookup()

    def batch_process_rhs(self, compiler: Any, connection: Any, rhs: Any = None) -> Any:
        if self.is_plain and rhs is not None:
            return ["%s"] * len(rhs), tuple(rhs)
        return super().batch_process_rhs(compiler, connection, rhs)

    def process_rhs(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        sql, values = super().process_rhs(compiler, connection)
        kinds = {*map(type, values)} if self.rhs_is_direct_value() else {object}
        if connection.vendor == "sqlite" and len(values) > LONG_LIST and kinds <= {int, str}:
            return "(SELECT value FROM json_each(%s))", [json.dumps(values)]
        if connection.vendor != "sqlite" and kinds == {int}:
            return f"({', '.join(map(str, values))})", []
        return sql, values


class LongRelatedIn(LongIn, RelatedIn):
    pass


def register_lookups() -> None:
    Field.register_lookup(LongIn)
    ForeignObject.register_lookup(LongRelatedIn)
