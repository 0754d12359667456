import signal
import sys
from argparse import ArgumentParser
from typing import Any

from annotator.core.requests import add_flags, read_flags
from annotator.files.imports.commands import add_reading, explained, read_mapping
from annotator.files.imports.faults import FaultyFile, NeedsOption
from annotator.files.imports.predictions import UNKNOWN_POST, PredictionOptions, import_predictions
from annotator.projects.commands import StanceloopCommand, existing_file, find_project
from ml.refusal import Refusal


class Command(StanceloopCommand):
    help = "Import another model's answers. They are stacked with ours, and are never labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug", help="the project's short name")
        add("file", help="id, question, value and perhaps probability; or a column a question")
        add_flags(parser, PredictionOptions)
        add_reading(parser, "annotator", "skip_empty", "verbatim", "sample", "seed", "random")

    def handle(self, slug: str, file: str, **options: Any) -> str:
        project, path = find_project(slug), existing_file(file)
        # Leave by an exception, so that what is half written is erased at once.
        usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            return import_predictions(
                project,
                path=path,
                mapping=read_mapping(options),
                **vars(read_flags(PredictionOptions, options)),
            )
        except FaultyFile as refusal:
            is_unknown = any(it.cause.startswith(UNKNOWN_POST) for it in refusal.faults)
            hint = "\nTo leave out the rows of unknown posts, add --skip-unknown." * is_unknown
            raise Refusal(explained(refusal, options) + hint) from None
        except NeedsOption as refusal:
            raise Refusal(f"{refusal} For example: {refusal.option}") from None
        finally:
            signal.signal(signal.SIGTERM, usual)
