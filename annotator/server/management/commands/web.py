from argparse import ArgumentParser
from typing import Any

from annotator.projects.commands import StanceloopCommand
from annotator.server.first_admin import sign_in_advice
from annotator.server.processes import run_web


class Command(StanceloopCommand):
    help = "Migrate, then start the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", help="HOST:PORT")
        parser.add_argument("--processes", type=int, default=2)

    def handle(self, bind: str, processes: int, **options: Any) -> None:
        self.check()
        self.stdout.write(sign_in_advice())
        self.stdout.flush()
        run_web(bind, processes)
