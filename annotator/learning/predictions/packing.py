"""Copying each question's predictions into one array.

A large corpus has a million of them. As rows, they would take a page seconds to read.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from django.db import connection
from django.db.models import Count, Exists, Max, Min, OuterRef, QuerySet

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import BULK, Job
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue
from annotator.core.rows import query
from annotator.core.transactions import write_transaction
from annotator.corpus.models import Post
from annotator.labelling.queue import locked_queue
from annotator.learning.aiming import aim_queue
from annotator.learning.models import (
    HeldOutAnswer,
    PackedAnswers,
    PredictedAnswer,
    PredictedPost,
    Run,
    Schedule,
)
from annotator.learning.outside.borrowing import finish_answers
from annotator.learning.outside.live import SUFFIX
from annotator.learning.vectors import FLOAT, reordered
from annotator.projects.models import Project, Question
from ml.text.batching import sized_batches

# Stored in one transaction. Most topics have few answers, and the stance has one for every post.
QUESTIONS_AT_ONCE = 100
ANSWERS_AT_ONCE = 100_000


class Row(NamedTuple):
    """A `PredictedAnswer`, with its vectors left as bytes."""

    run: int
    post: int
    value: str
    probability: float
    model: str
    is_fast: bool
    fast: bytes | None
    own: bytes  # before any outside answers were stacked in


# A row's last three fields as they were out of fold, by a question's id and a text's hash.
OutOfFold = dict[tuple[int, str | None], Sequence[Any]]


def packing_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=pack_predictions.name)


def request_packing(project: Project) -> None:
    enqueue(pack_predictions, project, key=pack_predictions.name)


def finish_packing(project: Project) -> None:
    """Bring what the estimates read up to date, in this process."""
    finish_answers(project)
    if Schedule.objects.filter(project=project, needs_packing=True).exists():
        request_packing(project)
    finish_jobs(packing_jobs(project))


@job_kind("pack_predictions", BULK)
def pack_predictions(progress: Progress) -> None:
    """A whole pack stays until the next run has one, since no estimate can use a mix of runs."""
    project = progress.project
    Schedule.note(project, needs_packing=False)
    own = PackedAnswers.objects.filter(question__project=project)
    found = PredictedPost.objects.filter(run__project=project).aggregate(
        posts=Count("pk"), oldest=Min("run"), newest=Max("run")
    )
    is_mixed = found["oldest"] != found["newest"]
    if is_mixed and own.filter(is_whole=True).exists():
        return
    is_whole = not is_mixed and found["posts"] == Post.objects.visible(project).count()
    whole_run = found["newest"] if is_whole else None
    predicted = project.questions.filter(
        Exists(PredictedAnswer.objects.filter(question=OuterRef("pk")))
    )
    sizes = {question: question.size for question in predicted.annotate(size=Count("predicted"))}
    copies, load_run = _training_copies(project), cache(_load_run)
    own.exclude(question__in=predicted).delete()
    done, has_fast = 0, False
    for batch in sized_batches(sizes, QUESTIONS_AT_ONCE, ANSWERS_AT_ONCE, sizes.__getitem__):
        progress.report("Summing up the predictions", done, len(sizes))
        packs = [_pack(project, it, load_run, copies, whole_run) for it in batch]
        if whole_run and not all(it.is_whole for it in packs):
            return  # a newer run has begun to predict, and will ask for its own
        _store(packs, project)
        done, has_fast = done + len(batch), has_fast or any(it.is_fast for it in packs)
    Schedule.note(project, has_fast_answers=has_fast, packed_run=whole_run)
    if whole_run:
        aim_queue(project)


def _training_copies(project: Project) -> dict[int, str]:
    """The text's hash for each training post, and for each post with the same text as one."""
    trained_on = HeldOutAnswer.objects.filter(run__project=project, is_test=False)
    rows = project.queue_rows.filter(group__in=trained_on.values("post__group"))
    return dict(rows.values_list("post", "group"))


def _load_run(pk: int) -> tuple[Run, OutOfFold]:
    run, out_of_fold = Run.objects.defer("report_json").get(pk=pk), OutOfFold()
    columns = ("question", "post__group", "is_fast", "fast_probabilities", "probabilities")
    held_out = run.held_out.filter(is_test=False).values_list(*columns)
    with connection.cursor() as cursor:  # which leaves each vector as its bytes
        cursor.execute(*held_out.query.sql_with_params())
        out_of_fold.update(((asked, text), it) for asked, text, *it in cursor.fetchall())
    return run, out_of_fold


def _pack(
    project: Project,
    question: Question,
    load_run: Callable[[int], tuple[Run, OutOfFold]],
    copies: Mapping[int, str],
    whole_run: int | None,
) -> PackedAnswers:
    found = query(
        "SELECT run_id, post_id, value, probability, model, is_fast, fast_probabilities, "
        "COALESCE(unstacked, probabilities) FROM training_predictedanswer "
        "JOIN training_predictedpost USING (post_id) WHERE question_id = ?",
        question.pk,
    )
    rows = list(map(Row._make, found))
    runs = {row.run for row in rows}
    pack = PackedAnswers(
        question=question,
        values=list(project.describe(question).values),
        posts=len(rows),
        answered_by=Counter(row.model.removesuffix(SUFFIX) for row in rows),
        is_whole=whole_run is not None and runs <= {whole_run},
        is_fast=any(row.is_fast for row in rows),
    )
    parts = [
        _records(pack, *load_run(pk), [row for row in rows if row.run == pk], copies) for pk in runs
    ]
    records = np.concatenate([np.empty(0, pack.record), *parts])
    pack.content = records[np.argsort(records["post"])].tobytes()
    return pack


def _records(
    pack: PackedAnswers,
    run: Run,
    out_of_fold: OutOfFold,
    rows: Sequence[Row],
    copies: Mapping[int, str],
) -> np.ndarray:
    """One run's answers, with the out-of-fold probabilities on the texts that it learnt from."""
    _, posts, values, chances, *_ = zip(*rows, strict=True)
    sources = (out_of_fold.get((pack.pk, copies.get(row.post)), row[-3:]) for row in rows)
    is_fast, fast, best = zip(*sources, strict=True)

    def table(cells: Iterable[bytes]) -> np.ndarray:
        found = np.frombuffer(b"".join(cells), FLOAT).reshape(len(rows), -1)
        return reordered(found, run.values(pack.question), pack.values)

    places = {value: place for place, value in enumerate(pack.values)}
    records = np.empty(len(rows), pack.record)
    records["post"], records["value"] = posts, [places.get(value, -1) for value in values]
    records["probability"] = np.where(records["value"] < 0, np.nan, chances)
    records["is_fast"] = is_fast
    records["probabilities"] = table(best)
    if pack.is_fast:
        records["fast_probabilities"] = table(it or own for it, own in zip(fast, best, strict=True))
    return records


def _store(packs: Sequence[PackedAnswers], project: Project) -> None:
    """Questions are deleted under the queue's lock, so their rows are made under it.

    A large pack comes alone, and is filled in without that lock: PostgreSQL takes seconds over it.
    """
    empty = {"posts": 0, "answered_by": {}, "is_whole": False, "is_fast": False, "content": b""}
    with locked_queue(project):
        new = project.questions.filter(pk__in=[pack.pk for pack in packs], packed=None)
        PackedAnswers.objects.bulk_create(PackedAnswers(question=it, **empty) for it in new)
    with write_transaction() if len(packs) == 1 else locked_queue(project):
        for pack in packs:
            filled = {name: getattr(pack, name) for name in ("values", *empty)}
            PackedAnswers.objects.filter(pk=pack.pk).update(**filled)
