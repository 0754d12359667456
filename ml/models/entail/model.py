"""The slow model, which reads each post with the inference model, and the fast one it teaches."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from ml.data import Example, ParsedPost
from ml.models.base import CannotTrain, Model, ModelState
from ml.models.entail import ENTAIL
from ml.models.entail.hypotheses import entailed_groups, pairs_of, wordings
from ml.models.entail.reader import Reader
from ml.models.entail.votes import Votes
from ml.models.linear.heads import Case, HeadModel
from ml.models.linear.ridge import Blocks
from ml.questions import CHOICE, STANCE, kind_of, traits_of
from ml.readers.presets import is_read_with_vectors
from ml.readers.sentence_encoder import SentenceEncoder

# The inference model is far surer than it is right, and its log-odds are scaled down by this.
TEMPERATURE = 5.0
# The model finds some hypotheses likelier than others whatever it reads. Each is measured from
# this quantile of its log-odds: that low, it is false of the post however the sides are shared.
FLOOR_QUANTILE = 0.03
FEWEST_FOR_FLOOR = 20  # cases
USUAL_FLOOR = -8.0
NEUTRAL = 5.0  # how far above its floor a value is as likely as one without wordings
VOTE = 3.0  # from the votes' regression scores to log-odds


class Entail(HeadModel):
    name = ENTAIL
    slow = True
    unlabelled: Sequence[ParsedPost] = ()
    floors: dict[str, np.ndarray]  # by head
    votes: Votes

    @property
    def sentences(self) -> SentenceEncoder | None:
        encoders = self.context.encoders
        is_used = is_read_with_vectors(encoders.entailment) and traits_of(self.group).is_single
        return SentenceEncoder(encoders) if is_used else None

    def encode(self, posts: Sequence[ParsedPost]) -> None:
        """For every group, since the post itself is most of the work."""
        codebook = self.context.codebook
        pairs = [it for post in posts for it in pairs_of(post, codebook, entailed_groups(codebook))]
        Reader(self.context.encoders).encode(pairs)
        if self.sentences:
            self.sentences.vectors([post.text for post in posts])

    def encoder_names(self) -> list[str]:
        encoders = self.context.encoders
        return [encoders.entailment, encoders.sentence] if self.sentences else [encoders.entailment]

    def load_encoder(self) -> None:
        from ml.readers.inference import inference  # torch is not needed to read stored outputs
        from ml.readers.loading import load

        inference(self.context.encoders.entailment)
        if self.sentences:
            load(self.context.encoders.sentence)

    def ready(self, posts: Sequence[ParsedPost]) -> list[bool]:
        read = [it is not None for it in self._outputs(posts)]
        if not self.sentences:
            return read
        stored = iter(self.sentences.stored([post.text for post in compress(posts, read)]))
        return [is_read and next(stored) for is_read in read]

    def survey(self, unlabelled: Sequence[ParsedPost]) -> None:
        self.unlabelled = unlabelled

    def fit(self, examples: Sequence[Example]) -> None:
        """From the examples that are encoded, if any: it needs none."""
        ready = self.ready([example.post for example in examples])
        examples = [example for example, yes in zip(examples, ready, strict=True) if yes]
        self.floors = self._floors([*(example.post for example in examples), *self.unlabelled])
        self.votes = Votes.learn(examples if self.group == STANCE else [], self.values)
        read = list(compress(self.unlabelled, self.ready(self.unlabelled)))
        self.learn([self.labels(example) for example in examples], read)
        self.votes = replace(self.votes, left_out={})

    def features(self, cases: Sequence[Case]) -> tuple[Blocks, np.ndarray]:
        outputs = self._case_outputs(cases)
        question = cases[0].question
        counts = [len(it) for it in wordings(self.context.codebook, question)]
        worded = np.flatnonzero(counts)
        ends = np.cumsum(counts)[worded[:-1]]
        logits = outputs[:, :, 0]
        states = np.array([it.mean(axis=1) for it in np.split(outputs[:, :, 1:], ends, axis=1)])
        contrast = {"contrast": np.hstack(list(states[:-1] - states[1:]))} if len(ends) else {}
        blocks = {"logits": logits, **contrast, "common": states.mean(axis=0)}
        if self.sentences:
            vectors = self.sentences.vectors([case.post.text for case in cases])
            blocks["sentence"] = vectors.reshape(len(cases), -1)
        floors = self.floors.get(self.head_name(question), USUAL_FLOOR)
        if kind_of(question) == CHOICE and 0 in counts:
            floors = np.minimum(floors, -NEUTRAL)  # a gate's `yes` may hold of nearly every post
        zero_shot = np.full((len(cases), len(self.values)), NEUTRAL)
        raised = np.split(logits - floors, ends, axis=1)
        zero_shot[:, worded] = np.column_stack([it.mean(axis=1) for it in raised])
        log_odds = zero_shot / TEMPERATURE
        if self.votes.questions:
            blocks["votes"] = self.votes.cast([case.post for case in cases])
            log_odds += VOTE * blocks["votes"]
        return blocks, log_odds

    def student(self, examples: Sequence[Example], unlabelled: Sequence[ParsedPost]) -> Model:
        taught = list(zip(unlabelled, self.predict(unlabelled), strict=True))
        fast = EntailFast(self.group, self.context)
        fast.learn([*map(self.labels, examples), *taught])
        if not fast.heads:
            raise CannotTrain("No post with such a question is encoded yet.")
        return fast

    def save(self) -> ModelState:
        state = super().save()
        floors = {name: floor.tolist() for name, floor in self.floors.items()}
        data = {**state.data, "floors": floors, "voting": self.votes.questions}
        return ModelState(data, {**state.arrays, "votes": self.votes.weights})

    def load(self, state: ModelState) -> None:
        super().load(state)
        self.floors = {name: np.array(floor) for name, floor in state.data["floors"].items()}
        self.votes = Votes(state.data["voting"], state.arrays["votes"], {})

    def _floors(self, posts: Sequence[ParsedPost]) -> dict[str, np.ndarray]:
        logits: dict[str, list[np.ndarray]] = {}
        for outputs in self._outputs(posts):
            for question, rows in (outputs or {}).items():
                logits.setdefault(self.head_name(question), []).append(rows[:, 0])
        return {
            name: np.quantile(np.array(rows, float), FLOOR_QUANTILE, axis=0)
            for name, rows in logits.items()
            if len(rows) >= FEWEST_FOR_FLOOR
        }

    def _case_outputs(self, cases: Sequence[Case]) -> np.ndarray:
        """Cases by hypotheses by outputs."""
        found = self._outputs([case.post for case in cases])
        rows = [(it or {})[case.question] for it, case in zip(found, cases, strict=True)]
        return np.array(rows, np.float32)

    def _outputs(self, posts: Sequence[ParsedPost]) -> list[dict[str, np.ndarray] | None]:
        """Each post's, by question. They stay with the post, for the other folds of a run."""
        encoders, codebook = self.context.encoders, self.context.codebook
        worded = (wordings(codebook, key) for key in codebook.questions(self.group))
        asked = (encoders.entailment, self.group, *worded)
        keys = [(asked, post.text, post.topics) for post in posts]
        new = [
            (post, key, pairs_of(post, codebook, [self.group]))
            for post, key in zip(posts, keys, strict=True)
            if key not in post.parse.memo
        ]
        # Most posts of a large corpus are unread, which one pair of each is enough to show.
        reader = Reader(encoders)
        found = reader.stored(pair for _, _, pairs in new for pair in pairs[:1])
        begun = (pairs for _, _, pairs in new if pairs and pairs[0] in found)
        found |= reader.stored(pair for pairs in begun for pair in pairs[1:])
        for post, key, pairs in new:
            if all(pair in found for pair in pairs):
                questions, rows = self.questions(post), np.array([found[pair] for pair in pairs])
                parts = np.split(rows, len(questions)) if questions else []
                post.parse.memo[key] = dict(zip(questions, parts, strict=True))
        return [post.parse.memo.get(key) for post, key in zip(posts, keys, strict=True)]


class EntailFast(HeadModel):
    """Learns from the labels and from `entail`'s probabilities, and reads only words."""

    name = f"{ENTAIL}-fast"
