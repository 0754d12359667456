"""Trying one or two wordings of a question on the project's posts, before or after labelling."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from annotator.core.jobs.kinds import always, job_kind
from annotator.core.jobs.models import BULK, UNFINISHED, Job
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import cancel, enqueue
from annotator.core.requests import StrictRequest, Text, Texts
from annotator.corpus.loading import load_corpus
from annotator.corpus.models import Post
from annotator.labelling.history import load_answers
from annotator.learning.context import project_context
from annotator.learning.runs.examples import AskedPost, model_posts
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.figure import Figure
from ml.questions import (
    CHOICE,
    PRESENCE,
    SIDES,
    STANCE,
    TAG,
    Description,
    describe_stance,
    question_key,
)
from ml.readers.outputs import EncoderUnavailable
from ml.records import NO_VALUE
from ml.refusal import Refusal
from ml.scheme_file import SENTENCE_LENGTH

FEWEST_READ, MOST_LABELLED = 100, 200  # posts
FEWEST_SCORED = 10
YES, NO = PRESENCE
SHOWN = 3  # posts at each end


class WordingRequest(StrictRequest):
    question: Text = Field(STANCE, description="The stance, or a choice's or a tag's name.")
    first: Texts = Field({}, description="Sentences by value. The others are the codebook's.")
    second: Texts | None = Field(None, description="Those that differ, in a wording to compare.")


class RankedPost(BaseModel):
    post: int
    key: str
    probability: float
    label: str | None


class TriedValue(BaseModel):
    value: str
    sentence: str
    posts: int = Field(description="Of those read, how many the model gives this value.")
    most: list[RankedPost]
    least: list[RankedPost]


class Wording(BaseModel):
    values: list[TriedValue]
    macro_f1: Figure | None = Field(description="On the labelled posts, if there are enough.")


class TriedWordings(BaseModel):
    question: str
    posts: int = Field(description="How many were read. None is a test post.")
    labelled: int
    wordings: list[Wording]
    gain: Figure | None = Field(description="The second wording's macro-F1 less the first's.")


def worded_questions(project: Project) -> list[Description]:
    """Those whose values have sentences. A stance can be tried before it is asked."""
    codebook = load_codebook(project)
    stance = codebook.of_kind(STANCE) or [describe_stance(dict.fromkeys(SIDES, ""))]
    choices = codebook.of_kind(CHOICE) + [
        replace(it, sentences={YES: it.text or f"This text is about {it.name}.", NO: ""})
        for it in codebook.of_kind(TAG)
    ]
    return stance + choices if codebook.asks(STANCE) else choices + stance


def find_worded(project: Project, name: str) -> Description:
    questions = worded_questions(project)
    for it in questions:
        if name and name.strip().casefold() in (it.key.casefold(), it.name.casefold()):
            return it
    known = ", ".join(it.name or it.key for it in questions)
    raise Refusal(f"“{name}” is no question with a sentence for each value. Choose from: {known}.")


def request_wordings(project: Project, request: WordingRequest) -> Job:
    """It takes the place of any try that is still going."""
    _drafts(project, request)
    if not Post.objects.visible(project).filter(is_test=False).exists():
        raise Refusal("There are no posts to try it on, other than test posts. Upload some first.")
    cancel(project.jobs.filter(kind=try_wordings.name, status__in=UNFINISHED))
    return enqueue(try_wordings, project, **request.model_dump())


@job_kind("try_wordings", BULK, is_long=always)
def try_wordings(progress: Progress, **asked: Any) -> dict[str, Any]:
    from ml.models.entail.drafts import read_draft
    from ml.runs.scores import macro_f1

    project = progress.project
    drafts = _drafts(project, WordingRequest(**asked))
    question, labels = drafts[0].key, _labels(project, drafts[0].key)
    if drafts[0].kind == TAG:  # which is read as a choice between yes and no
        drafts = [replace(it, key=question_key(CHOICE, it.name), text="") for it in drafts]
    key = drafts[0].key
    posts = _sample(project, labels)
    parsed, context = model_posts([AskedPost(it, {}) for it in posts]), project_context(project)
    rows = [place for place, it in enumerate(posts) if it.pk in labels]
    truths, is_scored = [{key: labels[posts[it].pk]} for it in rows], len(rows) >= FEWEST_SCORED
    values = dict.fromkeys(value for it in drafts for value in it.values)
    metric, answers = macro_f1(drafts[0].group, list(values)), []
    units = load_corpus(project).units(np.array([posts[it].pk for it in rows], int))
    wordings: list[Wording] = []

    def report(done: int) -> None:
        total = len(drafts) * len(posts)
        progress.report("Reading posts", len(wordings) * len(posts) + done, total)

    for draft in drafts:
        try:
            chances = read_draft(draft, parsed, context, report)
        except EncoderUnavailable as cause:
            raise Refusal(str(cause)) from None
        answers.append([{key: draft.values[it]} for it in chances[rows].argmax(axis=1)])
        score = metric.score(truths, answers[-1], units=units) if is_scored else None
        wordings.append(Wording(values=_ranked(draft, chances, posts, labels), macro_f1=score))
    gain = (
        metric.gain(truths, answers[0], answers[1], units=units)
        if is_scored and answers[1:]
        else None
    )
    return TriedWordings(
        question=question, posts=len(posts), labelled=len(rows), wordings=wordings, gain=gain
    ).model_dump()


def _drafts(project: Project, request: WordingRequest) -> list[Description]:
    question = find_worded(project, request.question)
    first = _reworded(question, request.first)
    drafts = [first, _reworded(first, request.second or {})]
    drafts = drafts[:1] if drafts[1] == first else drafts
    if question.key != STANCE:
        return drafts
    needed = load_codebook(project).values(STANCE) or SIDES[:2]
    if missing := [side for side in needed for it in drafts if not it.sentences[side]]:
        raise Refusal(f"Write a sentence for “{missing[0]}”.")
    return [describe_stance({k: v for k, v in it.sentences.items() if v}) for it in drafts]


def _reworded(question: Description, sentences: Mapping[str, str]) -> Description:
    given = {question.find_value(value): " ".join(it.split()) for value, it in sentences.items()}
    if any(len(it) > SENTENCE_LENGTH for it in given.values()):
        raise Refusal(f"A sentence can have at most {SENTENCE_LENGTH:,} characters.")
    return replace(question, sentences={**question.sentences, **given})


def _labels(project: Project, key: str) -> dict[int, str]:
    """The consensus by post, that of a pilot too."""
    answers = load_answers(project)
    if key not in answers.ids:
        return {}
    units, values = answers.table([answers.ids[key]]).units, answers.codebook.values(key)
    return {pk: values[it] for pk, it in units[["post", "consensus"]].tolist() if it != NO_VALUE}


def _sample(project: Project, labels: Mapping[int, str]) -> list[Post]:
    """Labelled posts, then random others, each text once. The same ones serve every try."""
    corpus = load_corpus(project)
    is_labelled = corpus.holds(np.array(list(labels), int))
    is_free = ~np.isin(corpus.texts, corpus.texts[corpus.is_test])
    rows = np.flatnonzero(is_free)[np.lexsort([corpus.lots[is_free], ~is_labelled[is_free]])]
    rows = rows[np.sort(np.unique(corpus.texts[rows], return_index=True)[1])]
    count = np.clip(is_labelled[rows].sum(), FEWEST_READ, MOST_LABELLED)
    if not (ids := corpus.ids[rows[:count]].tolist()):
        raise Refusal("Every text is also that of a test post, so there is none to try it on.")
    return list(project.posts.filter(pk__in=ids).order_by("id"))


def _ranked(
    draft: Description, chances: np.ndarray, posts: list[Post], labels: Mapping[int, str]
) -> list[TriedValue]:
    found = []
    for place, (value, sentence) in enumerate(draft.sentences.items()):
        ranked = [
            RankedPost(post=it.pk, key=it.key, probability=chance, label=labels.get(it.pk))
            for it, chance in zip(posts, chances[:, place].tolist(), strict=True)
        ]
        ranked.sort(key=lambda it: -it.probability)
        given, most = int((chances.argmax(axis=1) == place).sum()), ranked[:SHOWN]
        least = ranked[SHOWN:][::-1][:SHOWN]
        found.append(
            TriedValue(value=value, sentence=sentence, posts=given, most=most, least=least)
        )
    return found


def verdict(tried: TriedWordings) -> str:
    read = f"The model read {tried.posts:,} of your posts, none of them a test post."
    if tried.wordings[0].macro_f1 is None:
        return f"{read} Scores appear once {FEWEST_SCORED} such posts have a label."
    if (gain := tried.gain) is None or gain.low is None or gain.high is None:
        return f"{read} {tried.labelled:,} have a label."
    if gain.low <= 0 <= gain.high:
        return f"{read} Their {tried.labelled:,} labels do not show that either wording is better."
    better = "second" if gain.low > 0 else "first"
    return f"{read} On their {tried.labelled:,} labels, the {better} wording does better."
