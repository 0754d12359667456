from typing import Any

from django.core.management import CommandParser

from annotator.core.requests import add_flags, read_flags
from annotator.learning.predictions.packing import finish_packing
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.results.report.freezing import FreezeRequest, freeze
from annotator.results.report.needs import needed_columns


class Command(StanceloopCommand):
    help = "Keep today's report and replication package under a name, unchanged from then on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        columns = {"nargs": "+", "metavar": "NAME"}
        add_flags(parser, FreezeRequest, name={"flag": "name"}, column=columns)

    def handle(self, *args: Any, **options: Any) -> None:
        project = find_project(options["slug"])
        finish_packing(project)
        result = freeze(project, None, read_flags(FreezeRequest, options))
        if names := [it.name for it in needed_columns(project)]:
            self.stderr.write(
                f"For the report's analyses, the package has: {', '.join(names)}.", str
            )
        self.stderr.write(f"Froze the results as “{result.name}”. `frozen` writes its files.", str)
