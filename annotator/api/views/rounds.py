"""Rounds, the codebook's versions and recoding."""

from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from pydantic import Field

from annotator.agreement.rounds import RoundResult, round_result, round_results
from annotator.api.views.base import Result, Route, operation
from annotator.api.views.projects import PostedScheme
from annotator.core.requests import Id, StrictRequest, Text
from annotator.corpus.models import Post
from annotator.labelling import models
from annotator.labelling.recoding import awaiting_recoding
from annotator.labelling.rounds import RoundRequest, start_round
from annotator.labelling.versions import list_versions
from annotator.projects.models import Role
from annotator.projects.schemes import scheme_of
from annotator.setup.applying import apply_scheme
from annotator.setup.quoting import add_example
from annotator.setup.revising import Meaning, RecodeRequest, find_question, recode
from ml.figure import Figure
from ml.refusal import Refusal
from ml.scheme_file import SENTENCE_LENGTH


class RoundReliability(Result):
    alpha: Figure
    verdict: str = Field(description="`reliable`, `tentative`, `unreliable`, or empty.")
    by_value: dict[str, Figure] = Field(description="The alpha of each against all others.")
    unused: list[str]


class Round(Result):
    number: int
    name: str
    is_pilot: bool
    is_current: bool
    started_at: datetime
    posts: int = Field(description="A pilot's size, or how many another round has labelled.")
    reliability: dict[str, RoundReliability] = Field(description="By group of questions.")
    advice: str | None = Field(
        description="Of the running pilot: `wait`, `revise`, `pilot again` or `start`."
    )


class Rounds(Result):
    rounds: list[Round]


class Recoding(Result):
    question: str
    values: list[str] = Field(description="Empty for all.")
    post_count: int = Field(description="The posts that are asked again.")
    pilot_post_count: int
    created_at: datetime


class ChangedPart(Result):
    subject: str
    before: str
    after: str


class CodebookVersion(Result):
    number: int
    created_at: datetime
    differences: list[ChangedPart] = Field(description="From the version before.")
    recodings: list[Recoding]


class Codebook(Result):
    scheme: dict[str, Any] = Field(description="With a scheme file's keys, and the guidelines.")
    versions: list[CodebookVersion] = Field(description="The last is the current one.")
    awaiting_recoding: int = Field(description="Posts.")


class Revision(Meaning):
    scheme: PostedScheme


class Example(StrictRequest):
    post: Id
    question: Text
    reason: Text = Field("", max_length=SENTENCE_LENGTH)


def _round(result: RoundResult) -> Round:
    own = result.round
    return Round.of(
        own,
        is_current=result.is_current,
        posts=own.post_count or result.posts,
        reliability={
            it.group: RoundReliability.of(it, by_value={v.name: v.alpha for v in it.values})
            for it in result.groups
        },
        advice=result.advice[0] if own.is_pilot and result.is_current else None,
    )


def _recoding(row: models.Recoding) -> Recoding:
    return Recoding.of(row, question=row.key)


class RoundList(Route):
    @operation("list_rounds", Role.REVIEWER)
    def get(self) -> Rounds:
        """Each round with its reliability, oldest first."""
        return Rounds(rounds=list(map(_round, round_results(self.project))))

    @operation("start_round", status=[201])
    def post(self, body: RoundRequest) -> Round:
        """End the current round, and start one."""
        return _round(round_result(self.project, start_round(self.project, self.member, body)))


class CodebookRoute(Route):
    def codebook(self) -> Codebook:
        versions = [
            CodebookVersion.of(it, recodings=list(map(_recoding, it.recodings)))
            for it in list_versions(self.project)
        ]
        waiting = awaiting_recoding(self.project)
        return Codebook(
            scheme=scheme_of(self.project), versions=versions, awaiting_recoding=waiting
        )


class CodebookDetail(CodebookRoute):
    @operation("get_codebook")
    def get(self) -> Codebook:
        """The scheme, as `codebook` prints it, and how each version differs from the last."""
        return self.codebook()

    @operation("revise_codebook")
    def post(self, body: Revision) -> Codebook:
        """Make the codebook that of a scheme, whole or not at all. No answer is lost."""
        apply_scheme(self.member, body.scheme, body)
        return self.codebook()


class Examples(CodebookRoute):
    @operation("add_example")
    def post(self, body: Example) -> Codebook:
        """Quote a post in the guidelines, with the answer that an adjudicator gave it."""
        post = get_object_or_404(Post.objects.visible(self.project), pk=body.post)
        if not (question := find_question(self.project, body.question)[0]):
            raise Refusal("Name the topic, as in “topic:tax”.")
        add_example(self.member, post, question, body.reason)
        return self.codebook()


class Recode(Route):
    @operation("recode", status=[201])
    def post(self, body: RecodeRequest) -> Recoding:
        """Set aside a question's answers, and have the queue ask them again blind."""
        return _recoding(recode(self.project, self.member, body))
