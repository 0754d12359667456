"""Say what an import did, and every guess that it rests on."""

from collections import Counter

from django.db.models import Count

from annotator.core.pages.wording import counted
from annotator.corpus.models import Import
from annotator.files.imports import mapping as m
from annotator.files.imports.matching.entries import Entries
from annotator.files.imports.storing.staging import Stage
from annotator.files.layout import fold
from annotator.projects.models import Project
from ml.questions import name_of

PART = "Only a part was imported. "
NOTHING = "Nothing was added."


def summarise(entries: Entries, stage: Stage, stored: Counter[str]) -> str:
    """One sentence a line, the outcome first."""
    added = _both(stored["posts"], stored["answers"])
    known = _both(stage.counts["known"], stored["known"])
    lines = [f"Imported {added}." if added else NOTHING]
    if known:
        lines[0] += f" The project already had {known} of this file."
    if stored["pilot"]:
        lines.append("People’s answers in a pilot are the pilot’s, and stay out of the estimates.")
    if stored["changed"]:
        changed = counted(stored["changed"], "earlier answer")
        lines.append(f"The file changes {changed}, each by a new revision.")
    if stage.counts["repeated"] and m.TEXT in entries.present and not entries.has_annotators:
        repeated = counted(stage.counts["repeated"], "row")
        lines.append(f"{repeated} repeated an earlier row’s id and text, and made no new post.")
    if entries.table.source:
        lines.append(f"Read as {entries.table.description}.")
    if part := entries.part.describe():
        lines.append(f"{PART}{part}")
    lines += left_out(entries)
    guessed = [
        f"“{column}” as {use}"
        for column, use in entries.columns.items()
        if use not in (m.KEEP, m.IGNORE) and fold(column) not in (fold(use), fold(name_of(use)))
    ]
    if guessed:
        lines.append(f"Read {', '.join(guessed[:20])}.")
    if stage.columns:
        kept = ", ".join(f"“{column}”" for column in list(stage.columns)[:20])
        lines.append(f"Kept as other columns, not as labels: {kept}.")
    known_columns = entries.columns.given | entries.table.unused
    unused = [name for name in entries.columns.having(m.IGNORE) if name not in known_columns]
    if unused := [f"“{name}”" for name in unused if fold(name) != m.TEXT]:
        lines.append(f"Left out these columns: {', '.join(unused[:20])}.")
    spare = entries.table.unused.intersection(entries.columns.having(m.IGNORE))
    if stored["posts"] and not entries.has_annotators and any("." in name for name in spare):
        lines.append(
            "Left out some nested fields. To compare groups by one, upload the file again and "
            "choose “Keep as it is” for it, under the preview’s “more fields”."
        )
    return "\n".join([*lines, *entries.table.notes])


def describe_copies(source: Import) -> str:
    """A line for the summary, if the file's posts repeat a text."""
    texts = source.posts.order_by().values("draw").annotate(posts=Count("pk")).filter(posts__gt=1)
    if not (counts := list(texts.values_list("posts", flat=True))):
        return ""
    return (
        f"\nCopies of another post, such as retweets: {sum(counts) - len(counts):,}. The commonest "
        f"text comes {max(counts):,} times. Each text is labelled once, the much-copied ones first."
    )


def imported_parts(project: Project) -> list[str]:
    """For the report: the filter and the sample of each import that had one."""
    standing = project.imports.filter(status=Import.Status.READY).order_by("id")
    lines = (
        line
        for message in standing.values_list("message", flat=True)
        for line in message.splitlines()
    )
    return [
        f"Of one file, only a part was imported. {line.removeprefix(PART)}"
        for line in lines
        if line.startswith(PART)
    ]


def left_out(entries: Entries) -> list[str]:
    counts = Counter({("row", "without a text"): entries.skipped}) + entries.table.left_out
    return [f"Left out {counted(count, noun)} {why}." for (noun, why), count in counts.items()]


def with_cells(message: str, filled: Counter[str], differing: int) -> str:
    """An import's summary, with what it added to posts that were already there."""
    outcome, *lines = message.splitlines()
    if filled:
        names = ", ".join(f"“{name.replace('parent_key', m.PARENT)}”" for name in list(filled)[:20])
        added = f"Filled in {names} on {counted(max(filled.values()), 'earlier post')}."
        outcome = f"{outcome} {added}".replace(f"{NOTHING} ", "")
    if differing:
        cells = counted(differing, "cell")
        lines.insert(0, f"The file differs in {cells} of earlier posts, which stay as they were.")
    return "\n".join([outcome, *lines])


def _both(posts: int, answers: int) -> str:
    pairs = ((posts, "post"), (answers, "answer"))
    return " and ".join(counted(number, noun) for number, noun in pairs if number)
