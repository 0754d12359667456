"""The shares of each question in the whole corpus, and the sentence that opens each table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from annotator.learning.sections.scores import title_of
from annotator.results.sections.plots import (
    qualified,
    question_title,
)
from annotator.results.sections.tables import (
    OPINIONS,
    Linker,
    SampleFacts,
    ShareRow,
    ShareTable,
    evidence_row,
    no_links,
    rows_plot,
)
from ml.estimates.shares import Basis
from ml.questions import CHOICE, STANCE, TAG, TARGET, Description, gate_words, traits_of
from ml.requests import Scope
from ml.study import Study


@dataclass(frozen=True)
class SharesSection:
    tables: list[ShareTable]
    has_split: bool
    sample: SampleFacts | None = None  # of the question that lacks the most

    @property
    def lacks_sample(self) -> bool:
        return any(row.basis == Basis.UNBACKED for table in self.tables for row in table.rows)


def share_tables(
    study: Study, scope: Scope, link: Linker = no_links, only: Sequence[Description] = ()
) -> SharesSection:
    """A table for the stance, each choice, the targets and the tags, where anything is known."""
    tables, samples = [], []
    for group, own in groupby(only or study.codebook.listed, lambda question: question.group):
        rows, traits, title = [], traits_of(group), title_of(group)
        for question in own:
            evidence = study.evidence(question.key, scope)
            samples.append(SampleFacts.of(evidence))
            name = _among(question, scope) if traits.is_single else question.name
            rows.append(evidence_row(name, evidence, link, is_part=False))
        if any(row.first.share is not None or row.basis == Basis.PARTIAL for row in rows):
            # One question needs no series: each of its values names a bar.
            bars = [ShareRow(it.value, [replace(it, value="share")]) for it in rows[0].cells]
            drawn = bars if traits.is_single else rows
            subject = question_title(question) if traits.has_own_values else title
            whole = f"{subject} in the whole corpus"
            caption = qualified(
                subject if question.gate or scope.where else whole, question.gate, scope
            )
            plot = rows_plot(caption, drawn, OPINIONS if traits.is_opinion else ())
            sentence = _sentence(question, rows, scope)
            heading = question.kind.capitalize()
            tables.append(ShareTable(title, heading, rows, plot.chart(), sentence, plot, scope))
    sample = max(samples, key=lambda it: it.unanswered + it.left_out, default=None)
    return SharesSection(tables, study.posts.has_split, sample)


def _among(question: Description, scope: Scope) -> str:
    conditions = [gate_words(question.gate)] * bool(question.gate) + list(scope.where)
    return f"Where {' and '.join(conditions)}" if conditions else f"All {scope.unit}s"


def _sentence(question: Description, rows: Sequence[ShareRow], scope: Scope) -> str:
    """The largest share, and the mean of a scale."""
    silent = "neutral" if question.traits.is_opinion else None
    cells = [(row, it) for row in rows for it in row.cells if it.value != silent]
    row, cell = max(cells, key=lambda pair: (pair[1].share.share is not None, pair[1].share.share))
    share = cell.share
    if share.share is None:
        return _no_figure(rows)
    what = {
        STANCE: "take no side" if cell.value == "none" else f"are {cell.value}",
        CHOICE: f"have the answer “{cell.value}”",
        TARGET: f"{cell.value} {row.name}",
        TAG: f"have the tag “{row.name}”",
    }[question.kind]
    count = f"{share.posts:,} " * (scope.unit == "post" and not (question.gate or scope.where))
    where = f" where {gate_words(question.gate)}" if question.gate else ""
    found = f"{share.share:.0%} of the {count}{scope.noun}{where} {what}"
    if share.basis == Basis.COUNTED:
        found = f"{found}. Every one of those posts is labelled."
    elif share.low is None:
        found = f"At a guess, {found}. No random sample backs that, so it has no interval."
    else:
        interval = f"{share.low:.0%} to {share.high:.0%} for {scope.population_words}"
        found = f"About {found} (95% interval {interval}, n = {share.n:,})."
    if (mean := row.mean) and mean.share is not None:
        interval = f" (95% interval {mean.low:z.2f} to {mean.high:z.2f})" * (mean.low != mean.high)
        off = [f"“{it}”" for it in question.values if it not in question.scores]
        without = f", without {' and '.join(off)}" * bool(off)
        found += f" The mean is {mean.share:z.2f}{interval}{without}."
    return found


def _no_figure(rows: Sequence[ShareRow]) -> str:
    """Where the sample cannot speak for most of the posts, the part that it has reached."""
    row = next(it for it in rows if it.basis == Basis.PARTIAL)
    found, cell = f"There is no figure for the whole corpus yet: {row.first.reason}.", row.cells[0]
    if part := cell.share.part:
        found += (
            f" Among the {part.posts:,} that it has reached, the share of “{cell.value}” is "
            f"{part.share:.0%} (95% interval {part.low:.0%} to {part.high:.0%}, n = {part.n:,})."
        )
    return found
