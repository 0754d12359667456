"""A project's codebook and settings, as the scheme that would make it again."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from annotator.projects.creating import RENAMED
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.questions import CHOICE, STANCE, TAG, TARGET, Description, name_of
from ml.scheme_file import SchemeFile


def scheme_of(project: Project) -> dict[str, Any]:
    """With a scheme file's keys. Those that would be empty are left out."""
    codebook, stance = load_codebook(project), {}
    if codebook.asks(STANCE):
        asked = codebook.describe(STANCE)
        stance = {**asked.sentences, **_filled({"only_if": only_if(asked.gate)})}
    own = {
        "aim": project.aim,
        "models": project.model_preset,
        "overlap_share": project.overlap_setting,
        "focus": codebook.chosen_focus,
        "targets": codebook.names(TARGET),
        "stance": stance,
        "topics": {"top": project.top_topics, "min_posts": project.min_posts},
        "tags": {it.name: it.text for it in codebook.of_kind(TAG)},
        "choices": {it.name: _choice(it) for it in codebook.of_kind(CHOICE)},
    }
    keys = [key for key in SchemeFile.model_fields if key != "topics" or project.has_topics]
    return _filled({key: own[key] if key in RENAMED else getattr(project, key) for key in keys})


def scheme_text(project: Project) -> str:
    scheme = scheme_of(project)
    if "\n" in project.guidelines and "\r" not in project.guidelines:
        scheme["guidelines"] = tomlkit.string(project.guidelines, multiline=True)
    return tomlkit.dumps(scheme)


def only_if(gate: Mapping[str, Any]) -> dict[str, Any]:
    """A gate as a scheme writes it, by names and not by keys."""
    return {name_of(key) or key: list(values) for key, values in gate.items()}


def _choice(choice: Description) -> dict[str, Any]:
    has_sentences = any(choice.sentences.values())
    return _filled(
        {
            "text": choice.text,
            "ordered": choice.ordered or None,
            "values": dict(choice.sentences) if has_sentences else list(choice.values),
            "scores": dict(choice.scores) if choice.has_own_scores else None,
            "only_if": only_if(choice.gate),
        }
    )


def _filled(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value not in (None, "", [], {})}
