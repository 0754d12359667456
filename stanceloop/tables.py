"""A notebook's posts, labels and predictions, gathered into the tables of a study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator.files.imports.matching.circumstances import FLAGS
from annotator.files.imports.matching.entries import FileEntry
from annotator.files.imports.matching.predictions import with_probabilities
from ml import records
from ml.analyses.plans import Pace
from ml.answers import Answers
from ml.codebook import Codebook
from ml.posts import Posts
from ml.predictions import NO_ANSWER, OutsideVotes, Predictions
from ml.questions import traits_of
from ml.refusal import Refusal
from ml.sample import Sample, TopicWork, are_blanks_drawn
from ml.study import Study
from stanceloop.drawing import Draws

Located = Sequence[tuple[int, FileEntry]]  # each entry, with its post's row


class Tables:
    def __init__(self, codebook: Codebook, posts: Posts, is_weighted: bool, may_aim: bool) -> None:
        self.codebook, self.posts, self.is_weighted = codebook, posts, is_weighted
        self.draws, self.may_aim = Draws(posts), may_aim
        self.predictions: dict[str, Predictions] = {}  # our own models', by question
        self._labels: list[tuple[int, FileEntry]] = []
        self._random_files: dict[int, np.ndarray] = {}
        self._outside: dict[str, dict[str, OutsideVotes]] = {}  # by name, then by question

    def add_labels(self, entries: Located, is_random: bool) -> None:
        # What `draw` gave has its own chance, whatever is said of the file.
        listed, answered = (
            self.posts.holds(np.array([row for row, it in entries if it.answers or blank], int))
            for blank in (True, False)
        )
        is_sample = are_blanks_drawn(answered.sum(), listed.sum(), is_corpus=bool(listed.all()))
        stated = (listed if is_sample else answered) & ~self.draws.handed_out
        if is_random and stated.any():
            may_be_unequal = self.may_aim or len(self.posts.copies) < len(self.posts)
            if not (may_be_unequal and self.draws.follow_lots(stated)):
                self._random_files[len(self._random_files) + 1] = stated
            elif not self.draws.resume(stated):
                raise Refusal(
                    "These posts come from `draw`, with unequal chances that this study does not "
                    "know. Draw them and add their labels in the same batches as before."
                )
        oldest_first = sorted(entries, key=lambda it: it[1].circumstances.revision)
        self._labels += [(row, it) for row, it in oldest_first if it.answers]

    def set_outside(self, name: str, entries: Located) -> None:
        votes: dict[str, OutsideVotes] = {}
        for row, entry in entries:
            for key, value, probability in with_probabilities(entry):
                if key not in votes:
                    size = len(self.posts)
                    votes[key] = OutsideVotes(np.full(size, NO_ANSWER), np.full(size, np.nan))
                votes[key].places[row] = self.codebook.values(key).index(value)
                votes[key].confidence[row] = np.nan if probability is None else probability
        self._outside[name] = votes

    @property
    def is_labelled(self) -> np.ndarray:
        return self.posts.holds(np.array([row for row, _ in self._labels], int))

    def study(self) -> Study:
        answers = self._answers()
        return Study(
            self.posts,
            answers,
            read_predictions=lambda keys: {key: self._predictions(key) for key in keys},
            read_sample=lambda: Sample(
                self.posts,
                self.draws.handed_out,
                self.draws.skipped(self.is_labelled),
                np.zeros(len(self.posts), int),
                self._random_files,
                self._topic_work,
                self.draws.aim,
            ),
            read_topics=self._topics,
            read_pace=lambda: Pace(sample_yield=1, seconds=None),
        )

    def _answers(self) -> Answers:
        names = dict.fromkeys(it.annotator for _, it in self._labels)
        people = {name: pk for pk, name in enumerate(names, 1)}
        keys = dict.fromkeys(key for _, it in self._labels for key in it.answers)
        ids = {key: pk for pk, key in enumerate(keys, 1)}
        rows = [
            (number, row, it, key, self.codebook.values(key).index(value))
            for number, (row, it) in enumerate(self._labels)
            for key, value in it.answers.items()
        ]
        numbers, posts, entries, asked, values = zip(*rows, strict=True) if rows else [()] * 5
        given = records.given_answers(
            posts,
            [ids[key] for key in asked],
            values,
            [people[it.annotator] for it in entries],
            is_drawn=self.draws.handed_out[list(posts)],
        )
        told = [it.circumstances for it in entries]
        given["id"] = numbers
        given["reason"][self.draws.is_aimed[list(posts)]] = records.REASONS.index(records.AIMED)
        given["purpose"] = [records.PURPOSES.index(it.purpose) for it in told]
        for name in FLAGS:
            given[name] = [getattr(it, name) for it in told]
        given["rater"][[not it.annotator for it in entries]] = records.IMPORTED
        given["rater"][[it.adjudicated for it in entries]] = records.ADJUDICATOR
        return Answers(
            self.codebook,
            given,
            {pk: key for key, pk in ids.items()},
            {pk: name for name, pk in people.items()},
            excluded={people[it.annotator] for _, it in self._labels if it.excluded},
            is_weighted=self.is_weighted,
        )

    def _predictions(self, key: str) -> Predictions:
        nothing = Predictions.of(np.empty(0, int), np.empty((0, len(self.codebook.values(key)))))
        outside = [votes[key] for votes in self._outside.values() if key in votes]
        return replace(self.predictions.get(key, nothing), outside=outside)

    def _topics(self) -> list[str]:
        counts = Counter(key for _, it in self._labels for key in it.answers)
        counts.update({key: len(it.posts) for key, it in self.predictions.items()})
        return [key for key, _ in counts.most_common() if traits_of(key).is_per_post]

    def _topic_work(self) -> TopicWork:
        rows = [
            row for row, it in self._labels if any(traits_of(k).is_per_post for k in it.answers)
        ]
        answered = self.posts.holds(np.array(rows, int))
        return TopicWork(answered, answered & ~self.draws.handed_out, self.is_labelled)
