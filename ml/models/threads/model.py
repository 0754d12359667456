"""A linear head that also reads a post's parent, and what is known of its author."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ml.data import Example, ParsedPost
from ml.models.base import Model, ModelState, Settings
from ml.models.entail.model import Entail
from ml.models.linear.heads import Case, HeadModel
from ml.models.linear.ridge import Blocks
from ml.models.threads.authors import AuthorGraph
from ml.questions import STANCE
from ml.runs.folds import fold_groups, fold_numbers, split_folds
from ml.text.quotes import split_quotes

# Whether a reply tends to oppose its parent, to be unrelated to it, or to agree with it.
AGREEMENTS = (-1, 0, 1)
PARENT_WEIGHT = 0.5  # of its words, beside the post's own
LOG_ODDS = 4.0  # for an author's score of 1, until the labels calibrate it


class Threads(HeadModel):
    name = "threads"
    authors: dict[str, int]  # each one's row of `author_scores`
    author_scores: np.ndarray
    # For a training post, by its id: its author's scores without the labels of its fold.
    left_out: dict[int, np.ndarray]

    @property
    def agreement(self) -> int:
        return self.settings.get("agreement", AGREEMENTS[0])

    def suits(self, examples: Sequence[Example]) -> bool:
        authors = [it.post.author for it in examples if it.post.author]
        return len(set(authors)) < len(authors) or any(it.post.parent_text for it in examples)

    def tune(self, examples: Sequence[Example]) -> Settings:
        if not any(it.post.parent_text for it in examples):
            return {"agreement": 0}
        folds = split_folds(examples, 3, self.context.seed)

        def likelihood(settings: Settings) -> float:
            model, total = Threads(self.group, self.context, settings), 0.0
            for training, held_out in folds:
                model.fit(training)
                posts, labels = zip(*map(self.labels, held_out), strict=True)
                for label, found in zip(labels, model.predict(posts), strict=True):
                    total += label[self.group] @ np.log(found[self.group])
            return total

        return max(({"agreement": it} for it in AGREEMENTS), key=likelihood)

    def fit(self, examples: Sequence[Example]) -> None:
        self.score_authors(examples)
        super().fit(examples)
        self.left_out = {}

    def score_authors(self, examples: Sequence[Example]) -> None:
        self.require_two_answers(examples)
        posts = [example.post for example in examples]
        labels = np.array([self.labels(example)[1][self.group] for example in examples])
        names = np.array([post.author for post in posts], object)
        replies = self.context.count_replies() if self.group == STANCE and self.agreement else {}
        graph = AuthorGraph(names.tolist(), replies, self.agreement)
        self.authors, self.author_scores = graph.rows, graph.scores(names.tolist(), labels)
        folds = fold_numbers(fold_groups(posts), seed=self.context.seed)
        without = {
            fold: graph.scores(names[folds != fold].tolist(), labels[folds != fold])
            for fold in np.unique(folds)
        }
        self.left_out = {
            post.id: without[fold][self._row(post)] for post, fold in zip(posts, folds, strict=True)
        }

    def features(self, cases: Sequence[Case]) -> tuple[Blocks, np.ndarray]:
        blocks, log_odds = super().features(cases)
        scores = [self.left_out.get(it.id, self.author_scores[self._row(it)]) for it, _ in cases]
        return blocks, log_odds + LOG_ODDS * np.array(scores)

    def save(self) -> ModelState:
        state = super().save()
        arrays = {**state.arrays, "author scores": self.author_scores}
        return ModelState({**state.data, "authors": self.authors}, arrays)

    def load(self, state: ModelState) -> None:
        super().load(state)
        self.authors, self.author_scores = state.data["authors"], state.arrays["author scores"]
        self.left_out = {}

    def _row(self, post: ParsedPost) -> int:
        return self.authors.get(post.author, -1)

    def _passage(self, case: Case) -> str:
        return split_quotes(case.post.text, case.post.parent_text)[0]

    def _words(self, cases: Sequence[Case]) -> sparse.csr_array:
        """The parent's words share the weights of the post's own, so few labels go further."""
        assert self.tfidf
        others = [it.post.parent_text or split_quotes(it.post.text)[1] for it in cases]
        return super()._words(cases) + self.agreement * PARENT_WEIGHT * self.tfidf.rows(others)


class EntailThreads(Threads, Entail):
    name = "entail-threads"

    def student(self, examples: Sequence[Example], unlabelled: Sequence[ParsedPost]) -> Model:
        fast = Threads(self.group, self.context, self.settings)
        fast.score_authors(examples)
        taught = zip(unlabelled, self.predict(unlabelled), strict=True)
        fast.learn([*map(self.labels, examples), *taught])
        fast.left_out = {}
        return fast
