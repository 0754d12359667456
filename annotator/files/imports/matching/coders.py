"""A sheet with a column for each annotator: `coder1`, `coder2`, or `stance_ann`, `frame_ann`."""

import re
from collections.abc import Callable, Sequence

from annotator.files.layout import TAGS, fixed_questions, fold
from ml.codebook import Codebook
from ml.questions import STANCE, TAG, group_of, name_of, traits_of

CODER = re.compile(r"annotator|coder|rater|worker|judge|label+er")
NUMBERED_CODER = re.compile(rf"({CODER.pattern}) ?(\d+|[a-z])")
# Such a column holds what the annotators' answers came to, or a model's, and nobody's own.
NOT_A_CODER = re.compile(
    r"\b(gold|major|final|consens|adjudic|agree|resolv|true|truth|pred|model|llm|gpt|auto|column )"
)


def questions(codebook: Codebook) -> list[str]:
    """Those that fill a column each. A set's answers share one."""
    return [key for key in fixed_questions(codebook) if not traits_of(key).is_set]


def find(
    columns: Sequence[str], codebook: Codebook, fits: Callable[[str, str], bool], by_any_name: bool
) -> dict[str, tuple[str, str]]:
    """Each annotator's column, with its question and the annotator's name.

    Among posts, other columns may hold the same words, so only a name like `coder2` counts there.
    """
    keys = questions(codebook) + [TAGS] * codebook.asks(TAG)
    found = {}
    for column in columns:
        if NOT_A_CODER.search(fold(column)) or not (by_any_name or CODER.search(fold(column))):
            continue
        named = [(key, rest) for key in keys if (rest := _without(name_of(key) or key, column))]
        fitting = [
            (key, name)
            for key, name in named or [(key, column) for key in keys]
            if fits(column, group_of(key))
        ]
        if not fitting and by_any_name and NUMBERED_CODER.fullmatch(fold(column)):
            fitting = [(key, column) for key in keys]  # its unknown codes can then be mapped
        if len(fitting) == 1 or (fitting and fitting[0][0] == STANCE):
            found[column] = fitting[0]
    is_sure = len(found) > 1 or (by_any_name and any(CODER.search(fold(each)) for each in found))
    return found if is_sure else {}


def _without(question: str, column: str) -> str:
    """What is left of a column's name, if the question's stands at its start or its end."""
    name = r"[\s_]".join(map(re.escape, fold(question).split()))
    found = re.fullmatch(rf"{name}(?:[\W_]+|(?=\d))(.+?)\W*|(.+?)[\W_]+{name}\W*", column, re.I)
    return (found[1] or found[2]) if found else ""
