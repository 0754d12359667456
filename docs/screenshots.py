"""Makes the manual's screenshots from the demo: `make screenshots`."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.stack import Stack, running_stack

DOCS = Path(__file__).parent
PROJECT = "/projects/car-free/"
WIDTH = 1200
# Each image's page, what shows that it is complete, and the image's height.
IMAGES = {
    "labelling.png": ("label/", ".question", 560),
    "images/overview.png": ("", ".chart", 800),
    "images/comparison.png": ("results/compare/?first=Riverside&second=Villages", ".chart", 760),
    "images/scores.png": ("scores/", "text=When to stop", 820),
}
# The chart of the worked example, as a user downloads it.
FIGURE = "results/download/?of=split&column=district&format=png"
# With no worker, nothing is downloaded and no later run changes the figures.
LOAD = """
from annotator.learning.predictions.packing import finish_packing
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.projects.models import Project
from annotator.server import demo_projects
del demo_projects.FIRST_RUNS["library"]
demo_projects.load_demo()
finish_predictions(Project.objects.get())
finish_packing(Project.objects.get())
"""


@contextmanager
def signed_in(server: Stack) -> Iterator[Page]:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page(base_url=server.url)
        page.set_default_timeout(120_000)
        page.goto("/sign-in/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(server.admin_password())
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Sign out").wait_for()
        yield page


def take_screenshots(page: Page) -> None:
    for name, (address, last, height) in IMAGES.items():
        page.set_viewport_size({"width": WIDTH, "height": height})
        page.goto(PROJECT + address)
        page.locator(last).first.wait_for()
        page.screenshot(path=DOCS / name)
        print(f"Wrote docs/{name}.")
    figure = page.request.get(PROJECT + FIGURE)
    assert figure.ok, figure.status
    (DOCS / "images/figure.png").write_bytes(figure.body())


if __name__ == "__main__":
    with running_stack("web") as stack:
        stack.manage("shell", "--no-imports", "--command", LOAD)
        with signed_in(stack) as tab:
            take_screenshots(tab)
