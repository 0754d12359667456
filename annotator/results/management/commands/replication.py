from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.core.requests import add_flags, read_flags
from annotator.files.downloads import save
from annotator.learning.predictions.packing import finish_packing
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.results.report.disclosure import ReplicationRequest
from annotator.results.report.replication import replication_package


class Command(StanceloopCommand):
    help = "Write a ZIP file with the data and the script that reproduce the estimates."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--output", metavar="FILE", help="default: SLUG-replication.zip")
        add_flags(parser, ReplicationRequest, column={"nargs": "+", "metavar": "NAME"})

    def handle(self, *args: Any, **options: Any) -> None:
        project = find_project(options["slug"])
        finish_packing(project)
        package = replication_package(project, read_flags(ReplicationRequest, options))
        save(package.chunks, path := Path(options["output"] or package.name))
        self.stderr.write(f"Wrote {path}.", str)
