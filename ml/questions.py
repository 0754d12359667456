"""The one shape of every label: a scheme turns a post into questions that describe themselves.

A question's **key** is `stance`, or its kind and name, as in `topic:gun control`. Its **group**
holds the questions that share its values, and that are shown, modelled and scored with it: all
topics, all targets or all tags. The stance and each choice are a group of one, named by its key.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ml.text.languages import ENGLISH

STANCE = "stance"
TOPIC = "topic"
TARGET = "target"
TAG = "tag"
CHOICE = "choice"
# The kinds whose values are preset. Each is also the name of its group.
KINDS = (STANCE, TOPIC, TARGET, TAG)

SIDES = ("for", "against", "none")
OPINIONS = ("support", "oppose", "neutral")
PRESENCE = ("yes", "no")

# The keys of other questions, each with the answers that let a post through. All must hold.
Gate = Mapping[str, tuple[str, ...]]


def question_key(kind: str, name: str = "") -> str:
    """Spell a question as files and models do: `stance`, or `topic:gun control`."""
    return STANCE if kind == STANCE else f"{kind}:{name}"


def kind_of(key: str) -> str:
    return key.partition(":")[0]


def name_of(key: str) -> str:
    return key.partition(":")[2]


def group_of(key: str) -> str:
    """The group of a question. A group's own name gives that group."""
    return key if kind_of(key) == CHOICE else kind_of(key)


@dataclass(frozen=True)
class Traits:
    """The part of a question's description that no project can change, so its key tells it."""

    noun: str = "Question"
    title: str = ""  # of its group, unless that goes by the question's name
    is_single: bool = False  # it is a group of its own
    has_own_values: bool = False  # and not its kind's
    is_per_post: bool = False  # only some posts have it, and the scheme does not list it
    is_set: bool = False  # its group's answers on a post are the set of those that are `yes`
    is_opinion: bool = False  # it is for or against a thing, and `neutral` says neither

    def is_telling(self, *values: str | None) -> bool:
        """Whether any of these answers is worth a mention. Most of a set is absent from a post."""
        return not self.is_set or PRESENCE[0] in values


_TRAITS = {
    STANCE: Traits("Stance", "Stance", is_single=True),
    TOPIC: Traits("Topic", "Topics", is_per_post=True, is_opinion=True),
    TARGET: Traits("Target", "Targets", is_opinion=True),
    TAG: Traits("Tag", "Tags", is_set=True),
    CHOICE: Traits(is_single=True, has_own_values=True),
}


def traits_of(key: str) -> Traits:
    """Of a question or a group. A key that someone made up has none."""
    return _TRAITS.get(kind_of(key)) or Traits()


def pool_of(key: str) -> str:
    """What a question is counted and learnt with: itself, or its group if few posts have it."""
    return group_of(key) if traits_of(key).is_per_post else key


@dataclass(frozen=True)
class Description:
    """What the questions of one group ask in one project."""

    # Each value with its sentence, which may be empty, in the order of every probability vector.
    sentences: Mapping[str, str]
    text: str = ""  # a choice's wording
    ordered: bool = False
    gate: Gate = field(default_factory=dict)

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(self.sentences)


_PRESETS = {
    TOPIC: Description(dict.fromkeys(OPINIONS, "")),
    TARGET: Description(dict.fromkeys(OPINIONS, "")),
    TAG: Description(dict.fromkeys(PRESENCE, "")),
}


@dataclass(frozen=True)
class Scheme:
    """What a project asks. `sides` and `tags` map each name to the sentence that describes it."""

    sides: Mapping[str, str] = field(default_factory=dict)
    targets: tuple[str, ...] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    has_topics: bool = False
    choices: Mapping[str, Description] = field(default_factory=dict)  # by name
    stance_gate: Gate = field(default_factory=dict)
    language: str = ENGLISH  # of the posts, in ISO 639-1

    @property
    def groups(self) -> list[str]:
        """The groups that the project asks."""
        choices = (question_key(CHOICE, name) for name in self.choices)
        return [*filter(self.asks, KINDS), *choices]

    def describe(self, key: str) -> Description:
        """The description of a question or of a group."""
        if key == STANCE:
            sides = {side: self.sides[side] for side in SIDES if side in self.sides}
            return Description(sides, gate=self.stance_gate)
        return self.choices[name_of(key)] if kind_of(key) == CHOICE else _PRESETS[kind_of(key)]

    def values(self, kind: str) -> tuple[str, ...]:
        """The values of a group or a question, in the order of every array of probabilities."""
        return self.describe(kind).values

    def asks(self, kind: str) -> bool:
        return self.has_topics if kind == TOPIC else bool(self.questions(kind))

    def questions(self, kind: str, topics: Iterable[str] = ()) -> list[str]:
        """The keys of one group, on a post with these topics. Gates are not looked at."""
        if kind_of(kind) == CHOICE:
            return [kind] if name_of(kind) in self.choices else []
        names = {
            STANCE: [""] if self.sides else [],
            TOPIC: topics,
            TARGET: self.targets,
            TAG: self.tags,
        }[kind]
        return [question_key(kind, name) for name in names]

    @property
    def gates(self) -> dict[str, Gate]:
        """The gate of each question that has one."""
        return {group: gate for group in self.groups if (gate := self.describe(group).gate)}


def gate_words(gate: Gate) -> str:
    """A gate as people read it: “relevant” is yes, and “frame” is cost or safety."""
    conditions = (f"“{name_of(key) or key}” is {' or '.join(own)}" for key, own in gate.items())
    return ", and ".join(conditions)
