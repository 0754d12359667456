"""Everything that a run measured, as plain data for pages, commands and the API."""

from dataclasses import dataclass, field
from typing import Any

from ml.figure import Figure
from ml.models.debate.rules import Rule
from ml.questions import traits_of

TEST = "test posts"
CROSS_VALIDATION = "cross-validation"


@dataclass(frozen=True)
class SystemScore:
    name: str
    score: Figure
    accuracy: Figure
    gain: Figure | None = None  # in an ablation: over the system before it, by paired bootstrap
    lead: Figure | None = None  # in an ablation: over the live system, likewise


@dataclass(frozen=True)
class Candidate:
    """A model's part in a choice. `score` is on the report's basis and plays no part in it."""

    name: str
    settings: dict[str, Any]
    cross_validated: Figure
    score: Figure
    lead: Figure | None = None  # of `score` over the chosen model's, by paired bootstrap


@dataclass(frozen=True)
class ModelChoice:
    """Which model answers a group of questions. Later runs keep it until the labels double."""

    model: str
    training_posts: int  # when it was made
    basis: str  # of the candidates' `score`
    candidates: list[Candidate]
    entrants: list[str]  # with those that had too few labels
    questions: list[str]
    forced: bool = False


@dataclass(frozen=True)
class ValueScore:
    """How well one value is found. For topics, `question` is `topic`: they are pooled."""

    question: str
    value: str
    positives: int
    precision: Figure
    recall: Figure
    f1: Figure


@dataclass(frozen=True)
class CalibrationBin:
    confidence: float  # the mean probability of the answers in it
    answers: int
    accuracy: Figure


@dataclass(frozen=True)
class CurvePoint:
    training_posts: int
    score: Figure
    gain: Figure | None = None  # over the point before it


@dataclass(frozen=True)
class GroupReport:
    group: str
    model: str  # what gave the answers that were scored
    metric: str
    basis: str  # TEST, or CROSS_VALIDATION with too few labelled test posts
    training_posts: int
    test_posts: int
    left_out: (
        int  # posts of the basis with answers in this group, on one of which there is no consensus
    )
    score: Figure  # of the live system, the fast model and the ILP included
    accuracy: Figure
    single_answers: Figure  # the same, against each annotator's own answers
    majority: SystemScore
    classifiers: list[SystemScore]  # the chosen one on the posts it has encoded, then its fast one
    choice: ModelChoice
    values: list[ValueScore]
    calibration: list[CalibrationBin]
    curve: list[CurvePoint]  # of the chosen classifier
    clustered_by: list[str] = field(default_factory=list)  # what is resampled beside the posts

    @property
    def unread_posts(self) -> int:
        """The scored posts that the fast model answered, since the chosen one had not read them."""
        return self.score.n - self.classifiers[0].score.n


@dataclass(frozen=True)
class Change:
    """A post whose stance the ILP changed."""

    post: int
    before: str
    after: str
    probability: float  # the post classifier's, for `before`
    consensus: str  # empty if there is none
    reasons: list[tuple[Rule, float]]  # each rule on its topics, and the chance of that opinion


@dataclass(frozen=True)
class IlpReport:
    """What the ILP does to the live classifier, on the stance's basis."""

    live: bool
    reach: Figure  # the share of posts that have a topic with a rule
    score: Figure
    gain: Figure
    cross_validated_gain: Figure
    changed: int
    corrected: int
    spoilt: int
    changes: list[Change]  # the first hundred


@dataclass(frozen=True)
class Report:
    groups: dict[str, GroupReport]
    # The paper's Table 2 on the stance's basis: unigram, crdd, crdd-ext1 and crdd-both.
    ablation: list[SystemScore] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    ilp: IlpReport | None = None
    # The multilabel models on tags of the form "supports X" and "opposes X".
    key_topic_tags: GroupReport | None = None
    notes: list[str] = field(default_factory=list)  # what was left out, and what is missing

    def multilabel(self, group: str) -> GroupReport | None:
        """The multilabel models' scores on a group. They take each post's own questions as tags."""
        return self.key_topic_tags if traits_of(group).is_per_post else self.groups.get(group)
