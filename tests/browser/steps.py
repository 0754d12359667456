"""What people do in the browser, with nothing but the pages."""

from playwright.sync_api import expect

from tests.factories import PASSWORD, SIDES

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
    wait_until_sent(page)
    return texts


def wait_until_sent(page):
    while page.evaluate("Object.keys(localStorage).some((key) => key.includes(':outbox:'))"):
        page.wait_for_timeout(50)


def start_project(admin, title, texts):
    """Make a project with a stance and topics, and upload its posts. Returns its slug."""
    admin.goto("/projects/new/")
    admin.fill("[name=title]", title)
    admin.fill("[name=side_for]", SIDES["for"])
    admin.fill("[name=side_against]", SIDES["against"])
    admin.check("[name=has_topics]")
    return create_and_upload(admin, texts)


def add_choice(page, name, table):
    """Write one of a scheme's `choices` into the new project's form."""
    page.get_by_role("button", name="Add a choice").click()
    fields, values = page.locator(".choice-fields").last, table["values"]
    fields.get_by_label("Name").fill(name)
    fields.get_by_label("Question").fill(table["text"])
    lines = map(": ".join, values.items()) if isinstance(values, dict) else values
    fields.locator("textarea").fill("\n".join(lines))
    fields.get_by_label("scale").set_checked("ordered" in table)
    set_gate(fields, table.get("only_if", {}))


def set_gate(fields, only_if):
    for name, value in only_if.items():
        fields.get_by_label("Ask it").select_option(label=f"Depending on “{name}”")
        fields.get_by_role("checkbox", name=value).check()


def create_and_upload(admin, texts):
    admin.get_by_role("button", name="Create and upload posts").click()
    content = "id,text\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate(texts))
    file = {"name": "posts.csv", "mimeType": "text/csv", "buffer": content.encode()}
    admin.set_input_files("[type=file]", file)
    admin.get_by_role("button", name="Upload").click()
    admin.get_by_role("button", name="Import").click()
    expect(admin.get_by_role("link", name="Start labelling")).to_be_visible(timeout=WORK)
    return admin.url.split("/")[4]


def invite(admin, slug, page, name):
    """Invite an annotator, who makes an account in `page`."""
    admin.goto(f"/projects/{slug}/team/")
    admin.get_by_role("button", name="Make an invite link").click()
    page.goto(admin.locator("#link").inner_text())
    page.fill("[name=username]", name)
    page.fill("[name=password1]", PASSWORD)
    page.fill("[name=password2]", PASSWORD)
    page.get_by_role("button", name="Make an account and join").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page
