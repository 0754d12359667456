"""Check posts and practice posts: making them, and asking them as any other post is asked."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from annotator.corpus.models import Post, PostTopics
from annotator.crowd.models import REASON_LENGTH, CheckPost
from annotator.labelling.assignment import find_state
from annotator.labelling.consensus import read_units
from annotator.labelling.models import Annotation, Origin, QueueRow
from annotator.labelling.questions import post_questions
from annotator.labelling.queue import locked_queue
from annotator.labelling.renamed import present_value
from annotator.labelling.state import PostState
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project, Question
from annotator.projects.questions import ensure_topics, load_codebook, load_questions
from ml.gates import refuse_if_shut, shut_by
from ml.questions import TOPIC, name_of, topic_phrase, traits_of
from ml.refusal import Refusal
from ml.scheme_file import NAME_LENGTH

MOST_CHECKS = 500
TEXT_LENGTH = 20_000


@dataclass(frozen=True)
class CheckText:
    """A check post that is no part of the corpus."""

    use: str
    text: str
    answers: Mapping[str, str]  # by question key
    reason: str = ""
    subject: str = ""


def adjudicated_posts(project: Project) -> QuerySet[Post]:
    """Those that can become check posts."""
    decisions = Annotation.objects.visible(project).filter(
        role=Origin.ADJUDICATOR, annotator__is_excluded=False, answers__is_outdated=False
    )
    return project.posts.filter(pk__in=decisions.values("post"))


def add_check_post(admin: Annotator, post_id: int, use: str, reason: str = "") -> CheckPost:
    """The post's consensus, as it stands now, becomes its right answers."""
    project = admin.project
    with locked_queue(project):
        post = adjudicated_posts(project).filter(pk=post_id).first()
        units = read_units(project, [post_id])
        answers = {str(unit.question.pk): unit.consensus for unit in units if unit.consensus}
        if not (post and answers):
            raise Refusal("Only a post that was adjudicated can become a check post.")
        log_action(project, admin, "add_check", f"Made the post {post.key} a {use} post")
        return _store(project, post, post.text, use=use, answers=answers, reason=reason)


def add_check_texts(admin: Annotator, texts: Mapping[str, CheckText]) -> list[CheckPost]:
    """All or none. Each comes under the name that a refusal calls it by, such as “Row 3”."""
    project, added = admin.project, []
    with locked_queue(project):
        for place, each in texts.items():
            try:
                fields = {"use": each.use, "reason": each.reason, "subject": each.subject}
                answers = _answers_by_id(project, each.answers)
                added.append(_store(project, None, each.text, answers=answers, **fields))
            except Refusal as refusal:
                raise Refusal(f"{place}: {refusal} Nothing was added.") from None
        log_action(project, admin, "add_check", f"Added check or practice posts: {len(added)}")
    return added


def remove_check(admin: Annotator, check_id: int) -> None:
    """The scores that it gave stay as they are."""
    with locked_queue(admin.project):
        if admin.project.check_posts.filter(pk=check_id).delete()[0]:
            log_action(admin.project, admin, "remove_check", "Removed a check or practice post")


def confirm_check(admin: Annotator, check_id: int) -> None:
    """Its answers are still right after a recoding."""
    if admin.project.check_posts.filter(pk=check_id, is_outdated=True).update(is_outdated=False):
        log_action(admin.project, admin, "add_check", "Confirmed a check or practice post")


def blank_state(project: Project, check: CheckPost) -> PostState:
    """The post as if nobody had answered it. It must never be saved."""
    if check.post_id:
        state = find_state(project, check.post_id)
        return PostState(project, state.row, state.questions, [], {})
    post = Post(project=project, text=check.text, subject=check.subject)
    topics = project.questions.filter(kind=TOPIC, pk__in=check.answers)
    phrases = list(topics.values_list("phrase", flat=True)) if project.has_topics else []
    post.topics = PostTopics(post=post, frozen=phrases, candidates={})
    return PostState(project, QueueRow(post=post), post_questions(project, [post], [])[0], [], {})


def right_answers(
    project: Project, check: CheckPost, questions: Mapping[int, Question] | None = None
) -> dict[str, str]:
    """By today's keys and values, without those that the scheme no longer has."""
    questions = questions or load_questions(project, Q(pk__in=check.answers))
    right, gates = {}, {}
    for pk, given in check.answers.items():
        if (own := questions.get(int(pk))) and not own.root.is_retired:
            value = present_value(project, own.root, given)
            if value in project.describe(own.root).values:
                right[own.root.key], gates[own.root.key] = value, own.root.gate
    return {key: value for key, value in right.items() if not shut_by(key, gates, right)}


def _store(project: Project, post: Post | None, text: str, **fields: object) -> CheckPost:
    """The same post again replaces the first."""
    if not post and not 0 < len(text.strip()) <= TEXT_LENGTH:
        raise Refusal(f"A post needs 1 to {TEXT_LENGTH:,} characters of text.")
    if len(str(fields["reason"])) > REASON_LENGTH:
        raise Refusal(f"A reason can have up to {REASON_LENGTH:,} characters.")
    # Those who have seen it must not be judged by its new answers.
    for old in project.check_posts.filter(post=post, text=text):
        if old.answers != fields["answers"]:
            old.delete()
    fields["is_outdated"] = False
    check, is_new = project.check_posts.update_or_create(post=post, text=text, defaults=fields)
    if is_new and project.check_posts.count() > MOST_CHECKS:
        raise Refusal(f"A project can have up to {MOST_CHECKS} check and practice posts.")
    return check


def _answers_by_id(project: Project, answers: Mapping[str, str]) -> dict[str, str]:
    if not answers:
        raise Refusal("It has no right answer.")
    asked = project.questions.filter(is_retired=False, merged_into=None).exclude(kind=TOPIC)
    questions, gates, found = {it.key: it for it in asked}, load_codebook(project).gates, {}
    for key, value in answers.items():
        phrase = topic_phrase(name_of(key))
        if traits_of(key).is_per_post and project.has_topics and 0 < len(phrase) <= NAME_LENGTH:
            questions[key] = ensure_topics(project, [phrase])[phrase]
        if key not in questions:
            raise Refusal(f"The project does not ask “{key}”.")
        if value not in (values := project.describe(questions[key]).values):
            raise Refusal(f"“{value}” is not an answer to “{key}”. Use {', '.join(values)}.")
        refuse_if_shut(key, gates, answers)
        found[str(questions[key].pk)] = value
    return found
