"""Calibrated linear heads over words and dense features, which several models share."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse

from ml.data import Example, ParsedPost, Probabilities
from ml.models.base import ONE_ANSWER, CannotTrain, Model, ModelState
from ml.models.linear import calibration
from ml.models.linear.decision_weights import decision_weights
from ml.models.linear.ridge import BlockRidge, Blocks, fit_ridge
from ml.models.linear.words import Terms, TfIdf
from ml.questions import TARGET, TOPIC, name_of
from ml.runs.folds import fold_groups
from ml.text.topics import find_phrase

# A fit costs the cube of its rows. Past this many answers to one head, the first are used.
MOST_ROWS = 3000
MOST_UNLABELLED = 500  # cases from which a head's decision weights are chosen, beside its own
MARKS = 2**12  # columns for hashed subjects and topics
WORDS_WEIGHT = 2.0
MARK_WEIGHT = 0.3
STORED_WEIGHTS = "leaning"  # the decision weights' name in stored models

Labelled = tuple[ParsedPost, Probabilities]  # a post, and how much each value of a question counts


class Case(NamedTuple):
    post: ParsedPost
    question: str


@dataclass(frozen=True)
class LinearHead:
    ridge: BlockRidge
    calibration: np.ndarray
    decision_weights: np.ndarray


class HeadModel(Model):
    """One head for the stance or a choice, one for each target, and one for all topics."""

    heads: dict[str, LinearHead]  # of those that have labels
    tfidf: TfIdf | None
    vectoriser: ClassVar[type[TfIdf]] = TfIdf

    def fit(self, examples: Sequence[Example]) -> None:
        self.learn([self.labels(example) for example in examples])

    def features(self, cases: Sequence[Case]) -> tuple[Blocks, np.ndarray]:
        """The dense features of one head's cases, and their log-odds without a head."""
        return {}, np.zeros((len(cases), len(self.values)))

    def require_two_answers(self, examples: Sequence[Example]) -> None:
        given = {
            value for it in examples for key in self.questions(it.post) for value in it.weights(key)
        }
        if len(given) < 2:
            raise CannotTrain(ONE_ANSWER)

    def labels(self, example: Example) -> Labelled:
        given = {key: example.weights(key) for key in self.questions(example.post)}
        rows = {key: [it.get(value, 0) for value in self.values] for key, it in given.items() if it}
        return example.post, {key: np.array(row, float) for key, row in rows.items()}

    def learn(self, labelled: Sequence[Labelled], unlabelled: Sequence[ParsedPost] = ()) -> None:
        others = [Case(post, key) for post in unlabelled for key in self.questions(post)]
        others_by_head = self._by_head(others)
        cases = [Case(post, key) for post, labels in labelled for key in labels]
        targets = np.array([row for _, labels in labelled for row in labels.values()])
        self.heads, self.tfidf = {}, None
        if not cases:
            return
        kept = {name: rows[:MOST_ROWS] for name, rows in self._by_head(cases).items()}
        passages = {self._passage(cases[row]) for rows in kept.values() for row in rows}
        self.tfidf = self.vectoriser.fit(sorted(passages))
        shared: list[int] = []
        for name, rows in kept.items():
            own = [cases[row] for row in rows]
            if (posts := [id(case.post) for case in own]) != shared:  # targets mostly share theirs
                shared, terms = posts, self._terms(own)
                gram = _gram(terms)
            blocks, zero_shot = self.features(own)
            groups = fold_groups([case.post for case in own])
            ridge, held_out = fit_ridge(terms, gram, blocks, targets[rows], groups)
            evidence = np.array([held_out, zero_shot])
            fitted = calibration.calibrate(evidence, targets[rows])
            scored = 2 if self.group == TARGET else len(self.values)  # its F1 leaves `neutral` out
            if sample := [others[row] for row in others_by_head.get(name, [])[:MOST_UNLABELLED]]:
                blocks, zero_shot = self.features(sample)
                scores = ridge.scores(self._terms(sample), blocks)
                evidence = np.concatenate([evidence, [scores, zero_shot]], axis=1)
            weights = decision_weights(calibration.probabilities(fitted, evidence), scored)
            self.heads[name] = LinearHead(ridge, fitted, weights)

    def predict(self, posts: Sequence[ParsedPost]) -> list[Probabilities]:
        predicted: list[Probabilities] = [{} for _ in posts]
        owners = [index for index, post in enumerate(posts) for _ in self.questions(post)]
        cases = [Case(post, key) for post in posts for key in self.questions(post)]
        terms = None
        for name, rows in self._by_head(cases).items():
            own = [cases[row] for row in rows]
            blocks, zero_shot = self.features(own)
            fitted, scores = calibration.unfitted(len(self.values)), np.zeros_like(zero_shot)
            if head := self.heads.get(name):
                terms = self._terms(own) if terms is None else terms  # the same for every target
                fitted, scores = head.calibration, head.ridge.scores(terms, blocks)
            found = calibration.probabilities(fitted, np.array([scores, zero_shot]))
            for row, probabilities in zip(rows, found, strict=True):
                predicted[owners[row]][cases[row].question] = probabilities
        return predicted

    def weigh(self, question: str, probabilities: np.ndarray) -> np.ndarray:
        head = self.heads.get(self.head_name(question))
        return probabilities * head.decision_weights if head else probabilities

    def head_name(self, question: str) -> str:
        return question if self.group == TARGET else self.group

    def save(self) -> ModelState:
        arrays: dict[str, np.ndarray] = {}
        for number, head in enumerate(self.heads.values()):
            parts = vars(head.ridge) | {"calibration": head.calibration}
            parts[STORED_WEIGHTS] = head.decision_weights
            arrays |= {f"{number} {part}": array for part, array in parts.items()}
        for name, terms in vars(self.tfidf).items() if self.tfidf else ():
            arrays |= {f"{name} {part}": getattr(terms, part) for part in ("hashes", "weights")}
        return ModelState({"heads": list(self.heads)}, arrays)

    def load(self, state: ModelState) -> None:
        def parts(owner: object, *names: str) -> list[np.ndarray]:
            return [state.arrays[f"{owner} {name}"] for name in names]

        self.heads = {
            name: LinearHead(
                BlockRidge(*parts(number, "terms", "dense", "intercepts")),
                *parts(number, "calibration", STORED_WEIGHTS),
            )
            for number, name in enumerate(state.data["heads"])
        }
        terms = (Terms(*parts(name, "hashes", "weights")) for name in ("phrases", "pieces"))
        self.tfidf = self.vectoriser(*terms) if self.heads else None

    def _by_head(self, cases: Sequence[Case]) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, case in enumerate(cases):
            rows.setdefault(self.head_name(case.question), []).append(row)
        return rows

    def _words(self, cases: Sequence[Case]) -> sparse.csr_array:
        assert self.tfidf
        return self.tfidf.rows([self._passage(case) for case in cases])

    def _terms(self, cases: Sequence[Case]) -> sparse.csr_array:
        hashed = [(row, it) for row, case in enumerate(cases) for it in self._marks(case)]
        rows, columns = np.array(hashed, np.int32).reshape(-1, 2).T
        ones = np.ones(len(rows), np.float32)
        marks = sparse.csr_array((ones, (rows, columns)), (len(cases), MARKS))
        parts = [self._words(cases) * WORDS_WEIGHT**0.5, marks * MARK_WEIGHT**0.5]
        return sparse.hstack(parts, format="csr", dtype=np.float32)

    def _marks(self, case: Case) -> list[int]:
        """The columns of the post's subject, the topic, and the topic's absence from the text."""
        subject = " ".join(case.post.subject.casefold().split())
        marks = [f"subject:{subject}"] if subject else []
        if self.group == TOPIC:
            marks += [case.question] if _naming_sentences(case) else [case.question, "absent"]
        return [zlib.crc32(mark.encode()) % MARKS for mark in marks]

    def _passage(self, case: Case) -> str:
        return (self.group == TOPIC and _naming_sentences(case)) or case.post.text


def _naming_sentences(case: Case) -> str:
    parse = case.post.parse
    phrases = next(it.phrases for it in case.post.topics if it.name == name_of(case.question))
    if (key := ("naming sentences", phrases)) not in parse.memo:
        runs = (run for phrase in phrases for run in find_phrase(parse, phrase))
        numbers = {parse.tokens[run.start].sentence for run in runs}
        parse.memo[key] = " ".join(it.text for it in parse.tokens if it.sentence in numbers)
    return parse.memo[key]


def _gram(terms: sparse.csr_array) -> np.ndarray:
    """The common terms are most of the work, and are multiplied much faster as a dense matrix."""
    is_common = np.bincount(terms.indices, minlength=terms.shape[1]) > terms.shape[0] / 20
    common, rare = terms[:, is_common].toarray(), terms[:, ~is_common]
    return common @ common.T + (rare @ rare.T).toarray()
