from datetime import datetime

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from pydantic import Field

from annotator.api.views.base import Result, Route, operation
from annotator.results.report.freezing import FILES, FreezeRequest, freeze, frozen_file


class Frozen(Result):
    id: int
    name: str
    created_at: datetime
    figures: list[list[str | float | None]] = Field(
        description="Rows of a table's title, a row's name, the estimate, and its interval's ends."
    )


class FrozenResults(Result):
    results: list[Frozen]


class FrozenList(Route):
    @operation("list_frozen")
    def get(self) -> FrozenResults:
        """The frozen results, oldest first."""
        return FrozenResults(results=[*map(Frozen.of, self.project.frozen_results.order_by("id"))])

    @operation("freeze", status=[201])
    def post(self, body: FreezeRequest) -> Frozen:
        """Keep today's report and replication package under a name."""
        return Frozen.of(freeze(self.project, self.member, body))


class FrozenFile(Route):
    @operation("get_frozen_file", files=[it.partition(";")[0] for it in FILES.values()])
    def get(self, frozen_id: int, file: str) -> StreamingHttpResponse:
        """`report.html` or `replication.zip`, as it was frozen."""
        result = get_object_or_404(self.project.frozen_results, pk=frozen_id)
        return frozen_file(result, file).response()
