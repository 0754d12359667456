"""Real parses for the tests of the science, from the one parser that the test process loads."""

from functools import cache

from annotator.corpus.parsing import _parser


@cache
def parse(text):
    return next(_parser().parse([text]))
