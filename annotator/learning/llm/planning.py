"""What would be sent, and how many calls that takes. Nothing here sends anything."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np
from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from pydantic import Field

from annotator.core.arrays import ids_of
from annotator.core.batches import batches
from annotator.core.requests import StrictRequest, Text
from annotator.corpus.context import post_context
from annotator.corpus.models import Post
from annotator.labelling.history import load_answers
from annotator.labelling.models import Annotation
from annotator.learning.llm.endpoint import find_endpoint
from annotator.learning.llm.models import CallFault, Consent
from annotator.learning.outside.storing import check_name
from annotator.projects.models import Project, Question
from annotator.projects.questions import common_questions, load_codebook
from annotator.results.study import load_study
from ml.models.outside.prompts import (
    DEFAULT_TEMPLATE,
    Message,
    Prompt,
    WorkedExample,
    digest_of,
    instructions,
    missing_placeholders,
    post_message,
)
from ml.questions import kind_of, name_of
from ml.records import NO_VALUE
from ml.refusal import Refusal

MOST_EXAMPLES = 20
LONGEST_TEMPLATE = 50_000
NO_REPLY = (CallFault.REJECTED, CallFault.RATE_LIMIT, CallFault.TIMEOUT, CallFault.SERVER)


class Choices(StrictRequest):
    """What an admin can choose. Whatever is left out stays as it was last time."""

    name: Text = Field(default="", description="Of the predictions. At first, the model's.")
    template: Text = Field(
        default="", description="A text with $guidelines, $question and $values."
    )
    questions: list[Text] = Field(
        default=[], description="Such as `stance`.", examples=[["stance"]]
    )
    examples: int | None = Field(
        default=None,
        ge=0,
        le=MOST_EXAMPLES,
        description="Labelled posts to show for each question.",
    )
    only_labelled: bool = Field(default=False, description="Send only the labelled posts.")
    ask_again: bool = Field(default=False, description="Where a stored reply was no answer.")


@dataclass(frozen=True)
class Call:
    post: Post
    question: Question
    prompt: Prompt
    message: str
    digest: str
    earlier_fault: str = ""

    @property
    def messages(self) -> list[Message]:
        return self.prompt.messages(self.post.group, self.message)


@dataclass(frozen=True)
class PromptPreview:
    host: str
    model: str
    calls: int  # without retries
    stored: int  # replies that are used again
    characters: int  # in all the calls
    messages: dict[str, list[Message]]  # of one call for each question, by its key
    consent: str  # names all of this, so that nothing else can be sent in its place


class CallPlan:
    def __init__(self, project: Project, choices: Choices) -> None:
        self.project, self.choices, self.endpoint = project, choices, find_endpoint()
        self.last = Consent.objects.filter(project=project).first() or Consent(project=project)
        self.posts = Post.objects.visible(project)
        if not self.posts.exists():
            raise Refusal("The project has no posts yet. Import the posts first.")
        self.name = check_name(project, choices.name or self.last.name or self.endpoint.model)
        template = choices.template or self.last.template or DEFAULT_TEMPLATE
        self.template = _checked(template.replace("\r\n", "\n").strip())
        self.example_count = (
            self.last.example_count if choices.examples is None else choices.examples
        )
        self.examples = {it: self._examples(it) for it in self._questions()}
        codebook = load_codebook(project)
        self.prompts = {
            question: Prompt(
                question.key,
                codebook.values(question.key),
                instructions(self.template, project.guidelines, codebook, question.key),
                [WorkedExample(post.group, self._message(post), value) for post, value in shown],
            )
            for question, shown in self.examples.items()
        }

    @cached_property
    def consent(self) -> str:
        prompts = [it.digest for it in self.prompts.values()]
        scope = self.posts.count(), self.choices.only_labelled, self.choices.ask_again
        return digest_of(self.endpoint.url, self.endpoint.model, prompts, scope)

    def post_ids(self) -> list[int]:
        """In a random order that is not the sample's, so that a capped part is a fair one."""
        posts = self.posts
        if self.choices.only_labelled:
            posts = posts.filter(pk__in=Annotation.objects.visible(self.project).values("post"))
        ids = np.sort(ids_of(posts, "id"))
        return list(np.random.default_rng(abs(self.project.seed)).permutation(ids).tolist())

    def calls(self, post_ids: Iterable[int]) -> Iterator[Call]:
        for batch in batches(post_ids):
            found = Post.objects.in_bulk(batch)
            for post in (found[pk] for pk in batch if pk in found):
                message = self._message(post)
                for question, prompt in self.prompts.items():
                    parts = self.endpoint.url, self.endpoint.model, prompt.digest, message
                    yield Call(post, question, prompt, message, digest_of(*parts))

    def new_calls(self, calls: Iterable[Call], since: datetime) -> Iterator[Call]:
        """Those that need a reply, and were not made `since` then. Copies of a post share one.

        What failed before goes last, in the order that it did, so that it holds nothing else up.
        """
        replies = self.project.llm_replies.all()
        failed = replies.filter(value="", asked_at__lt=since)
        if not self.choices.ask_again:
            has_more_room = Q(fault=CallFault.CUT_OFF, max_tokens__lt=settings.LLM_MAX_TOKENS)
            failed = failed.filter(Q(fault__in=NO_REPLY) | has_more_room)
        earlier = {it.digest: it for it in failed}
        seen, last = set(replies.values_list("digest", flat=True)) - earlier.keys(), []
        for call in (it for it in calls if it.digest not in seen):
            seen.add(call.digest)
            if call.digest in earlier:
                last.append(replace(call, earlier_fault=earlier[call.digest].fault))
            else:
                yield call
        yield from sorted(last, key=lambda it: earlier[it.digest].asked_at)

    def preview(self) -> PromptPreview:
        ids = self.post_ids()
        new = self.new_calls(self.calls(ids), timezone.now())
        sizes = [sum(len(it["content"]) for it in call.messages) for call in new]
        shown = ids[:1] or self.posts.values_list("id", flat=True)[:1]
        first = zip(self.prompts.values(), self.calls(shown), strict=False)
        return PromptPreview(
            *(self.endpoint.host, self.endpoint.model, len(sizes)),
            self.project.llm_replies.exclude(fault__in=NO_REPLY).count(),
            sum(sizes),
            {prompt.key: call.messages for prompt, call in first},
            self.consent,
        )

    def describe_prompts(self) -> str:
        """For the report, which quotes no post."""
        return "\n\n".join(
            f"[{question.key}]\n{prompt.instructions}"
            + "".join(f"\nExample: post {post.key}, {it}" for post, it in self.examples[question])
            for question, prompt in self.prompts.items()
        )

    def _questions(self) -> list[Question]:
        study = load_study(self.project)
        keys = [study.find_question(name).key for name in self.choices.questions]
        named = [self.project.questions.get(kind=kind_of(it), name=name_of(it)) for it in keys]
        common = common_questions(self.project)
        if not common or any(it not in common for it in named):
            raise Refusal("A language model is asked the stance, choices, targets and tags only.")
        wanted = {it.key for it in named} or self.last.examples.keys()
        return [it for it in common if it.key in wanted] or common

    def _examples(self, question: Question) -> list[tuple[Post, str]]:
        """Labelled training posts, the values in turn.

        Last time's stay while they can, since other examples would void every stored reply.
        """
        if not self.example_count:
            return []
        units = load_answers(self.project).table([question.pk]).units
        labels = dict(units[["post", "consensus"]][units["consensus"] != NO_VALUE].tolist())
        tested = self.posts.filter(is_test=True).values("group")
        usable = self.posts.filter(pk__in=labels).exclude(group__in=tested).order_by("draw", "id")
        values = self.project.describe(question).values
        if self.example_count == self.last.example_count and (
            kept := self.last.examples.get(question.key)
        ):
            chosen = sorted(usable.filter(key__in=kept), key=lambda post: kept.index(post.key))
        else:
            ids = list(dict(usable.values_list("group", "id")).values())
            by_value = [[pk for pk in ids if labels[pk] == at] for at in range(len(values))]
            ids = list(filter(None, chain(*zip_longest(*by_value))))[: self.example_count]
            chosen = sorted(usable.filter(pk__in=ids), key=lambda post: ids.index(post.pk))
        return [(post, values[labels[post.pk]]) for post in chosen]

    def _message(self, post: Post) -> str:
        """The file's other columns and the author are never sent."""
        context = post_context(self.project, post)
        return post_message(post.text, post.subject, "".join(context.chain if context else ()))


def _checked(template: str) -> str:
    if missing := missing_placeholders(template):
        raise Refusal(f"The prompt must hold {' and '.join(missing)}, for each question's own.")
    if len(template) > LONGEST_TEMPLATE:
        raise Refusal(f"The prompt is past the limit of {LONGEST_TEMPLATE:,} characters.")
    return template
