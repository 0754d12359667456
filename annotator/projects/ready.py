"""Codebooks to start from, as the new codebook's form would hold them."""

from collections.abc import Mapping
from typing import Any

READY = {
    "stance": "A stance",
    "relevance": "Relevance and stance",
    "topics": "Stance and key topics",
}


def ready_codebook(name: str, subject: str) -> dict[str, Any]:
    """`subject` is what the debate is about. The model reads sentences of this form best."""
    subject = " ".join(subject.split()).rstrip(".?!")
    if name not in READY or not subject:
        return {}
    stance = {
        "side_for": f"The author supports {subject}.",
        "side_against": f"The author opposes {subject}.",
        "side_none": f"The author takes no side on {subject}.",
    }
    relevant = {"name": "relevant", "text": f"Is the post about {subject}?", "values": "yes\nno"}
    more: Mapping[str, dict[str, Any]] = {
        "relevance": {"choices": [relevant], "gate": "choices-0", "gate_values": ["yes"]},
        "topics": {"has_topics": True},
    }
    return stance | more.get(name, {})
