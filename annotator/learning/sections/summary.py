"""A run in plain words: how good each model is, and whether another one's higher score is noise."""

from dataclasses import dataclass

from annotator.learning.models import Run
from annotator.learning.sections.learning import learning_sentence
from annotator.learning.sections.scores import basis_of, in_shown_order, title_of
from annotator.learning.templatetags.scores import system_name, with_interval
from ml.figure import Figure
from ml.questions import STANCE
from ml.runs.report import TEST, GroupReport, Report, SystemScore

# A rule of thumb, by how much of the way from guessing to a perfect score the model has come.
GRADES = (
    (2 / 3, "The model is good."),
    (1 / 3, "The model is fair."),
    (0, "The model is only a little better than guessing."),
)


@dataclass(frozen=True)
class Summary:
    title: str
    report: GroupReport
    basis: str
    grade: str
    more_labels: str
    rival: str


@dataclass(frozen=True)
class Rival:
    """Another system that was scored on the same test posts as the one in use."""

    name: str
    score: float
    score_in_use: float
    lead: Figure | None  # by paired bootstrap; runs of 1.0.0 lack it


def summaries(run: Run) -> list[Summary]:
    return [
        Summary(
            title_of(group),
            it,
            basis_of(it),
            grade(it.score, it.accuracy, it.majority),
            learning_sentence(it.curve),
            rival_sentence(best_rival(run.report, it), it.choice.forced),
        )
        for group in in_shown_order(run.report.groups)
        for it in [run.report.groups[group]]
    ]


def grade(score: Figure, accuracy: Figure, guessing: SystemScore) -> str:
    """By the worse of the two, since even answers at random beat one fixed answer's macro-F1."""
    progress = 1.0
    for own, baseline in (score, guessing.score.value), (accuracy, guessing.accuracy.value):
        if own.value is None or own.low is None or baseline is None:
            return "The model has no score yet."
        if own.low <= baseline:
            return "The model is not yet clearly better than guessing."
        progress = min(progress, (own.value - baseline) / (1 - baseline))
    return next((words for least, words in GRADES if progress >= least), GRADES[-1][1])


def best_rival(report: Report, own: GroupReport) -> Rival | None:
    """The system that is furthest ahead of the one in use, if any is."""
    scored = []
    if own.group == STANCE and own.basis == TEST:
        scored += [(it.name, it.score, own.score, it.lead) for it in report.ablation]
    if own.choice.basis == TEST:
        candidates = own.choice.candidates
        for chosen in (it for it in candidates if it.name == own.choice.model):
            scored += [(it.name, it.score, chosen.score, it.lead) for it in candidates]
    ahead = [
        Rival(name, theirs.value, ours.value, lead)
        for name, theirs, ours, lead in scored
        if theirs.value is not None and ours.value is not None and theirs.value > ours.value
    ]
    return max(ahead, key=lambda it: it.score - it.score_in_use, default=None)


def rival_sentence(rival: Rival | None, is_forced: bool) -> str:
    if not rival:
        return ""
    ahead = (
        f"{system_name(rival.name)} scored higher on the test posts: "
        f"{100 * rival.score:.1f} against {100 * rival.score_in_use:.1f}."
    )
    if not (lead := rival.lead) or lead.low is None:
        return f"{ahead} This run did not test whether that is noise; the next comparison will."
    size = f"Its lead is {with_interval(lead, '+')} on the {lead.n:,} posts that both answered"
    if lead.low <= 0:
        return f"{ahead} That may well be noise. {size}, so it may be no better at all."
    remedy = (
        "Retrain with the model chosen by cross-validation."
        if is_forced
        else "The test posts have no say in the choice, so that the score stays honest. "
        "The models compete again when the labels have doubled."
    )
    return f"{ahead} That is probably more than noise. {size}. {remedy}"
