from typing import Any

from django.core.management import CommandParser

from annotator.core.jobs.inline import finish_jobs
from annotator.labelling.tasks import preparing_jobs
from annotator.projects.commands import StanceloopCommand, existing_file, find_project
from annotator.projects.log import THE_APP
from annotator.projects.models import Annotator
from annotator.setup.applying import apply_scheme
from annotator.setup.revising import Meaning, MeaningUnknown, describe_recodings
from ml.refusal import Refusal
from ml.scheme_file import read_scheme

HOW = "--meaning same, or --meaning changed, or --recode QUESTION [VALUE…] for what it touches"


class Command(StanceloopCommand):
    help = "Change a project's codebook to that of a scheme, such as one that `codebook` printed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument("scheme", help="a TOML file")
        parser.add_argument(
            "--meaning",
            choices=["same", "changed"],
            help="whether the answers so far mean what they did; if not, they are recoded",
        )
        parser.add_argument(
            "--recode",
            nargs="+",
            action="append",
            metavar=("QUESTION", "VALUE"),
            help="recode only this question, and only the posts that got these values",
        )

    def handle(self, slug: str, scheme: str, **options: Any) -> str:
        project, wanted = find_project(slug), read_scheme(existing_file(scheme).read_bytes())
        touched: dict[str, list[str]] = {}
        for name, *values in options["recode"] or ():
            touched.setdefault(name, []).extend(values)
        changes = options["meaning"] and options["meaning"] == "changed"
        admin = Annotator(project=project, name=THE_APP)  # only the log hears of it
        try:
            recodings = apply_scheme(
                admin, wanted, Meaning(changes_meaning=changes, recode=touched)
            )
        except MeaningUnknown as unknown:
            raise Refusal(unknown.asking(HOW)) from None
        finish_jobs(preparing_jobs(project))
        return (
            f"The codebook is at version {project.version}. {describe_recodings(recodings)}".strip()
        )
