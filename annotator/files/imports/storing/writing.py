"""Write a checked file in short transactions, and delete what a failed import left.

Nothing written here is visible until the import's status changes.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Q

from annotator.core.batches import batches
from annotator.core.bulk import delete, insert
from annotator.core.jobs.running import Progress
from annotator.corpus import split
from annotator.corpus.models import Import, Post
from annotator.files.imports.matching.circumstances import FLAGS, Circumstances
from annotator.files.imports.storing.cells import remove_cells
from annotator.files.imports.storing.staging import Stage, StagedAnnotation
from annotator.labelling.answers import GivenAnswer, given_answers
from annotator.labelling.models import Annotation, Answer, Origin, Purpose, Rationale
from annotator.labelling.rounds import adopt_rounds, drop_adopted_rounds
from annotator.projects.models import Question
from annotator.projects.questions import ensure_topics, load_questions
from ml.questions import TOPIC, name_of, question_key, topic_phrase

AT_ONCE = 2_000
POST_FIELDS = (
    *("key", "text", "split", "subject", "author", "parent_key", "columns"),
    *("group", "draw", "is_test"),
)
ANNOTATION_FIELDS = ("post_id", "annotator_id", "role", "seconds", "round", "purpose", *FLAGS)


class Storer:
    def __init__(self, source: Import, progress: Progress) -> None:
        self.source, self.project, self.progress = source, source.project, progress
        self.own: dict[str, Any] = {"project_id": source.project_id, "source_id": source.pk}
        self.rounds: dict[str, int] = {}
        self.counts: Counter[str] = Counter()
        self.questions = load_questions(self.project)
        self.by_key = {_file_key(question): question for question in self.questions.values()}
        self.annotators = dict(self.project.annotators.values_list("name", "id"))

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """Each batch is prepared first, so that annotators' own saves fit between two of these."""
        with transaction.atomic():
            self.progress.confirm()
            yield

    def store_posts(self, stage: Stage) -> None:
        share = self.project.test_share
        for batch in batches(stage.posts(), AT_ONCE):
            self.progress.report("Storing posts", self.counts["posts"], stage.counts["new"])
            rows = []
            for post in batch:
                group, part = split.text_group(post[1]), post[2]
                is_test = part == "test" if part else split.is_test(group, share)
                rows.append((*post, group, split.draw(group), is_test))
            with self._transaction():
                insert(Post, POST_FIELDS, rows, thread="", **self.own)
            self.counts["posts"] += len(rows)

    def store_annotations(self, stage: Stage) -> None:
        if named := stage.rounds():
            self.rounds = adopt_rounds(self.project, named)
        for batch in batches(stage.annotations(), AT_ONCE):
            self.progress.report("Storing labels")
            posts = self.project.posts.filter(key__in={each.key for each in batch})
            found = posts.values_list("key", "id", "source")
            post_ids = {key: pk for key, pk, _ in found}
            older = {pk for _, pk, source in found if source != self.source.pk}
            self._add_topics(batch)
            news = self._news(batch, post_ids, older)
            with self._transaction():
                self._add_annotators(news, stage.excluded)
                self._write(news, post_ids)

    def _add_topics(self, batch: list[StagedAnnotation]) -> None:
        unknown = {key for each in batch for key in each.answers} - self.by_key.keys()
        for phrases in batches(map(name_of, unknown)):
            for phrase, question in ensure_topics(self.project, phrases).items():
                self.by_key[question_key(TOPIC, phrase)] = self.questions[question.pk] = question

    def _news(
        self, batch: list[StagedAnnotation], post_ids: dict[str, int], older: set[int]
    ) -> list[StagedAnnotation]:
        """Only the answers that the project does not hold yet."""
        said: dict[tuple[object, ...], list[GivenAnswer]] = {}
        for given in given_answers(self.project, older) if older else ():
            question = self.questions.get(given.question_id)
            root = question.root.pk if question else given.question_id
            said.setdefault((given.post_id, given.annotator_id, given.role, root), []).append(given)
        news = []
        for each in batch:
            news.append(each)
            if post_ids[each.key] not in older:
                continue
            who, changes = (post_ids[each.key], self.annotators.get(each.annotator), each.role), {}
            for key, value in list(each.answers.items()):
                earlier = said.get((*who, self.by_key[key].root.pk), [])
                if not (earlier := [it for it in earlier if self._may_revise(each, it)]):
                    continue
                del each.answers[key]
                is_known = _is_known(value, each.circumstances, earlier)
                self.counts["known" if is_known else "changed"] += 1
                if not is_known:
                    changes[key] = value
            self.counts["settled"] += bool(each.answers or changes) and each.role == Origin.IMPORTED
            # A file that changes someone's answer comes too late to be mending a slip.
            late = each.circumstances._replace(is_late=each.role == Origin.ANNOTATOR)
            news.append(replace(each, circumstances=late, answers=changes))
        return [each for each in news if each.answers]

    def _purpose(self, each: StagedAnnotation) -> str:
        """People's answers that come in during a pilot are the pilot's."""
        purpose = each.circumstances.purpose
        is_pilot = self.project.is_piloting and each.role != Origin.IMPORTED
        return Purpose.PILOT.value if is_pilot and purpose == Purpose.FILE else purpose

    def _round(self, each: StagedAnnotation) -> int:
        is_taken_in = self._purpose(each) != each.circumstances.purpose
        return self.rounds.get("" if is_taken_in else each.circumstances.round, self.project.round)

    def _may_revise(self, each: StagedAnnotation, earlier: GivenAnswer) -> bool:
        if earlier.is_outdated and not each.circumstances.is_outdated:
            return False
        if self._purpose(each) != each.circumstances.purpose:
            return earlier.round == self.project.round
        return earlier.is_pilot == (each.circumstances.purpose == Purpose.PILOT)

    def _add_annotators(self, batch: list[StagedAnnotation], excluded: set[str]) -> None:
        """A file can exclude only those whom it brings."""
        for name in dict.fromkeys(each.annotator for each in batch):
            if name not in self.annotators:
                annotator, _ = self.project.annotators.get_or_create(
                    name=name, defaults={"is_excluded": name in excluded}
                )
                self.annotators[name] = annotator.pk

    def _write(self, batch: list[StagedAnnotation], post_ids: dict[str, int]) -> None:
        rows = [
            (
                *(post_ids[a.key], self.annotators[a.annotator], a.role, a.seconds),
                *(self._round(a), self._purpose(a)),
                *(bool(getattr(a.circumstances, it)) for it in FLAGS),
            )
            for a in batch
        ]
        insert(Annotation, ANNOTATION_FIELDS, rows, **self.own, version=self.project.version)
        newest = self.source.annotations.order_by("-id").values_list("id", flat=True)[: len(rows)]
        answers = [
            (annotation_id, question_id, value, bool(each.circumstances.is_outdated))
            for annotation_id, each in zip(sorted(newest), batch, strict=True)
            # A renamed topic answers to two keys.
            for question_id, value in {
                self.by_key[k].pk: v for k, v in each.answers.items()
            }.items()
        ]
        insert(Answer, ("annotation_id", "question_id", "value", "is_outdated"), answers)
        self.counts["answers"] += len(answers)
        self.counts["pilot"] += sum(self._purpose(it) == Purpose.PILOT for it in batch)


def _is_known(value: str, circumstances: Circumstances, earlier: list[GivenAnswer]) -> bool:
    """Whether a file's answer is among the same person's earlier ones, and would change nothing."""
    if circumstances.is_replaced or circumstances.is_outdated:
        return any(it.value == value for it in earlier)
    if not (circumstances.revision or circumstances.suggested):
        earlier = [it for it in earlier if not (it.suggested or it.advised)]
    return bool(earlier) and earlier[-1].value == value


def _file_key(question: Question) -> str:
    is_topic = question.traits.is_per_post
    return question_key(TOPIC, topic_phrase(question.name)) if is_topic else question.key


def clear(source: Import, progress: Progress | None = None) -> None:
    """Delete an unfinished import's rows."""
    clear_annotations(source, progress)
    remove_cells(source, progress)
    delete(source.posts.all(), progress)


def clear_annotations(source: Import, progress: Progress | None = None) -> None:
    """With the annotators that only this import had named."""
    named = set(source.annotations.values_list("annotator", flat=True).distinct())
    for model in (Answer, Rationale):
        delete(model.objects.filter(annotation__source=source), progress)
    delete(source.annotations.all(), progress)
    drop_adopted_rounds(source.project)
    unused = Q(user=None, annotations=None, assignments=None, flags=None, replies=None, stars=None)
    source.project.annotators.filter(unused, pk__in=named).delete()
