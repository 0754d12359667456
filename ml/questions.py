"""The one shape of every label: a post is asked questions that describe themselves.

A question's **key** is `stance`, or its kind and name, as in `topic:gun control`. Its **group**
holds the questions that share its values, and that are shown, modelled and scored with it: all
topics, all targets or all tags. The stance and each choice are a group of one, named by its key.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from ml.refusal import Refusal
from ml.scales import score_values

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
    is_per_post: bool = False  # only some posts have it, and the codebook does not list it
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
    """What one question asks in one project."""

    key: str
    # Each value with its sentence, which may be empty, in the order of every probability vector.
    sentences: Mapping[str, str]
    text: str = ""  # a choice's wording, or a tag's sentence
    ordered: bool = False
    gate: Gate = field(default_factory=dict)
    # Of an ordered choice's values. One that has none, such as “don't know”, is off the scale.
    scores: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = {it: self.scores[it] for it in self.sentences if it in self.scores}
        scores = (given or score_values(self.values)) if self.ordered else {}
        object.__setattr__(self, "scores", scores)

    @property
    def points(self) -> tuple[float, ...]:
        """Each value's score, or NaN. Empty unless the values are a scale."""
        return tuple(self.scores.get(it, math.nan) for it in self.values if self.ordered)

    @property
    def has_own_scores(self) -> bool:
        """Whether they are other than its values alone would give."""
        return self.ordered and self.scores != score_values(self.values)

    @property
    def name(self) -> str:
        return name_of(self.key)

    @property
    def group(self) -> str:
        return group_of(self.key)

    @property
    def kind(self) -> str:
        return kind_of(self.key)

    @property
    def traits(self) -> Traits:
        return traits_of(self.key)

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(self.sentences)

    def find_value(self, name: str) -> str:
        for value in (it for it in self.values if it.casefold() == name.strip().casefold()):
            return value
        raise Refusal(f"“{name}” is no answer to {self.key}. Choose {' or '.join(self.values)}.")


def describe_stance(sides: Mapping[str, str], gate: Gate | None = None) -> Description:
    """`sides` has each side's sentence, in any order."""
    sentences = {side: sides[side] for side in SIDES if side in sides}
    return Description(STANCE, sentences, gate=gate or {})


_PRESET_VALUES = {TOPIC: OPINIONS, TARGET: OPINIONS, TAG: PRESENCE}


def describe_preset(key: str, text: str = "") -> Description:
    """A topic, a target or a tag, whose values are the same in every project."""
    return Description(key, dict.fromkeys(_PRESET_VALUES[kind_of(key)], ""), text)


def gate_words(gate: Gate) -> str:
    """A gate as people read it: “relevant” is yes, and “frame” is cost or safety."""
    conditions = (f"“{name_of(key) or key}” is {' or '.join(own)}" for key, own in gate.items())
    return ", and ".join(conditions)


def topic_phrase(words: str) -> str:
    """Spell a topic that a person typed as the extractor would: lower case, single spaces."""
    return " ".join(words.lower().split())
