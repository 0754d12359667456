"""The topics that an admin may want to hide or merge."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import BULK, Job
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue
from annotator.projects.models import Project
from annotator.setup.topics import ListedTopic, list_topics
from ml.readers.outputs import EncoderUnavailable
from ml.refusal import Refusal
from ml.text.synonyms import GENERIC_NOUNS, close_in_meaning, same_spelling

NEUTRAL_SHARE = 0.8
FEWEST_ANSWERS = 10
COMPARED = 500  # the commonest topics, by meaning
SHOWN = 30


@dataclass(frozen=True)
class Hint:
    """One topic to hide, or two to merge with the commoner first."""

    topics: list[ListedTopic]
    reason: str


def hiding_hints(topics: Sequence[ListedTopic]) -> list[Hint]:
    hints = []
    for topic in _asked(topics):
        neutral = f"{topic.neutral:,} of {topic.answers:,} answers are neutral"
        if topic.answers >= FEWEST_ANSWERS and topic.neutral >= NEUTRAL_SHARE * topic.answers:
            hints.append(Hint([topic], neutral))
        elif topic.phrase in GENERIC_NOUNS and not (topic.is_pinned or topic.synonyms):
            hints.append(Hint([topic], "A general word" + f"; {neutral}" * (topic.answers > 1)))
    return hints[:SHOWN]


def merging_hints(topics: Sequence[ListedTopic], job: Job | None) -> list[Hint]:
    """By spelling, and then by meaning if `job` has compared them."""
    asked = _asked(topics)
    places = {each.phrase: place for place, topic in enumerate(asked) for each in topic.group}
    reasons = {
        (a, b): why for a, b, why in sorted(same_spelling([t.phrase for t in asked]))[:SHOWN]
    }
    for phrases in (job and job.result) or []:
        pair = sorted({places[phrase] for phrase in phrases if phrase in places})
        if len(pair) == 2:
            reasons.setdefault((pair[0], pair[1]), "Close in meaning")
    return [Hint([asked[a], asked[b]], why) for (a, b), why in reasons.items()]


def request_synonyms(project: Project) -> Job:
    return enqueue(find_synonyms, project, key=find_synonyms.name)


def synonyms_job(project: Project) -> Job | None:
    return project.jobs.filter(kind=find_synonyms.name).order_by("id").last()


@job_kind("find_synonyms", BULK)
def find_synonyms(progress: Progress) -> list[list[str]]:
    from annotator.learning.context import project_context
    from ml.readers.sentence_encoder import SentenceEncoder

    topics = [
        each for each in _asked(list_topics(progress.project)) if each.phrase not in GENERIC_NOUNS
    ]
    phrases = [topic.phrase for topic in topics[:COMPARED]]
    progress.report("Comparing the topics with the sentence encoder")
    encoder = SentenceEncoder(project_context(progress.project).encoders)
    try:
        vectors = encoder.vectors(phrases)[:, -1]
    except EncoderUnavailable as cause:
        raise Refusal(str(cause)) from None
    return [[phrases[a], phrases[b]] for a, b in close_in_meaning(phrases, vectors, SHOWN)]


def _asked(topics: Sequence[ListedTopic]) -> list[ListedTopic]:
    return [topic for topic in topics if not topic.is_hidden]
