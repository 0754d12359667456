"""Reading from the queue and the imports which posts were drawn by lot.

`ml.estimates.sampling` says why those are a random sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from django.db.models import Exists, OuterRef, Q

from annotator.core.arrays import ids_of, record, to_array
from annotator.corpus.models import Import
from annotator.labelling.models import DRAWN, Annotation, Answer, Lane, Origin, Reason
from annotator.projects.models import Project
from annotator.results.data import Corpus, QuestionData
from ml.estimates.sampling import Batch, find_draw, first_phase_chances, order_of
from ml.questions import TOPIC

_LABELLED = record(post="i8", from_file="?")
_FAVOURED = record(post="i8", stratum="i8")


@dataclass(frozen=True)
class Sample:
    """A flag or a number for each post of the corpus."""

    by_lot: np.ndarray  # with an answer or not; copies of a text are drawn together
    is_stated: np.ndarray  # in a file that its user called a random sample
    strata: np.ndarray
    is_done: np.ndarray  # where a post may lack the question: it has answered all that it has

    @property
    def is_drawn(self) -> np.ndarray:
        return self.by_lot | self.is_stated


def find_first_phase(
    questions: Sequence[QuestionData], sample: Sample, is_sampled: np.ndarray
) -> np.ndarray | None:
    """The `first_phase_chances` of a question and its gates, while a student answers some posts.

    An outside model that has answered most of the corpus is worth more there than on a part.
    """
    corpus = questions[0].corpus
    unread = np.concatenate([it.predicted["post"][it.predicted["is_fast"]] for it in questions])
    is_covered = any(votes.is_given.mean() > 0.5 for it in questions for votes in it.outside)
    if not len(unread) or is_covered or not questions[0].is_whole:
        return None
    is_read = ~corpus.holds(unread)
    return first_phase_chances(corpus.draws, corpus.is_test, sample.strata, is_read, is_sampled)


@dataclass(frozen=True)
class _Origin:
    """What the posts of a batch share."""

    source: int
    split: int  # 0 if the post's own hash chose the lane, else the lane
    favoured: int


class Sampler:
    """Finds each question's sample."""

    def __init__(self, project: Project, corpus: Corpus) -> None:
        self.project, self.corpus = project, corpus

    def sample(self, known: QuestionData) -> np.ndarray:
        """The posts that were drawn, whether or not they have an answer."""
        return self.draw(known).is_drawn

    def draw(self, known: QuestionData, *gates: QuestionData) -> Sample:
        """A post that has an answer to one of the `gates` may rightly have none to the question."""
        corpus, nothing = self.corpus, np.zeros(len(self.corpus), bool)
        if not known.question.traits.is_per_post:
            labelled = [it.units[["post", "from_file"]].astype(_LABELLED) for it in (known, *gates)]
            return self._draw(np.concatenate(labelled), nothing)
        # Where a file chose which of a post's topics to answer, its answers are no sample.
        sample = self._of_topics
        accounted = self._with_copies(corpus.holds(known.units["post"]) | self._handed_out)
        if (known.asked() & sample.by_lot & ~accounted).any():
            return replace(sample, by_lot=nothing, is_done=sample.is_done & sample.is_stated)
        return sample

    @cached_property
    def _of_topics(self) -> Sample:
        """A post's topics are answered together, so they share a sample."""
        on_topic = Answer.objects.filter(annotation=OuterRef("pk"), question__kind=TOPIC)
        counted = Annotation.objects.visible(self.project).filter(annotator__is_excluded=False)
        rows = counted.exclude(role=Origin.ADJUDICATOR).filter(Exists(on_topic))
        rows = rows.annotate(from_file=Q(reason=Reason.FILE))
        labelled = to_array(rows.values_list("post", "from_file"), _LABELLED)
        # These posts lack no topic's answer: they are finished, or have no topic.
        queue = self.project.queue_rows
        done = ids_of(queue.filter(lane__in=Lane.values, missing=0))
        bare = ids_of(queue.filter(lane=Lane.STARTED, missing__gt=0, post__topics__frozen=[]))
        exempt = self.corpus.holds(np.concatenate([done, bare]))
        is_done = self._with_copies(exempt | self.corpus.holds(labelled["post"]))
        return replace(self._draw(labelled, exempt), is_done=is_done)

    def _draw(self, labelled: np.ndarray, exempt: np.ndarray) -> Sample:
        answered = self.corpus.holds(labelled["post"])
        from_file = self.corpus.holds(labelled["post"][labelled["from_file"]])
        files = {pk: posts for pk, posts in self._random_files.items() if (posts & answered).any()}
        stated = np.logical_or.reduce([np.zeros_like(answered), *files.values()])
        batches = [
            # A file is a sample of the posts that were there when it came, its own among them.
            replace(batch, design=(it.split, it.favoured, sum(pk >= it.source for pk in files)))
            for it, batch in self._batches.items()
        ]
        draw = find_draw(
            batches,
            self._with_copies(answered & ~stated),
            from_file & ~stated,
            self._handed_out,
            exempt | stated | self._with_copies(self._handed_out),
        )
        by_lot = draw.is_drawn
        if self.corpus.has_split and not self._handed_out.any():
            # A file that labels just one part of its own split chose those posts.
            unreached = ~np.isin(draw.strata, draw.strata[by_lot | stated])
            by_lot &= ~np.isin(self.corpus.sources, self.corpus.sources[unreached])
        return Sample(by_lot, stated, draw.strata, np.zeros_like(stated))

    @cached_property
    def _batches(self) -> dict[_Origin, Batch]:
        corpus, rows = self.corpus, self.project.queue_rows.filter(stratum__gt=0)
        favoured = corpus.column(
            corpus.own(to_array(rows.values_list("post", "stratum"), _FAVOURED)), "stratum", 0
        )
        # Whole threads are set aside, so the test posts need not be their share of the corpus.
        has_threads = self.project.posts.filter(parent_key__gt="").exists()
        split = (corpus.holds(corpus.split_ids) | has_threads) * (1 + corpus.is_test)
        keys = np.array([corpus.sources, split, favoured])
        order = np.lexsort(keys[::-1])
        ends = 1 + np.flatnonzero(np.diff(keys[:, order]).any(axis=0))
        return {
            _Origin(*keys[:, own[0]].tolist()): Batch(
                [order_of(own[corpus.is_test[own] == it], corpus.draws) for it in (True, False)],
                None,
            )
            for own in np.split(order, ends)
            if len(own)
        }

    @cached_property
    def _handed_out(self) -> np.ndarray:
        rows = self.project.queue_rows.filter(lane=Lane.STARTED, reason__in=DRAWN)
        return self.corpus.holds(ids_of(rows))

    @cached_property
    def _random_files(self) -> dict[int, np.ndarray]:
        files = self.project.imports.filter(status=Import.Status.READY, is_random=True)
        return {file.pk: self.corpus.holds(ids_of(file.annotations.all())) for file in files}

    def _with_copies(self, flags: np.ndarray) -> np.ndarray:
        texts = np.zeros(len(flags), bool)
        texts[self.corpus.texts[flags]] = True
        return texts[self.corpus.texts]
