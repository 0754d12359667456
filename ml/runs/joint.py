"""What the rules and the ILP do to held-out posts, and the ablation of Hasan and Ng's Table 2."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ml.data import Example, Prediction
from ml.models.debate import CRDD_BOTH, PAPER, PAPER_CLASSIFIERS
from ml.models.debate.rules import Rule, learn_rules
from ml.questions import OPINIONS, STANCE, TARGET, TOPIC
from ml.runs.evaluation import Scorer
from ml.runs.report import CROSS_VALIDATION, Change, IlpReport, SystemScore
from ml.runs.system import reconcile
from ml.runs.trials import Experiment, Trial

CHANGES_KEPT = 100


class JointInference:
    """The ILP over held-out predictions, with the rules relearned in each fold."""

    def __init__(self, study: Experiment, predict: Callable[[str], list[Prediction]]) -> None:
        self.study = study
        self.predict = predict
        self._after: dict[str, list[Prediction]] = {}

    def after(self, basis: str) -> list[Prediction]:
        if basis not in self._after:
            before = self.predict(basis)
            found: dict[int, Prediction] = {}
            for learnt, held in self.study.splits(basis):
                settled = reconcile([before[index] for index in held], learn_rules(learnt))
                found.update(zip(held, settled, strict=True))
            self._after[basis] = [found[index] for index in range(len(before))]
        return self._after[basis]

    def report(self, live: bool | None) -> IlpReport:
        """Unless `live` settles it, the ILP goes live if cross-validation finds it no worse."""
        scorer = Scorer(self.study, STANCE)
        before, after = self.predict(scorer.basis), self.after(scorer.basis)
        cross_validated = Scorer(self.study, STANCE, CROSS_VALIDATION).gain(
            self.predict(CROSS_VALIDATION), self.after(CROSS_VALIDATION)
        )
        reached, changes = [], []
        for learnt, held in self.study.splits(scorer.basis):
            rules = learn_rules(learnt)
            for index in held:
                applied = [rule for rule in rules if rule.question in before[index]]
                reached.append((index, bool(applied), 1))
                if (side := after[index][STANCE].value) != before[index][STANCE].value:
                    changes.append(
                        self._change(scorer.examples[index], before[index], side, applied)
                    )
        return IlpReport(
            live=(cross_validated.value or 0) >= 0 if live is None else live,
            reach=scorer.ratio(*np.array(reached, float).reshape(-1, 3).T),
            score=scorer.score(after),
            gain=scorer.gain(before, after),
            cross_validated_gain=cross_validated,
            changed=len(changes),
            corrected=sum(change.consensus == change.after for change in changes),
            spoilt=sum(change.consensus == change.before for change in changes),
            changes=changes[:CHANGES_KEPT],
        )

    def _change(
        self, example: Example, before: Prediction, side: str, rules: Sequence[Rule]
    ) -> Change:
        stance = before[STANCE]
        sides = self.study.context.codebook.values(STANCE)
        return Change(
            example.post.id,
            stance.value,
            side,
            float(stance.probabilities[sides.index(stance.value)]),
            example.consensus.get(STANCE, ""),
            [
                (rule, float(before[rule.question].probabilities[OPINIONS.index(rule.opinion)]))
                for rule in rules
                if rule.side == side
            ],
        )


def together(parts: Sequence[Sequence[Prediction]]) -> list[Prediction]:
    """Put each post's answers in several groups into one prediction."""
    return [{key: it[key] for it in post for key in it} for post in zip(*parts, strict=True)]


def ablation(
    study: Experiment, trials: Sequence[Trial], live: Sequence[Prediction] = ()
) -> list[SystemScore]:
    """Score the paper's four systems, and their leads over the `live` system's predictions.

    `trials` are the run's own, reused where they are these.
    """
    scorer = Scorer(study, STANCE)
    known = {(trial.group, trial.model.name): trial for trial in trials}

    def predict(group: str, name: str) -> list[Prediction]:
        trial = known.setdefault((group, name), Trial(study, group, study.fitter(group, name)))
        return trial.predictions(scorer.basis)

    groups = [STANCE, *(group for group in (TOPIC, TARGET) if study.labelled(group))]
    systems = {name: predict(STANCE, name) for name in PAPER_CLASSIFIERS}
    both = JointInference(
        study, lambda _: together([predict(group, PAPER[group]) for group in groups])
    )
    systems[CRDD_BOTH] = both.after(scorer.basis)
    rows = [
        scorer.system(name, systems[name], before)
        for name, before in zip(systems, [[], *systems.values()], strict=False)
    ]
    return [replace(it, lead=scorer.gain(live, systems[it.name])) for it in rows] if live else rows
