"""The action log: who changed what."""

from typing import Any

from django.db.models import Q, QuerySet

from annotator.projects.models import Action, Annotator, Project


def log_action(
    project: Project, actor: Annotator | None, kind: str, summary: str, **details: Any
) -> Action:
    """Record a change. Without an actor, it came from a command or from the app itself."""
    return Action.objects.create(
        project=project,
        actor=actor.name if actor else "Stanceloop",
        kind=kind,
        summary=summary,
        details=details,
    )


def search_log(project: Project, words: str = "") -> QuerySet[Action]:
    """The actions that hold these words, or whose actor does, newest first."""
    found = Q(actor__icontains=words) | Q(summary__icontains=words)
    return project.actions.filter(found).order_by("-id")
