from typing import Any

from django.core.management import CommandParser

from annotator.core.requests import read_flags
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.setup.revising import RecodeRequest, describe_recodings, recode


class Command(StanceloopCommand):
    help = "Set aside a question's answers, and have the queue ask them again blind."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument("question", help="its name, or `topic` for every key topic")
        parser.add_argument(
            "values", nargs="*", metavar="value", help="only the posts that got one"
        )

    def handle(self, slug: str, **options: Any) -> str:
        request = read_flags(RecodeRequest, options)
        return describe_recodings([recode(find_project(slug), None, request)])
