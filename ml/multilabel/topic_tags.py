"""A key-topic project as a multilabel one, with tags like "supports gun control"."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ml.data import Example
from ml.questions import TAG, TOPIC, Scheme, kind_of, name_of, question_key

MIN_POSITIVES = 5
MAX_TAGS = 40  # the commonest; `ft-br` trains a model for each
VERBS = {"support": "supports", "oppose": "opposes"}


def topic_tags(examples: Sequence[Example]) -> tuple[Scheme, list[Example]]:
    """A scheme of the common tags, which may be none, and a row for each complete annotation.

    A topic that was not asked is `no`. The rows of one post share its fold, as duplicates do.
    """
    rows = [
        (example.post, _tags(answers))
        for example in examples
        for answers in example.answers or [example.consensus]
        if _complete(example, answers)
    ]
    positives = Counter(tag for _, tags in rows for tag in tags)
    common = [tag for tag, count in positives.most_common(MAX_TAGS) if count >= MIN_POSITIVES]
    scheme = Scheme(tags={tag: f"The author {tag}." for tag in sorted(common)})
    return scheme, [
        Example(
            post, {question_key(TAG, tag): "yes" if tag in tags else "no" for tag in scheme.tags}
        )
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
