"""What a study asks: a list of questions, each with its values, their sentences and its gate."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from ml.questions import (
    CHOICE,
    KINDS,
    STANCE,
    TAG,
    TARGET,
    TOPIC,
    Description,
    Gate,
    describe_preset,
    describe_stance,
    kind_of,
    question_key,
)
from ml.refusal import Refusal
from ml.text.languages import ENGLISH

_LISTING_ORDER = (STANCE, CHOICE, TARGET, TAG)


@dataclass(frozen=True)
class Codebook:
    """Topics are not listed, since each post has its own."""

    listed: tuple[Description, ...] = ()  # the stance, choices, targets, then tags
    has_topics: bool = False
    language: str = ENGLISH  # of the posts, in ISO 639-1
    # The key of the question that the study is for, if someone has said. No model depends on it.
    chosen_focus: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        in_order = sorted(self.listed, key=lambda it: _LISTING_ORDER.index(kind_of(it.key)))
        object.__setattr__(self, "listed", tuple(in_order))

    @cached_property
    def _by_key(self) -> dict[str, Description]:
        return {it.key: it for it in self.listed}

    @cached_property
    def _by_group(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for it in self.listed:
            keys.setdefault(it.group, []).append(it.key)
        return keys

    @property
    def keys(self) -> list[str]:
        return [it.key for it in self.listed]

    @property
    def groups(self) -> list[str]:
        """The groups that are asked: the stance, topics, targets, tags, then each choice."""
        return [*filter(self.asks, KINDS), *(it.key for it in self.of_kind(CHOICE))]

    @property
    def gates(self) -> dict[str, Gate]:
        """The gate of each question that has one."""
        return {it.key: it.gate for it in self.listed if it.gate}

    @property
    def focus(self) -> Description | None:
        """The question that the study is for: by default, the first that is no other's gate."""
        if chosen := self._by_key.get(self.chosen_focus):
            return chosen
        gates = {key for gate in self.gates.values() for key in gate}
        return next((it for it in self.listed if it.key not in gates), None)

    def focused_on(self, name: str) -> Self:
        """By a question's key or its name. An empty one means the default."""
        wanted = name.strip().casefold()
        found = [it.key for it in self.listed if wanted == it.key.casefold()]
        found += [it.key for it in self.listed if wanted and wanted == it.name.casefold()]
        if wanted and not found:
            known = f"The questions are: {', '.join(self.keys)}." if self.keys else "Leave it out."
            raise Refusal(f"The focus “{name}” is no question that every post has. {known}")
        return replace(self, chosen_focus=next(iter(found), ""))

    def of_kind(self, kind: str) -> list[Description]:
        return [it for it in self.listed if kind_of(it.key) == kind]

    def names(self, kind: str) -> list[str]:
        """Of the choices, the targets or the tags."""
        return [it.name for it in self.of_kind(kind)]

    def describe(self, key: str) -> Description:
        """Of a question or a group. Only a choice has to be listed."""
        if key in self._by_key or kind_of(key) == CHOICE:
            return self._by_key[key]
        return describe_stance({}) if key == STANCE else describe_preset(key)

    def values(self, key: str) -> tuple[str, ...]:
        """The values of a question or a group, in the order of every array of probabilities."""
        return self.describe(key).values

    def asks(self, group: str) -> bool:
        return self.has_topics if group == TOPIC else group in self._by_group

    def questions(self, group: str, topics: Iterable[str] = ()) -> list[str]:
        """The keys of one group, on a post with these topics. Gates are not looked at."""
        if group == TOPIC:
            return [question_key(TOPIC, name) for name in topics]
        return list(self._by_group.get(group, ()))

    def to_json(self) -> dict[str, Any]:
        """The stored form, which is equal to what a database gives back."""
        questions = [
            {
                "key": it.key,
                # Pairs, because PostgreSQL reorders an object's keys and models rely on the order.
                "sentences": [list(pair) for pair in it.sentences.items()],
                "text": it.text,
                "ordered": it.ordered,
                "gate": {key: list(values) for key, values in it.gate.items()},
            }
            | ({"scores": dict(it.scores)} if it.has_own_scores else {})
            for it in self.listed
        ]
        return {"questions": questions, "has_topics": self.has_topics, "language": self.language}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        listed = tuple(
            Description(
                it["key"],
                dict(it["sentences"]),
                it["text"],
                it["ordered"],
                {key: tuple(values) for key, values in it["gate"].items()},
                it.get("scores", {}),
            )
            for it in stored["questions"]
        )
        return cls(listed, stored["has_topics"], stored["language"])
