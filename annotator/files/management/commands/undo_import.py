from argparse import ArgumentParser
from typing import Any

from annotator.core.jobs.inline import finish_jobs
from annotator.files.imports.undoing import find_import, plan_undo, undo_import
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.runs.requesting import run_jobs
from annotator.projects.commands import StanceloopCommand, find_project
from ml.refusal import Refusal


class Command(StanceloopCommand):
    help = "Take back an import. Posts that people have worked on since are kept, with that work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug", help="the project's short name")
        add("number", nargs="?", type=int, help="as on the Files page; default: the last import")
        add("--dry-run", action="store_true", help="only say what would go")
        add("--no-wait", action="store_true", help="leave the queue and the model to a worker")

    def handle(self, slug: str, number: int | None, **options: Any) -> None:
        project = find_project(slug)
        source = find_import(project, number)
        plan = plan_undo(source)
        self.stdout.write(
            "\n".join([f"Import {source.pk} is {source.file_name}.", *plan.sentences])
        )
        if options["dry_run"]:
            return
        finish_jobs(project.jobs.filter(pk=undo_import(source).pk))
        self.stdout.write(source.message)
        if options["no_wait"]:
            return
        finish_jobs(preparing_jobs(project))
        try:
            finish_jobs(run_jobs(project))
            finish_predictions(project)
        except Refusal as refusal:  # the import is undone all the same
            self.stderr.write(f"There is no new model. {refusal}")
