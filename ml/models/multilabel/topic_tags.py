"""A key-topic project as a multilabel one, with tags like "supports gun control"."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ml.codebook import Codebook
from ml.data import Example, ParsedPost
from ml.models.base import CannotTrain
from ml.models.multilabel.labels import count_posts
from ml.questions import TAG, TOPIC, describe_preset, name_of, question_key, traits_of
from ml.runs.model_selection import Chooser
from ml.runs.pipeline import group_report
from ml.runs.report import GroupReport
from ml.runs.trials import MIN_TEST_POSTS, Experiment

MIN_POSITIVES = 5
# `ft-br` trains a model for each tag and fold, so the time follows the product of these two.
MAX_TAGS = 20  # the commonest
MAX_ROWS = 1000  # posts come in random order
VERBS = {"support": "supports", "oppose": "opposes"}

Row = tuple[ParsedPost, list[str]]  # one annotation, as its tags


def tag_study(study: Experiment) -> Experiment:
    """The common tags of the training posts, and a row for each complete annotation.

    A topic that was not asked is `no`. The rows of one post share its fold, as duplicates do.
    """
    training, test = _rows(study.training)[:MAX_ROWS], _rows(study.test)[: MAX_ROWS // 4]
    positives = Counter(tag for _, tags in training for tag in tags)
    common = [tag for tag, count in positives.most_common(MAX_TAGS) if count >= MIN_POSITIVES]
    if not common:
        raise CannotTrain(
            f"No stance on a key topic has been given {MIN_POSITIVES} times yet, in annotations "
            "of training posts that answer every key topic."
        )
    codebook = Codebook(
        tuple(describe_preset(question_key(TAG, it), f"The author {it}.") for it in sorted(common))
    )
    # A study counts rows, which must not let too few posts pass for a test.
    if len({post.id for post, _ in test}) < MIN_TEST_POSTS:
        test = []
    context = replace(study.context, codebook=codebook)
    return Experiment(
        context, _examples(training, codebook), _examples(test, codebook), stage=study.stage
    )


def tag_report(study: Experiment, chooser: Chooser) -> GroupReport | None:
    """Choose among the models on a `tag_study`. None if the forced one cannot train."""
    if not (chosen := chooser.choose(study, TAG, None)):
        return None
    basis = study.basis(TAG)
    report = group_report(chosen, {basis: chosen.predictions(basis)})
    return replace(
        report, training_posts=count_posts(study.training), test_posts=count_posts(study.test)
    )


def scores_stand(study: Experiment, forced: str, before: GroupReport) -> bool:
    """As a choice of model does, except that a new tag is no reason to start again."""
    choice = replace(before.choice, questions=study.context.codebook.questions(TAG))
    return Chooser(forced, wait_for_encoders=False).stands(study, TAG, choice)


def _rows(examples: Sequence[Example]) -> list[Row]:
    return [
        (example.post, _tags(answers))
        for example in examples
        for answers in example.answers or [example.consensus]
        if _complete(example, answers)
    ]


def _examples(rows: Sequence[Row], codebook: Codebook) -> list[Example]:
    return [
        Example(post, {it.key: "yes" if it.name in tags else "no" for it in codebook.listed})
        for post, tags in rows
    ]


def _complete(example: Example, answers: Mapping[str, str]) -> bool:
    topics = example.post.topics
    return bool(topics) and all(question_key(TOPIC, topic.name) in answers for topic in topics)


def _tags(answers: Mapping[str, str]) -> list[str]:
    return sorted(
        f"{VERBS[value]} {name_of(key)}"
        for key, value in answers.items()
        if traits_of(key).is_per_post and value in VERBS
    )
