"""Revising the codebook in mid-study: whether a change alters what answers mean, and recoding."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from django.db.models import Count
from pydantic import Field

from annotator.core.pages.wording import counted
from annotator.core.requests import StrictRequest, Text
from annotator.labelling.models import Annotation, Answer, Recoding
from annotator.labelling.queue import locked_queue
from annotator.labelling.recoding import describe_recoding, set_aside
from annotator.labelling.versions import keep_version
from annotator.learning.runs.requesting import request_run
from annotator.projects.models import Annotator, Project, Question
from annotator.projects.questions import common_questions, load_codebook
from annotator.results.study import load_study
from ml.questions import TOPIC, Description, describe_preset
from ml.refusal import Refusal
from ml.revisions import GUIDELINES, Difference, differences, may_change_meaning, subject_of


class Meaning(StrictRequest):
    """What an admin says of a change to the codebook."""

    changes_meaning: bool | None = Field(
        default=None, description="Needed if the change rewords a question that has answers."
    )
    recode: Annotated[
        dict[Text, list[Text]],
        Field(
            description="By question, the values whose meaning changes, or `[]` for all. "
            "The default is all values of the reworded questions.",
            json_schema_extra={"additionalProperties": False},
        ),
    ] = {}


class RecodeRequest(StrictRequest):
    question: Text = Field(description="Its key or its name, or `topic` for every key topic.")
    values: list[Text] = Field([], description="Only the posts that got one. Default: all.")


@dataclass(frozen=True)
class Answered:
    """A question whose answers could be set aside."""

    key: str
    subject: str
    posts: dict[str, int]  # by value: those that got it
    checks: dict[str, int]  # and the check posts from outside the corpus that have it as right
    is_reworded: bool = False

    @property
    def rows(self) -> list[tuple[str, str]]:
        """Each value, with what has it in words."""
        counts = {"post": self.posts, "check post": self.checks}
        return [
            (it, " and ".join(counted(n[it], noun) for noun, n in counts.items() if n.get(it)))
            for it in self.posts
        ]


class MeaningUnknown(Refusal):
    def __init__(self, changes: list[Difference], questions: list[Answered]) -> None:
        self.changes, self.questions = changes, questions
        super().__init__(self.asking("`changes_meaning`, and `recode` for the values it touches"))

    def asking(self, how: str) -> str:
        subjects = [it.subject for it in self.questions if it.is_reworded] or [GUIDELINES]
        return (
            f"Nothing was saved, because posts were answered before this change to "
            f"{' and '.join(subjects)}. Say whether it changes the answers' meaning: give {how}."
        )


@contextmanager
def revising(admin: Annotator, meaning: Meaning) -> Iterator[list[Recoding]]:
    """Around a change to the codebook, which becomes a version or is taken back whole.

    The list that it gives has, afterwards, what was set aside.
    """
    if meaning.recode and meaning.changes_meaning is False:
        raise Refusal("If no meaning changes, there is nothing to recode. Say one or the other.")
    recodings: list[Recoding] = []
    with locked_queue(admin.project):
        old = Project.objects.get(pk=admin.project_id)
        keep_version(old)
        codebook, before = load_codebook(old), _descriptions(old)
        yield recodings
        project = Project.objects.get(pk=admin.project_id)
        reworded = {
            it.key
            for pk, it in _descriptions(project).items()
            if pk in before and may_change_meaning(before[pk], it)
        }
        guidelines = old.guidelines, project.guidelines
        are_guided_anew = old.guidelines.split() != project.guidelines.split()
        questions = answered_questions(project, reworded) if reworded or are_guided_anew else []
        questions = [it for it in questions if it.is_reworded or are_guided_anew]
        changes = differences(codebook, load_codebook(project), guidelines)
        if questions and meaning.changes_meaning is None and not meaning.recode:
            raise MeaningUnknown(changes, questions)
        keep_version(project)
        touched: Mapping[str, Sequence[str]] = meaning.recode
        if meaning.changes_meaning and not touched:
            touched = {it.key: [] for it in questions if it.is_reworded or not reworded}
        # A form that had a fault, or came twice, has changed nothing and must recode nothing.
        for name, values in touched.items() if changes else ():
            recodings.append(_recode(project, admin, name, values, is_revision=True))
    admin.project.refresh_from_db()


def recode(project: Project, admin: Annotator | None, request: RecodeRequest) -> Recoding:
    with locked_queue(project):
        project.refresh_from_db()
        recoding = _recode(project, admin, request.question, request.values)
        if not (recoding.post_count or recoding.pilot_post_count):
            raise Refusal("No post has such an answer, so there is nothing to recode.")
    return recoding


def describe_recodings(recodings: Sequence[Recoding]) -> str:
    asked = " Those posts come back in the queue." * any(it.post_count for it in recodings)
    if recodings and (checks := recodings[0].project.check_posts.filter(is_outdated=True).count()):
        asked += f" Confirm {counted(checks, 'check post')} under Crowd, or nobody gets those."
    return " ".join(f"{describe_recoding(it)}." for it in recodings) + asked


def answered_questions(project: Project, reworded: Collection[str] = ()) -> list[Answered]:
    live = Answer.objects.filter(
        annotation__in=Annotation.objects.visible(project), is_outdated=False
    )
    posts = Count("annotation__post", distinct=True)
    listed = live.exclude(question__kind=TOPIC).values_list("question", "value").annotate(n=posts)
    counts = Counter({(pk, value): n for pk, value, n in listed})
    known = project.check_posts.filter(is_outdated=False, post=None)
    checks = Counter((int(pk), value) for it in known for pk, value in it.answers.items())
    found = [
        Answered(
            it.key,
            subject_of(it),
            {value: counts[pk, value] for value in it.values},
            {value: checks[pk, value] for value in it.values},
            it.key in reworded,
        )
        for pk, it in _descriptions(project).items()
    ]
    on_topics = dict(live.filter(question__kind=TOPIC).values_list("value").annotate(n=posts))
    values = {value: on_topics.get(value, 0) for value in project.values(TOPIC)}
    found.append(Answered(TOPIC, "the key topics", values, {}))
    return [it for it in found if any(it.posts.values()) or any(it.checks.values())]


def _descriptions(project: Project) -> dict[int, Description]:
    return {it.pk: project.describe(it) for it in common_questions(project)}


def _recode(
    project: Project,
    admin: Annotator | None,
    name: str,
    values: Sequence[str],
    *,
    is_revision: bool = False,
) -> Recoding:
    question, asked = find_question(project, name)
    spelt = list(dict.fromkeys(map(asked.find_value, values)))
    touched = spelt if len(spelt) < len(asked.values) else []
    recoding = set_aside(project, admin, question, touched, is_revision=is_revision)
    project.check_posts.follow(recoding)
    if project.retrain_every and project.runs.filter(is_live=True).exists():
        request_run(project)
    return recoding


def find_question(project: Project, name: str) -> tuple[Question | None, Description]:
    """By its key or its name. `topic` stands for every key topic, and has no row."""
    for each in common_questions(project):
        if name.strip().casefold() in (each.key.casefold(), each.name.casefold() or each.key):
            return each, project.describe(each)
    if name == TOPIC and project.has_topics:
        return None, describe_preset(TOPIC)
    asked = load_study(project).find_question(name)
    return project.questions.get(kind=asked.kind, name=asked.name), asked
