from playwright.sync_api import expect

from tests.browser.steps import WORK
from tests.factories import debate_texts


def test_from_a_bare_file_to_a_tried_codebook(server, admin):
    def press(name, role="button"):
        admin.get_by_role(role, name=name, exact=True).last.click()

    rows = (
        f'"{text}",{"left" if n % 3 else "right"},2024-0{n % 4 + 1}-13\n'
        for n, text in enumerate(debate_texts(24))
    )
    content = "text,party,date\n" + "".join(rows)
    admin.goto("/projects/new/")
    admin.get_by_label("File of posts").set_input_files(
        {"name": "bus_debate.csv", "mimeType": "text/csv", "buffer": content.encode()}
    )
    press("Preview the posts")
    admin.get_by_label("title").fill("The bus")
    press("Import")
    admin.locator("a.primary", has_text="Read the posts").click(timeout=WORK)
    admin.get_by_role("link", name="tax", exact=True).click(timeout=WORK)
    admin.get_by_label("party").select_option("right")
    press("Search")
    expect(admin.get_by_text("8 different posts")).to_be_visible()

    press("Write the codebook", "link")
    admin.get_by_label("what the debate is about").fill("the bus")
    press("Relevance and stance")
    expect(admin.get_by_role("checkbox", name="yes")).to_be_checked()
    press("Save the codebook")
    expect(admin.get_by_role("heading", name="The bus")).to_be_visible()
    expect(admin.get_by_text("Only if “relevant” is yes")).to_be_visible()

    admin.goto("/projects/bus-debate/wording/")
    admin.locator("[name='second:for']").fill("The author loves the bus.")
    press("Try it")
    expect(admin.get_by_role("heading", name="Most like it")).to_have_count(6, timeout=WORK)
