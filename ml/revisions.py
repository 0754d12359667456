"""How one version of a codebook differs from the one before."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from ml.codebook import Codebook
from ml.questions import STANCE, Description, gate_words

GUIDELINES = "the guidelines"
KEPT, REMOVED, ADDED = "kept", "removed", "added"
# Comparing takes the square of the length, so longer passages are shown replaced as a whole.
MOST_WORDS = 2000


@dataclass(frozen=True)
class Difference:
    """One question, or the guidelines, in words. A side is empty where it was not there."""

    subject: str
    before: str
    after: str

    @property
    def pieces(self) -> list[tuple[str, str]]:
        """The changed lines, in stretches that were `KEPT`, `REMOVED` or `ADDED`."""
        old, new = (f"{it}\n".splitlines(True) if it else [] for it in (self.before, self.after))
        return [
            piece
            for change, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes()
            if change != "equal"
            for piece in _compare_words("".join(old[a:b]), "".join(new[c:d]))
            if piece[1]
        ]


def differences(
    before: Codebook, after: Codebook, guidelines: tuple[str, str] = ("", "")
) -> list[Difference]:
    old, new = ({it.key: it for it in each.listed} for each in (before, after))
    gone, come = old.keys() - new.keys(), new.keys() - old.keys()
    if len(gone) == len(come) == 1 and old[min(gone)].values == new[min(come)].values:
        old[min(come)] = old.pop(min(gone))  # it was renamed, or reads best that way
    found = [
        Difference(subject_of(it), _words(old.get(key)), _words(new.get(key)))
        for key, it in (old | new).items()
    ]
    found.append(Difference("the key topics", *("Asked" * it.has_topics for it in (before, after))))
    return [it for it in [*found, Difference(GUIDELINES, *guidelines)] if it.before != it.after]


def may_change_meaning(before: Description, after: Description) -> bool:
    """Whether an answer might now be another. A name counts only where no sentence explains it."""
    if (before.text or before.name) != (after.text or after.name):
        return True
    renamed = {it for value, it in before.sentences.items() if it and value not in after.sentences}
    return any(
        sentence != before.sentences[value]
        if value in before.sentences
        else sentence not in renamed
        for value, sentence in after.sentences.items()
    )


def subject_of(question: Description) -> str:
    return "the stance" if question.key == STANCE else f"“{question.name}”"


def _words(question: Description | None) -> str:
    if question is None:
        return ""
    lines = [": ".join(filter(None, [question.name or question.kind, question.text]))]
    if question.traits.is_single:
        lines += [": ".join(filter(None, pair)) for pair in question.sentences.items()]
    if question.ordered:
        lines.append(f"A scale: {', '.join(f'{it} = {n:g}' for it, n in question.scores.items())}")
    if question.gate:
        lines.append(f"Only if {gate_words(question.gate)}")
    return "\n".join(lines)


def _compare_words(before: str, after: str) -> Iterator[tuple[str, str]]:
    old, new = (re.findall(r"\n|[^\S\n]+|\S+[^\S\n]*", it) for it in (before, after))
    matcher = SequenceMatcher(None, old, new)
    if len(old) + len(new) > MOST_WORDS or matcher.ratio() < 0.4:
        yield from [(REMOVED, before), (ADDED, after)]
        return
    for change, a, b, c, d in matcher.get_opcodes():
        yield KEPT if change == "equal" else REMOVED, "".join(old[a:b])
        yield ADDED, "".join(new[c:d]) * (change != "equal")
