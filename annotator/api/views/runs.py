from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.paging import PageQuery
from annotator.api.views.base import Body, Route, Text
from annotator.api.views.jobs import JobStateSerializer, accepted
from annotator.learning.models import Run
from annotator.learning.predictions.staleness import live_run
from annotator.learning.runs.outdated import outdated_reasons
from annotator.learning.runs.requesting import cancel_run, request_run, restore_run


class NewRun(Body):
    model: Text = Field("", description="Forces a system, such as `crdd-both`.")


class ScoreSerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    n = serializers.IntegerField()
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    reason = serializers.CharField(help_text="Why the value is undefined, if it is.")


class SystemScoreSerializer(serializers.Serializer):
    name = serializers.CharField()
    score = ScoreSerializer()
    accuracy = ScoreSerializer()


class KindScoreSerializer(serializers.Serializer):
    model = serializers.CharField(help_text="What gave the answers that were scored.")
    unread_posts = serializers.IntegerField(
        help_text="Scored posts that a fast model answered, since the slow one had not read them."
    )
    metric = serializers.CharField()
    basis = serializers.CharField(help_text="`test posts`, or `cross-validation` with too few.")
    training_posts = serializers.IntegerField()
    test_posts = serializers.IntegerField()
    left_out = serializers.IntegerField(help_text="Posts that lack a consensus.")
    score = ScoreSerializer()
    accuracy = ScoreSerializer()
    single_answers = ScoreSerializer(help_text="The score against each annotator's own answers.")
    majority = SystemScoreSerializer()


class RuleSerializer(serializers.Serializer):
    question = serializers.CharField()
    opinion = serializers.CharField(help_text="`support` or `oppose`.")
    side = serializers.CharField(help_text="`for` or `against`.")
    agreeing = serializers.IntegerField(help_text="Of `posts`, those that took this side.")
    posts = serializers.IntegerField(help_text="Training posts with this opinion.")


class LiveRulesSerializer(serializers.Serializer):
    run = serializers.IntegerField(allow_null=True)
    rules = RuleSerializer(many=True)


class RunSerializer(serializers.ModelSerializer):
    class Meta:
        model = Run
        fields = read_only_fields = (
            *("id", "is_live", "requested_by", "forced", "seed"),
            *("training_posts", "test_posts", "answers", "started_at", "finished_at"),
        )


class RunReportSerializer(RunSerializer):
    outdated = serializers.SerializerMethodField(help_text="Why it is out of date, if it is.")
    scores = serializers.DictField(
        child=KindScoreSerializer(), source="report.groups", help_text="By kind, or `choice:NAME`."
    )
    ablation = SystemScoreSerializer(many=True, source="report.ablation")
    rules = RuleSerializer(many=True, source="report.rules")
    notes = serializers.ListField(child=serializers.CharField(), source="report.notes")

    class Meta(RunSerializer.Meta):
        fields = (*RunSerializer.Meta.fields, "scores", "ablation", "rules", "notes", "outdated")  # type: ignore[assignment]

    def get_outdated(self, run: Run) -> list[str]:
        return outdated_reasons(run)


class RunRoute(Route):
    def find_run(self, run_id: int) -> Run:
        return get_object_or_404(Run.objects.whole(), project=self.project, pk=run_id)


class RunList(RunRoute):
    query_class = PageQuery

    @extend_schema(operation_id="list_runs", responses=RunSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The finished runs."""
        runs = Run.objects.whole().filter(project=self.project).defer("report_json")
        return self.page(runs, RunSerializer)

    @extend_schema(operation_id="start_run", request=NewRun, responses={202: JobStateSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Retrain. Poll the job at `Location`; its `result` names the run."""
        job = request_run(self.project, self.member.name, forced=self.read(NewRun).model)
        return accepted(self, "api:job", job.pk, JobStateSerializer(job).data)


class RunDetail(RunRoute):
    @extend_schema(operation_id="get_run", responses=RunReportSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """A run's scores, as fractions with 95% intervals, and its rules."""
        return Response(RunReportSerializer(self.find_run(id)).data)


class RestoreRun(RunRoute):
    @extend_schema(operation_id="restore_run", request=None, responses=RunSerializer)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Put an earlier run back. It stays live until the next run ends."""
        run = self.find_run(id)
        restore_run(run, self.member)
        return Response(RunSerializer(run).data)


class CancelRun(RunRoute):
    @extend_schema(operation_id="cancel_run", request=None, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Stop the run in hand and the one that waits. The live run stays live."""
        cancel_run(self.project, self.member)
        return Response(status=204)


class LiveRules(RunRoute):
    @extend_schema(operation_id="get_rules", responses=LiveRulesSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The live run's conversion rules: which opinion on a topic implies which side."""
        run = live_run(self.project)
        rules = {"run": run.pk, "rules": run.report.rules} if run else {"run": None, "rules": []}
        return Response(LiveRulesSerializer(rules).data)
