from typing import Any

from django.core.management import CommandParser

from annotator.core.requests import add_flags, read_flags
from annotator.learning.predictions.packing import finish_packing
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.results.oversampling import OversampleRequest, oversample


class Command(StanceloopCommand):
    help = "Have the queue draw a small group, or the doubtful posts, more often."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("--by", nargs=2, metavar=("COLUMN", "GROUP"))
        which.add_argument("--doubtful", action="store_true", help="those that the model doubts")
        which.add_argument("--stop", action="store_true", help="go back to equal chances")
        add_flags(parser, OversampleRequest, by=None, group=None)

    def handle(self, *args: Any, **options: Any) -> str:
        project = find_project(options["slug"])
        finish_packing(project)
        column, group = options["by"] or ("", "")
        options |= {"by": column, "group": group} | ({"factor": 1} if options["stop"] else {})
        return f"{oversample(project, None, read_flags(OversampleRequest, options))}."
