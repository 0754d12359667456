"""An admin's consent, and the job that turns it into outside predictions."""

from typing import Any

from django.db.models import QuerySet

from annotator.core.errors import Conflict
from annotator.core.jobs.kinds import always, job_kind
from annotator.core.jobs.models import BULK, UNFINISHED, Job
from annotator.core.jobs.running import Progress, Stopped
from annotator.core.jobs.sending import cancel, enqueue
from annotator.labelling.queue import locked_queue
from annotator.learning.llm.models import Consent
from annotator.learning.llm.planning import CallPlan, Choices
from annotator.learning.llm.publishing import publish
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from ml.refusal import Refusal

LARGEST_CAP = 10_000_000
CHANGED = "What would be sent has changed since the preview, so nothing was sent. Look at it again."


def asking_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=ask_language_model.name)


def start_asking(plan: CallPlan, consent: str, cap: int, actor: Annotator | None = None) -> Job:
    """`consent` is the preview's. `cap` is for all the calls that the project ever makes."""
    project = plan.project
    if consent != plan.consent:
        raise Conflict(CHANGED)
    with locked_queue(project):
        if asking_jobs(project).filter(status__in=UNFINISHED).exists():
            raise Conflict("The language model is being asked already. Wait, or stop that first.")
        made = Consent.objects.get_or_create(project=project)[0].calls
        if not made <= cap <= LARGEST_CAP:
            raise Refusal(
                f"The cap counts the {made:,} calls made so far, so it must be from {made:,} to "
                f"{LARGEST_CAP:,}."
            )
        Consent.objects.filter(project=project).update(
            name=plan.name,
            template=plan.template,
            example_count=plan.example_count,
            examples={it.key: [post.key for post, _ in own] for it, own in plan.examples.items()},
            cap=cap,
        )
        summary = (
            f"Agreed to send posts to {plan.endpoint.model} at {plan.endpoint.host}, "
            f"with a cap of {cap:,} calls"
        )
        log_action(project, actor, "ask_language_model", summary)
        arguments: dict[str, Any] = {
            "choices": plan.choices.model_dump(include=set(Choices.model_fields)),
            "consent": consent,
        }
        return enqueue(ask_language_model, project, key=ask_language_model.name, **arguments)


def stop_asking(project: Project, actor: Annotator | None = None) -> None:
    """The calls that are on their way are still stored."""
    if not cancel(asking_jobs(project)):
        raise Refusal("The language model is not being asked.")
    log_action(project, actor, "stop_language_model", "Stopped asking the language model")


@job_kind("ask_language_model", BULK, is_long=always)
def ask_language_model(progress: Progress, choices: dict[str, Any], consent: str) -> dict[str, str]:
    from annotator.learning.llm.sending import Sender

    plan = CallPlan(progress.project, Choices(**choices))
    if consent != plan.consent:
        raise Refusal(CHANGED)
    sender = Sender(plan, progress)
    try:
        is_whole = sender.send()
    except (Refusal, Stopped):
        if sender.answered and Project.objects.filter(pk=plan.project.pk).exists():
            publish(plan, sender.reached, is_whole=False)
        raise
    lines = [f"The model answered {sender.answered:,} of {sender.total:,} new requests."]
    if not is_whole:
        lines.append(f"The cap was reached with up to {sender.total - sender.done:,} of them left.")
    return {"message": " ".join([*lines, publish(plan, sender.reached, is_whole=is_whole)])}
