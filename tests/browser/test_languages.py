"""Projects in four languages on one server, each from the upload to the report."""

import os

import pytest
from playwright.sync_api import expect

from ml.text.languages import language_name
from tests.browser.steps import WORK, label_posts, start_project
from tests.corpus.posts import posts_in

TOPICS = {"de": "atomkraft", "es": "precio de la luz", "zh": "电价", "ar": "الطاقة النووية"}


@pytest.mark.parametrize("language", TOPICS)
def test_a_project_goes_from_the_upload_to_the_report(admin, language):
    posts, name, topic = posts_in(language), language_name(language), TOPICS[language]

    def photograph(page):
        if folder := os.environ.get("SCREENSHOTS"):
            admin.screenshot(path=f"{folder}/{language}-{page}.png", full_page=True)

    slug = start_project(admin, f"Nuclear power in {name}", posts)
    expect(admin.locator(".notice", has_text="seem to be in")).to_contain_text(f"24 look {name}")
    photograph("import")
    admin.get_by_role("button", name=f"Switch the project to {name}").click()
    expect(admin.get_by_text("0 of 24 posts are labelled")).to_be_visible(timeout=WORK)
    expect(admin.get_by_text("Start labelling").first).to_be_attached(timeout=WORK)
    admin.goto(f"/projects/{slug}/settings/")
    expect(admin.get_by_label("Language of the posts")).to_have_value(language)
    for field, value in {"min_posts": 5, "annotators_per_post": 1, "retrain_every": 0}.items():
        admin.fill(f"[name={field}]", str(value))
    with admin.expect_navigation():
        admin.get_by_role("button", name="Save the settings").click()

    admin.goto(f"/projects/{slug}/topics/")
    expect(admin.get_by_role("link", name=topic, exact=True)).to_be_visible(timeout=WORK)
    if language == "ar":
        expect(admin.locator(".notice", has_text="plainer method")).to_be_visible()
    photograph("topics")

    admin.goto(f"/projects/{slug}/label/")
    text = admin.locator("#text")
    expect(text.locator("mark").first).to_be_visible(timeout=WORK)
    expect(text).to_have_attribute("lang", language)
    expect(text).to_have_css("direction", "rtl" if language == "ar" else "ltr")
    photograph("label")
    # A retweet is shown without its mark.
    stances = {text.removeprefix("RT @salma: "): stance for text, stance in posts.items()}
    label_posts(admin, slug, 18, lambda text, question: "1" if stances[text] == "for" else "2")

    admin.goto(f"/projects/{slug}/posts/?q={topic}")
    expect(admin.locator(".posts mark").first).to_contain_text(topic.split()[0], ignore_case=True)
    photograph("search")

    admin.goto(f"/projects/{slug}/scores/")
    admin.get_by_label("Model").select_option("unigram")
    admin.get_by_role("button", name="Retrain").click()
    expect(admin.locator("dd").get_by_text("(unigram").first).to_be_visible(timeout=WORK)
    admin.goto(f"/projects/{slug}/files/")
    with admin.expect_download() as download:
        admin.get_by_role("button", name="Download the report").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert f"Nuclear power in {name}" in report and topic in report
