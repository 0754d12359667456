"""A codebook with a gate, a frame and a scale, from the form to the report, with real workers."""

import json
import re

import krippendorff
import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    WORK,
    add_choice,
    create_and_upload,
    invite,
    set_gate,
    wait_until_sent,
)
from tests.factories import CODEBOOK, SIDES

POSTS = 30
TEXTS = [
    "Post {}. My cake came out well today.",
    "Post {}. Close the centre to cars, because they are a danger to children.",
    "Post {}. Let us drive in town, because the bus costs too much.",
]
# The keys for the gate, and then for the stance and the frame behind it.
KEYS = [["2"], ["1", "1", "2"], ["1", "2", "1"]]


def label_all(page, slug, strength_of):
    page.goto(f"/projects/{slug}/label/")
    left = set(range(POSTS))
    while left:
        waiting = re.compile(rf"Post ({'|'.join(map(str, left))})\.")
        expect(page.locator("#text")).to_contain_text(waiting, timeout=WORK)
        number = int(waiting.search(page.locator("#text").inner_text())[1])
        for key in (*KEYS[number % 3], str(strength_of(number)), "Enter"):
            page.keyboard.press(key)
        left.remove(number)
    wait_until_sent(page)


def test_a_codebook_from_the_form_to_the_report(server, admin, new_page):
    admin.goto("/projects/new/")
    admin.get_by_label("Title").fill("A codebook")
    for side, sentence in SIDES.items():
        admin.fill(f"[name=side_{side}]", sentence)
    for name, table in CODEBOOK["choices"].items():
        add_choice(admin, name, table)
    set_gate(admin.locator("[data-question=stance]"), {"relevant": "yes"})
    slug = create_and_upload(admin, [TEXTS[n % 3].format(n) for n in range(POSTS)])

    strengths = {"carla": lambda n: n % 5 + 1, "dmitri": lambda n: min(n % 5 + 1 + n % 2, 5)}
    for name, strength_of in strengths.items():
        label_all(invite(admin, slug, new_page(server.url), name), slug, strength_of)

    ratings = [[strength_of(n) for n in range(POSTS)] for strength_of in strengths.values()]
    alpha = krippendorff.alpha(ratings, level_of_measurement="ordinal")
    agreement = json.loads(server.manage("agreement", slug, "--json"))
    assert agreement["choice:strength"]["alpha"] == pytest.approx(alpha)
    shares = json.loads(server.manage("shares", slug, "--json"))
    assert shares["choice:relevant"]["yes"]["share"] == pytest.approx(2 / 3)
    assert shares["stance"]["for"]["share"] == shares["choice:frame"]["cost"]["share"] == 0.5
    assert shares["stance"]["for"]["n"] == 20

    admin.goto(f"/projects/{slug}/scores/")
    admin.get_by_role("button", name="Retrain").click()
    expect(admin.get_by_role("heading", name="frame").first).to_be_visible(timeout=WORK)
    report = admin.request.get(f"/projects/{slug}/files/report/").text()
    assert f"{alpha:.2f}" in report and "ordinal" in report
    assert all(table["text"] in report for table in CODEBOOK["choices"].values())
