"""Predicting texts that are not in the corpus."""

from collections.abc import Sequence
from typing import Any

from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import BULK, Job
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue
from annotator.corpus.models import Post, PostTopics
from annotator.corpus.parsing import lazy_parses
from annotator.corpus.split import text_group
from annotator.corpus.topics import find_candidates
from annotator.labelling.questions import post_questions
from annotator.learning.models import Run
from annotator.learning.predictions.staleness import live_run
from annotator.learning.runs.examples import AskedPost, model_posts
from annotator.projects.models import Project
from ml.data import Prediction, behind_shut_gates
from ml.refusal import Refusal

MOST_TEXTS = 200
LONGEST_TEXT = 20_000  # characters
ENCODED_TEXTS = 20  # the slow encoder reads this many; a longer list goes to the fast model


def request_texts(project: Project, texts: Sequence[str]) -> Job:
    """The job's result has the live run's id, and for each text its answers."""
    _require_run(project)
    if not 0 < len(texts) <= MOST_TEXTS:
        raise Refusal(f"Give 1 to {MOST_TEXTS} texts at a time; these are {len(texts):,}.")
    for number, text in enumerate(texts, 1):
        if not text.strip():
            raise Refusal(f"Text {number} is empty.")
        if len(text) > LONGEST_TEXT:
            raise Refusal(f"Text {number} is longer than {LONGEST_TEXT:,} characters.")
        if "\0" in text:
            raise Refusal(f"Text {number} holds a null character, so it is not plain text.")
    return enqueue(predict_texts, project, texts=list(texts))


@job_kind("predict_texts", BULK)
def predict_texts(progress: Progress, texts: list[str]) -> dict[str, Any]:
    from annotator.learning.predictions.predicting import predict

    project = progress.project
    run = _require_run(project)
    progress.report("Parsing the texts")
    posts = [
        Post(pk=-n, project=project, text=text, group=text_group(text))
        for n, text in enumerate(texts, 1)
    ]
    for post, parse in zip(posts, lazy_parses(project, texts), strict=True):
        post.topics = PostTopics(candidates=find_candidates(parse) if project.has_topics else {})
    asked = [
        AskedPost.of(post, questions, run.question_keys)
        for post, questions in zip(posts, post_questions(project, posts, []), strict=True)
    ]
    progress.report("Predicting")
    predictions = predict(run, model_posts(asked), encode=len(texts) <= ENCODED_TEXTS)
    described = [_describe(run, *pair) for pair in zip(asked, predictions, strict=True)]
    return {"run": run.pk, "texts": described}


def _require_run(project: Project) -> Run:
    if run := live_run(project):
        return run
    raise Refusal("There is no model yet. Label some posts and retrain first.")


def _describe(run: Run, post: AskedPost, prediction: Prediction) -> dict[str, Any]:
    answers, shut = [], behind_shut_gates(run.codebook.gates, prediction)
    for key, asked in post.questions.items():
        if key not in shut and (answer := prediction.get(key)):
            values = run.codebook.values(key)
            answers.append(
                {
                    "question": asked.key,
                    "value": answer.value,
                    "probability": answer.probability(values),
                    "probabilities": dict(zip(values, answer.probabilities.tolist(), strict=True)),
                    "model": answer.model,
                    "before_ilp": answer.before_ilp,
                    "spans": asked.spans,
                }
            )
    return {"text": post.post.text, "answers": answers}
