import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from annotator.core.requests import add_flags, read_flags
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.sections.waves import WavesRequest, wave_scores
from annotator.learning.templatetags.scores import with_interval
from annotator.projects.commands import StanceloopCommand, find_project


class Command(StanceloopCommand):
    help = "Print the live model's score by import, or by a column's periods or groups."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument("--json", action="store_true", help="As JSON, in fractions.")
        add_flags(parser, WavesRequest, by={"metavar": "COLUMN"})

    def handle(self, slug: str, **options: Any) -> str:
        project, asked = find_project(slug), read_flags(WavesRequest, options)
        found = wave_scores(project, finish_predictions(project), asked)
        if options["json"]:
            return json.dumps(asdict(found), indent=2)
        lines = [
            f"{it.name}: {found.metric} {with_interval(it.score)}, n = {it.score.n:,}"
            for it in found.waves
        ]
        return "\n".join([found.sentence, "", *lines])
