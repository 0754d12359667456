import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from annotator.core.rows import query, save, select
from annotator.corpus.models import Import
from annotator.projects.models import Project, Question

pytestmark = pytest.mark.django_db


def test_rows_are_the_same_as_the_orm_writes_and_reads(project):
    source = Import(project=project, file_name="it's 100% ?.csv", mapping={"a": [1, None]})
    save(source)
    source.message, source.digest = "%s", "not saved"
    save(source, "message")
    [stored] = Import.objects.values()
    assert stored.items() > {"id": source.pk, "message": "%s", "digest": ""}.items()
    [found] = select(
        Import, "WHERE file_name = ? AND created_at <= ?", source.file_name, timezone.now()
    )
    assert {name: getattr(found, name) for name in stored} == stored
    assert (found.mapping, found.created_at) == (source.mapping, source.created_at)


def test_a_plain_value_in_a_json_field_is_stored_as_json(project):
    save(Import(project=project, mapping="null", status=Import.Status.READY))
    assert list(Import.objects.values_list("mapping", "status")) == [("null", "ready")]


def test_a_statement_works_again_after_it_has_failed(project):
    question = project.questions.all()[0]
    question.pk = None
    for name in ("first", "second"):
        with pytest.raises(IntegrityError), transaction.atomic():
            save(question)
        question.name = question.phrase = name
        save(question)
        assert project.questions.get(pk=question.pk).name == name
        question.pk = None


def test_a_collection_fills_a_list_and_an_empty_one_matches_nothing(project):
    sql = "SELECT id FROM projects_project WHERE slug IN (?)"
    assert query(sql, {"town", "') OR ('a' = 'a"}) == [(project.pk,)]
    assert query(sql, []) == []
    assert query(sql, [*map(str, range(70_000)), "town"]) == [(project.pk,)]


def test_the_orm_takes_a_list_that_is_longer_than_a_statement_may_be(project):
    ids = [*range(10**6, 10**6 + 33_000), project.pk]
    assert list(Project.objects.filter(pk__in=ids, slug__in=[*map(str, ids), "town"])) == [project]
    assert Question.objects.filter(project__in=ids).count() == project.questions.count() > 0
