"""What a search overlooks: the marks and letter forms that writers use or leave out at will."""

import re

# Arabic's vowel signs and stretching line, and Hebrew's points.
MARKS = "[\u064b-\u065f\u0670\u0640\u05b0-\u05bd\u05c1\u05c2\u05c7]"
# Alef with or without a hamza, the forms of yeh, teh marbuta and kaf, and Russian's yo.
ALIKE = {letter: group for group in ("اأإآٱ", "يىیئ", "هة", "كک", "وؤ", "еёЕЁ") for letter in group}
_MAY_HAVE_MARKS = re.compile("[\u05d0-\u05ea\u0621-\u06d3]")


def varies(term: str) -> bool:
    return bool(_MAY_HAVE_MARKS.search(term)) or not ALIKE.keys().isdisjoint(term)


def pattern(term: str) -> str:
    """A regular expression for each spelling of a word or phrase. PostgreSQL reads it too."""
    return "".join(
        (r"\s+" if it == " " else f"[{ALIKE[it]}]" if it in ALIKE else re.escape(it))
        + f"{MARKS}*" * bool(_MAY_HAVE_MARKS.match(it))
        for it in _unmarked(term)
    )


def outline(term: str, one: str, many: str) -> str:
    """With wildcards wherever the spellings differ, for a database's faster LIKE."""
    return "".join(
        (many if it == " " else one if it in ALIKE else it) + many * bool(_MAY_HAVE_MARKS.match(it))
        for it in _unmarked(term)
    )


def _unmarked(term: str) -> str:
    return re.sub(MARKS, "", term) or term
