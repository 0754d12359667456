from argparse import ArgumentParser
from typing import Any

from annotator.learning.outside.storing import find_model, remove_predictions
from annotator.projects.commands import StanceloopCommand, find_project


class Command(StanceloopCommand):
    help = "Remove an outside model's predictions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument("--name", required=True, help="of the model")

    def handle(self, slug: str, name: str, **options: Any) -> str:
        remove_predictions(find_model(find_project(slug), name))
        return f"Removed the predictions of “{name}”."
