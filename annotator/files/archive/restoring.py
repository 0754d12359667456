"""Make a project from an archive: its scheme and team at once, and the rest as an import."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any

from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import Model

from annotator.core.batches import batches
from annotator.core.bulk import delete, insert
from annotator.core.jobs.kinds import KINDS
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue
from annotator.corpus.models import Import
from annotator.files.archive import format
from annotator.files.archive.borrowed import read_borrowed_model
from annotator.files.archive.reading import Archive, damaged
from annotator.files.imports.models import CELL_FIELDS, AddedCells
from annotator.labelling.backfill import infer_circumstances
from annotator.labelling.models import Purpose, Queue
from annotator.labelling.tasks import refresh_queue
from annotator.projects.access import join
from annotator.projects.creating import check_slug, free_slug
from annotator.projects.models import Annotator, Project, Question, Role
from annotator.projects.questions import codebook_of, load_codebook
from ml.codebook import Codebook
from ml.questions import CHOICE, SIDES, STANCE, TAG, TARGET, describe_stance
from ml.refusal import Refusal
from ml.scheme_file import check_choices, check_scheme

# A side may have left the scheme after it was answered.
EVERY_SIDE = Codebook((describe_stance(dict.fromkeys(SIDES, "")),))


@transaction.atomic
def open_project(archive: Archive, slug: str, owner: User | None, accounts: bool) -> Project:
    """Only the owner gets their own work back, unless `accounts` says that names can be trusted."""
    fields = _only(archive, format.PROJECT)
    fields["slug"] = slug or free_slug(fields["slug"])
    check_slug(fields["slug"])
    if Project.objects.filter(slug=fields["slug"]).exists():
        raise Refusal(f"There is already a project called “{fields['slug']}”. Give another name.")
    with _trusting_nothing():
        project = Project.objects.create(**fields)
        _restore_questions(archive, project)
        for row in archive.rows(format.ANNOTATORS):
            name, user = archive.manifest.accounts.get(row.pop("id")), None
            if name and accounts:
                user, _ = User.objects.get_or_create(
                    username=name, defaults={"password": make_password(None)}
                )
            elif owner and name == owner.username:
                user = owner
            project.annotators.create(user=user, **row)
    if owner:
        join(project, owner, Role.ADMIN)
    return project


def _only(archive: Archive, table: format.ArchiveTable) -> dict[str, Any]:
    rows = list(archive.rows(table))
    if len(rows) != 1:
        raise damaged(f"{table.file} should have one row")
    return rows[0]


@contextmanager
def _trusting_nothing() -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise damaged(f"a row names the id {error}, which is not in the archive") from None
    except (IntegrityError, DataError) as error:
        raise damaged(str(error).splitlines()[0]) from None


def _restore_questions(archive: Archive, project: Project) -> None:
    rows = list(archive.rows(format.QUESTIONS))
    merges = {row["id"]: row.pop("merged_into") for row in rows}
    questions = {row.pop("id"): Question(project=project, **row) for row in rows}
    codebook = codebook_of(project, [it for it in questions.values() if not it.is_retired])
    topics = {"top": project.top_topics, "min_posts": project.min_posts}
    check_scheme(
        {
            "title": project.title,
            "language": project.language,
            "models": project.model_preset,
            "annotators_per_post": project.annotators_per_post,
            "overlap_share": project.overlap_share,
            "test_share": project.test_share,
            "stance": project.sides or None,
            # A project that starts from its posts may ask nothing yet, which no scheme may.
            "topics": topics if project.has_topics or not questions else None,
            "targets": codebook.names(TARGET),
            "tags": {it.name: it.text for it in codebook.of_kind(TAG)},
            "choices": {it.name: {"values": it.sentences} for it in codebook.of_kind(CHOICE)},
        }
    )
    if project.sides and STANCE not in {it.key for it in questions.values()}:
        raise damaged("the stance has no question")
    Question.objects.bulk_create(questions.values())
    for old, root in merges.items():
        if root is not None:
            questions[old].merged_into = questions[root]
            questions[old].save(update_fields=["merged_into"])
    check_choices(load_codebook(project))


class Restorer:
    """Writes the large tables in short transactions. `ids` maps each table's old ids to the new."""

    def __init__(self, archive: Archive, source: Import, progress: Progress) -> None:
        self.archive, self.source, self.progress = archive, source, progress
        self.project = project = source.project
        questions = {(each.kind, each.name): each for each in project.questions.all()}
        annotators = dict(project.annotators.values_list("name", "id"))
        # Rows that follow each other and came in one import: its old id, the first and last row.
        self.spans: dict[type[Model], list[list[Any]]] = {}
        self.values = {
            each.pk: dict(each.options) or EVERY_SIDE.values(each.kind)
            for each in questions.values()
        }
        with _trusting_nothing():
            self.ids: dict[type[Model], dict[int, int]] = {
                Question: {
                    row["id"]: questions[row["kind"], row["name"]].pk
                    for row in archive.rows(format.QUESTIONS)
                },
                Annotator: {
                    row["id"]: annotators[row["name"]] for row in archive.rows(format.ANNOTATORS)
                },
            }

    def restore(self) -> None:
        counts, done = self.archive.manifest.rows, 0
        with _trusting_nothing():
            self._restore_outside_models()
            for table in format.CONTENT:
                for batch in batches(self.archive.rows(table), 1_000):
                    self.progress.report("Restoring the archive", done, sum(counts.values()))
                    self._write(table, batch)
                    done += len(batch)
        posts = self.ids.setdefault(format.POSTS.model, {})
        self.borrowed = read_borrowed_model(self.archive, self.project, self.ids[Question], posts)
        self.imports = list(self.archive.rows(format.IMPORTS))
        self.added_cells = list(self.archive.rows(format.ADDED_CELLS))
        self.source.columns = [] if self.imports else self.archive.manifest.columns
        self.source.post_count, self.source.answer_count = counts["posts"], counts["answers"]
        self.queue = next(iter(list(self.archive.rows(format.QUEUE))), {})

    def open_queue(self) -> None:
        """Last, in the transaction that makes the rest visible: then posts are handed out."""
        with _trusting_nothing():
            Queue.objects.update_or_create(project=self.project, defaults=self.queue)
            if self.borrowed:
                self.borrowed.save()
            if self.imports:
                self._restore_imports()
        if self.archive.version < 3:  # it has no runs, so there may always have been a model
            infer_circumstances(apps, self.project.pk, self.project.created_at)
        refresh_queue(self.project)  # the archive may have been made while that was still due
        if self.project.participants.exists():
            enqueue(KINDS["screen_crowd"], self.project, key="screen_crowd")

    def _restore_outside_models(self) -> None:
        ids = self.ids[format.OUTSIDE_MODELS.model] = {}
        for row in self.archive.rows(format.OUTSIDE_MODELS):
            old_id = row.pop("id")
            ids[old_id] = self.project.outside_models.create(is_ready=True, **row).pk

    def _restore_imports(self) -> None:
        """Each file of posts is a stratum of the sample, so every row returns to its own."""
        sources: dict[int | None, Import | None] = {None: None}
        for row in self.imports:
            old_id = row.pop("id")
            sources[old_id] = self.project.imports.create(status=Import.Status.READY, **row)
        for model, spans in self.spans.items():
            restored = model._default_manager.filter(source=self.source)
            for old_id, first, last in spans:
                restored.filter(pk__range=(first, last)).update(source=sources[old_id])
        posts = self.ids[format.POSTS.model]
        for row in self.added_cells:
            if row["is_field"] and row["column"] not in CELL_FIELDS:
                raise damaged(f"no import fills in “{row['column']}”")
            row["post_ids"] = [posts[pk] for pk in row["post_ids"] if pk in posts]
            AddedCells.objects.create(**row | {"source": sources[row["source"]]})

    def _write(self, table: format.ArchiveTable, batch: list[dict[str, Any]]) -> None:
        fields = [field for field in table.fields if field.name not in ("id", "source")]
        for row in batch:
            self._renumber(table, row)
            if table is format.POSTS:  # version 1 kept a parent among the other columns
                row["parent_key"] = row["parent_key"] or row["columns"].get("parent_id", "")
            if row.get("is_tie_break"):
                row["purpose"] = Purpose.TIE_BREAK.value
            is_paused = table is format.PARTICIPANTS and row["stage"] == "paused"
            if is_paused and self.archive.version < 3:
                row["given_code"] = self.project.crowd_study.failure_code
        columns = [self._column(field, (row[field.name] for row in batch)) for field in fields]
        own: dict[str, Any] = {"project_id": self.project.pk, "source_id": self.source.pk}
        with transaction.atomic():
            self.progress.confirm()
            names = [field.attname for field in fields]
            insert(table.model, names, zip(*columns, strict=True), **own)
            if "id" in batch[0]:
                has_source = "source" in batch[0]
                owner = {"source": self.source} if has_source else {"project": self.project}
                newest = table.model._default_manager.filter(**owner).order_by("-pk")
                new_ids = sorted(newest.values_list("pk", flat=True)[: len(batch)])
                old_ids = (row["id"] for row in batch)
                self.ids.setdefault(table.model, {}).update(zip(old_ids, new_ids, strict=True))
                if not has_source:
                    return
                spans = self.spans.setdefault(table.model, [])
                for row, pk in zip(batch, new_ids, strict=True):
                    if not spans or spans[-1][0] != row["source"]:
                        spans.append([row["source"], pk, pk])
                    spans[-1][2] = pk

    def _renumber(self, table: format.ArchiveTable, row: dict[str, Any]) -> None:
        """The ids of questions inside JSON fields. A question that was deleted since drops out."""
        ids = self.ids[Question]
        if table is format.ANSWERS and row["value"] not in self.values[ids[row["question"]]]:
            raise damaged(f"“{row['value']}” is not a value of its question")
        if row.get("suggestion") and table is not format.QUEUE_ROWS:
            row["suggestion"] = {ids[pk]: v for pk, v in row["suggestion"].items() if pk in ids}
        if table is format.CHECK_POSTS:
            row["answers"] = {ids[pk]: v for pk, v in row["answers"].items() if pk in ids}
        if row.get("withdrawn"):
            row["withdrawn"] = [ids[pk] for pk in row["withdrawn"] if pk in ids]
        for key, parts in row.get("asked", {}).items():
            row["asked"][key] = [ids[pk] for pk in parts if pk in ids]

    def _column(self, field: Any, values: Iterable[Any]) -> list[Any]:
        if field.is_relation:
            ids = self.ids.get(field.related_model, {})
            return [None if value is None else ids[value] for value in values]
        return [_stored(value) for value in values]


def _stored(value: Any) -> Any:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return connection.ops.adapt_datefield_value(value) if isinstance(value, date) else value


def clear_restored(source: Import, progress: Progress | None = None) -> None:
    """Until its restore is whole, a project holds nothing else."""
    for table in [*reversed(format.CONTENT), format.OUTSIDE_MODELS]:
        delete(table.rows(source.project), progress)
