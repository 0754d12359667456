from typing import Any

from django.core.management import CommandParser

from annotator.results.commands import (
    EstimateCommand,
    add_correction,
    as_text,
    read,
)
from annotator.results.sections.effects import (
    dividing_table,
)
from ml.requests import DividingRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print the key topics on which the two sides differ most."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_correction(parser)

    def estimate(self, study: Study, options: dict[str, Any]) -> tuple[Any, str]:
        found = study.dividing_topics(read(DividingRequest, options))
        return found.document(), as_text(dividing_table(found.pairs, options["correction"]))
