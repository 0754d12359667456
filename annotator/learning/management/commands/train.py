from argparse import ArgumentParser
from typing import Any

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.sending import cancel
from annotator.core.requests import add_flags, read_flags
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.runs.printing import report_lines
from annotator.learning.runs.requesting import RunRequest, request_run, run_jobs
from annotator.learning.runs.topic_tags import topic_tag_jobs
from annotator.projects.commands import StanceloopCommand, find_project
from ml.models.registry import systems


class Command(StanceloopCommand):
    help = "Does one whole run, predicts every post and prints the scores."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        said = f"force a system on the questions that it serves: {', '.join(systems())}"
        add_flags(parser, RunRequest, model={"metavar": "NAME", "help": said})
        parser.add_argument(
            "--encode-all", action="store_true", help="have the slow encoder read every post"
        )

    def handle(self, slug: str, encode_all: bool, **options: Any) -> None:
        project = find_project(slug)
        finish_jobs(preparing_jobs(project))
        job = request_run(
            project,
            "the train command",
            forced=read_flags(RunRequest, options).model,
            wait_for_encoders=True,
            encode_all=encode_all,
        )
        try:
            finish_jobs(run_jobs(project).filter(pk__lte=job.pk))
        except KeyboardInterrupt:
            # Or a worker would take it up later, with nobody waiting for it.
            cancel(run_jobs(project).filter(pk=job.pk))
            raise
        finish_jobs(topic_tag_jobs(project).filter(pk__gt=job.pk))
        if run := finish_predictions(project, encode=encode_all):
            self.stdout.write("\n".join(report_lines(run.report)))
