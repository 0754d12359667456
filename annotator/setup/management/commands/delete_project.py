from argparse import ArgumentParser
from typing import Any

from annotator.core.jobs.inline import finish_jobs
from annotator.core.pages.wording import counted
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.setup.deletion import count_contents, withdraw_project
from ml.refusal import Refusal


class Command(StanceloopCommand):
    help = "Erase a project with all of its posts and labels. There is no undo."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument("--yes", action="store_true", help="without it, only say what would go")

    def handle(self, slug: str, yes: bool, **options: Any) -> None:
        project = find_project(slug)
        contents = ", ".join(counted(n, name) for name, n in count_contents(project).items())
        if not yes:
            raise Refusal(
                f"This would erase “{project.title}” for good ({contents}). "
                "Nothing was deleted. To go ahead, add --yes."
            )
        finish_jobs(project.jobs.filter(pk=withdraw_project(project).pk))
        self.stdout.write(f"Deleted “{project.title}” ({contents}).")
