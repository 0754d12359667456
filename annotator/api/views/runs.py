from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from pydantic import Field

from annotator.api.views.base import Page, PageQuery, Result, Route, operation
from annotator.api.views.jobs import JobState
from annotator.learning import models
from annotator.learning.predictions.staleness import live_run
from annotator.learning.runs.outdated import outdated_reasons
from annotator.learning.runs.requesting import RunRequest, cancel_run, request_run, restore_run
from annotator.learning.sections.waves import Wave, WavesRequest, wave_scores
from ml.figure import Figure
from ml.models.debate.rules import Rule

Rules = Annotated[
    list[Rule],
    Field(description="Of the training `posts` with this opinion, `agreeing` took this side."),
]


class SystemScore(Result):
    name: str
    score: Figure
    accuracy: Figure


class GroupScore(Result):
    model: str = Field(description="What gave the answers that were scored.")
    unread_posts: int = Field(
        description="Scored posts that a fast model answered, since the slow one had not read them."
    )
    metric: str
    basis: str = Field(description="`test posts`, or `cross-validation` with too few.")
    training_posts: int
    test_posts: int
    left_out: int = Field(description="Posts that lack a consensus.")
    score: Figure
    accuracy: Figure
    single_answers: Figure = Field(description="The score against each annotator's own answers.")
    majority: SystemScore


class RunRules(Result):
    run: int | None
    rules: Rules


class Run(Result):
    id: int
    is_live: bool
    requested_by: str
    forced: str
    seed: int
    training_posts: int
    test_posts: int
    answers: int
    started_at: datetime
    finished_at: datetime | None


class RunReport(Run):
    scores: dict[str, GroupScore] = Field(description="By group, such as `choice:NAME`.")
    ablation: list[SystemScore]
    rules: Rules
    notes: list[str]
    outdated: list[str] = Field(description="Why it is out of date, if it is.")


class RunRoute(Route):
    def runs(self) -> QuerySet[models.Run]:
        return models.Run.objects.whole().filter(project=self.project)


class RunList(RunRoute):
    @operation("list_runs")
    def get(self, query: PageQuery) -> Page[Run]:
        """The finished runs."""
        return self.page(self.runs().defer("report_json"), query, Run.of)

    @operation("start_run", status=[202])
    def post(self, body: RunRequest) -> JobState:
        """Retrain. Poll the job at `Location`; its `result` names the run."""
        job = request_run(self.project, self.member.name, forced=body.model)
        self.poll_at("api:job", job.pk)
        return JobState.of(job)


class RunDetail(RunRoute):
    @operation("get_run")
    def get(self, id: int) -> RunReport:
        """A run's scores, as fractions with 95% intervals, and its rules."""
        run = get_object_or_404(self.runs(), pk=id)
        parts = {name: getattr(run.report, name) for name in ("ablation", "rules", "notes")}
        return RunReport.of(run, scores=run.report.groups, outdated=outdated_reasons(run), **parts)


class RestoreRun(RunRoute):
    @operation("restore_run")
    def post(self, id: int) -> Run:
        """Put an earlier run back. It stays live until the next run ends."""
        restore_run(run := get_object_or_404(self.runs(), pk=id), self.member)
        return Run.of(run)


class CancelRun(Route):
    @operation("cancel_run")
    def post(self) -> None:
        """Stop the run in hand and the one that waits. The live run stays live."""
        cancel_run(self.project, self.member)


class ScoresByWave(Result):
    kind: str
    metric: str
    waves: list[Wave] = Field(description="A `difference` is from the other waves together.")


class WaveScores(Route):
    @operation("get_wave_scores")
    def get(self, query: WavesRequest) -> ScoresByWave:
        """The live model's score by import, or by a column's periods or groups."""
        return ScoresByWave.of(wave_scores(self.project, live_run(self.project), query))


class LiveRules(Route):
    @operation("get_rules")
    def get(self) -> RunRules:
        """The live run's conversion rules: which opinion on a topic implies which side."""
        run = live_run(self.project)
        return RunRules(run=run.pk, rules=run.report.rules) if run else RunRules(run=None, rules=[])
