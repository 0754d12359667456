from argparse import ArgumentParser
from typing import Any

from annotator.projects.commands import StanceloopCommand, existing_file, find_project
from annotator.projects.creating import create_project, memory_notice
from annotator.setup.next_study import create_like, model_notice
from ml.refusal import Refusal
from ml.scheme_file import read_scheme


class Command(StanceloopCommand):
    help = "Make a project from a scheme in TOML, or like another project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name, used in addresses")
        parser.add_argument("scheme", nargs="?", help="a TOML file")
        parser.add_argument(
            "--like", metavar="OTHER", help="take this project's codebook, guidelines and model"
        )
        parser.add_argument("--title", help="with --like; by default the other project's")

    def handle(self, slug: str, scheme: str, like: str, title: str, **options: Any) -> None:
        if bool(scheme) == bool(like) or (title and not like):
            raise Refusal("Give either a scheme file, or --like OTHER and perhaps a --title.")
        if other := find_project(like) if like else None:
            project = create_like(slug, other, title=title)
        else:
            project = create_project(slug, read_scheme(existing_file(scheme).read_bytes()))
        self.stdout.write(f"Created “{project.title}” as {project.slug}.")
        if other:
            self.stdout.write(model_notice(project, other))
        if notice := memory_notice(project):
            self.stdout.write(notice)
