"""The whole loop in Chromium, with real workers."""

import csv
import io
import json
import re

from playwright.sync_api import expect

from benchmarks.stack import wait_for
from tests.browser.steps import WORK, invite, label_posts, start_project
from tests.factories import debate_texts


def truthfully(text, question):
    return "1" if "love" in text else "2"


def change_settings(admin, slug, **values):
    admin.goto(f"/projects/{slug}/settings/")
    for name, value in values.items():
        field = admin.locator(f"[name={name}]")
        field.select_option(value) if name == "selection" else field.fill(value)
    with admin.expect_navigation():
        admin.get_by_role("button", name="Save").click()


def test_two_annotators_label_then_kappa_and_scores_appear(server, admin, new_page):
    slug = start_project(admin, "Whole loop", debate_texts(40))
    change_settings(admin, slug, retrain_every="0")
    first, second = (invite(admin, slug, new_page(server.url), name) for name in ("one", "two"))
    label_posts(first, slug, 16, truthfully)
    label_posts(second, slug, 16, lambda text, q: "3" if q == "tax" else truthfully(text, q))

    admin.goto(f"/projects/{slug}/agreement/?kind=stance")
    expect(admin.locator(".lead").first).to_contain_text("κ = 1.00")

    admin.goto(f"/projects/{slug}/scores/")
    admin.get_by_label("Model").select_option("crdd-both")
    admin.get_by_role("button", name="Retrain").click()
    admin.get_by_role("link", name="See the tables behind this page").click(timeout=WORK)
    expect(admin.get_by_role("row", name="+Both").first).to_contain_text("100.0")

    export = f"/projects/{slug}/files/export/?table=predictions&format=csv"
    wait_for(lambda: admin.request.get(export).ok, "every post's prediction")
    rows = csv.DictReader(io.StringIO(admin.request.get(export).text()))
    stances = {int(row["id"]): row["value"] for row in rows if row["question"] == "stance"}
    assert stances == {number: ["for", "against"][number % 2] for number in range(40)}


def test_a_run_goes_live_by_itself_and_reorders_the_queue(server, admin):
    slug = start_project(admin, "Active loop", debate_texts(60))
    change_settings(admin, slug, annotators_per_post="1", retrain_every="14", selection="uncertain")

    def queue():
        rows = f"QueueRow.objects.filter(project__slug={slug!r}, lane=2).order_by('priority', 'pk')"
        code = f"import json; print(json.dumps(list({rows}.values_list('pk', 'reason'))))"
        return dict(json.loads(server.manage("shell", "--verbosity=0", "-c", code)))

    before = queue()
    label_posts(admin, slug, 14, truthfully)

    def has_live_run():
        admin.goto(f"/projects/{slug}/scores/runs/")
        admin.wait_for_timeout(1000)
        # The column of training posts: a run from no labels may have come first.
        return admin.locator("tr.current td:nth-child(3)", has_text=re.compile("[1-9]")).count()

    def is_reordered():
        after = queue()
        is_ranked = set(after.values()) == {"uncertain"}
        return is_ranked and list(after) != [post for post in before if post in after]

    wait_for(has_live_run, "a run", WORK / 1000)
    expect(admin.locator("tr.current")).to_contain_text("Stanceloop")
    wait_for(is_reordered, "the new order")
