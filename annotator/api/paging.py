"""Paging by id, so that rows which arrive meanwhile neither repeat nor hide others."""

from typing import Any

from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

LARGEST_ID = 2**53 - 1  # what every JSON reader holds exactly


class PageQuery(serializers.Serializer):
    after = serializers.IntegerField(
        min_value=0, max_value=LARGEST_ID, default=0, help_text="Start after the row with this id."
    )
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class IdPagination(BasePagination):
    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = view.query
        rows = list(queryset.filter(pk__gt=query["after"]).order_by("pk")[: query["limit"] + 1])
        page = rows[: query["limit"]]
        self.next = None
        if len(rows) > len(page):
            self.next = replace_query_param(request.build_absolute_uri(), "after", page[-1].pk)
        return page

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        address = {"type": ["string", "null"], "description": "The next page, if there is one."}
        properties = {"next": address, "results": schema}
        return {"type": "object", "required": list(properties), "properties": properties}
