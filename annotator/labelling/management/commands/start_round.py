from typing import Any

from django.core.management import CommandParser

from annotator.core.jobs.inline import finish_jobs
from annotator.core.requests import add_flags, read_flags
from annotator.labelling.rounds import RoundRequest, describe_start, start_round
from annotator.labelling.tasks import preparing_jobs
from annotator.projects.commands import StanceloopCommand, find_project


class Command(StanceloopCommand):
    help = "End the current round of labelling, and start another."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        add_flags(parser, RoundRequest, name={"flag": "name", "help": "the new round's"})

    def handle(self, slug: str, **options: Any) -> str:
        project, request = find_project(slug), read_flags(RoundRequest, options)
        finish_jobs(preparing_jobs(project))
        return f"{describe_start(start_round(project, None, request))}."
