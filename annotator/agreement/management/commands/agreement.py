import json
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from annotator.agreement.requests import AgreementRequest, find_agreement
from annotator.core.requests import add_flags, read_flags
from annotator.projects.commands import StanceloopCommand, find_project
from ml.agreement.groups import GroupAgreement
from ml.figure import Figure


class Command(StanceloopCommand):
    help = "Print how far a project's annotators agree."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument(
            "--json", action="store_true", help="as JSON, with every question and pair"
        )
        add_flags(parser, AgreementRequest, round={"metavar": "NAME"})

    def handle(self, slug: str, **options: Any) -> str:
        agreement = find_agreement(find_project(slug), read_flags(AgreementRequest, options))
        if options["json"]:
            return json.dumps(agreement.document(), indent=2, allow_nan=False)
        return "\n\n".join("\n".join(_lines(found)) for found in agreement.groups)


def _lines(found: GroupAgreement) -> Iterator[str]:
    yield found.sentence
    for subset in found.subsets:
        if subset.figures.n:
            yield f"  {subset.title}"
            for name, title in found.measures.items():
                yield _line(title, getattr(subset.figures, name))
            if subset.masi:
                yield _line("α over sets", subset.masi)
        elif found.overall.n:
            yield f"  {subset.title}: {subset.figures.alpha.reason}"


def _line(title: str, figure: Figure) -> str:
    value = "undefined" if figure.value is None else f"{figure.value:.4f}"
    note = figure.reason or f"95% interval {figure.low:.4f} to {figure.high:.4f}"
    return f"    {title:<17}{value:>9}   n = {figure.n:<8,} {note}"
