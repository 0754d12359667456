"""The stances on each key topic, among all posts and on each side."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.utils.safestring import SafeString

from annotator.results.sections.plots import (
    qualified,
)
from annotator.results.sections.tables import (
    OPINIONS,
    Linker,
    SampleFacts,
    ShareRow,
    ShareTable,
    evidence_row,
    no_links,
    rows_chart,
    rows_plot,
)
from ml.questions import STANCE, Description
from ml.requests import Scope
from ml.study import Study


@dataclass(frozen=True)
class TopicRow:
    question: Description
    overall: ShareRow
    sides: list[ShareRow]

    @property
    def has_estimated_side(self) -> bool:
        return any(it.first.share is not None for it in self.sides)


@dataclass(frozen=True)
class Topics:
    rows: list[TopicRow]
    sentence: str
    charts: dict[str, SafeString]  # by side, or under "" for all posts
    has_every_post: bool
    table: ShareTable | None = None  # the same, to download
    sample: SampleFacts | None = None  # the first topic's


def topics_section(
    study: Study, keys: Sequence[str], scope: Scope, link: Linker = no_links
) -> Topics | None:
    if not keys:
        return None
    rows, sample, has_every_post = [], None, study.predictions(*keys).is_whole
    stance = study.evidence(STANCE, scope) if study.codebook.asks(STANCE) else None
    for topic in map(study.codebook.describe, keys):
        evidence = study.evidence(topic.key, scope)
        sample = sample or SampleFacts.of(evidence)
        sides = (
            [
                replace(
                    evidence_row(topic.name, evidence.behind(stance, [it]), link, side=it), name=it
                )
                for it in stance.values
            ]
            if stance
            else []
        )
        rows.append(TopicRow(topic, evidence_row(topic.name, evidence, link), sides))
    overall = [row.overall for row in rows]
    drawn = {
        side.name: [replace(row.sides[place], name=row.overall.name) for row in rows]
        for place, side in enumerate(rows[0].sides)
        if any(row.sides[place].first.share is not None for row in rows)
    }
    estimated = [it for it in overall if it.first.share is not None] or overall
    charts = {
        side: rows_chart(f"Stances on each topic {side}".strip(), own, OPINIONS, may_zoom=False)
        for side, own in (drawn if len(drawn) > 1 else {"": estimated}).items()
    }
    by_side = [
        replace(it, name=f"{row.overall.name} ({it.name})") for row in rows for it in row.sides
    ]
    plot = rows_plot(qualified("Stances on each topic", {}, scope), overall, OPINIONS)
    sentence = _topic_sentence(overall[0], has_every_post)
    table = ShareTable(
        "Key topics", "Topic", overall + by_side, SafeString(), sentence, plot, scope
    )
    return Topics(rows, sentence, charts, has_every_post, table, sample)


def _topic_sentence(row: ShareRow, has_every_post: bool) -> str:
    support, oppose = (cell.share.share for cell in row.cells[:2])
    if support is None:
        return f"“{row.name}” has no estimate yet ({row.cells[0].reason})."
    first = row.first
    backing = f"95% interval {first.low:.0%} to {first.high:.0%}" if first.high else first.basis
    having = "with" if has_every_post else "that are so far known to have"
    return (
        f"Of the {first.posts:,} posts {having} the key topic “{row.name}”, "
        f"about {support:.0%} support it ({backing}) and {oppose:.0%} oppose it."
    )
