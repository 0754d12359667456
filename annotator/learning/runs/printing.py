"""A run's report as plain text."""

from collections.abc import Iterator, Sequence

from ml.figure import Figure
from ml.models.debate.rules import Rule
from ml.questions import STANCE, TOPIC, name_of, traits_of
from ml.runs.report import TEST, GroupReport, IlpReport, Report, SystemScore


def report_lines(report: Report) -> Iterator[str]:
    if report.ablation:
        stance = report.groups[STANCE]
        yield f"Table 2 of Hasan and Ng on this project: stance, {_basis(stance)}"
        yield from _systems(stance.metric, [stance.majority, *report.ablation])
    if report.ilp:
        yield from _rules(report.rules)
        yield from _ilp(report.ilp)
    for group in report.groups.values():
        yield from _group(group.group[0].upper() + group.group[1:], group)
    if report.key_topic_tags:
        yield from _group("Key topics as tags", report.key_topic_tags)
    yield from report.notes
    yield "Scores are percentages, with 95% intervals from resampling posts, authors and threads."


def _group(title: str, report: GroupReport) -> Iterator[str]:
    yield f"{title}: {report.model}, {_basis(report)}"
    systems = [SystemScore(f"{report.model} (live)", report.score, report.accuracy)]
    if [it.name for it in report.classifiers] != [report.model]:
        systems += report.classifiers
    yield from _systems(report.metric, [report.majority, *systems])[:-1]
    if report.unread_posts:
        chosen, fast = (it.name for it in report.classifiers)
        yield f"{chosen} had not read {report.unread_posts:,} of these posts: {fast} answered them."
    yield f"Against single answers: {figure(report.single_answers)}."
    yield f"Posts with an answer left out for lack of consensus: {report.left_out}.\n"
    if len((choice := report.choice).candidates) > 1:
        yield f"Candidates, compared on {choice.training_posts} training posts ({report.metric})"
        yield from _table(
            ["Model", "Cross-validation", "Test posts"],
            [
                [
                    it.name + " (chosen)" * (it.name == choice.model),
                    figure(it.cross_validated),
                    figure(it.score) if choice.basis == TEST else "",
                ]
                for it in choice.candidates
            ],
        )
    if traits_of(report.group).is_set:
        yield from _table(
            ["Tag", "Positives", "Precision", "Recall"],
            [
                [name_of(it.question), str(it.positives), figure(it.precision), figure(it.recall)]
                for it in report.values
            ],
        )


def _basis(report: GroupReport) -> str:
    learnt = f"{report.training_posts:,} training posts"
    if report.basis == TEST:
        return f"from {learnt}, on {report.test_posts:,} test posts"
    few = f"labelled test posts: {report.test_posts}, too few for a score"
    return f"by cross-validation over {learnt} ({few})"


def _systems(metric: str, systems: Sequence[SystemScore]) -> list[str]:
    rows = [
        [
            it.name,
            figure(it.score),
            figure(it.accuracy),
            f"{it.score.n:,}",
            figure(it.gain, "+") if it.gain else "",
        ]
        for it in systems
    ]
    return _table(["System", metric, "Accuracy", "n", "Gain on the row above"], rows)


def _rules(rules: Sequence[Rule]) -> Iterator[str]:
    if not rules:
        yield "Conversion rules: none. A rule needs 3 posts with one opinion, 90% on one side.\n"
        return
    yield "Conversion rules"
    yield from _table(
        ["Topic or target", "Rule", "Posts"],
        [
            [
                rule.question.removeprefix(f"{TOPIC}:"),
                f"{rule.opinion} -> {rule.side}",
                f"{rule.agreeing} of {rule.posts}",
            ]
            for rule in rules
        ],
    )


def _ilp(ilp: IlpReport) -> Iterator[str]:
    yield f"Share of the posts that the ILP can affect: {figure(ilp.reach)}."
    yield f"It changed {ilp.changed}: {ilp.corrected} to right and {ilp.spoilt} to wrong."
    yield f"Its gain: {figure(ilp.gain, '+')}."
    yield f"Its gain in cross-validation: {figure(ilp.cross_validated_gain, '+')}."
    yield f"Its answers are {'live' if ilp.live else 'not live'}.\n"


def figure(score: Figure, sign: str = "") -> str:
    if score.value is None or score.low is None or score.high is None:
        return f"undefined ({score.reason.rstrip('.')})"
    value, low, high = (f"{100 * x:{sign}z.1f}" for x in (score.value, score.low, score.high))
    return f"{value} [{low}, {high}]"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Aligned lines, then an empty one. A column with no value is dropped."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return ["  " + "  ".join(line).rstrip() for line in zip(*padded, strict=True)] + [""]
