"""The labelling page in Chromium."""

import shutil
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.speed.cast import PEOPLE
from benchmarks.speed.labelling import p95
from benchmarks.speed.ours import Stanceloop
from benchmarks.tables import Table

# From the key that saves to the first frame after the text has changed.
TIME_TO_NEXT_POST = """() => {
  const text = document.getElementById("text");
  window.times = [];
  let pressedAt;
  addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
  new MutationObserver(() =>
    requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - pressedAt)))
  ).observe(text, { childList: true });
}"""
BYTES_LOADED = "performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0)"


def in_browser(ours: Stanceloop, slug: str) -> Table:
    url, cookies = ours.stack.url, ours.session(PEOPLE[0]).cookies
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.context.add_cookies([{"name": n, "value": v, "url": url} for n, v in cookies.items()])
        page.goto(f"{url}/projects/{slug}/label/")
        page.wait_for_selector(".question")
        weight = page.evaluate(BYTES_LOADED)
        page.evaluate(TIME_TO_NEXT_POST)
        for _ in range(40):
            for key in ["1"] * page.locator(".question").count() + ["Enter"]:
                page.keyboard.press(key)
                page.wait_for_timeout(60)
        page.wait_for_timeout(500)
        times = page.evaluate("times")
    row = [f"{median(times):.0f}", f"{p95(times):.0f}", f"{weight / 1000:.0f}"]
    header = ["Submit to next post: median, ms", "95%, ms", "Page, cold, KB"]
    return Table("In the browser", header, [row])
