"""The action log: who changed what."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet

from annotator.projects.models import Action, Annotator, Project

THE_APP = "Stanceloop"


def log_action(
    project: Project, actor: Annotator | None, kind: str, summary: str, **details: Any
) -> Action:
    """Record a change. Without an actor, it came from a command or from the app itself."""
    return Action.objects.create(
        project=project,
        actor=actor.name if actor else THE_APP,
        kind=kind,
        summary=summary,
        details=details,
    )


def search_log(project: Project, words: str = "") -> QuerySet[Action]:
    """The actions that hold these words, or whose actor does, newest first."""
    found = Q(actor__icontains=words) | Q(summary__icontains=words)
    return project.actions.filter(found).order_by("-id")


def setting_history(
    project: Project, words: str, now: Any, read: Callable[[str], Any]
) -> Callable[[datetime], Any]:
    """A number or a list at any time: what its next change in the log changed it from."""
    value = r"none|[\d.e-]+|“.*?”"
    pattern = re.compile(f"Changed {words} from ({value}) to (?:{value})")
    log = project.actions.filter(kind="change_setting").order_by("id")
    changes = [(it.created_at, found[1]) for it in log if (found := pattern.fullmatch(it.summary))]
    return lambda when: next((read(old) for time, old in changes if time > when), now)
