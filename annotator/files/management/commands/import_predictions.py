from argparse import ArgumentParser
from typing import Any

from annotator.files.imports.commands import add_reading, explained, read_mapping
from annotator.files.imports.faults import FaultyFile, NeedsOption
from annotator.files.imports.predictions import UNKNOWN_POST, import_predictions
from annotator.projects.commands import StanceloopCommand, existing_file, find_project
from ml.refusal import Refusal


class Command(StanceloopCommand):
    help = "Import another model's answers. They are stacked with ours, and are never labels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug", help="the project's short name")
        add("file", help="id, question, value and perhaps probability; or a column a question")
        add("--name", required=True, help="of the model; earlier predictions of it are replaced")
        add("--skip-unknown", action="store_true", help="leave out the rows of unknown posts")
        add_reading(parser)

    def handle(self, slug: str, file: str, name: str, skip_unknown: bool, **options: Any) -> str:
        project, path = find_project(slug), existing_file(file)
        try:
            return import_predictions(
                project, name, path, read_mapping(options), skip_unknown=skip_unknown
            )
        except FaultyFile as refusal:
            is_unknown = any(it.cause.startswith(UNKNOWN_POST) for it in refusal.faults)
            hint = "\nTo leave out the rows of unknown posts, add --skip-unknown." * is_unknown
            raise Refusal(explained(refusal, options) + hint) from None
        except NeedsOption as refusal:
            raise Refusal(f"{refusal} For example: {refusal.option}") from None
