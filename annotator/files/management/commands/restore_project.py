from argparse import ArgumentParser
from typing import Any

from annotator.core.jobs.inline import finish_jobs
from annotator.files.imports.importing import restore_file
from annotator.labelling.tasks import preparing_jobs
from annotator.projects.commands import StanceloopCommand, existing_file


class Command(StanceloopCommand):
    help = "Make a new project from an archive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the new project's short name")
        parser.add_argument("file", help="an archive")
        parser.add_argument(
            "--accounts",
            action="store_true",
            help="give each member's role and work to the account of the same name, "
            "and make the missing accounts without a password",
        )
        parser.add_argument("--no-wait", action="store_true", help="leave any parsing to a worker")

    def handle(self, slug: str, file: str, accounts: bool, **options: Any) -> None:
        source = restore_file(existing_file(file), slug, accounts)
        self.stdout.write(source.message)
        if not options["no_wait"]:
            finish_jobs(preparing_jobs(source.project))
