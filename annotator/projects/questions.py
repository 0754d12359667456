"""Looking up a project's questions."""

from collections.abc import Collection, Iterable

from django.db.models import Q

from annotator.projects.models import Project, Question
from ml.questions import CHOICE, STANCE, TAG, TARGET, TOPIC, Scheme

# The order in which a post's questions are asked: the details first, then the whole.
ASKING_ORDER = (TOPIC, TARGET, STANCE, CHOICE, TAG)


def load_questions(project: Project, only: Q | None = None) -> dict[int, Question]:
    """A project's questions by id, retired and merged ones too, with `root` ready."""
    rows = project.questions.filter(only or Q()).select_related("merged_into")
    return {question.pk: question for question in rows.order_by("position", "id")}


def load_scheme(project: Project) -> Scheme:
    """What the project asks now, as the models and the files see it."""
    live = project.questions.filter(is_retired=False, merged_into=None).exclude(kind=TOPIC)
    return scheme_of(project, list(live.order_by("position", "id")))


def scheme_of(project: Project, questions: Collection[Question]) -> Scheme:
    return Scheme(
        sides=project.sides,
        targets=tuple(question.name for question in questions if question.kind == TARGET),
        tags={
            question.name: question.description for question in questions if question.kind == TAG
        },
        has_topics=project.has_topics,
        language=project.language,
        choices={each.name: project.describe(each) for each in questions if each.kind == CHOICE},
        stance_gate=next((each.gate for each in questions if each.kind == STANCE), {}),
    )


def topic_phrase(words: str) -> str:
    """Spell a topic that a person typed as the extractor would: lower case, single spaces."""
    return " ".join(words.lower().split())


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
