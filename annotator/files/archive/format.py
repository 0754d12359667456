"""What an archive holds: a zip file with a manifest, and a JSON Lines file for each table.

A row keeps the ids that it had, and gets new ones when it is restored. A field that is added later
must have a default, so that older archives still open; any other change needs a new version.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from django.db import models
from pydantic import AfterValidator, BaseModel

from annotator.corpus.models import Frequency, Import, Post, PostTopics
from annotator.crowd.models import CheckPost, CrowdStudy, Handout, Participant
from annotator.files.imports.models import AddedCells
from annotator.labelling.models import (
    AimPart,
    Annotation,
    Answer,
    Assignment,
    Flag,
    Queue,
    QueueRow,
    Rationale,
    Recoding,
    Round,
    Star,
)
from annotator.learning.llm.models import Consent, Reply
from annotator.learning.outside.models import BorrowedModel, OutsideAnswer, OutsideModel
from annotator.projects.models import Action, Annotator, CodebookVersion, Project, Question
from annotator.results.models import ChosenAnalysis, FrozenPart, FrozenResult

MANIFEST = "stanceloop.json"
BORROWED_CONTENT = "borrowed_model.npz"
FORMAT = "stanceloop-archive"
VERSION = 3  # version 1 knew no choices, parents or imports, and version 2 few circumstances


class StatedColumns(BaseModel):
    """What still matters of an import's mapping: a kept `username` is not the author."""

    columns: dict[str, str] = {}


@dataclass(frozen=True)
class ArchiveTable:
    name: str
    model: type[models.Model]
    names: str  # its fields; the project that a row belongs to is implied
    shapes: Mapping[str, Any] = field(default_factory=dict)  # the type of each JSON field
    owner: str = "project"  # the way from a row to its project
    is_optional: bool = False  # archives from before it was added lack it
    former: Mapping[str, Any] = field(default_factory=dict)  # fields of earlier versions, by type

    @property
    def file(self) -> str:
        return f"{self.name}.jsonl"

    @property
    def fields(self) -> list["models.Field[Any, Any]"]:
        known = {each.name: each for each in self.model._meta.concrete_fields}
        return [known[name] for name in self.names.split()]

    def rows(self, project: Project) -> models.QuerySet[Any]:
        return self.model._default_manager.filter(**{self.owner: project.pk}).order_by("pk")


PROJECT = ArchiveTable(
    "project",
    Project,
    "slug title notice guidelines sides has_topics top_topics min_posts annotators_per_post "
    "test_share ask_imported selection show_suggestions retrain_every encoding_paused seed "
    "shown_columns created_at language model_preset overlap_share break_ties consensus "
    "is_overlap_auto focus_by version round is_piloting",
    {"sides": dict[str, str], "shown_columns": list[str]},
    owner="pk",
)
QUESTIONS = ArchiveTable(
    "questions",
    Question,
    "id kind name phrase description position is_retired is_pinned merged_into "
    "options is_ordered only_if scores is_focus",
    {"options": list[tuple[str, str]], "only_if": dict[str, list[str]], "scores": dict[str, float]},
)
ANNOTATORS = ArchiveTable("annotators", Annotator, "id name role is_removed is_excluded created_at")
IMPORTS = ArchiveTable(
    "imports",
    Import,
    "id kind file_name columns message post_count answer_count is_random created_at blanks mapping",
    {
        "columns": list[str],
        "blanks": list[str],
        "mapping": Annotated[StatedColumns, AfterValidator(vars)],
    },
)
ADDED_CELLS = ArchiveTable(
    "added_cells",
    AddedCells,
    "source column is_field post_ids",
    {"post_ids": list[int]},
    owner="source__project",
    is_optional=True,
)
POSTS = ArchiveTable(
    "posts",
    Post,
    "id source key group draw is_test thread split subject author parent_key columns text",
    {"columns": dict[str, str]},
)
TOPICS = ArchiveTable(
    "topics",
    PostTopics,
    "post frozen withdrawn candidates is_stale",
    {"frozen": list[str], "withdrawn": list[int], "candidates": dict[str, list[tuple[int, int]]]},
    owner="post__project",
)
FREQUENCIES = ArchiveTable("frequencies", Frequency, "phrase posts")
ANNOTATIONS = ArchiveTable(
    "annotations",
    Annotation,
    "id source post annotator role reason chance seconds suggestion suggested advised created_at "
    "purpose is_late saw_answers shown_columns overlap overlap_share round version",
    {"suggestion": dict[int, str], "shown_columns": list[str]},
    former={"is_tie_break": bool},
)
ANSWERS = ArchiveTable(
    "answers", Answer, "annotation question value is_outdated", owner="annotation__project"
)
RATIONALES = ArchiveTable(
    "reasons",
    Rationale,
    "annotation question start end",
    owner="annotation__project",
    is_optional=True,
)
STARS = ArchiveTable("stars", Star, "post annotator created_at", is_optional=True)
QUEUE_ROWS = ArchiveTable(
    "queue_rows",
    QueueRow,
    "post group lane priority reason chance wanted missing slots suggestion stratum copies "
    "was_skipped",
    {"suggestion": dict[str, str]},
)
AIM = ArchiveTable("aim", AimPart, "content", is_optional=True)
ASSIGNMENTS = ArchiveTable(
    "assignments",
    Assignment,
    "post annotator status asked suggestion suggested advised held_at expires_at left_at "
    "saw_answers shown_columns overlap overlap_share round version is_pilot",
    {"asked": dict[str, list[int]], "suggestion": dict[int, str], "shown_columns": list[str]},
)
VERSIONS = ArchiveTable(
    "versions",
    CodebookVersion,
    "number scheme guidelines created_at",
    {"scheme": dict[str, Any]},
    is_optional=True,
)
ROUNDS = ArchiveTable(
    "rounds", Round, "number name is_pilot post_count started_at", is_optional=True
)
RECODINGS = ArchiveTable(
    "recodings",
    Recoding,
    "question values round version is_revision post_count pilot_post_count created_at",
    {"values": list[str]},
    is_optional=True,
)
FLAGS = ArchiveTable(
    "flags", Flag, "post annotator note created_at reply reviewer replied_at seen_at"
)
ACTIONS = ArchiveTable(
    "log", Action, "actor kind summary details created_at undone_at", {"details": dict[str, Any]}
)
QUEUE = ArchiveTable(
    "queue", Queue, "is_open started_test started_training fresh_test fresh_training"
)
OUTSIDE_MODELS = ArchiveTable(
    "outside_models", OutsideModel, "id name origin prompt created_at", is_optional=True
)
OUTSIDE_ANSWERS = ArchiveTable(
    "outside_answers",
    OutsideAnswer,
    "model question post value probability",
    owner="model__project",
    is_optional=True,
)
BORROWED_MODEL = ArchiveTable(
    "borrowed_model",
    BorrowedModel,
    "name origin last_post seed settings scheme_json question_ids out_of_fold",
    {
        "settings": dict[str, Any],
        "scheme_json": dict[str, Any],
        "question_ids": dict[str, int],
        "out_of_fold": dict[str, dict[str, list[float]]],
    },
    is_optional=True,
)
# Without its cap: on another server, an admin must agree again before anything is sent.
LLM_CONSENT = ArchiveTable(
    "llm_consent",
    Consent,
    "name template example_count examples calls faults",
    {"examples": dict[str, list[str]], "faults": dict[str, int]},
    is_optional=True,
)
LLM_REPLIES = ArchiveTable(
    "llm_replies", Reply, "digest value probability fault max_tokens asked_at", is_optional=True
)
# Without the study link and the participants' browsers, so a copy lets nobody in.
CROWD_STUDY = ArchiveTable(
    "crowd_study",
    CrowdStudy,
    "consent id_parameter max_participants ends_on quota pass_mark check_share check_mark "
    "completion_code failure_code decline_code return_url",
    is_optional=True,
)
PARTICIPANTS = ArchiveTable(
    "participants",
    Participant,
    "annotator platform_id study_id session_id stage forgiven_checks consented_at "
    "is_held is_reviewed given_code",
    is_optional=True,
)
CHECK_POSTS = ArchiveTable(
    "check_posts",
    CheckPost,
    "id use post text subject answers reason is_outdated",
    {"answers": dict[int, str]},
    is_optional=True,
)
HANDOUTS = ArchiveTable(
    "handouts",
    Handout,
    "annotator use post check_post answers score done_at",
    {"answers": dict[str, str]},
    is_optional=True,
)
CHOSEN_ANALYSES = ArchiveTable(
    "chosen_analyses", ChosenAnalysis, "page query question number title", is_optional=True
)
FROZEN_RESULTS = ArchiveTable(
    "frozen_results",
    FrozenResult,
    "id name figures created_at",
    {"figures": list[tuple[str, str, float | None, float | None, float | None]]},
    is_optional=True,
)
FROZEN_PARTS = ArchiveTable(
    "frozen_parts", FrozenPart, "result file content", owner="result__project", is_optional=True
)

# In an order in which every row comes after those that it names.
CONTENT = (
    POSTS,
    TOPICS,
    FREQUENCIES,
    ANNOTATIONS,
    ANSWERS,
    RATIONALES,
    STARS,
    QUEUE_ROWS,
    AIM,
    ASSIGNMENTS,
    VERSIONS,
    ROUNDS,
    RECODINGS,
    FLAGS,
    CROWD_STUDY,
    PARTICIPANTS,
    CHECK_POSTS,
    HANDOUTS,
    ACTIONS,
    OUTSIDE_ANSWERS,
    LLM_CONSENT,
    LLM_REPLIES,
    CHOSEN_ANALYSES,
    FROZEN_RESULTS,
    FROZEN_PARTS,
)
TABLES = (
    *(PROJECT, QUESTIONS, ANNOTATORS, IMPORTS, OUTSIDE_MODELS),
    *CONTENT,
    *(ADDED_CELLS, QUEUE, BORROWED_MODEL),
)
