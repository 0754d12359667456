from playwright.sync_api import expect

from annotator.projects.models import Role
from tests.factories import make_member, make_project
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.reading import address


def test_a_bar_leads_to_a_post_by_keyboard(transactional_db, page_of):
    project = make_project(topics=None)
    label_from_file(project, store_posts(project, 3), "for")
    page = page_of(make_member(project, "owner", Role.ADMIN))
    page.goto(address(project, "results"))
    for name in ("100.0% for, All posts: show the posts", "Post p0"):
        link = page.get_by_role("link", name=name).first
        expect(link).to_be_visible()
        for _ in range(60):
            page.keyboard.press("Tab")
            if link.evaluate("link => link === document.activeElement"):
                break
        page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Post p0")
