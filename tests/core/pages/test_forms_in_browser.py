import pytest
from playwright.sync_api import expect

from annotator.projects.questions import load_codebook
from annotator.setup.codebook import add_question
from tests.setup.pages import address

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def page(owner, page_of):
    """It says no to every dialog, and notes their kinds."""
    page = page_of(owner)
    page.dialogs = []
    page.on("dialog", lambda dialog: (page.dialogs.append(dialog.type), dialog.dismiss()))
    return page


def test_leaving_unsaved_text_warns_and_saving_does_not(page):
    page.goto(address("guidelines"))
    page.locator("textarea").click()
    page.keyboard.type("Read twice.")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("not saved yet")).to_be_visible()
    with page.expect_event("dialog"):
        page.get_by_role("link", name="Settings", exact=True).click(no_wait_after=True)
    page.get_by_role("button", name="Save the guidelines").click()
    expect(page.get_by_text("The guidelines are saved")).to_be_visible()
    page.get_by_role("link", name="Settings", exact=True).click()
    page.get_by_role("link", name="Log", exact=True).click()
    expect(page.get_by_text("Edited the guidelines")).to_be_visible()
    assert page.dialogs == ["beforeunload"]


def test_removing_a_member_asks_first(page, alice):
    page.goto(address("team"))
    page.get_by_role("button", name="Remove alice").click()
    alice.refresh_from_db()
    assert page.dialogs == ["confirm"] and not alice.is_removed


def test_a_double_click_deletes_one_tag_and_enter_deletes_none(project, owner, page):
    for name in "abc":
        add_question(owner, "tag", name)
    page.goto(address("questions"))
    page.get_by_role("button", name="Delete").first.click()
    expect(page.get_by_text("“a” is deleted")).to_be_visible()
    # The second half of a double click, on the row that has moved up.
    page.get_by_role("button", name="Delete").first.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_placeholder("A new tag").fill("d")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Added the tag “d”")).to_be_visible()
    assert load_codebook(project).names("tag") == ["b", "c", "d"]
