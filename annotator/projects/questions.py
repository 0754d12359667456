"""Looking up a project's questions."""

from collections.abc import Collection, Iterable

from django.db.models import Q, QuerySet

from annotator.projects.models import Project, Question
from ml.codebook import Codebook
from ml.questions import CHOICE, STANCE, TAG, TARGET, TOPIC, describe_stance

# The order in which a post's questions are asked: the details first, then the whole.
ASKING_ORDER = (TOPIC, TARGET, STANCE, CHOICE, TAG)


def load_questions(project: Project, only: Q | None = None) -> dict[int, Question]:
    """A project's questions by id, retired and merged ones too, with `root` ready."""
    rows = project.questions.filter(only or Q()).select_related("merged_into")
    return {question.pk: question for question in rows.order_by("position", "id")}


def load_codebook(project: Project) -> Codebook:
    """What the project asks now, as the models and the files see it."""
    live = project.questions.filter(is_retired=False, merged_into=None).exclude(kind=TOPIC)
    return codebook_of(project, list(live.order_by("position", "id")))


def codebook_of(project: Project, questions: Collection[Question]) -> Codebook:
    """The stance's sides are the project's, and only its gate is in its row."""
    listed = [project.describe(each) for each in questions if each.kind not in (STANCE, TOPIC)]
    if project.sides:
        gate = next((each.gate for each in questions if each.kind == STANCE), {})
        listed.append(describe_stance(project.sides, gate))
    focus = next((each.key for each in questions if each.is_focus), "")
    return Codebook(tuple(listed), project.has_topics, project.language, focus)


def topics_by_phrase(questions: Iterable[Question]) -> dict[str, Question]:
    """Index topics so that one answers both to its phrase and to the name that it was given."""
    topics = [question for question in questions if question.traits.is_per_post]
    return {topic.name: topic for topic in topics} | {topic.phrase: topic for topic in topics}


def new_topic(project: Project, phrase: str) -> Question:
    return Question(project=project, kind=TOPIC, name=phrase, phrase=phrase)


def ensure_topics(project: Project, phrases: Collection[str]) -> dict[str, Question]:
    """The question of each phrase, made if it has none yet."""
    Question.objects.bulk_create(
        (new_topic(project, phrase) for phrase in sorted(phrases)), ignore_conflicts=True
    )
    named = Q(kind=TOPIC) & (Q(phrase__in=phrases) | Q(name__in=phrases))
    topics = topics_by_phrase(load_questions(project, named).values())
    return {phrase: topics[phrase] for phrase in phrases}


def asked_questions(project: Project) -> QuerySet[Question]:
    asked = project.questions.filter(is_retired=False, merged_into=None)
    return asked if project.sides else asked.exclude(kind=STANCE)


def common_questions(project: Project) -> list[Question]:
    """The questions that every post has: the stance, the choices, the targets and the tags."""
    questions = asked_questions(project).exclude(kind=TOPIC).order_by("position", "id")
    return sorted(
        questions, key=lambda question: (STANCE, CHOICE, TARGET, TAG).index(question.kind)
    )
