from argparse import ArgumentParser
from typing import Any

from annotator.agreement.drift import drift_report
from annotator.projects.commands import StanceloopCommand, find_project


class Command(StanceloopCommand):
    help = "Print whose agreement or mix of answers has moved by more than chance."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument("--json", action="store_true", help="as JSON")

    def handle(self, slug: str, **options: Any) -> str:
        report = drift_report(find_project(slug))
        if options["json"]:
            return report.model_dump_json(indent=2)
        return "\n".join(it.sentence for it in report.notices) or "No drift is seen."
