"""A settled post becomes an example in the guidelines."""

import re

from django.utils.text import Truncator

from annotator.agreement.rounds import settled_answers
from annotator.corpus.models import Post
from annotator.labelling.versions import QUOTATION
from annotator.projects.models import Annotator, Question
from annotator.setup.configuration import set_guidelines
from annotator.setup.revising import Meaning, revising
from ml.refusal import Refusal
from ml.scheme_file import GUIDELINES_LENGTH

HEADING = "## Examples"
QUOTED_LENGTH = 1000
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#]|^[-+]|(?<=\d)[.)](?= )")


def add_example(admin: Annotator, post: Post, question: Question, reason: str = "") -> None:
    """It shows what the codebook meant all along, so no answer is set aside.

    It takes the place of an example that gives the post another answer.
    """
    project = admin.project
    if post.is_test:
        raise Refusal("A test post cannot be an example, since models may read the guidelines.")
    with revising(admin, Meaning(changes_meaning=False)):
        project.refresh_from_db()
        if not (value := settled_answers(project, [post.pk]).get((post.pk, question.pk))):
            raise Refusal(f"Settle the post {post.key} first.")
        if is_example(project.guidelines, post, question, value):
            return
        text = project.guidelines
        new = f"{_example(post, question, value)} {_plain(reason)}".rstrip()
        if old := find_example(text, post, question):
            text = text.replace(old, new)
        else:
            text = "\n\n".join(filter(None, [text.rstrip(), HEADING * (HEADING not in text), new]))
        if len(text) > GUIDELINES_LENGTH:
            raise Refusal(f"The guidelines would pass {GUIDELINES_LENGTH:,} characters.")
        set_guidelines(admin, text)


def is_example(guidelines: str, post: Post, question: Question, value: str) -> bool:
    return _example(post, question, value) in guidelines


def find_example(guidelines: str, post: Post, question: Question) -> str:
    """With whatever answer and reason it has. Empty if there is none."""
    found = re.search(re.escape(_opening(post, question)) + ".*", guidelines)
    return found[0] if found else ""


def _example(post: Post, question: Question, value: str) -> str:
    return f"{_opening(post, question)}{_plain(value)}.**"


def _opening(post: Post, question: Question) -> str:
    text = _plain(Truncator(post.text).chars(QUOTED_LENGTH))
    quotation = QUOTATION.format(text=text, key=_plain(post.key))
    return f"{quotation}\n\n**{_plain(question.name or question.kind)}: "


def _plain(text: str) -> str:
    """On one line, and as it is once the Markdown is rendered."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
