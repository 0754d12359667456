"""How the inference model reads a draft of a question, with no help from any label."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ml.codebook import Codebook
from ml.data import ParsedPost
from ml.models.base import Context
from ml.models.entail.model import Entail
from ml.questions import Description

POSTS_AT_ONCE = 8


def read_draft(
    draft: Description, posts: Sequence[ParsedPost], context: Context, report: Callable[[int], None]
) -> np.ndarray:
    """Each post's probabilities. `report` is told how many posts are read."""
    codebook = Codebook((replace(draft, gate={}),), language=context.codebook.language)
    model = Entail(draft.group, replace(context, codebook=codebook))
    for done in range(0, len(posts), POSTS_AT_ONCE):
        report(done)
        model.encode(posts[done : done + POSTS_AT_ONCE])
    model.survey(posts)
    model.fit([])
    return np.array([it[draft.key] for it in model.predict(posts)])
