"""A project that starts from a file, and gets its codebook once the posts are read."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from annotator.core.jobs.inline import finish_jobs
from annotator.labelling.assignment import next_posts
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from tests.factories import debate_texts
from tests.routes.table import ROUTES, TABLE

GERMAN = "Ich finde, dass die Innenstadt ohne Autos viel schöner wäre, und sage das {} Mal."
CODEBOOK = {"title": "Bus", "top_topics": 5, "min_posts": 3, "annotators_per_post": 1}
SIDES = {"side_for": "Yes.", "side_against": "No."}


def posts_file(texts):
    rows = (
        f'{n},"{text}",u{n % 7},{"left" if n % 2 else "right"},2024-0{n % 3 + 1}-15,for\n'
        for n, text in enumerate(texts)
    )
    content = "id,text,author,party,created_at,stance\n" + "".join(rows)
    return SimpleUploadedFile("town_centre-2024.csv", content.encode())


@pytest.fixture
def client(owner, client_of):
    return client_of(owner)


@pytest.fixture
def start(client):
    def import_posts(texts, **chosen):
        address = client.post(reverse("files:start"), {"file": posts_file(texts)}).url
        preview = client.get(address).text
        assert 'value="Town centre 2024"' in preview and "dates in “created_at”" in preview
        client.post(address, {"kind": "posts", "start": ""} | chosen)
        project = Project.objects.latest("id")
        finish_jobs(project.jobs.all())
        return Project.objects.get(pk=project.pk)

    return import_posts


def at(project, route):
    return reverse(route, args=[project.slug])


@pytest.mark.slow
def test_posts_are_read_searched_and_filtered_before_there_is_a_codebook(start, client):
    project = start(debate_texts(30), title="Buses")
    assert (project.title, project.language, project.has_codebook) == ("Buses", "en", False)
    assert not project.annotations.exists() and project.posts.first().author

    def shown(**query):
        context = client.get(at(project, "setup:explore"), query).context
        return context["page"].paginator.count, [int(it.key) for it, _ in context["rows"]]

    assert shown()[0] == 30 and shown() == shown() != shown(shuffle=1)
    count, keys = shown(q="love", **{"in:party": "right"})
    assert count == 15 and not any(key % 2 for key in keys)
    assert shown(q="love", **{"in:party": "left"})[0] == 0
    assert ("bus", 30) in client.get(at(project, "setup:explore")).context["topics"]
    assert client.get(at(project, "setup:overview")).context["steps"][0].route == "setup:explore"


@pytest.mark.slow
def test_every_page_and_the_archive_work_without_a_codebook(start, client, tmp_path):
    project = start(debate_texts(12))
    for name, method in TABLE:
        if method == "GET" and ROUTES[name].count("<") == ROUTES[name].count("<slug:slug>") == 1:
            assert client.get(at(project, name)).status_code < 500, name
    call_command("archive_project", project.slug, str(tmp_path / "a.zip"))
    call_command("restore_project", "again", str(tmp_path / "a.zip"))
    again = Project.objects.get(slug="again")
    assert (again.posts.count(), again.has_codebook) == (12, False)


@pytest.mark.slow
@pytest.mark.parametrize(("chosen", "language"), [("", "de"), ("en", "en")])
def test_the_language_is_recognised_unless_it_was_chosen(start, chosen, language):
    assert start([GERMAN.format(n) for n in range(8)], language=chosen).language == language


@pytest.mark.slow
def test_the_first_codebook_opens_the_labelling_and_is_not_overwritten(start, client, owner):
    project = start(debate_texts(12))
    admin, page = project.annotators.get(user=owner.user), at(project, "setup:first_codebook")
    assert not next_posts(admin)
    assert "asks nothing" in client.post(page, CODEBOOK).text
    assert client.post(page, CODEBOOK | SIDES).url == at(project, "setup:overview")
    finish_jobs(project.jobs.all())
    [state, *_] = next_posts(project.annotators.select_related("project").get(pk=admin.pk))
    assert [it.key for it in state.questions] == ["stance"]
    assert "saved meanwhile" in client.post(page, CODEBOOK | {"tags": "joy"}).text
    assert load_codebook(Project.objects.get(pk=project.pk)).keys == ["stance"]


def test_an_empty_file_makes_no_project(client):
    response = client.post(
        reverse("files:start"), {"file": SimpleUploadedFile("a.csv", b"")}, follow=True
    )
    assert "empty" in response.text and Project.objects.count() == 1
