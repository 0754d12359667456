"""The hypotheses that the inference model tests on a post, made from the scheme's sentences."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ml.codebook import Codebook
from ml.data import ParsedPost
from ml.models.entail import KINDS
from ml.questions import CHOICE, STANCE, Description, kind_of, name_of
from ml.readers.outputs import TextPair

# For each value, in the order of `Codebook.values`, its wordings. One that has none, or is left off
# the end, is what remains when no other is entailed.
Wordings = tuple[tuple[str, ...], ...]

BELIEF = re.compile(r"The author\b.*?\b(?:thinks|believes|argues) (?:that )?(?!of |about |in )(.+)")
FIRST_CLAUSE = re.compile(r"(The author .+?),? and (?:thinks|believes|argues) ")
ATTITUDE = re.compile(r"The author (?:(supports|favou?rs|is for)|opposes|is against) (.+?)\.?")
YES_OR_NO = re.compile(
    r"(is|are|was|were|does|do|did|has|have|can|would|will) "
    r"((?:the|this) \w+|this|it|they|there) (.+?)\??",
    re.IGNORECASE,
)
NAMES_OF_A_POST = ("post", "tweet", "comment", "message", "reply", "this", "it")
# Values that only say that no other applies.
REMAINDERS = {"no", "other", "none", "neither", "neutral", "unclear", "unsure", "unknown", "n/a"}


def wordings(codebook: Codebook, question: str) -> Wordings:
    """`neutral` has none: it is what remains when neither opinion is entailed."""
    if question == STANCE:
        return tuple(map(_side, codebook.describe(STANCE).sentences.values()))
    if kind_of(question) == CHOICE:
        return _choice(codebook.describe(question))
    name = name_of(question)
    return (f"The author supports {name}.",), (f"The author opposes {name}.",)


def entailed_groups(codebook: Codebook) -> list[str]:
    return [group for group in codebook.groups if kind_of(group) in KINDS]


def pairs_of(post: ParsedPost, codebook: Codebook, groups: Iterable[str]) -> list[TextPair]:
    topics = [topic.name for topic in post.topics]
    return [
        TextPair(post.text, hypothesis)
        for group in groups
        for question in codebook.questions(group, topics)
        for value in wordings(codebook, question)
        for hypothesis in value
    ]


def _choice(choice: Description) -> Wordings:
    found = tuple(
        _side(sentence) if sentence else _unworded(choice.text, value)
        for value, sentence in choice.sentences.items()
    )
    # A bare scale says nothing before there are labels. Reading the question still gives features.
    return found if any(found) else ((choice.text or "How much?",),) * len(found)


def _unworded(question: str, value: str) -> tuple[str, ...]:
    """For a value without a sentence, from its name and the question's wording."""
    words = value.replace("_", " ").lower()
    if words in REMAINDERS or not any(map(str.isalpha, words)):
        return ()
    answered = f"{question} {words.capitalize()}.".strip()
    if words != "yes":
        return f"This text is about {words}.", answered
    if found := YES_OR_NO.fullmatch(question):
        # The inference model takes the post for the speaker, and knows it as a text.
        subject = "This text" if found[2].lower().endswith(NAMES_OF_A_POST) else found[2]
        return (f"{subject.capitalize()} {found[1].lower()} {found[3]}.",)
    return (answered,)


@lru_cache
def _side(sentence: str) -> tuple[str, ...]:
    """The side's sentence, and the claim that it reports, since a post speaks of no author.

    What the sentence says before that claim is asked apart too: a post seldom shows both.
    """
    if found := BELIEF.fullmatch(sentence):
        claim = found[1]
    elif found := ATTITUDE.fullmatch(sentence):
        claim = f"{found[2]} is {'good' if found[1] else 'bad'}."
    else:
        return (sentence,)
    before = [f"{found[1]}."] if (found := FIRST_CLAUSE.match(sentence)) else []
    return sentence, claim[0].upper() + claim[1:], *before
