"""The table of labels: every answer that a person gave, its circumstances and its verdicts."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from django.db.models import Q

from annotator.corpus.models import Post
from annotator.files import layout
from annotator.files.exports.pseudonyms import annotator_names
from annotator.files.exports.tables import ExportTable, post_batches
from annotator.files.exports.writers import Cell
from annotator.labelling.history import load_answers
from annotator.labelling.models import Annotation, Answer, Origin
from annotator.labelling.rounds import round_names
from annotator.projects.models import Project, Question
from annotator.projects.questions import load_questions
from ml.answers import CONFLICT
from ml.verdicts import Verdicts

COLUMNS = (
    *(layout.ID, layout.ANNOTATOR, layout.QUESTION, layout.VALUE),
    *(layout.SUGGESTED, layout.ROLE, layout.EXCLUDED, *layout.RECORD_COLUMNS),
)
_RETIRED = (layout.RETIRED, *(False for _ in Verdicts._fields))


def labels_table(project: Project, pseudonyms: bool) -> ExportTable:
    names = annotator_names(project, pseudonyms)
    by_people = Annotation.objects.visible(project).exclude(role=Origin.IMPORTED)
    labelled = Post.objects.filter(pk__in=by_people.values("post"))
    rows = (
        row
        for posts in post_batches(labelled, "key")
        for row in _rows(project, {pk: key for pk, (key,) in posts.items()}, names)
    )
    return ExportTable(COLUMNS, rows)


def _rows(project: Project, keys: dict[int, str], names: Mapping[int, str]) -> Iterator[list[Cell]]:
    by_people = Annotation.objects.visible(project, keys.keys()).exclude(role=Origin.IMPORTED)
    annotations = {it.pk: it for it in by_people}
    found = Answer.objects.filter(annotation__in=by_people.values("id"))
    given = [
        it for it in found.values_list("annotation", "question", "value") if it[0] in annotations
    ]
    questions = load_questions(project, Q(pk__in={question for _, question, _ in given}))
    # Last, so that it has every answer above, whoever saves one in the meantime.
    answers = load_answers(project, keys.keys())
    facts = (it.tolist() for it in (answers.statuses(), *answers.counted()))
    judged = dict(
        zip(answers.given[["id", "question"]].tolist(), zip(*facts, strict=True), strict=True)
    )
    rounds = round_names(project)
    values = {pk: project.describe(it).values for pk, it in questions.items()}

    votes: dict[tuple[int, int, bool, int], list[tuple[Annotation, Question, str]]] = {}
    for pk, asked, value in sorted(given):
        annotation, question = annotations[pk], questions[asked]
        is_decision = annotation.role == Origin.ADJUDICATOR
        rater = 0 if is_decision else annotation.annotator_id
        place = annotation.post_id, question.root.pk, is_decision, rater
        votes.setdefault(place, []).append((annotation, question, value))

    for place in sorted(votes, key=lambda place: place[:3]):
        # One answer to a merged topic is stored under each of its synonyms.
        same = groupby(votes[place], lambda it: (it[0].pk, it[2]))
        for revision, (_, copies) in enumerate(same, 1):
            *_, (annotation, question, value) = copies
            status, *verdicts = judged.get((annotation.pk, question.pk), _RETIRED)
            is_apart = status in (CONFLICT, layout.RETIRED) and not any(verdicts)
            own, person = values[question.pk], annotation.annotator_id
            saw = [word for word, name in layout.SEEN.items() if getattr(annotation, name)]
            yield [
                keys[annotation.post_id],
                names.get(person, ""),
                (question if is_apart else question.root).key,
                value,
                _word(bool(saw) and annotation.role == Origin.ANNOTATOR),
                annotation.role,
                _word(person in answers.excluded),
                status,
                revision,
                own.index(value) + 1 if value in own else "",
                *_asked(annotation),
                rounds.get(annotation.round, ""),
                annotation.version,
                "|".join(saw),
                "|".join(annotation.shown_columns),
                *map(_word, [annotation.is_late, *verdicts]),
            ]


def _asked(annotation: Annotation) -> list[Cell]:
    numbers = annotation.chance, annotation.overlap, annotation.overlap_share
    return [annotation.purpose, annotation.reason, *("" if it is None else it for it in numbers)]


def _word(flag: bool) -> str:
    return "yes" if flag else "no"
