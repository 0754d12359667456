"""Topics and key topics (Hasan and Ng, 2012, sections 4.1.1 and 4.2)."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ml.text.languages import ENGLISH, UNSPACED
from ml.text.noun_phrases import phrase_name, phrase_runs
from ml.text.parses import Parse, TaggedToken

LONGEST_NAME = 100  # characters; anything longer is a pasted list or address, not a topic
WORD = re.compile(r"#?\w[\w'’.-]*")
# Links, handles and the mark of a retweet. The tokeniser splits some of them into plain nouns.
ADDRESS = re.compile(
    r"""(?:https?://|www\.)\S+
    | (?<![\w.-])[\w.-]+\.(?:(?:com|org|net|gov|edu|io|ly|co|uk|social)\b|[a-z]{2,}/)\S*
    | (?<![\w.+-])[\w.+-]*@[\w.@-]+
    | (?<!\w)/?[ur]/[\w-]+
    | \bRT\b""",
    re.VERBOSE | re.IGNORECASE,
)
# Every address has one of these, and most posts have none. This is much quicker to look for.
ADDRESS_SIGN = re.compile(r"[@/]|\.[a-z]|www\.|rt\b(?<!\wrt)", re.IGNORECASE)
LETTERS = {"ADJ": "a", "NOUN": "n", "PROPN": "n"}
RUN = re.compile("a+n*|n+")
# Nouns whose lemma is another word in spaCy's English pipelines, as “taxis” is for “taxes”.
SINGULARS = {
    **{word: word[:-2] for word in ("taxes", "ashes", "crosses", "lenses", "masses")},
    **{word: word[:-1] for word in ("arses", "axes", "bases", "ellipses", "synapses", "syringes")},
    **{word: word for word in ("clothes", "data", "media", "riches", "species", "specimen")},
    **{word: word for word in ("economics", "electronics", "ethics", "eugenics", "genetics")},
    **{word: word for word in ("logistics", "mathematics", "physics", "politics", "robotics")},
}
SEVERAL_WORDS = re.compile(f" |[{UNSPACED}]{{3}}")


def find_topics(parse: Parse) -> dict[str, list[tuple[int, int]]]:
    """Map each topic of a post to the code-point spans where it occurs."""
    spans: dict[str, list[tuple[int, int]]] = {}
    for name, run in _mentions(parse):
        if len(name) <= LONGEST_NAME:
            spans.setdefault(name, []).append(_span(parse.tokens[run.start : run.stop]))
    return spans


def _mentions(parse: Parse) -> Iterator[tuple[str, range]]:
    tokens = parse.tokens
    if parse.language == ENGLISH:
        yield from ((topic_name(tokens[it.start : it.stop]), it) for it in topic_runs(parse))
        return
    for run in phrase_runs(parse, _address_offsets(parse)):
        # A single character is a particle or an initial far more often than a topic.
        if len(name := phrase_name(tokens[run.start : run.stop], parse.language)) > 1:
            yield name, run


def resolve_overlaps(
    spans: Mapping[str, Sequence[Sequence[int]]], frequencies: Mapping[str, int], min_posts: int
) -> dict[str, int]:
    """How often each common phrase occurs, counting only one where several overlap.

    For other languages than English, whose phrases are found inside one another. A phrase of
    several words goes before a single word, then the more common one, then the longer.
    """

    def rank(name: str) -> tuple[bool, int, int, str]:
        return not SEVERAL_WORDS.search(name), -frequencies[name], -len(name), name

    counts: Counter[str] = Counter()
    taken: set[int] = set()
    for name in sorted((it for it in spans if frequencies.get(it, 0) >= min_posts), key=rank):
        for start, end in spans[name]:
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                counts[name] += 1
    return dict(counts)


def key_topics(
    counts: Mapping[str, int], frequencies: Mapping[str, int], posts: int, top: int, min_posts: int
) -> list[str]:
    """Rank a post's topics by TF-IDF, then keep those of the top that are common enough.

    `counts` says how often each topic occurs in the post, and `frequencies` in how many of the
    project's `posts` it does.
    """

    def rank(name: str) -> tuple[float, str]:
        return -counts[name] * math.log(max(posts, 1) / max(frequencies.get(name, 0), 1)), name

    best = sorted(counts, key=rank)[:top]
    return [name for name in best if frequencies.get(name, 0) >= min_posts]


def topic_runs(parse: Parse) -> Iterator[range]:
    """Yield the token indexes of each longest run of adjectives, if any, and then nouns."""
    # The tagger calls emoji, percent signs and web addresses nouns.
    in_address = _address_offsets(parse)
    shape = "".join(
        [
            LETTERS[t.pos]
            if t.pos in LETTERS and WORD.fullmatch(t.text) and t.start not in in_address
            else "-"
            for t in parse.tokens
        ]
    )
    for sentence in parse.sentences:
        for match in RUN.finditer(shape, sentence.start, sentence.stop):
            if match[0].endswith("n"):
                yield range(*match.span())


def _address_offsets(parse: Parse) -> set[int]:
    text = ""
    for token in parse.tokens:
        text += " " * (token.start - len(text)) + token.text
    if not ADDRESS_SIGN.search(text):
        return set()
    return {offset for match in ADDRESS.finditer(text) for offset in range(*match.span())}


def topic_name(words: Sequence[TaggedToken]) -> str:
    return " ".join([*(word.text for word in words[:-1]), _singular(words[-1])]).lower()


def _singular(word: TaggedToken) -> str:
    return SINGULARS.get(word.text.lower(), word.lemma.lower())


def find_phrase(parse: Parse, phrase: str) -> list[range]:
    """Find the tokens that spell a phrase, in any letter case, its last word in any inflection.

    This finds a topic inside a longer one too, and a phrase that a person added.
    """
    if parse.language != ENGLISH:
        if "mentions" not in parse.memo:
            parse.memo["mentions"] = list(_mentions(parse))
        if named := [run for name, run in parse.memo["mentions"] if name == phrase]:
            return named
    wanted = "".join(phrase.lower().split())
    found = []
    for start in _by_initial(parse).get(wanted[:1], ()):
        first = parse.tokens[start]
        if not wanted.startswith(first.text.lower()) and wanted not in (
            first.lemma.lower(),
            _singular(first),
        ):
            continue
        spelt = ""
        for stop in range(start, len(parse.tokens)):
            token = parse.tokens[stop]
            lemmas = spelt + token.lemma.lower(), spelt + _singular(token)
            if wanted in (*lemmas, spelt := spelt + token.text.lower()):
                found.append(range(start, stop + 1))
                break
            if not wanted.startswith(spelt):
                break
    return found


def _by_initial(parse: Parse) -> dict[str, list[int]]:
    """The tokens whose text or lemma starts with each letter, in lower case."""
    if "initials" not in parse.memo:
        found = parse.memo["initials"] = defaultdict(list)
        for index, token in enumerate(parse.tokens):
            found[initial := token.text.lower()[:1]].append(index)
            if token.lemma != token.text and (other := token.lemma.lower()[:1]) != initial:
                found[other].append(index)
    return parse.memo["initials"]


def _span(words: Sequence[TaggedToken]) -> tuple[int, int]:
    return words[0].start, words[-1].start + len(words[-1].text)
