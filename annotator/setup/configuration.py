"""Changing a project's settings and guidelines in mid-study."""

from typing import Any

from django.db import transaction

from annotator.corpus.models import PostTopics
from annotator.corpus.topics import lacks_key_topics
from annotator.labelling.models import Answer
from annotator.labelling.queue import locked_queue
from annotator.labelling.selection import follow_selection
from annotator.labelling.tasks import refresh_queue, reparse_posts
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from annotator.setup.codebook import check_questions, drop_question
from ml.questions import STANCE, TOPIC
from ml.refusal import Refusal
from ml.text.languages import ENGLISH, language_names

# Each setting as the log names it.
SETTINGS = {
    "title": "the title",
    "language": "the language",
    "sides": "the sides",
    "has_topics": "asking about topics",
    "top_topics": "the most topics in a post",
    "min_posts": "the fewest posts for a topic",
    "annotators_per_post": "annotators per post",
    "overlap_setting": "the share of posts with several annotators",
    "break_ties": "asking one more at a tie",
    "consensus": "the consensus",
    "test_share": "the test share",
    "ask_imported": "asking imported questions",
    "selection": "the choice of posts",
    "model_preset": "the models",
    "reads_in_eight_bits": "reading in eight bits",
    "show_suggestions": "suggestions",
    "shown_columns": "the columns that annotators see",
    "retrain_every": "the posts between runs",
}
CHANGE_THE_WORK = {
    *("has_topics", "top_topics", "min_posts", "ask_imported"),
    *("annotators_per_post", "overlap_setting", "break_ties"),
}


def change_settings(admin: Annotator, **values: Any) -> None:
    """Set any of `SETTINGS`, to values that have the right type and range."""
    if (code := values.get("language", ENGLISH)) not in language_names():
        raise Refusal(f"“{code}” is not a language's ISO 639-1 code, as “de” is for German.")
    if "overlap_share" in values:
        values["overlap_setting"] = values.pop("overlap_share")
    with locked_queue(admin.project):
        project = Project.objects.get(pk=admin.project_id)
        lacked_topics = lacks_key_topics(project)
        if values.get("model_preset", project.model_preset) != project.model_preset:
            values["reads_in_eight_bits"] = True  # the posts are read again in any case
        before = {name: old for name in values if (old := getattr(project, name)) != values[name]}
        for name, old in before.items():
            setattr(project, name, values[name])
            summary = f"Changed {SETTINGS[name]} from {_words(old)} to {_words(values[name])}"
            log_action(project, admin, "change_setting", summary)
        changed = set(before)
        if "overlap_setting" in changed:
            changed ^= {"overlap_setting", "overlap_share", "is_overlap_auto"}
        project.save(update_fields=changed)
        _refuse_losses(project, before)
        if lacked_topics and "min_posts" in before:
            # The posts that were handed out meanwhile would otherwise stay without topics.
            PostTopics.objects.filter(post__project=project, frozen=[]).update(frozen=None)
        _follow(project, before)
    admin.project.refresh_from_db()


@transaction.atomic
def set_guidelines(admin: Annotator, text: str) -> None:
    project = admin.project
    if text != project.guidelines:
        summary = "Edited the guidelines"
        log_action(project, admin, "edit_guidelines", summary, before=project.guidelines)
        project.guidelines = text
        project.save(update_fields=["guidelines"])


def _refuse_losses(project: Project, before: dict[str, Any]) -> None:
    answers = Answer.objects.filter(question__project=project)
    if "test_share" in before and project.posts.exists():
        raise Refusal("The test posts were set aside at import, so their share cannot change.")
    for side in sorted(before.get("sides", {}).keys() - project.sides.keys()):
        if answers.filter(question__kind=STANCE, value=side).exists():
            raise Refusal(f"Posts have the stance “{side}”, so it cannot go. You can reword it.")
    if before.get("has_topics") and answers.filter(question__kind=TOPIC).exists():
        raise Refusal("Topics have answers, so they cannot be turned off. You can hide some.")
    if project.has_codebook or "has_topics" in before:
        check_questions(project)


def _follow(project: Project, before: dict[str, Any]) -> None:
    """Bring the questions and the queue into line with the new settings."""
    if before.get("has_topics"):
        project.questions.filter(is_pinned=True).update(is_pinned=False)
    stance = project.questions.filter(kind=STANCE).first()
    if stance and not project.sides:
        drop_question(stance)
    elif project.sides and not stance:
        project.questions.create(kind=STANCE)
    if "language" in before or ("has_topics" in before and project.has_topics):
        reparse_posts(project)
    if before.keys() & CHANGE_THE_WORK or bool(stance) != bool(project.sides):
        refresh_queue(project)
    elif before.keys() & {"sides", "selection", "consensus"}:
        project.mark_changed()
    if "selection" in before:
        follow_selection(project)


def _words(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return ", ".join(map(_words, value)) or "none"
    if isinstance(value, dict):
        return ", ".join(f"{side} “{sentence}”" for side, sentence in value.items()) or "none"
    return f"“{value}”" if isinstance(value, str) else str(value)
