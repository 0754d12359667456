"""A key-topic project as a multilabel one, with tags like "supports gun control"."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ml.data import Example, Post
from ml.models import CannotTrain
from ml.questions import TAG, TOPIC, Scheme, kind_of, name_of, question_key
from ml.trials import MIN_TEST_POSTS, Study

MIN_POSITIVES = 5
MAX_TAGS = 40  # the commonest; `ft-br` trains a model for each
VERBS = {"support": "supports", "oppose": "opposes"}

Row = tuple[Post, list[str]]  # one annotation, as its tags


def tag_study(study: Study) -> Study:
    """The common tags of the training posts, and a row for each complete annotation.

    A topic that was not asked is `no`. The rows of one post share its fold, as duplicates do.
    """
    training, test = _rows(study.training), _rows(study.test)
    positives = Counter(tag for _, tags in training for tag in tags)
    common = [tag for tag, count in positives.most_common(MAX_TAGS) if count >= MIN_POSITIVES]
    if not common:
        raise CannotTrain(
            f"No stance on a key topic has been given {MIN_POSITIVES} times yet, in annotations "
            "of training posts that answer every key topic."
        )
    scheme = Scheme(tags={tag: f"The author {tag}." for tag in sorted(common)})
    # A study counts rows, which must not let too few posts pass for a test.
    if len({post.id for post, _ in test}) < MIN_TEST_POSTS:
        test = []
    context = replace(study.context, scheme=scheme)
    return Study(context, _examples(training, scheme), _examples(test, scheme), stage=study.stage)


def _rows(examples: Sequence[Example]) -> list[Row]:
    return [
        (example.post, _tags(answers))
        for example in examples
        for answers in example.answers or [example.consensus]
        if _complete(example, answers)
    ]


def _examples(rows: Sequence[Row], scheme: Scheme) -> list[Example]:
    return [
        Example(post, {question_key(TAG, it): "yes" if it in tags else "no" for it in scheme.tags})
        for post, tags in rows
    ]


def _complete(example: Example, answers: Mapping[str, str]) -> bool:
    topics = example.post.topics
    return bool(topics) and all(question_key(TOPIC, topic.name) in answers for topic in topics)


def _tags(answers: Mapping[str, str]) -> list[str]:
    return sorted(
        f"{VERBS[value]} {name_of(key)}"
        for key, value in answers.items()
        if kind_of(key) == TOPIC and value in VERBS
    )
