from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.files.archive.writing import archive
from annotator.files.downloads import save
from annotator.projects.commands import StanceloopCommand, find_project


class Command(StanceloopCommand):
    help = "Write a project as one zip file, with every revision and no password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument("file", help="the archive to write")

    def handle(self, slug: str, file: str, **options: Any) -> None:
        save(archive(find_project(slug)).chunks, Path(file))
        self.stderr.write(f"Wrote {file}.", style_func=str)
