from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.files.downloads import save
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.results.report.freezing import FILES, frozen_file
from ml.refusal import Refusal


class Command(StanceloopCommand):
    help = "List the frozen results, or write the report and the package of one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("name", nargs="?")
        parser.add_argument("--output", metavar="FOLDER", default=".")

    def handle(self, *args: Any, **options: Any) -> str:
        results, name = find_project(options["slug"]).frozen_results, options["name"]
        if not name:
            return "\n".join(
                f"{it.created_at:%Y-%m-%d}  {it.name}" for it in results.order_by("id")
            )
        if not (result := results.filter(name__iexact=name).first()):
            raise Refusal(f"There is no frozen result called “{name}”.")
        for download in (frozen_file(result, it) for it in FILES):
            save(download.chunks, path := Path(options["output"], download.name))
            self.stderr.write(f"Wrote {path}.", str)
        return ""
