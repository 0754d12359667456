"""How a model describes itself. Pages read this, so it imports no model library."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reading:
    """An encoder's pass over a post, which a model needs before it can take that post."""

    setting: str  # the entry of a run's settings that names the encoder
    seconds_a_post: float  # roughly, with the default encoder on two cores
    # A slow reading covers the corpus in the background. Any other, only the labelled posts.
    is_slow: bool = False


@dataclass(frozen=True)
class ModelSpec:
    name: str  # in commands, files and stored runs
    path: str  # `module:Class`, imported when the model is first needed
    title: str
    description: str  # a few words, for a table or a methods paragraph
    kinds: tuple[str, ...] = ()  # of the questions that it competes for
    reads: Reading | None = None
    cites: str = ""
    # Instead of a path: the model that it takes for each kind. Such a system can only be forced.
    parts: Mapping[str, str] = field(default_factory=dict)
    english_parts: str = ""  # what it has to do without in another language
