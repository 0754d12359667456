"""Second clicks and stale forms, sent with the fields that each page really prints."""

from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse

from annotator.files.archive.writing import archive
from annotator.labelling.adjudication import decide
from annotator.labelling.flags import raise_flag
from annotator.projects.models import Project, Role
from annotator.projects.questions import load_codebook
from annotator.setup.codebook import add_question
from annotator.setup.team import remove_member
from tests.codebooks import tag_sentences
from tests.factories import add_labels, add_posts, debate_texts, label_next, make_member
from tests.setup.pages import address, consensus


class Forms(HTMLParser):
    """What a browser would send for each form on a page."""

    def __init__(self, response):
        super().__init__()
        self.forms, self.open = [], None
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        own = dict(attributes)
        if tag == "form":
            self.forms.append({})
        elif tag in ("textarea", "select"):
            self.open = own["name"]
            self.forms[-1][self.open] = ""
        elif tag == "option" and "selected" in own:
            self.forms[-1][self.open] = own["value"]
        elif tag == "input" and (own.get("type") != "checkbox" or "checked" in own):
            self.forms[-1][own["name"]] = own.get("value", "on" if "checked" in own else "")

    def handle_data(self, text):
        if self.open and self.lasttag == "textarea":
            self.forms[-1][self.open] += text.removeprefix("\n")

    def handle_endtag(self, tag):
        self.open = self.open if tag == "option" else None


def form_with(response, field):
    return next(form for form in Forms(response).forms if field in form)


@pytest.fixture
def admin(owner, client_of):
    return client_of(owner)


@pytest.fixture
def rival(project, client_of):
    return client_of(make_member(project, "rival", Role.ADMIN))


@pytest.mark.django_db(transaction=True)
def test_two_copies_at_once_make_one_project(owner, client_of):
    page, clients = reverse("projects:new"), [client_of(owner) for _ in range(3)]
    data = form_with(clients[0].get(page), "title") | {"title": "Twice", "has_topics": "on"}

    def send(client):
        try:
            return client.post(page, data).url
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert set(pool.map(send, clients)) == {"/projects/twice/files/"}
    assert Project.objects.filter(title="Twice").count() == 1


def test_a_copy_makes_no_second_invite_and_a_new_page_does(project, admin):
    for count in (1, 2):
        data = form_with(admin.get(address("team")), "note") | {"role": "annotator"}
        admin.post(address("invite"), data)
        assert 'id="link"' in admin.post(address("invite"), data, follow=True).text
        assert project.invites.count() == count


def test_a_reload_makes_no_second_token(owner, admin):
    page = reverse("api:tokens")
    data = form_with(admin.get(page), "name") | {"name": "R"}
    assert "stl_" in admin.post(page, data).text
    assert "carried out once" in admin.post(page, data, follow=True).text
    assert owner.user.tokens.count() == 1


def test_deleting_twice_is_no_error(admin):
    data = form_with(admin.get(address("delete")), "name") | {"name": "town"}
    assert [admin.post(address("delete"), data).url for _ in range(2)] == ["/", "/"]


def test_a_refused_form_can_be_sent_again(project, admin):
    data = {"csrfmiddlewaretoken": "same", "kind": "tag", "name": "hope"}
    tag = add_question(project.annotators.get(), "tag", "hope")
    admin.post(address("questions"), data, headers={"Referer": address("questions")})
    tag.delete()
    admin.post(address("questions"), data)
    assert load_codebook(project).names("tag") == ["hope"]


def test_two_peoples_settings_are_both_kept(project, admin, rival):
    page = address("settings")
    shown = form_with(admin.get(page), "title")
    rival.post(page, shown | {"title": "Theirs", "show_suggestions": "on", "side_for": "Yes."})
    admin.post(page, shown | {"retrain_every": "7", "side_against": "No."})
    project.refresh_from_db()
    assert (project.title, project.show_suggestions, project.retrain_every) == ("Theirs", True, 7)
    assert project.sides == {"for": "Yes.", "against": "No."}


@pytest.mark.parametrize("field", ["guidelines", "title", "reply"])
def test_a_conflict_shows_both_and_a_second_save_decides(project, alice, admin, rival, field):
    add_posts(project, debate_texts(1))
    flag = raise_flag(alice, label_next(alice), "Irony?")
    row, page, target = {
        "guidelines": (project, address("guidelines"), address("guidelines")),
        "title": (project, address("settings"), address("settings")),
        "reply": (flag, address("notes"), address("reply", flag.pk)),
    }[field]
    shown = form_with(admin.get(page), field) | {"meaning": "same"}
    rival.post(target, shown | {field: "Theirs"})
    response = admin.post(target, shown | {field: "Mine"})
    row.refresh_from_db()
    assert getattr(row, field) == "Theirs" and "changed this to “Theirs”" in response.text
    admin.post(target, form_with(response, field) | {"meaning": "same"})
    row.refresh_from_db()
    assert getattr(row, field) == "Mine"


def test_every_row_of_tags_is_saved_whichever_button_is_pressed(project, owner, admin, rival):
    a, b, c = (add_question(owner, "tag", name).pk for name in "abc")
    page = address("questions")
    shown = form_with(admin.get(page), "name-tag")
    rival.post(page, shown | {f"description-{a}": "Theirs", "name-tag": "d"})
    admin.post(page, shown | {f"name-{a}": "first", f"description-{b}": "Mine", "delete": c})
    assert tag_sentences(load_codebook(project)) == {"first": "Theirs", "b": "Mine", "d": ""}


def test_a_stale_role_brings_nobody_back(owner, alice, admin):
    shown = next(it for it in Forms(admin.get(address("team"))).forms if "seen" in it)
    remove_member(owner, alice)
    assert admin.post(address("role", alice.pk), shown | {"role": "reviewer"}).status_code == 409


@pytest.fixture
def disputed(project):
    [post] = add_posts(project, debate_texts(1))
    add_labels(project, "ann", post, {"stance": "for", "topic:bus": "support"})
    add_labels(project, "ben", post, {"stance": "against", "topic:bus": "support"})
    return post, reverse("agreement:adjudicate", args=["town", post.pk])


def test_a_stale_adjudication_keeps_a_correction(project, disputed, admin):
    post, page = disputed
    shown = form_with(admin.get(page), "answer:stance")
    for name in ("ann", "ben"):
        add_labels(project, name, post, {"topic:bus": "oppose"})
    admin.post(page, shown | {"answer:stance": "for"})
    assert consensus(project) == {(post.pk, "stance"): "for", (post.pk, "topic:bus"): "oppose"}


def test_a_second_reviewer_is_shown_the_first_ones_decision(project, reviewer, disputed, admin):
    post, page = disputed
    shown = form_with(admin.get(page), "answer:stance")
    decide(reviewer, post, {"stance": "against"})
    response = admin.post(page, shown | {"answer:stance": "for"})
    assert "changed this to “against”" in response.text
    assert form_with(response, "answer:stance")["answer:stance"] == "for"
    doubt = {"question": "stance", "seen": "for", "value": "for"}
    settled = admin.post(reverse("results:settle_doubt", args=["town", post.pk]), doubt)
    assert settled.status_code == 409 and consensus(project)[post.pk, "stance"] == "against"


def test_a_copy_restores_no_second_project(project, admin):
    content = b"".join(archive(project).response().streaming_content)
    page = reverse("files:restore")
    shown = form_with(admin.get(page), "file")
    for _ in range(2):
        admin.post(page, shown | {"file": SimpleUploadedFile("town.zip", content)})
    assert Project.objects.count() == 2


def test_what_htmx_sends_again_is_meant_again(project, admin):
    data = form_with(admin.get(address("team")), "note") | {"role": "annotator"}
    for _ in range(2):
        admin.post(address("invite"), data, headers={"HX-Request": "true"})
    assert project.invites.count() == 2
