"""Reading a language model's reply. Only a listed value is an answer."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

_END_OF_THOUGHTS = "</think>"  # a chat template may hold the opening tag
_DRESSING = " \t\r\n\"'`*_.!“”‘’。"


@dataclass(frozen=True)
class ReplyToken:
    text: str
    logprob: float
    rivals: Mapping[str, float]  # the likeliest tokens at its place, with their log-probabilities


def read_value(reply: str, values: Sequence[str]) -> str | None:
    """Letter case, quotes and a full stop are forgiven. Any other word makes it no answer."""
    reply = reply.rpartition(_END_OF_THOUGHTS)[2].strip()
    if reply in values:
        return reply
    found = [value for value in values if _bare(value) == _bare(reply) != ""]
    return found[0] if len(found) == 1 else None


def read_probability(
    tokens: Sequence[ReplyToken], value: str, values: Sequence[str]
) -> float | None:
    """The value's share of what the model gave to any listed value."""
    thoughts, end, _ = "".join(it.text for it in tokens).rpartition(_END_OF_THOUGHTS)
    starts = accumulate((len(it.text) for it in tokens), initial=0)
    said = [it for it, start in zip(tokens, starts, strict=False) if start >= len(thoughts + end)]
    if not _bare("".join(it.text for it in said)).startswith(_bare(value)):
        return None  # they are those of thoughts that the server took out of the reply
    words = [it for it in said if _bare(it.text)]
    if not words or value not in (begun := _begun_by(words[0].text, values)):
        return None
    if len(begun) > 1:  # the first token does not tell it from the others
        return math.exp(min(sum(it.logprob for it in words), 0))
    mass = dict.fromkeys(values, 0.0)
    for text, logprob in {**words[0].rivals, words[0].text: words[0].logprob}.items():
        for each in (begun := _begun_by(text, values)):
            mass[each] += math.exp(min(logprob, 0)) / len(begun)
    own, total = mass[value], sum(mass.values())
    if not total > 0:
        return None
    return own / total if words[0].rivals else own


def _begun_by(token: str, values: Sequence[str]) -> list[str]:
    return [value for value in values if _bare(token) and _bare(value).startswith(_bare(token))]


def _bare(text: str) -> str:
    return text.strip(_DRESSING).casefold()
