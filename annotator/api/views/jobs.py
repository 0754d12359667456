from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from annotator.api.paging import PageQuery
from annotator.api.views.base import Route, query_text
from annotator.core.jobs.models import Job, Status
from annotator.projects.models import Role


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = read_only_fields = (
            *("id", "kind", "status", "stage", "done", "total", "attempts", "cause"),
            *("created_at", "started_at", "finished_at"),
        )


class JobStateSerializer(JobSerializer):
    lacks_worker = serializers.BooleanField(help_text="It waits, and no worker serves its queue.")
    result = serializers.DictField(allow_null=True, help_text='A run gives `{"run": ID}`.')

    class Meta(JobSerializer.Meta):
        fields = (*JobSerializer.Meta.fields, "lacks_worker", "result")  # type: ignore[assignment]


class JobQuery(PageQuery):
    status = serializers.ChoiceField(Status.values, required=False)
    kind = query_text(required=False)


def accepted(view: Route, route: str, pk: int, data: Any) -> Response:
    """Work has started. `Location` is the address to poll."""
    location = reverse(route, [view.project.slug, pk], request=view.request)
    return Response(data, 202, headers={"Location": location})


class JobList(Route):
    roles = {"GET": Role.REVIEWER}
    query_class = JobQuery

    @extend_schema(operation_id="list_jobs", responses=JobSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The project's background work."""
        jobs = self.project.jobs.defer("arguments", "result")
        return self.page(jobs.filter(**self.filters("status", "kind")), JobSerializer)


class JobDetail(Route):
    roles = {"GET": Role.REVIEWER}

    @extend_schema(operation_id="get_job", responses=JobStateSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """Poll until `status` is `done`, `failed` or `cancelled`."""
        return Response(JobStateSerializer(get_object_or_404(self.project.jobs, pk=id)).data)
