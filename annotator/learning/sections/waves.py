"""Whether the live model still holds: its score by import, or by a column's periods or groups."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from annotator.core.batches import batches
from annotator.corpus.models import Post
from annotator.labelling.models import Annotation, Reason
from annotator.learning.models import PredictedAnswer, Run
from annotator.learning.sections.scores import in_shown_order, title_of
from annotator.projects.models import Project
from annotator.results.study import load_study
from ml.columns.groups import group_posts
from ml.figure import Figure
from ml.questions import group_of, traits_of
from ml.records import NO_VALUE
from ml.refusal import Refusal
from ml.requests import Cutting
from ml.runs.scores import main_metric
from ml.runs.waves import FEWEST_POSTS, score_waves
from ml.study import Study

MOST_WAVES = 50
MOST_POSTS = 5_000  # past that, the waves are thinned evenly
CHOSEN = (Reason.AIMED, Reason.UNCERTAIN, Reason.COVERAGE, Reason.PICKED)
Answers = dict[int, dict[str, str]]  # by post id and question key


class WavesRequest(Cutting):
    by: str = Field(default="", description="A column. Without one, each import is a wave.")
    kind: str = Field(default="", description="Such as `stance`, `tag` or `choice:frame`.")


@dataclass(frozen=True)
class Wave:
    name: str
    posts: int
    is_sample: bool  # its scored posts are a random sample of it
    score: Figure
    difference: Figure  # from the other waves together
    is_lower: bool


@dataclass(frozen=True)
class Waves:
    kind: str
    metric: str
    waves: list[Wave]

    @property
    def sentence(self) -> str:
        if lower := [f"“{it.name}”" for it in self.waves if it.is_lower]:
            return f"The model is clearly worse on {' and '.join(lower)} than on the rest."
        if sum(it.score.value is not None for it in self.waves) < 2:
            return f"To compare waves, two of them need {FEWEST_POSTS} labelled posts each."
        return "On no wave with a score is the model clearly worse than on the rest."


def wave_scores(project: Project, run: Run | None, asked: WavesRequest) -> Waves:
    """A random sample is weighted by its chances. A wave without one has its other labels, less
    those that were chosen for being hard.
    """
    if not run:
        raise Refusal("There is no model yet. Label some posts and retrain first.")
    study = load_study(project)
    groups = [it for it in in_shown_order(run.report.groups) if it in study.codebook.groups]
    if (group := asked.kind or next(iter(groups), "")) not in groups:
        raise Refusal(f"The model has no score for “{group}”. It has: {', '.join(groups)}.")
    posts, labels = study.posts, _labels(study, group)
    is_labelled = posts.holds(np.array(list(labels), int))
    names, of_post = _waves(project, study, asked, int(is_labelled.sum()))
    chosen = Annotation.objects.visible(project).filter(reason__in=CHOSEN)
    is_plain = ~posts.holds(np.array(chosen.values_list("post", flat=True), int))
    weights, scored, is_sample = _weights(study, labels) * is_labelled, {}, {}
    for place, name in enumerate(names):
        is_own = of_post == place
        is_sample[name] = bool(weights[is_own].any())
        if not is_sample[name]:
            weights[is_own] = (is_labelled & is_plain)[is_own]
        rows = np.flatnonzero(is_own & (weights > 0))
        rows = rows[np.unique(posts.texts[rows], return_index=True)[1]]  # copies count once
        scored[name] = rows[:: 1 + len(rows) * len(names) // MOST_POSTS]
    ids = [pk for rows in scored.values() for pk in posts.ids[rows].tolist()]
    answers, metric = _answers(run, study, group, ids), main_metric(study.codebook, group)

    counts = {}
    for name, rows in scored.items():
        own = {
            row: weights[row] * metric.count(truth, answers[pk])
            for row, pk in zip(rows.tolist(), posts.ids[rows].tolist(), strict=True)
            if (truth := {key: it for key, it in labels[pk].items() if key in answers[pk]})
        }
        scored[name], counts[name] = np.array(list(own), int), np.array(list(own.values()))
    clusterings = [{k: it[rows] for k, rows in scored.items()} for it in posts.clusters.values()]
    found = score_waves(metric, counts, clusterings, project.seed)
    sizes = np.bincount(of_post, minlength=len(names)).tolist()
    waves = [
        Wave(name, size, is_sample[name], **vars(found[name]))
        for name, size in zip(names, sizes, strict=True)
        if size
    ]
    return Waves(group, metric.name, waves)


def group_titles(run: Run) -> dict[str, str]:
    return {it: title_of(it) for it in in_shown_order(run.report.groups)}


def _waves(
    project: Project, study: Study, asked: WavesRequest, labelled: int
) -> tuple[list[str], np.ndarray]:
    """Their names, and each post's place among them."""
    if asked.by:
        how = asked.period, asked.dates, asked.bands, labelled // (2 * FEWEST_POSTS)
        grouping = group_posts(study.posts.column(asked.by), *how)
        names, of_post = [it.name for it in grouping.groups], grouping.of_post
    else:
        sources, of_post = np.unique_inverse(study.posts.sources)
        files = dict(project.imports.values_list("id", "file_name"))
        names = [f"{n}. {files.get(pk, '')}" for n, pk in enumerate(sources.tolist(), 1)]
    if len(names) > MOST_WAVES:
        raise Refusal(
            f"That makes {len(names):,} waves, and the most is {MOST_WAVES}. "
            "Choose another column or a longer period."
        )
    return names, of_post


def _labels(study: Study, group: str) -> Answers:
    """Today's consensus, so a wave has a score before any run has learnt from it."""
    keys = {pk: key for pk, key in study.answers.keys.items() if group_of(key) == group}
    units, values = study.answers.table(keys).units, study.codebook.values(group)
    found: Answers = defaultdict(dict)
    for post, question, place in units[["post", "question", "consensus"]].tolist():
        if place != NO_VALUE:
            found[post][keys[question]] = values[place]
    return found


def _weights(study: Study, labels: Answers) -> np.ndarray:
    """0 outside the random sample. Each topic has a sample of its own, so they go without."""
    weights, key = np.zeros(len(study.posts)), next((k for it in labels.values() for k in it), "")
    if key and not traits_of(key).is_per_post:
        evidence = study.evidence(key)
        rows = evidence.rows[evidence.is_sampled]
        weights[rows] = 1 / evidence.design.chances[rows]
    return weights


def _answers(run: Run, study: Study, group: str, ids: list[int]) -> Answers:
    """Our own model's, before any gate, and out of fold on a text that it learnt from."""
    keys = {pk: key for pk, key in study.answers.keys.items() if group_of(key) == group}
    cells, now = ("question", "value", "probabilities", "unstacked"), study.codebook.values(group)

    def read(rows: Any, owner: str) -> dict[Any, dict[str, str]]:
        found: dict[Any, dict[str, str]] = defaultdict(dict)
        for post, pk, value, vector, unstacked in rows.values_list(owner, *cells):
            if pk in keys:
                if unstacked is not None or not value:
                    values = run.codebook.values(run.question_keys.get(pk, keys[pk]))
                    value = values[(vector if unstacked is None else unstacked).argmax()]
                found[post][keys[pk]] = value
        return found

    held_out, answers = read(run.held_out, "post__group"), Answers()
    for batch in batches(ids):
        live = read(
            PredictedAnswer.objects.filter(post__in=batch, post__prediction__run=run), "post"
        )
        for pk, text in Post.objects.filter(pk__in=batch).values_list("id", "group"):
            answers[pk] = {key: it for key, it in (live[pk] | held_out[text]).items() if it in now}
    return defaultdict(dict, answers)
