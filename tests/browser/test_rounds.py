"""Two pilots, a late revision and its recoding, from a bare file to the report."""

import csv
import io
import json

import pytest
from playwright.sync_api import expect

from tests.browser.steps import WORK, add_choice, invite, wait_until_sent
from tests.setup.studies import (
    KEY,
    VALUES,
    alpha_of,
    kind_of,
    number_of,
    of_round,
    rightly,
    strictly,
    texts,
)

POSTS, PILOT, MAIN = 400, 20, 60


def code(page, count, by):
    done = []
    for _ in range(count):
        expect(page.locator("#sheet")).to_be_visible(timeout=WORK)
        expect(page.locator("#questions [aria-pressed=true]")).to_have_count(0)
        done.append(page.locator("#text").inner_text())
        page.keyboard.press(str(list(VALUES).index(by(done[-1])) + 1))
        page.keyboard.press("Enter")
    wait_until_sent(page)
    return done


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def next_step(admin, slug, name):
    admin.goto(f"/projects/{slug}/")
    expect(admin.locator("#next-step .primary")).to_have_text(name)
    admin.locator("#next-step .primary").click()


def reword(admin, slug, value, sentence, touched):
    admin.goto(f"/projects/{slug}/settings/questions/")
    press(admin, "Edit", "link")
    admin.get_by_label(f"Sentence: {value}").fill(sentence)
    press(admin, "Save the choice")
    expect(admin.locator("ins").first).to_be_visible()
    admin.get_by_label("Yes.").check()
    admin.get_by_role("checkbox", name=touched).check()
    press(admin, "Save the change")
    expect(admin.get_by_text("Set aside the answers to “harm”")).to_be_visible()


def start_from_a_bare_file(admin):
    content = "text\n" + "".join(f'"{it}"\n' for it in texts(POSTS))
    admin.goto("/projects/new/")
    admin.get_by_label("File of posts").set_input_files(
        {"name": "harm.csv", "mimeType": "text/csv", "buffer": content.encode()}
    )
    press(admin, "Preview the posts")
    admin.get_by_label("Language of the posts").select_option("en")
    press(admin, "Import")
    admin.locator("a.primary", has_text="Read the posts").click(timeout=WORK)
    expect(admin.get_by_text("Buy cheap").first).to_be_visible()
    press(admin, "Write the codebook", "link")
    add_choice(admin, "harm", {"text": "What harm does it do?", "values": VALUES})
    press(admin, "Save the codebook")
    expect(admin.get_by_text(VALUES["threat"])).to_be_visible()
    slug = admin.url.split("/")[4]
    next_step(admin, slug, "Write the guidelines")
    admin.locator("[name=guidelines]").fill("Be fair.")
    press(admin, "Save")
    admin.goto(f"/projects/{slug}/settings/")
    admin.get_by_label("Retrain after every").fill("0")
    admin.get_by_label("Share of the posts with several").fill("1")
    press(admin, "Save the settings")
    admin.goto(f"/projects/{slug}/")
    expect(admin.locator(".job")).to_have_count(0, timeout=WORK)  # which prepares the posts
    return slug


def test_from_a_bare_file_through_a_failed_pilot_to_the_report(server, admin, new_page):
    """A text's lot is fixed, so the queue's chance only moves a post or two between its lanes."""
    slug = start_from_a_bare_file(admin)
    erin, femi = (invite(admin, slug, new_page(server.url), it) for it in ("erin", "femi"))

    admin.goto(f"/projects/{slug}/rounds/")
    press(admin, "Run a pilot", "link")
    admin.get_by_label("Posts").fill(str(PILOT))
    press(admin, "Start the pilot")
    expect(admin.get_by_text("A pilot is running")).to_be_visible()
    for page in (erin, femi):  # and they never load it again
        page.goto(f"/projects/{slug}/label/")
    first = code(erin, PILOT, rightly)
    assert first == code(femi, PILOT, lambda it: "fine" if kind_of(it) == "chat" else "abuse")
    expect(erin.get_by_text("Nothing is left for you")).to_be_visible()

    next_step(admin, slug, "Revise the codebook")
    expect(admin.get_by_text("Nobody used")).to_contain_text("threat")
    case = admin.locator(".case", has_text="Buy cheap").first
    press(case, "spam")
    expect(case.get_by_text("settled")).to_be_visible()
    press(case, "Add to the guidelines")
    expect(case.get_by_text("an example in the guidelines")).to_be_visible()
    reword(admin, slug, "abuse", "The post is unkind, and sells nothing.", "abuse")

    next_step(admin, slug, "Pilot again")
    admin.get_by_label("Posts").fill(str(PILOT))
    press(admin, "Start the pilot")
    second = code(erin, PILOT, strictly)
    expect(erin.locator("#guidelines-text")).to_contain_text("Buy cheap")
    code(femi, 1, lambda it: "threat"), code(femi, PILOT - 1, strictly)
    assert not set(first) & set(second)

    next_step(admin, slug, "Start the main coding")
    press(admin, "Start the round")
    main = code(erin, MAIN, strictly)
    code(femi, MAIN, lambda it: "spam" if number_of(it) % 40 == 3 else strictly(it))

    def share():
        return json.loads(server.manage("shares", slug, "--json"))[KEY]["abuse"]

    assert share()["low"] > 0.25  # both take a rude post for abuse
    reword(admin, slug, "abuse", "The post insults a person, and sells nothing.", "abuse")
    touched = {it for it in main if strictly(it) == "abuse"}
    # Two posts in hand come first. The four in both hands may be set aside too, once answered.
    for page in (erin, femi):
        assert touched <= set(code(page, len(touched) + 2 + 4, rightly))
    assert share()["low"] < 0.25 < share()["high"] < 0.45

    export = admin.request.get(f"/projects/{slug}/files/export/?table=labels&format=csv")
    rows = list(csv.DictReader(io.StringIO(export.text().removeprefix("\ufeff"))))
    report = admin.request.get(f"/projects/{slug}/files/report/").text()
    admin.goto(f"/projects/{slug}/rounds/")
    for name in ("Pilot 1", "Pilot 2", "Main"):
        alpha = alpha_of(of_round(rows, name))
        own = json.loads(server.manage("agreement", slug, "--json", "--round", name))
        assert own[KEY]["alpha"] == pytest.approx(alpha)
        expect(admin.locator("tr", has=admin.get_by_role("link", name=name))).to_contain_text(
            f"{alpha:.2f}"
        )
        assert f"<strong>{alpha:.2f}</strong>" in report
    assert "We tested the codebook in 2 pilots" in report and "Version 3 of the codebook" in report
    assert "Buy cheap" not in report
    admin.goto(f"/projects/{slug}/versions/")
    expect(admin.locator("ins").first).to_have_text("insults a person,")
