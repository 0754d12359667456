from playwright.sync_api import expect

from annotator.core.jobs.inline import finish_jobs
from annotator.learning.llm.tasks import asking_jobs
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.outside.conftest import GOOD, NOISE, TRUTH, column
from tests.learning.outside.endpoint import mock_endpoint


def test_an_admin_imports_asks_and_removes(project, owner, page_of, settings):
    posts = store_posts(project, 60)
    for post, side, other in zip(posts[:40], TRUTH, GOOD, strict=False):
        label_from_file(project, [post], side, "ann")
        label_from_file(project, [post], other, "bo")
    page = page_of(owner)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/projects/town/scores/outside/")
    page.get_by_role("link", name="Import predictions").click()
    page.get_by_label("The model’s name").fill("coin")

    def upload(text):
        file = {"name": "coin.csv", "mimeType": "text/csv", "buffer": text.encode()}
        page.get_by_label("File", exact=True).set_input_files(file)
        page.get_by_role("button", name="Import").click()

    upload(column(NOISE[:61]))
    expect(page.get_by_role("alert")).to_contain_text("Row 62: no post of this project")
    page.get_by_label("Leave out the rows").check()
    upload(column(NOISE[:61]))
    expect(page.get_by_text("“coin” agrees with the annotators less")).to_be_visible()

    with mock_endpoint(settings) as server:
        page.get_by_role("link", name="Ask a language model").last.click()
        expect(page.get_by_text("60 calls", exact=True)).to_be_visible()
        page.get_by_label("Send only the labelled posts").check()
        page.get_by_label("Cap on the project’s calls").fill("45")
        page.get_by_role("button", name="Agree, and send").click()
        expect(page.get_by_role("alert")).to_contain_text("has changed since the preview")
        expect(page.get_by_text("40 calls", exact=True)).to_be_visible()
        page.get_by_role("button", name="Agree, and send").dblclick()
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        finish_jobs(asking_jobs(project))
        expect(page.get_by_text("The model answered 40 of 40")).to_be_visible()
        assert len(server.requests) == 40

    page.get_by_role("link", name="outside predictions", exact=True).click()
    page.get_by_role("button", name="Remove coin").click()
    expect(page.get_by_text("Removed the predictions of “coin”.")).to_be_visible()
    assert [it.name for it in project.outside_models.all()] == ["mock-1"]
