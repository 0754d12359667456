from argparse import ArgumentParser
from typing import Any

from annotator.core.jobs.inline import finish_jobs
from annotator.core.requests import add_flags, read_flags
from annotator.learning.llm.models import Consent
from annotator.learning.llm.planning import CallPlan, Choices
from annotator.learning.llm.tasks import asking_jobs, start_asking, stop_asking
from annotator.projects.commands import StanceloopCommand, existing_file, find_project
from ml.refusal import Refusal


class Command(StanceloopCommand):
    help = "Show what a language model would be sent. With --cap, send it and store the answers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug", help="the project's short name")
        add("--cap", type=int, metavar="N", help="agree, to N calls of this project in all")
        add("--prompt", metavar="FILE", help="a text with $guidelines, $question and $values")
        add_flags(
            parser, Choices, template=None, questions={"flag": "--question", "metavar": "KEY"}
        )

    def handle(self, slug: str, cap: int | None, prompt: str | None, **options: Any) -> str:
        project = find_project(slug)
        try:
            template = existing_file(prompt).read_text("utf-8-sig") if prompt else ""
        except UnicodeError:
            raise Refusal(f"Save {prompt} as UTF-8.") from None
        plan = CallPlan(
            project, read_flags(Choices, options | {"template": template.replace("\0", "")})
        )
        if cap is None:
            return _preview(plan)
        jobs = asking_jobs(project).filter(pk=start_asking(plan, plan.consent, cap).pk)
        try:
            finish_jobs(jobs)
        except KeyboardInterrupt:
            stop_asking(project)  # or a worker would carry on with it
            raise
        used = Consent.objects.get(project=project)
        faults = "".join(f"\n  {name}: {count:,}" for name, count in used.faults.items())
        return (
            f"{(jobs.get().result or {}).get('message')}\n"
            f"The project has made {used.calls:,} of its {used.cap:,} calls."
            + (f" These gave no answer:{faults}\nThe latest: {used.last_fault}" if faults else "")
        )


def _preview(plan: CallPlan) -> str:
    preview = plan.preview()
    shown = [
        f"--- {key}, {turn['role']}\n{turn['content']}"
        for key, turns in preview.messages.items()
        for turn in turns
    ]
    summary = (
        f"Nothing was sent. It would take {preview.calls:,} calls like these to {preview.model} at "
        f"{preview.host}, with {preview.characters:,} characters in all. To agree, add --cap with "
        f"a little over {plan.last.calls + preview.calls:,}: it counts retries and earlier calls."
    )
    return "\n\n".join([*shown, summary])
