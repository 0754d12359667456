"""The one shape of every label: a scheme turns a post into questions, each with fixed values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

STANCE = "stance"
TOPIC = "topic"
TARGET = "target"
TAG = "tag"
KINDS = (STANCE, TOPIC, TARGET, TAG)

SIDES = ("for", "against", "none")
OPINIONS = ("support", "oppose", "neutral")
PRESENCE = ("yes", "no")


def question_key(kind: str, name: str = "") -> str:
    """Spell a question as files and models do: `stance`, or `topic:gun control`."""
    return STANCE if kind == STANCE else f"{kind}:{name}"


def kind_of(key: str) -> str:
    return key.partition(":")[0]


def name_of(key: str) -> str:
    return key.partition(":")[2]


@dataclass(frozen=True)
class Scheme:
    """What a project asks. `sides` and `tags` map each name to the sentence that describes it."""

    sides: Mapping[str, str] = field(default_factory=dict)
    targets: tuple[str, ...] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    has_topics: bool = False

    def values(self, kind: str) -> tuple[str, ...]:
        """The values of a kind of question, in the order of every array of probabilities."""
        if kind == STANCE:
            return tuple(side for side in SIDES if side in self.sides)
        return PRESENCE if kind == TAG else OPINIONS

    def asks(self, kind: str) -> bool:
        return self.has_topics if kind == TOPIC else bool(self.questions(kind))

    def questions(self, kind: str, topics: Iterable[str] = ()) -> list[str]:
        """The keys of one kind that are asked of a post with these topics."""
        names = {
            STANCE: [""] if self.sides else [],
            TOPIC: topics,
            TARGET: self.targets,
            TAG: self.tags,
        }[kind]
        return [question_key(kind, name) for name in names]
