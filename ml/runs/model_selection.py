"""Choosing the model for a group of questions, by cross-validation over the training posts."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ml.data import ParsedPost, Prediction
from ml.models.base import CannotTrain, Model
from ml.models.majority import Majority
from ml.models.registry import (
    FEWEST_TAUGHT,
    MODELS,
    MOST_TAUGHT,
    candidates,
    model_class,
    serves,
    stand_in,
)
from ml.questions import traits_of
from ml.readers.outputs import EncoderUnavailable
from ml.runs.evaluation import Scorer
from ml.runs.report import CROSS_VALIDATION, Candidate, ModelChoice
from ml.runs.system import cover
from ml.runs.trials import Experiment, Trial
from ml.text.languages import ENGLISH

# A run that must not wait still has the sentence encoder read this many, if most are encoded.
PATIENCE = 30
ENCODED_AT_ONCE = 32  # posts between two reports of progress
ONLY_ENGLISH = "They are made for English, and these posts are in another language."
NOT_ENCODED = "Too few posts are encoded yet. A later run will use them."


@dataclass(frozen=True)
class Chosen:
    choice: ModelChoice
    trials: list[Trial]  # the chosen model's, then its fast model's if it has one
    taught: frozenset[int] = frozenset()  # the posts whose answers the fast model was given

    def untaught(self, trial: Trial, basis: str) -> list[Prediction]:
        """One model's predictions, for its own score."""
        pairs = zip(trial.study.held_out(basis), trial.predictions(basis), strict=True)
        hidden = self.taught if trial is not self.trials[0] else ()
        return [{} if example.post.id in hidden else found for example, found in pairs]

    def predictions(self, basis: str) -> list[Prediction]:
        return cover(*(trial.predictions(basis) for trial in self.trials))


@dataclass
class Chooser:
    forced: str = ""
    wait_for_encoders: bool = True
    encode_all: bool = False  # every test post, not a sample
    notes: dict[str, list[str]] = field(default_factory=dict)  # each cause, and whom it kept out
    wants_encoding: bool = False
    refitted: dict[str, Chosen] = field(default_factory=dict)  # by group, ahead of the run

    def choose(self, study: Experiment, group: str, previous: ModelChoice | None) -> Chosen | None:
        """Refit the previous choice while it stands, or choose anew. None if nothing can train."""
        if (chosen := self.refitted.pop(group, None)) and chosen.trials[0].study is study:
            return chosen
        self._note_english_parts(study, group)
        chosen = None
        if previous and self.stands(study, group, previous):
            chosen = self._refit(study, group, previous)
        chosen = chosen or self._compare(study, group)
        return self._with_student(chosen) if chosen else None

    def refit_ahead(self, study: Experiment, group: str, standing: ModelChoice) -> bool:
        """Fit a choice that `stands`, for `choose` to take over. False if it cannot train."""
        self._note_english_parts(study, group)
        if chosen := self._refit(study, group, standing):
            self.refitted[group] = self._with_student(chosen)
        return bool(chosen)

    def stands(self, study: Experiment, group: str, previous: ModelChoice) -> bool:
        names = candidates(group, self.forced)
        return (
            previous.model in names
            and previous.forced == self._forces(group)
            and previous.questions == study.context.codebook.questions(group)
            and len(study.labelled(group)) < max(2 * previous.training_posts, 1)
            and not any(self._enters(study, group, n) for n in names if n not in previous.entrants)
        )

    def left_out(self) -> list[str]:
        return [f"Left out: {', '.join(names)}. {cause}" for cause, names in self.notes.items()]

    def _forces(self, group: str) -> bool:
        return bool(self.forced) and serves(self.forced, group)

    def _refit(self, study: Experiment, group: str, choice: ModelChoice) -> Chosen | None:
        settings = next(it.settings for it in choice.candidates if it.name == choice.model)
        trial = Trial(study, group, study.fitter(group, choice.model, settings))
        if self._enters(study, group, choice.model):
            study.stage(f"Refitting {choice.model} for {group} questions")
            if self._trains(trial, choice.model):
                return Chosen(choice, [trial])
        return None

    def _with_student(self, chosen: Chosen) -> Chosen:
        [teacher] = chosen.trials
        if not teacher.model.slow:
            return chosen
        posts = self._teaching_posts(teacher.study, teacher.model)
        trials = [teacher, self._teach(teacher, posts)]
        return Chosen(chosen.choice, trials, frozenset(post.id for post in posts))

    def _compare(self, study: Experiment, group: str) -> Chosen | None:
        entrants = [n for n in candidates(group, self.forced) if self._enters(study, group, n)]
        labelled, basis = study.labelled(group), study.basis(group)
        scorers = [Scorer(study, group, on) for on in (CROSS_VALIDATION, basis)]
        scored, predicted, best, best_score = [], {}, None, 0.0
        for name in entrants:
            study.stage(f"Trying {name} on {group} questions")
            try:
                settings = model_class(name)(group, study.context).tune(labelled)
            except CannotTrain:
                settings = {}  # the folds lack labels, but the defaults may train on them all
            trial = Trial(study, group, study.fitter(group, name, settings))
            if self._trains(trial, name):
                scores = [scorer.score(trial.predictions(scorer.basis)) for scorer in scorers]
                scored.append(Candidate(name, settings, *scores))
                predicted[name] = trial.predictions(basis)
                if (score := scores[0].value or 0.0) >= best_score:
                    best, best_score = trial, score
        if not best:
            return None
        own = best.predictions(basis)
        scored = [replace(it, lead=scorers[1].gain(own, predicted[it.name])) for it in scored]
        questions = study.context.codebook.questions(group)
        choice = ModelChoice(
            best.model.name, len(labelled), basis, scored, entrants, questions, self._forces(group)
        )
        return Chosen(choice, [best])

    def _trains(self, trial: Trial, name: str) -> bool:
        try:
            return bool(trial.model)
        except CannotTrain as cause:
            self._note(f"{name} ({trial.group})", cause)
            return False

    def _enters(self, study: Experiment, group: str, name: str) -> bool:
        """Have the posts encoded that a model needs, or note why it sits out."""
        model = model_class(name)(group, study.context)
        if not (self._forces(group) or model.suits(study.labelled(group))):
            return False
        if not MODELS[name].reads:
            return True
        try:
            if model.slow:
                self._encode_for_slow(study, model)
            elif study.labelled(group):
                self._encode(study, model, [it.post for it in (*study.training, *study.test)])
        except (CannotTrain, EncoderUnavailable) as cause:
            self._note(f"{name} ({group})", cause)
            return False
        return True

    def _encode_for_slow(self, study: Experiment, model: Model) -> None:
        """A run that must not wait never runs the slow encoder, and uses what it has read."""
        posts = [example.post for example in study.labelled(model.group)]
        needed = len(posts) / 2
        if not posts:
            asked = (post for post in study.unanswered(model.group) if model.questions(post))
            posts = list(asked)[: FEWEST_TAUGHT if self.wait_for_encoders else None]
            needed = min(len(posts), FEWEST_TAUGHT // 2)
        if not posts:
            raise CannotTrain("No post has such a question.")
        test = study.test if self.encode_all else study.test_sample(model.group)
        sample = [example.post for example in test]
        if self.wait_for_encoders:
            self._encode(study, model, [*posts, *sample])
            return
        # The last few labels are nearly always ahead of the encoder, and are worth no further run.
        ready = model.ready(posts)
        self.wants_encoding |= sum(ready) < 0.9 * len(ready)
        self.wants_encoding |= sum(model.ready(sample)) < 0.9 * len(sample)
        if sum(ready) < needed:
            raise CannotTrain(NOT_ENCODED)

    def _encode(self, study: Experiment, model: Model, posts: Sequence[ParsedPost]) -> None:
        missing = [post for post, yes in zip(posts, model.ready(posts), strict=True) if not yes]
        if not self.wait_for_encoders and len(missing) > min(PATIENCE, len(posts) - len(missing)):
            self.wants_encoding = True
            raise CannotTrain(NOT_ENCODED)
        for done in range(0, len(missing), ENCODED_AT_ONCE):
            count = f"{done:,} of {len(missing):,}"
            study.stage(f"Encoding posts for {model.name} ({model.group} questions): {count}")
            model.encode(missing[done : done + ENCODED_AT_ONCE])

    def _teaching_posts(self, study: Experiment, model: Model) -> list[ParsedPost]:
        posts = study.unanswered(model.group)
        if self.wait_for_encoders:
            try:
                self._encode(study, model, posts)
            except EncoderUnavailable as cause:
                self._note(f"some of the posts that {model.name} teaches on", cause)
        if not traits_of(model.group).is_per_post:  # several to a post already fill a head
            posts = study.unanswered(model.group, MOST_TAUGHT)
        ready = [post for post, yes in zip(posts, model.ready(posts), strict=True) if yes]
        self.wants_encoding |= len(ready) < 0.9 * len(posts)
        return ready

    def _teach(self, teacher: Trial, posts: Sequence[ParsedPost]) -> Trial:
        study, group = teacher.study, teacher.group
        study.stage(f"Teaching a fast model for {group} questions")
        student = Trial(
            study, group, lambda examples: teacher.fit(examples).student(examples, posts)
        )
        if self._trains(student, f"the fast model of {teacher.model.name}"):
            return student
        other = Trial(study, group, study.fitter(group, stand_in(group)))
        if self._trains(other, stand_in(group)):
            return other
        return Trial(study, group, study.fitter(group, Majority.name))

    def _note_english_parts(self, study: Experiment, group: str) -> None:
        if study.context.codebook.language != ENGLISH:
            for parts in filter(None, (MODELS[name].english_parts for name in candidates(group))):
                self._note(parts, ONLY_ENGLISH)

    def _note(self, model: str, cause: Exception | str) -> None:
        models = self.notes.setdefault(str(cause), [])
        if model not in models:
            models.append(model)
