from argparse import ArgumentParser
from typing import Any

from annotator.projects.commands import StanceloopCommand, existing_file
from annotator.projects.creating import create_project, memory_notice
from ml.scheme_file import read_scheme


class Command(StanceloopCommand):
    help = "Make a project from a scheme in TOML."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name, used in addresses")
        parser.add_argument("scheme", help="a TOML file")

    def handle(self, slug: str, scheme: str, **options: Any) -> None:
        project = create_project(slug, read_scheme(existing_file(scheme).read_bytes()))
        self.stdout.write(f"Created “{project.title}” as {project.slug}.")
        if notice := memory_notice(project):
            self.stdout.write(notice)
