"""What people do in the browser, with nothing but the pages."""

from playwright.sync_api import expect

# How long a worker may take, with a model to download first.
WORK = 300_000


def sign_in(page, username, password):
    page.goto("/sign-in/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def label_posts(page, slug, count, key_for):
    """Label by keyboard alone. `key_for(text, question)` says which key to press."""
    page.goto(f"/projects/{slug}/label/")
    texts = []
    for _ in range(count):
        expect(page.locator("#sheet")).to_be_visible(timeout=WORK)
        texts.append(page.locator("#text").inner_text())
        for question in page.locator(".question-name").all_inner_texts():
            page.keyboard.press(key_for(texts[-1], question))
        page.keyboard.press("Enter")
    while page.evaluate("Object.keys(localStorage).some((key) => key.includes(':outbox:'))"):
        page.wait_for_timeout(50)
    return texts
