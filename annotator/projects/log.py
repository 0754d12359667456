"""The action log: who changed what."""

from typing import Any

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
