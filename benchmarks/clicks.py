"""Page timing helpers, and the baseline: one ipywidgets Button that updates one Label."""

import time

from tests.browser.harness import create_page

BASELINE_CELL = """
from ipywidgets import Button, Label, VBox
button, label = Button(description="Go"), Label("0")
button.on_click(lambda _: setattr(label, "value", str(int(label.value) + 1)))
VBox([button, label])
"""
OPTION_SELECTOR = (
    ".tk-now [data-option]:not([aria-disabled], [data-option=improvise]), .tk-now [data-do=restart]"
)

# For each click or slider move: the time until the page has changed, until it is laid out, and
# until that has been drawn; and the time until the first frame after the click.
TIME_CLICKS_SCRIPT = """async ([selector, count, delayMs]) => {
  const times = [];
  const waitForFrame = () =>
    new Promise((resolve) => requestAnimationFrame(() => scheduler.postTask(resolve)));
  for (let index = 0; index < count; index++) {
    // Vary the delay, so that clicks fall evenly between two frames.
    await new Promise((resolve) => setTimeout(resolve, delayMs && delayMs + ((index * 7) % 17)));
    const controls = document.querySelectorAll(selector);
    const offset = (window.clicks = (window.clicks ?? 0) + 7);
    const control = controls[offset % controls.length];
    if (control.ariaDisabled === "true") break;
    if (control.type === "range") control.value = (offset * 131) % control.max;
    const start = performance.now();
    const isBoard = control.closest(".tk");
    const firstFrame = isBoard && waitForFrame().then(() => performance.now() - start);
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => resolve(observer.disconnect()));
      const output = control.closest(".jp-OutputArea");
      observer.observe(output, { subtree: true, childList: true, characterData: true });
      if (control.type !== "range") control.click();
      else control.dispatchEvent(new Event("input", { bubbles: true }));
    });
    const mutationMs = performance.now() - start;
    document.body.offsetHeight;
    const layoutMs = performance.now() - start;
    await waitForFrame();
    times.push([mutationMs, layoutMs, performance.now() - start, (await firstFrame) ?? 0]);
  }
  return times;
}"""


def wait_until_visible(page, selector):
    page.wait_for_function("s => document.querySelector(s)?.offsetParent", arg=selector)


def time_page_load(browser, url, selector):
    """Open `url` in a new context. Return the page and the seconds until `selector` is visible."""
    page = create_page(browser)
    start = time.perf_counter()
    page.goto(url, wait_until="commit")
    wait_until_visible(page, selector)
    return page, time.perf_counter() - start
