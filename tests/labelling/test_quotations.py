"""The words that decided an answer, and starred posts."""

import csv
import io

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from annotator.api.tokens import create_token
from annotator.files.archive.writing import archive
from annotator.files.imports.undoing import plan_undo
from annotator.labelling.assignment import next_posts
from annotator.labelling.bodies import ReasonSpan
from annotator.labelling.models import Rationale
from annotator.labelling.stars import set_star
from annotator.projects.models import Project
from benchmarks.stack import wait_for
from ml.refusal import Refusal
from tests.factories import add_labels, add_posts, make_member, make_project, submit
from tests.files.archive.contents import exported
from tests.labelling.pages import answers_after, press

TEXT = "🚀🚀 I love the bus, <b>truly</b>.\nClose the centre 𝕥𝕠 cars."
in_browser = pytest.mark.django_db(transaction=True)


@pytest.fixture
def project(db):
    return make_project(topics=None)


@pytest.fixture
def post(project):
    return add_posts(project, [TEXT], author="some_handle")[0]


@pytest.fixture
def api(project, client):
    def send(member, route, body=None):
        address = f"/api/v1/projects/{project.slug}/{route}"
        headers = {"Authorization": f"Bearer {create_token(member.user, 'test')}"}
        if body is None:
            return client.get(address, headers=headers)
        return client.post(address, body, "application/json", headers=headers)

    return send


def span(words, question="stance"):
    start = TEXT.index(words)
    return {"question": question, "start": start, "end": start + len(words)}


def answer(person, post, value, *words):
    return submit(
        person, post.pk, {"stance": value}, reasons=[ReasonSpan(**span(it)) for it in words]
    )


def reasons(project, *names):
    rows = exported(project, "reasons")
    texts = {row["id"]: row["text"] for row in exported(project, "posts")}
    assert all(texts[it["id"]][it["start"] : it["end"]] == it["words"] for it in rows)
    return [tuple(row[name] for name in names) for row in rows]


def drag_over(page, words):
    """With the mouse, from the first letter to the last."""
    expect(page.locator("#text")).to_contain_text(words)
    start, end = page.evaluate(
        """(words) => {
          const post = document.getElementById("text");
          const texts = document.createTreeWalker(post, NodeFilter.SHOW_TEXT);
          const nodes = [];
          while (texts.nextNode()) nodes.push(texts.currentNode);
          const at = nodes.map((it) => it.data).join("").indexOf(words);
          return [at, at + words.length].map((left) => {
            const node = nodes.find((it) => (left -= it.length) <= 0);
            const range = new Range();
            range.setStart(node, left + node.length);
            const box = range.getBoundingClientRect();
            return [box.x, box.y + box.height / 2];
          });
        }""",
        words,
    )
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    expect(page.locator("#reason")).to_be_visible()


@in_browser
def test_selected_words_reach_the_adjudicator_and_the_export(
    project, post, alice, bob, reviewer, open_page, page_of
):
    page = open_page(alice)
    drag_over(page, " centre 𝕥𝕠 cars")
    press(page, "1")
    drag_over(page, "<b>truly")
    press(page, '"')
    page.reload()
    expect(page.locator(".reason q")).to_have_text(["centre 𝕥𝕠 cars", "<b>truly"])
    press(page, "Enter")
    answers_after(project, 1)
    assert reasons(project, "annotator", "value", "words") == [
        ("alice", "for", "<b>truly"),
        ("alice", "for", "centre 𝕥𝕠 cars"),
    ]

    other = open_page(bob)
    press(other, "2")
    expect(other.locator(".reason")).to_have_count(0)
    drag_over(other, "the bus")
    press(other, "Enter")
    answers_after(project, 2)
    sheet = page_of(reviewer)
    sheet.goto(f"/projects/{project.slug}/disputes/next/")
    expect(sheet.locator(".reason").last).to_have_text("bob, against the bus")
    underlined = sheet.evaluate("[...CSS.highlights.get('reason')].map(String)")
    assert underlined == ["<b>truly", "centre 𝕥𝕠 cars", "the bus"]

    page.keyboard.press("ArrowLeft")
    page.get_by_role("button", name="Remove").first.click()
    press(page, "Enter")
    wait_for(lambda: Rationale.objects.count() == 2, "the change", 30)
    assert project.annotations.count() == 2


@in_browser
def test_a_reason_goes_with_the_topic_or_tag_that_is_answered(open_page):
    project = make_project("tagged", stance=None, tags={"joke": "", "cost": ""})
    add_posts(project, [f"🚀 I hate the tax, it is far too dear, {how}." for how in ("so", "oh")])
    page = open_page(make_member(project, "alice"))
    drag_over(page, "hate the tax, it")
    page.get_by_role("button", name="oppose").click()
    drag_over(page, "too dear")
    press(page, "w", "Enter")
    answers_after(project, 1)
    assert set(reasons(project, "question", "value", "words")) == {
        ("topic:tax", "oppose", "hate the tax, it"),
        ("tag:cost", "yes", "too dear"),
    }
    expect(page.locator(".reason")).to_have_count(0)


def test_a_changed_answer_keeps_its_old_reasons_as_replaced(project, post, alice):
    answer(alice, post, "for", "love")
    assert answer(alice, post, "for", "love") is None
    submit(alice, post.pk, {"stance": "for"})
    answer(alice, post, "against", "Close")
    assert reasons(project, "value", "status", "words") == [
        ("for", "replaced", "love"),
        ("against", "current", "Close"),
    ]
    assert exported(project, "reasons", pseudonyms=True)[0]["annotator"] == "Annotator 1"


@pytest.mark.parametrize(
    "wrong", [{"end": len(TEXT) + 1}, {"start": 9, "end": 9}, {"start": -1}, {"question": "tag:x"}]
)
def test_the_api_takes_reasons_and_refuses_wrong_ones(project, post, alice, api, wrong):
    next_posts(alice)
    body = {"post": post.pk, "answers": {"stance": "for"}}
    refusal = api(alice, "annotations/", body | {"reasons": [span("love") | wrong]})
    assert refusal.status_code in (400, 422) and "reason" in refusal.text
    assert not project.annotations.exists()
    assert api(alice, "annotations/", body | {"reasons": [span("love")]}).status_code == 201
    assert api(alice, "annotations/").json()["results"][0]["reasons"] == [span("love")]


@in_browser
def test_starring_and_exporting_in_the_browser(project, post, alice, reviewer, open_page, page_of):
    page = open_page(alice)
    press(page, "*")
    expect(page.locator("#star")).to_have_attribute("aria-pressed", "true")
    wait_for(project.stars.exists, "the star", 30)
    page.reload()
    expect(page.locator("#star")).to_have_attribute("aria-pressed", "true")
    press(page, "1", "Enter")
    answers_after(project, 1)

    page = page_of(reviewer)
    page.goto(f"/projects/{project.slug}/disputes/{post.pk}/")
    page.keyboard.press("*")
    expect(page.locator(".star")).to_have_attribute("aria-pressed", "true")
    page.goto(f"/projects/{project.slug}/starred/")
    expect(page.get_by_text("starred by alice, reviewer")).to_be_visible()

    def download():
        with page.expect_download() as started:
            page.get_by_role("button", name="Export 1 post").click()
        return list(csv.DictReader(io.StringIO(started.value.path().read_text("utf-8-sig"))))

    plain = {"post": str(post.pk), "text": TEXT, "stance": "for"}
    assert download() == [plain]
    page.get_by_label("With their authors").check()
    assert download() == [plain | {"id": "p0", "author": "some_handle"}]
    page.locator(".star").click()
    expect(page.locator(".star")).to_have_attribute("aria-pressed", "false")
    assert project.stars.get().annotator == alice


def test_a_star_shows_an_annotator_nothing_new(project, post, alice, bob, reviewer, api):
    add_labels(project, "carol", post, {"stance": "against"})
    assert api(alice, f"posts/{post.pk}/star/", {}).status_code == 404
    with pytest.raises(Refusal):
        set_star(alice, post.pk, True)
    next_posts(alice)
    for _ in range(2):
        assert api(alice, f"posts/{post.pk}/star/", {}).status_code == 204
    assert [len(api(it, "stars/").json()["results"]) for it in (alice, bob, reviewer)] == [1, 0, 1]
    own, other = (b"".join(api(it, "starred.jsonl").streaming_content) for it in (alice, bob))
    assert b"I love" in own and b"against" not in own and not other
    assert api(alice, "starred.csv?authors=true").status_code == 422


def test_an_undo_keeps_a_starred_post(project, post, reviewer):
    set_star(reviewer, post.pk, True)
    assert plan_undo(post.source).kept_posts == 1


def test_reasons_and_stars_survive_the_archive(project, post, alice, tmp_path):
    next_posts(alice)
    answer(alice, post, "for", "love", "𝕥𝕠 cars")
    set_star(alice, post.pk, True)
    (file := tmp_path / "town.zip").write_bytes(b"".join(archive(project).chunks))
    call_command("restore_project", "copy", str(file))
    copy = Project.objects.get(slug="copy")
    assert exported(copy, "reasons") == exported(project, "reasons") != []
    assert copy.stars.get().annotator.name == "alice"
    call_command("export", "copy", "starred", "--authors", "--output", tmp_path / "starred.csv")
    assert "some_handle" in (tmp_path / "starred.csv").read_text("utf-8")
