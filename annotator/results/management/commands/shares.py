from collections.abc import Iterator
from typing import Any

from django.core.management import CommandParser

from annotator.projects.models import Project
from annotator.results.commands import (
    EstimateCommand,
    add_cut,
    read_cut,
)
from annotator.results.scope import Scope
from annotator.results.shares import group_shares_document, shares_document
from ml.estimates.shares import Basis


class Command(EstimateCommand):
    help = "Print the share of each answer, in the whole corpus or in each group of a column."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topics", action="store_true", help="with the key topics")
        parser.add_argument("--by", metavar="COLUMN")
        add_cut(parser)

    def estimate(self, project: Project, scope: Scope, options: dict[str, Any]) -> tuple[Any, str]:
        document: dict[str, Any]
        if options["by"] is None:
            document = shares_document(project, with_topics=options["topics"], scope=scope)
            tables = document
        else:
            cut = read_cut(options["by"], options)
            document = group_shares_document(
                project, cut, with_topics=options["topics"], scope=scope
            )
            tables = {
                f"{group}: {key}": it for group, own in document.items() for key, it in own.items()
            }
        lines = [line for title, shares in tables.items() for line in _lines(title, shares)]
        return document, "\n".join(lines) or "No topic has an answer yet. Label some posts."


def _lines(title: str, shares: dict[str, dict]) -> Iterator[str]:
    first, width = next(iter(shares.values())), max(8, *(len(value) + 1 for value in shares))
    yield f"{title} ({'about ' * first['posts_estimated']}{first['posts']:,} posts)"
    for value, it in shares.items():
        if it["share"] is None:
            yield f"  {value:<{width}} undefined: {it['reason']}"
            continue
        note = Basis[it["basis"].upper()].value
        if it["low"] is not None:
            interval = "{low:.1%} to {high:.1%}, n = {n:,}".format_map(it)
            note = f"95% interval {interval}: {note}"
        yield f"  {value:<{width}}{it['share']:>7.1%}   {note}"
    if first.get("mean", {}).get("mean") is not None:
        yield "  The mean is {mean:.2f} (95% interval {low:.2f} to {high:.2f}).".format_map(
            first["mean"]
        )
    if first["unanswered"]:
        yield "  Drawn posts without an answer that counts: {unanswered:,}.".format_map(first)
    if first["left_out"]:
        yield "  Posts left out, since the sample has not reached them: {left_out:,}.".format_map(
            first
        )
