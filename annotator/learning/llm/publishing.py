"""Turning the stored replies into outside predictions, without losing earlier ones."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

from annotator.core.batches import batches
from annotator.learning.llm.planning import CallPlan
from annotator.learning.outside.models import NAME_LENGTH, OutsideAnswer, OutsideModel
from annotator.learning.outside.storing import AnswerRow, remove_predictions, store_predictions

TRIAL = " (trial)"


def publish(plan: CallPlan, reached: Collection[int], *, is_whole: bool) -> str:
    """`reached` are the posts that the job came to, and `is_whole` says that it left none.

    A part under a new prompt is kept beside the earlier answers. Mixed in with them, a prompt that
    only labelled posts have had would bias the estimates.
    """
    if not (answers := list(_answers(plan, reached))):
        return "There are no predictions to store."
    origin, name = f"the language model {plan.endpoint.model}", plan.name
    trial_name = name[: NAME_LENGTH - len(TRIAL)].rstrip() + TRIAL
    ready = OutsideModel.objects.ready(plan.project)
    if earlier := ready.filter(name=name).first():
        is_part = plan.choices.only_labelled or not is_whole
        is_less = is_part and earlier.answers.filter(question__in=plan.prompts).count() > len(
            answers
        )
        has_others = earlier.answers.exclude(question__in=plan.prompts).exists()
        if is_less or (has_others and earlier.origin != origin):
            name = trial_name
    earlier = ready.filter(name=name, origin=origin).first()
    prompt = "\n\n".join([*_other_prompts(plan, earlier), plan.describe_prompts()])
    model = OutsideModel(project=plan.project, name=name, origin=origin, prompt=prompt)
    summary = store_predictions(model, chain(answers, _other_answers(plan, earlier)))
    if name == trial_name:
        return f"{summary} Those of “{plan.name}” stay, since they cover more."
    for trial in ready.filter(name=trial_name, origin=origin, prompt=plan.describe_prompts()):
        remove_predictions(trial)
    return summary


def _answers(plan: CallPlan, reached: Collection[int]) -> Iterator[AnswerRow]:
    """Only posts that a job has come to can have a reply, so the rest of the corpus is not read."""
    asked = OutsideModel.objects.ready(plan.project).exclude(prompt="")
    earlier = OutsideAnswer.objects.filter(model__in=asked, question__in=plan.prompts)
    posts = sorted({*reached, *earlier.values_list("post", flat=True)})
    for calls in batches(plan.calls(posts)):
        stored = plan.project.llm_replies.filter(digest__in=[it.digest for it in calls])
        replies = {it.digest: it for it in stored if it.value}
        for call in calls:
            if reply := replies.get(call.digest):
                yield call.post.pk, call.question.pk, reply.value, reply.probability


def _other_answers(plan: CallPlan, earlier: OutsideModel | None) -> list[AnswerRow]:
    others = OutsideAnswer.objects.filter(model=earlier).exclude(question__in=plan.prompts)
    return list(others.values_list("post", "question", "value", "probability"))


def _other_prompts(plan: CallPlan, earlier: OutsideModel | None) -> list[str]:
    """The parts of an earlier `describe_prompts` that are about other questions."""
    parts = re.split(r"\n\n(?=\[(?:stance|\w+:.+)\]\n)", earlier.prompt) if earlier else []
    asked = tuple(f"[{question.key}]\n" for question in plan.prompts)
    return [it for it in parts if not it.startswith(asked)]
