"""How good the outside models are: against the labels, against ours, and against the people."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Count

from annotator.corpus.loading import load_corpus
from annotator.labelling.history import load_answers
from annotator.learning.models import Run
from annotator.learning.outside.live import load_held_out
from annotator.learning.outside.models import OutsideAnswer, OutsideModel
from annotator.learning.outside.votes import votes_on
from annotator.learning.predictions.staleness import live_run
from annotator.learning.sections.scores import title_of
from annotator.projects.models import Project, Question
from annotator.projects.questions import asked_questions, load_codebook
from annotator.results.study import load_study
from ml.figure import Figure
from ml.models.outside.agreement import ModelAgreement, compare_with_people
from ml.models.outside.stacking import follows_sample
from ml.predictions import NO_ANSWER
from ml.questions import traits_of
from ml.records import NO_VALUE
from ml.runs.scores import main_metric

OURS, LIVE = "Our model", "The live answer"
Answers = dict[int, dict[str, str]]  # by post id and question key


@dataclass(frozen=True)
class ModelScores:
    name: str
    on_test: Figure
    on_all: Figure  # every labelled post; out of fold where the model learnt from it
    agreement: ModelAgreement | None = None
    is_stacked: bool = False  # it is part of the live answer
    follows_sample: bool = False  # so the estimates cannot use it

    @property
    def verdict(self) -> str:
        gap = self.agreement.difference if self.agreement else None
        if gap is None or gap.low is None or gap.high is None:
            return ""
        if gap.low <= 0 <= gap.high:
            return "cannot be told apart from another annotator on these posts"
        return f"agrees with the annotators {'less' if gap.high < 0 else 'more'} than they do"


@dataclass(frozen=True)
class GroupScores:
    group: str
    title: str
    metric: str
    outside: list[ModelScores]
    own: list[ModelScores]  # our model, and the live answer if that differs

    @property
    def compared(self) -> list[ModelScores]:
        return [it for it in self.outside if it.agreement]


@dataclass(frozen=True)
class OutsideSection:
    models: list[Any]  # `OutsideModel`s, each with a `post_count`
    groups: list[GroupScores]


def outside_section(project: Project) -> OutsideSection | None:
    ready, run = OutsideModel.objects.ready(project), live_run(project)
    if not (ids := list(ready.values_list("id", flat=True))):
        return None

    def compute() -> OutsideSection:
        models = list(
            ready.filter(pk__in=ids).annotate(post_count=Count("answers__post", distinct=True))
        )
        answered = OutsideAnswer.objects.filter(model__in=ids).values("question")
        questions = asked_questions(project).filter(pk__in=answered).order_by("position", "id")
        groups = [
            _Scorer(project, run, models, own).scores()
            for group in load_codebook(project).groups
            if (own := [it for it in questions if it.group == group])
        ]
        return OutsideSection(models, groups)

    return load_answers(project).memo(("outside scores", *ids, run and run.pk), compute)


class _Scorer:
    """One group of questions. Each array has a row for each of its units."""

    def __init__(
        self,
        project: Project,
        run: Run | None,
        models: Sequence[OutsideModel],
        questions: Sequence[Question],
    ) -> None:
        self.project, self.run, self.models, self.questions = project, run, models, questions
        self.ids, self.keys = [it.pk for it in models], {it.pk: it.key for it in questions}
        self.group, self.values = questions[0].group, project.describe(questions[0]).values
        self.metric = main_metric(load_codebook(project), self.group)
        answers = load_answers(project)
        self.table = answers.table(self.keys)
        self.independent = self.table.values_in(answers.independent)
        self.units, self.corpus = self.table.units, load_corpus(project)
        self.test = set(self.corpus.ids[self.corpus.is_test].tolist())

    def scores(self) -> GroupScores:
        ours, live, members = self._own_answers()
        outside = [
            ModelScores(
                model.name,
                *self._score(self._spelt(places)),
                self._agreement(places),
                is_stacked=at in members,
                follows_sample=at in self._following,
            )
            for at, (model, places) in enumerate(zip(self.models, self._places(), strict=True))
            if model.answers.filter(question__in=self.keys).exists()
        ]
        own = [ModelScores(OURS, *self._score(ours))] if ours else []
        own += [ModelScores(LIVE, *self._score(live))] if members else []
        return GroupScores(self.group, title_of(self.group), self.metric.name, outside, own)

    def _places(self) -> np.ndarray:
        """Models by units."""
        places = np.full((len(self.ids), len(self.units)), NO_ANSWER)
        for pk in np.unique(self.units["question"]).tolist():
            rows = self.units["question"] == pk
            posts = self.units["post"][rows]
            places[:, rows] = [it.places for it in votes_on(self.ids, pk, self.values, posts)]
        return places

    def _spelt(self, places: np.ndarray) -> Answers:
        found: Answers = defaultdict(dict)
        given = places != NO_ANSWER
        pairs = self.units[["post", "question"]][given].tolist()
        for (post, question), place in zip(pairs, places[given].tolist(), strict=True):
            found[post][self.keys[question]] = self.values[place]
        return found

    @cached_property
    def _labels(self) -> Answers:
        return self._spelt(self.units["consensus"])

    def _score(self, answers: Answers) -> tuple[Figure, Figure]:
        """On the labels that it has an answer for."""

        def on(posts: set[int]) -> Figure:
            ids = sorted(posts)
            truths = [{k: v for k, v in self._labels[it].items() if k in answers[it]} for it in ids]
            units = self.corpus.units(np.array(ids, int))
            return self.metric.score(truths, [answers[it] for it in ids], self.project.seed, units)

        both = answers.keys() & self._labels.keys()
        return on(both & self.test), on(both)

    def _agreement(self, places: np.ndarray) -> ModelAgreement | None:
        """By people's independent answers."""
        counts, own = np.zeros((len(self.units), len(self.values))), self.independent != NO_VALUE
        np.add.at(counts, (self.table.standing["unit"][own], self.independent[own]), 1)
        if not (kept := (counts.sum(axis=1) > 1) & (places != NO_ANSWER)).any():
            return None
        units = self.corpus.units(self.units["post"][kept])
        return compare_with_people(counts[kept], places[kept], units, self.project.seed)

    def _own_answers(self) -> tuple[Answers, Answers, set[int]]:
        """The live run's, before and after stacking, and the places of the models in its stacks."""
        ours: Answers = defaultdict(dict)
        live: Answers = defaultdict(dict)
        members: set[int] = set()
        for question in self.questions:
            if not self.run or not (held_out := load_held_out(self.run, question, self.ids)):
                continue
            stacked, values = held_out.answers, self.run.values(question)
            if combiner := held_out.fit():
                probabilities = combiner.stack.predict(held_out.inputs)
                probabilities[~held_out.is_test] = combiner.out_of_fold
                is_reached = combiner.reaches(held_out.inputs)
                stacked = np.where(is_reached, combiner.decide(probabilities), stacked)
                members.update(combiner.stack.members)
            for found, places in ((ours, held_out.answers), (live, stacked)):
                for post, place in zip(held_out.posts.tolist(), places, strict=True):
                    if values[place] in self.values:
                        found[post][question.key] = values[place]
        return ours, live, members

    @cached_property
    def _following(self) -> set[int]:
        """The places of the models that the estimates cannot use."""
        if traits_of(self.group).is_per_post:
            return set()
        study = load_study(self.project)
        return {
            at
            for evidence in map(study.evidence, self.keys.values())
            for at, votes in enumerate(study.predictions(evidence.question.key).outside)
            if follows_sample(votes, evidence.is_sampled, evidence.design.chances)
        }
