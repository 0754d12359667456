from collections.abc import Iterator
from typing import Any

from annotator.results.commands import EstimateCommand
from ml.estimates.shares import Basis
from ml.requests import SharesRequest
from ml.study import Study

PART = "    in the {posts:,} reached: {share:.1%}, 95% interval {low:.1%} to {high:.1%}"


class Command(EstimateCommand):
    help = "Print the share of each answer, in the whole corpus or in each group of a column."
    request = SharesRequest

    def estimate(self, study: Study, asked: SharesRequest) -> tuple[Any, str]:
        found = study.shares(asked)
        lines = [
            line
            for it in found.rows
            for line in _lines(": ".join([*it.group, it.question]), it.document())
        ]
        lines += [f"The figures are for {asked.population_words}."] * bool(lines)
        return found.document(), "\n".join(lines) or "No topic has an answer yet. Label some posts."


def _lines(title: str, shares: dict[str, dict]) -> Iterator[str]:
    first, width = next(iter(shares.values())), max(8, *(len(value) + 1 for value in shares))
    yield f"{title} ({'about ' * first['posts_estimated']}{first['posts']:,} posts)"
    for value, it in shares.items():
        if it["share"] is None:
            yield f"  {value:<{width}} undefined: {it['reason']}"
            if it["part"]:
                yield PART.format_map(it["part"])
            continue
        note = Basis[it["basis"].upper()].value
        if it["low"] != it["high"]:
            interval = "{low:.1%} to {high:.1%}, n = {n:,}".format_map(it)
            note = f"95% interval {interval}: {note}"
        yield f"  {value:<{width}}{it['share']:>7.1%}   {note}"
    if first.get("mean", {}).get("mean") is not None:
        yield "  The mean is {mean:z.2f} (95% interval {low:z.2f} to {high:z.2f}).".format_map(
            first["mean"]
        )
    if first["unanswered"]:
        yield "  The intervals allow for {unanswered:,} skipped or blank posts.".format_map(first)
    if first["left_out"]:
        yield "  They allow for {left_out:,} posts that the sample has not reached.".format_map(
            first
        )
