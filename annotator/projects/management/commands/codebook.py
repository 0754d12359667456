from argparse import ArgumentParser
from typing import Any

from annotator.projects.commands import StanceloopCommand, find_project
from annotator.projects.schemes import scheme_text


class Command(StanceloopCommand):
    help = "Print a project's scheme and guidelines, as a file that create_project accepts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name")

    def handle(self, slug: str, **options: Any) -> str:
        return scheme_text(find_project(slug))
