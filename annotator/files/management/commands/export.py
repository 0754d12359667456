from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core.requests import add_flags, read_flags
from annotator.files.downloads import save
from annotator.files.exports import notices
from annotator.files.exports.exporting import TABLES, ExportOptions, export
from annotator.files.exports.writers import FORMATS
from annotator.learning.predictions.refreshing import finish_predictions, live_run
from annotator.projects.commands import StanceloopCommand, find_project


class Command(StanceloopCommand):
    help = "Write one of a project's tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug", help="the project's short name")
        add("table", choices=TABLES)
        add("--format", choices=FORMATS, help="default: as the output's name ends, else csv")
        add("--output", metavar="FILE", type=Path, help="default: standard output")
        add_flags(parser, ExportOptions)

    def handle(self, slug: str, table: str, output: Path | None, **options: Any) -> None:
        output = output and Path(output)
        ending = output.suffix[1:].lower() if output else ""
        format = options["format"] or (ending if ending in FORMATS else "csv")
        project = find_project(slug)
        if table in ("predictions", "wide") and live_run(project):
            finish_predictions(project)
        save(
            export(project, table, format, **vars(read_flags(ExportOptions, options))).chunks,
            output,
        )
        if reason := notices.empty_tables(project).get(table):
            self.stderr.write(f"The table has no rows. {reason}", style_func=str)
        elif format == "csv" and table in ("posts", "wide") and notices.has_guarded_texts(project):
            self.stderr.write(notices.GUARDED, style_func=str)
