"""One whole run: choose and fit a model for each group, learn the rules, and score it all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ml.data import Example, ParsedPost, Prediction
from ml.models.base import CannotTrain, Model
from ml.models.debate import CRDD_BOTH, PAPER_CLASSIFIERS, PAPER_SYSTEMS, name_with_ilp
from ml.models.debate.rules import learn_rules
from ml.models.majority import Majority
from ml.models.registry import WITH
from ml.questions import STANCE, TOPIC
from ml.runs.evaluation import Scorer
from ml.runs.folds import fold_numbers
from ml.runs.joint import JointInference, ablation, together
from ml.runs.model_selection import Chooser, Chosen
from ml.runs.report import CROSS_VALIDATION, TEST, CurvePoint, GroupReport, Report, SystemScore
from ml.runs.system import System, in_order, with_opinions
from ml.runs.trials import Experiment, Trial

BASES = (CROSS_VALIDATION, TEST)
SHORTEST_CURVE = 10  # training posts


@dataclass(frozen=True)
class Outcome:
    system: System
    report: Report
    out_of_fold: list[Prediction]  # for `Experiment.training`
    test: list[Prediction]  # for `Experiment.test`


def run(study: Experiment, chooser: Chooser, previous: Report | None = None) -> Outcome:
    """Train what the labels allow. If that is nothing, `CannotTrain` says what is missing."""
    chosen, missing = _choose(study, chooser, previous)
    if not chosen:
        # Why each candidate sat out matters only to someone who has asked for one, or waits.
        causes = chooser.left_out() if chooser.forced or chooser.wait_for_encoders else []
        raise CannotTrain(" ".join([*missing[:2], *causes]))
    report = Report({}, rules=learn_rules(study.training))
    joint = JointInference(
        study, lambda basis: together([it.predictions(basis) for it in chosen.values()])
    )
    if STANCE in chosen and study.labelled(STANCE):
        study.stage("Learning the rules and solving the ILP")
        live = chooser.forced == CRDD_BOTH if chooser.forced in PAPER_SYSTEMS else None
        report = replace(report, ilp=joint.report(live))
    rules = report.rules if report.ilp and report.ilp.live else []
    held_out = {basis: (joint.after if rules else joint.predict)(basis) for basis in BASES}
    if report.ilp:
        study.stage(f"Scoring {', '.join(PAPER_CLASSIFIERS)} and {CRDD_BOTH}")
        trials = [trial for it in chosen.values() for trial in it.trials]
        report = replace(report, ablation=ablation(study, trials, held_out[study.basis(STANCE)]))
    for group in filter(chosen.__contains__, study.context.codebook.groups):
        report.groups[group] = group_report(chosen[group], held_out)
    if rules:
        stance = report.groups[STANCE]
        report.groups[STANCE] = replace(stance, model=name_with_ilp(stance.model))
    if TOPIC in chosen and previous:
        report = replace(report, key_topic_tags=previous.key_topic_tags)
    report.notes.extend([*missing, *chooser.left_out()])
    system = System(_models(chosen), rules)
    return Outcome(system, report, held_out[CROSS_VALIDATION], held_out[TEST])


def refit(study: Experiment, chooser: Chooser, previous: Report) -> System | None:
    """The previous run's models, each fitted once on today's labels and not scored. None unless
    every choice still stands. A `run` with the same chooser then takes these fits over.
    """
    choices = {group: it.choice for group, it in previous.groups.items()}
    if not choices.keys() <= set(study.context.codebook.groups):
        return None
    if not all(chooser.stands(study, group, choice) for group, choice in choices.items()):
        return None
    if not all(chooser.refit_ahead(study, group, choice) for group, choice in choices.items()):
        return None
    return System(_models(chooser.refitted)) if chooser.refitted else None


def _choose(
    study: Experiment, chooser: Chooser, previous: Report | None
) -> tuple[dict[str, Chosen], list[str]]:
    chosen: dict[str, Chosen] = {}
    missing: list[str] = []
    for group in in_order(study.context.codebook.groups):
        if group == STANCE and chosen:
            study = add_opinions(study, chosen)
        before = previous.groups.get(group) if previous else None
        if found := chooser.choose(study, group, before.choice if before else None):
            chosen[group] = found
        else:
            missing.insert(0, _what_is_missing(study, group))
    return chosen, missing


def add_opinions(study: Experiment, chosen: Mapping[str, Chosen]) -> Experiment:
    """Give each post the opinions that are predicted for it, out of fold if it trains."""

    def informed(basis: str) -> list[Example]:
        predictions = together([it.predictions(basis) for it in chosen.values()])
        return [
            replace(example, post=with_opinions(example.post, prediction))
            for example, prediction in zip(study.held_out(basis), predictions, strict=True)
        ]

    def unlabelled() -> list[ParsedPost]:
        return list(map(with_opinions, study.unlabelled, system.predict(study.unlabelled)))

    system = System(_models(chosen))
    return replace(
        study, training=informed(CROSS_VALIDATION), test=informed(TEST), load_unlabelled=unlabelled
    )


def _models(chosen: Mapping[str, Chosen]) -> dict[str, list[Model]]:
    return {group: [trial.model for trial in it.trials] for group, it in chosen.items()}


def _what_is_missing(study: Experiment, group: str) -> str:
    labelled = study.labelled(group)
    start = f"There is no model for {group} questions yet:"
    if not labelled:
        held = " Test posts do not count." if study.test_posts(group) else ""
        return f"{start} no training post has an answer to one.{held} Label some posts."
    codebook = study.context.codebook
    given = {
        value
        for example in labelled
        for key in codebook.questions(group, (topic.name for topic in example.post.topics))
        for value in example.weights(key)
    }
    if len(given) == 1:
        others = " or ".join(f"“{value}”" for value in codebook.values(group) if value not in given)
        return f"{start} every answer is “{given.pop()}”. Label a post where it is {others}."
    return f"{start} no candidate could train on the {len(labelled)} labelled training posts."


def group_report(chosen: Chosen, held_out: Mapping[str, Sequence[Prediction]]) -> GroupReport:
    study, group = chosen.trials[0].study, chosen.trials[0].group
    study.stage(f"Scoring {group} questions")
    scorer = Scorer(study, group)
    predictions = held_out[scorer.basis]
    classifiers = [
        scorer.system(trial.model.name, chosen.untaught(trial, scorer.basis))
        for trial in chosen.trials
    ]
    live = scorer.system(chosen.choice.model, predictions)
    majority = Trial(study, group, study.fitter(group, Majority.name))
    return GroupReport(
        group=group,
        model=_credited(classifiers, live.score.n),
        metric=scorer.metric.name,
        basis=scorer.basis,
        training_posts=len(study.labelled(group)),
        test_posts=study.test_posts(group),
        left_out=scorer.left_out(),
        score=live.score,
        accuracy=live.accuracy,
        single_answers=scorer.against_single_answers(predictions),
        majority=scorer.system(Majority.name, majority.predictions(scorer.basis)),
        classifiers=classifiers,
        choice=chosen.choice,
        values=scorer.by_value(predictions),
        calibration=scorer.calibration(predictions),
        curve=_curve(chosen.trials[0], scorer),
        clustered_by=scorer.clustered_by,
    )


def _credited(classifiers: Sequence[SystemScore], posts: int) -> str:
    """Name the models that answered the scored posts: the chosen one, its fast one, or both."""
    names, read = [it.name for it in classifiers], classifiers[0].score.n
    return WITH.join(names[:1] if read == posts else names if read else names[1:])


def _curve(trial: Trial, scorer: Scorer) -> list[CurvePoint]:
    """Score the model from an eighth, a quarter, half and all of the training posts."""
    labelled = trial.study.labelled(trial.group)
    groups = [example.post.group for example in labelled]
    eighths = dict(zip(groups, fold_numbers(groups, 8, scorer.seed + 1), strict=True))

    def shortened(parts: int) -> Trial:
        def fit(examples: Sequence[Example]) -> Model:
            return trial.fit([it for it in examples if eighths[it.post.group] < parts])

        return trial if parts == 8 else Trial(trial.study, trial.group, fit)

    points: list[CurvePoint] = []
    before: list[Prediction] = []
    for parts in (1, 2, 4, 8):
        if (posts := sum(int(eighths[group] < parts) for group in groups)) >= SHORTEST_CURVE:
            predictions = shortened(parts).predictions(scorer.basis)
            gain = scorer.gain(before, predictions) if before else None
            points.append(CurvePoint(posts, scorer.score(predictions), gain))
            before = predictions
    return points
