"""Hiding, merging, renaming and adding topics. No answer is lost, so all of it can be undone.

A change is a list of edits to the topics' rows. The log keeps them, and undoing reverses each.
"""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import TypeAdapter

from annotator.core.errors import Conflict
from annotator.corpus.models import PostTopics
from annotator.corpus.phrases import is_in_corpus
from annotator.labelling.queue import locked_queue, refresh_posts
from annotator.labelling.tasks import refresh_queue
from annotator.projects.log import log_action
from annotator.projects.models import Action, Annotator, Project, Question
from annotator.projects.questions import ensure_topics
from annotator.setup.renaming import release_name
from ml.questions import TOPIC, topic_phrase
from ml.refusal import Refusal
from ml.scheme_file import NAME_LENGTH

CURATE, ADD_TO_POST = "curate_topics", "add_post_topic"
LATER_CHANGE = "“{}” was changed again since. Undo the later change first."


class Edit(NamedTuple):
    """Topics go by phrase, which outlives a rename and an archive. Merged into none is ""."""

    phrase: str
    field: Literal["name", "is_retired", "is_pinned", "merged_into"]
    before: str | bool
    after: str | bool


def set_hidden(admin: Annotator, phrases: Collection[str], is_hidden: bool) -> Action | None:
    """A hidden topic, with its synonyms, is not asked, and its answers are set aside."""
    with locked_queue(admin.project):
        topics = [each for each in _roots(admin.project, phrases) if each.is_retired != is_hidden]
        edits = [Edit(each.phrase, "is_retired", not is_hidden, is_hidden) for each in topics]
        return _record(admin, f"{'Hid' if is_hidden else 'Brought back'} {_names(topics)}", edits)


def merge_topics(admin: Annotator, phrases: Collection[str]) -> Action | None:
    """Ask and count these topics as one, under the name of the first."""
    project = admin.project
    with locked_queue(project):
        root, *others = _roots(project, phrases)
        if not others:
            raise Refusal("Choose at least two different topics to merge.")
        _refuse_hidden([root, *others])
        synonyms = project.questions.filter(merged_into__in=others).select_related("merged_into")
        edits = [
            Edit(each.phrase, "merged_into", _read(each, "merged_into"), root.phrase)
            for each in [*synonyms, *others]
        ]
        return _record(admin, f"Merged {_names(others)} into “{root.name}”", edits)


def split_topic(admin: Annotator, phrase: str) -> Action | None:
    """Take one synonym out of a merge, with the answers that were given on it."""
    with locked_queue(admin.project):
        [topic] = _topics(admin.project, [phrase])
        edits = [Edit(topic.phrase, "merged_into", _read(topic, "merged_into"), "")]
        return _record(admin, f"Split “{topic.name}” from “{topic.root.name}”", edits)


def rename_topic(admin: Annotator, phrase: str, name: str) -> Action | None:
    with locked_queue(admin.project):
        [topic], name = _topics(admin.project, [phrase]), _spell(name)
        edits = [Edit(topic.phrase, "name", topic.name, name)]
        return _record(admin, f"Renamed “{topic.name}” to “{name}”", edits)


def set_pinned(admin: Annotator, words: str, is_pinned: bool) -> Action | None:
    """Ask about a phrase in every post that holds it, whether or not the extractor would."""
    project, phrase = admin.project, _spell(words)
    if is_pinned and not is_in_corpus(project, phrase):
        raise Refusal(f"No post holds “{phrase}”. Type it as the posts spell it.")
    with locked_queue(project):
        topic = ensure_topics(project, [phrase])[phrase]
        if is_pinned:
            _refuse_hidden([topic.root])
        summary = "Added “{}” to" if is_pinned else "Stopped adding “{}” to"
        edits = [Edit(topic.phrase, "is_pinned", topic.is_pinned, is_pinned)]
        return _record(admin, f"{summary.format(topic.name)} every post that holds it", edits)


def topic_changes(project: Project) -> QuerySet[Action]:
    """What admins and annotators did to the topics, newest first."""
    return project.actions.filter(kind__in=[CURATE, ADD_TO_POST]).order_by("-id")


def set_undone(admin: Annotator, action: Action, is_undone: bool) -> None:
    """Undo one of `topic_changes`, or redo it. Asking twice does it once."""
    project = admin.project
    with locked_queue(project):
        row = topic_changes(project).filter(pk=action.pk, undone_at__isnull=is_undone)
        if not row.update(undone_at=timezone.now() if is_undone else None):
            return
        if action.kind == ADD_TO_POST:
            _set_withdrawn(project, action.details["post"], action.details["phrase"], is_undone)
        else:
            edits = TypeAdapter(list[Edit]).validate_python(action.details["edits"])
            backwards = [each._replace(before=each.after, after=each.before) for each in edits]
            _apply(admin, backwards if is_undone else edits)
        kind, verb = ("undo", "Undid") if is_undone else ("redo", "Redid")
        log_action(project, admin, kind, f"{verb}: {action.summary}")


def _record(admin: Annotator, summary: str, edits: list[Edit]) -> Action | None:
    edits = [edit for edit in edits if edit.before != edit.after]
    if not edits:
        return None
    _apply(admin, edits)
    return log_action(admin.project, admin, CURATE, summary, edits=edits)


def _apply(admin: Annotator, edits: list[Edit]) -> None:
    project = admin.project
    roots = {str(edit.after) for edit in edits if edit.field == "merged_into" and edit.after}
    topics = ensure_topics(project, roots | {edit.phrase for edit in edits})
    for phrase, field, before, after in edits:
        topic = topics[phrase]
        if _read(topic, field) != before:
            raise Conflict(LATER_CHANGE.format(topic.name))
        if field == "name":
            _check_name(project, topic, str(after))
        setattr(topic, field, topics.get(str(after)) if field == "merged_into" else after)
        topic.save(update_fields=[field])
        if field == "name":
            release_name(admin, topic, str(before))
    if chained := project.questions.filter(merged_into__merged_into__isnull=False).first():
        raise Conflict(LATER_CHANGE.format(chained.root.name))
    if all(edit.field == "name" for edit in edits):
        project.mark_changed()
    else:
        refresh_queue(project)


def _read(topic: Question, field: str) -> str | bool:
    if field == "merged_into":
        return topic.merged_into.phrase if topic.merged_into else ""
    return getattr(topic, field)


def _set_withdrawn(project: Project, post_key: str, phrase: str, is_withdrawn: bool) -> None:
    row = PostTopics.objects.get(post__project=project, post__key=post_key)
    own, others = {ensure_topics(project, [phrase])[phrase].pk}, set(row.withdrawn or ())
    row.withdrawn = sorted(others | own if is_withdrawn else others - own) or None
    row.save(update_fields=["withdrawn"])
    refresh_posts(project, [row.post_id])
    project.mark_changed()


def _topics(project: Project, words: Collection[str]) -> list[Question]:
    """The topics with these phrases or names. One that was never asked gets its row now."""
    phrases = list(dict.fromkeys(map(_spell, words)))
    if not phrases:
        raise Refusal("Choose a topic first.")
    known = set(project.frequencies.filter(phrase__in=phrases).values_list("phrase", flat=True))
    rows = project.questions.filter(Q(phrase__in=phrases) | Q(name__in=phrases), kind=TOPIC)
    for phrase in sorted(set(phrases) - known.union(*rows.values_list("phrase", "name"))):
        raise Refusal(f"There is no topic “{phrase}”. Add the phrase first.")
    return list(ensure_topics(project, phrases).values())


def _roots(project: Project, phrases: Collection[str]) -> list[Question]:
    return list(dict.fromkeys(topic.root for topic in _topics(project, phrases)))


def _spell(words: str) -> str:
    phrase = topic_phrase(words)
    if not 0 < len(phrase) <= NAME_LENGTH or "\x00" in phrase:
        raise Refusal(f"A topic needs 1 to {NAME_LENGTH} printable characters.")
    return phrase


def _check_name(project: Project, topic: Question, name: str) -> None:
    """A topic answers to its name too, so it may not take another's name or phrase."""
    others = project.questions.filter(Q(name=name) | Q(phrase=name), kind=TOPIC)
    common = project.frequencies.filter(phrase=name, posts__gte=project.min_posts)
    if others.exclude(pk=topic.pk).exists() or (name != topic.phrase and common.exists()):
        raise Refusal(f"“{name}” is a topic already. Merge the two, or choose another name.")


def _refuse_hidden(topics: Iterable[Question]) -> None:
    if hidden := [topic for topic in topics if topic.is_retired]:
        raise Refusal(f"“{hidden[0].name}” is hidden. Bring it back first.")


def _names(topics: Iterable[Question]) -> str:
    return ", ".join(f"“{topic.name}”" for topic in topics)
