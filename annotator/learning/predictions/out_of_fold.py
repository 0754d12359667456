"""A run's answers on the posts that it learnt from, as it would have given them otherwise."""

from collections.abc import Collection, Iterable
from typing import Any

from annotator.corpus.models import Post
from annotator.learning.models import PredictedAnswer, Run
from annotator.learning.outside.live import SUFFIX, stack_predictions
from annotator.learning.outside.votes import ready_models
from ml.data import ModelOutput, Prediction
from ml.gates import shut_by

_COLUMNS = ("question", "value", "probabilities", "unstacked", "model")


def out_of_fold_predictions(run: Run, post_ids: Collection[int]) -> dict[int, Prediction]:
    """For those of these posts whose text is a training post's. A shut gate leaves no answer."""
    groups = dict(Post.objects.filter(pk__in=post_ids).values_list("id", "group"))
    held_out = run.held_out.filter(is_test=False, post__group__in=set(groups.values()))
    by_text = _outputs(run, held_out.values_list("post__group", *_COLUMNS))
    ids = [pk for pk, group in groups.items() if group in by_text]
    # A question that a post has no label for taught nothing, but its gate may have.
    live = _outputs(
        run, PredictedAnswer.objects.filter(post__in=ids).values_list("post", *_COLUMNS)
    )
    own = [
        {key: by_text[groups[pk]].get(key, it) for key, it in live.get(pk, {}).items()}
        for pk in ids
    ]
    stacked, found = stack_predictions(run, ready_models(run.project), ids, own), {}
    for pk, answers in zip(ids, stacked, strict=True):
        values = {key: it.value for key, it in answers.items()}
        found[pk] = {
            key: it for key, it in answers.items() if not shut_by(key, run.codebook.gates, values)
        }
    return found


def _outputs(run: Run, rows: Iterable[tuple[Any, ...]]) -> dict[Any, Prediction]:
    """Our own model's answers, before any gate, by the rows' first cell."""
    found: dict[Any, Prediction] = {}
    for post, question, value, probabilities, unstacked, model in rows:
        if key := run.question_keys.get(question):
            own = probabilities if unstacked is None else unstacked
            value = value or run.codebook.values(key)[own.argmax()]
            found.setdefault(post, {})[key] = ModelOutput(value, own, model.removesuffix(SUFFIX))
    return found
