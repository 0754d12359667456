"""The tables that hold a model's answers: predictions, and the wide table."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
from django.db.models import Q

from annotator.core.errors import Conflict
from annotator.corpus.models import Post
from annotator.files import layout
from annotator.files.exports.tables import ExportTable, PostColumns, post_batches
from annotator.files.exports.writers import Cell
from annotator.labelling.consensus import read_units
from annotator.labelling.models import Annotation
from annotator.learning.models import PredictedAnswer, Run
from annotator.learning.predictions.out_of_fold import out_of_fold_predictions
from annotator.learning.predictions.staleness import current_run, live_run
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook, load_questions
from annotator.results.study import load_study
from ml.questions import OPINIONS, name_of, traits_of
from ml.study import Study

# For each post's id: each question's key with its value, probability and model.
Predicted = dict[int, dict[str, tuple[str, float, str]]]
DIGITS = 6
NOT_ASKED = "(not asked)"


def _predicted(run: Run, post_ids: Collection[int], keys: dict[int, str]) -> Predicted:
    """`keys` remembers the questions from one batch to the next. Those not asked stay empty."""
    # Without the range, PostgreSQL would read the whole table for each batch.
    ends = min(post_ids, default=0), max(post_ids, default=0)
    answers = PredictedAnswer.objects.filter(post__in=post_ids, post__id__range=ends)
    columns = ("post", "question", "value", "probability", "model")
    rows = list(answers.exclude(value="").order_by("post", "question").values_list(*columns))
    if not Run.objects.filter(pk=run.pk, is_live=True).exists():
        raise Conflict("A new run went live during the download. Download it again.")
    if unknown := {row[1] for row in rows} - keys.keys():
        for pk, question in load_questions(run.project, Q(pk__in=unknown)).items():
            keys[pk] = "" if question.is_retired or question.merged_into_id else question.key
    found: Predicted = {}
    for post_id, question_id, value, probability, model in rows:
        if key := keys[question_id]:
            found.setdefault(post_id, {})[key] = (value, round(probability, DIGITS), model)
    return found


def predictions_table(project: Project, pseudonyms: bool) -> ExportTable:
    run, posts = current_run(project), Post.objects.visible(project)

    def rows() -> Iterator[list[Cell]]:
        keys: dict[int, str] = {}
        for batch in post_batches(posts, "key"):
            for pk, answers in _predicted(run, batch.keys(), keys).items():
                for key, answer in answers.items():
                    yield [batch[pk][0], key, *answer, run.pk]

    return ExportTable(
        [layout.ID, layout.QUESTION, layout.VALUE, "probability", "model", "run"], rows()
    )


def _out_of_fold(run: Run, post_ids: Collection[int], keys: dict[int, str]) -> Predicted:
    """A model is nearly always right where it learnt, which would mislead a correction."""
    found = _predicted(run, post_ids, keys)
    for pk, answers in out_of_fold_predictions(run, post_ids).items():
        found[pk] = {}
        for known, it in answers.items():
            if key := keys.get(run.question_ids[known], known):
                probability = it.probability(run.codebook.values(known))
                found[pk][key] = it.value, round(probability, DIGITS), it.model
    return found


def _sample_columns(study: Study, key: str, has_run: bool) -> Iterator[tuple[str, np.ndarray]]:
    """What someone needs for an estimate of their own, with a cell for each post."""
    evidence, question = study.evidence(key), study.codebook.describe(key)
    sampled = np.full(len(study.posts), "", object)
    sampled[evidence.rows[evidence.is_sampled]] = [
        "|".join(np.compress(row == row.max(), question.values)) if row.any() else NOT_ASKED
        for row in evidence.answers[evidence.is_sampled]
    ]
    yield f"chance:{key}", evidence.design.chances
    yield f"sampled:{key}", sampled
    if has_run:
        known = study.predictions(key)
        table = study.posts.spread(known.posts, known.uniform.astype(float), np.nan).round(DIGITS)
        for value, column in zip(question.values, table.T, strict=True):
            if question.traits.is_telling(value):
                yield f"probability:{key}={value}", column


def _without_nan(cells: np.ndarray) -> list[Cell]:
    return [it if it == it else None for it in cells.tolist()]


def wide_table(project: Project, pseudonyms: bool) -> ExportTable:
    """A row for each post: its consensus, its place in the sample and any run's prediction."""
    codebook, columns = load_codebook(project), PostColumns(project)
    asked = layout.fixed_questions(codebook)
    opinions = OPINIONS if codebook.has_topics else ()
    names = [*asked, *(f"topics:{opinion}" for opinion in opinions)]
    if run := live_run(project) and current_run(project):
        names += [*(f"predicted:{name}" for name in names), *(f"probability:{k}" for k in asked)]
    study = load_study(project)
    sample = dict(it for key in asked for it in _sample_columns(study, key, bool(run)))
    for name, ids in ({"text": study.posts.texts} | study.posts.clusters).items():
        sample[f"cluster:{name}"] = np.unique_inverse(ids)[1] + 1
    # Not those of an import that ends during the download.
    known = Post.objects.visible(project).filter(source__in=np.unique(study.posts.sources).tolist())
    labelled = set(Annotation.objects.visible(project).values_list("post", flat=True))

    def cells(values: Mapping[str, str]) -> list[Cell]:
        found: list[Cell] = [values.get(key, "") for key in asked]
        if opinions:
            topics = {name_of(key): it for key, it in values.items() if traits_of(key).is_per_post}
            found += ("|".join(t for t in topics if topics[t] == opinion) for opinion in opinions)
        return found

    def rows() -> Iterator[list[Cell]]:
        keys: dict[int, str] = {}
        for posts in post_batches(known, "is_test", *columns.fields):
            agreed: dict[int, dict[str, str]] = {}
            ids = labelled.intersection(posts)
            for unit in read_units(project, ids) if ids else ():
                agreed.setdefault(unit.post_id, {})[unit.question.key] = unit.consensus or ""
            predicted = _out_of_fold(run, posts.keys(), keys) if run else {}
            places = study.posts.rows(np.array(list(posts)))
            drawn = (_without_nan(column[places]) for column in sample.values())
            for (pk, (is_test, *post)), *own in zip(posts.items(), *drawn, strict=True):
                row = ["yes" if is_test else "no", *cells(agreed.get(pk, {}))]
                if run:
                    answers = predicted.get(pk, {})
                    row += cells({key: answer[0] for key, answer in answers.items()})
                    row += [answers[key][1] if key in answers else None for key in asked]
                yield columns.row(post, row + own)

    return ExportTable(columns.names(["test", *names, *sample]), rows())
