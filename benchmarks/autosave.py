"""A click with autosave at step 5,000 against one at step 50, and the app's time to be ready.

python -m benchmarks.autosave

Both pages are open concurrently and their samples are interleaved, so machine load affects both.
"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import kit
from benchmarks.clicks import BASELINE_CELL, OPTION_SELECTOR, time_page_load
from tests.browser.harness import launch_chromium, run_app_server, write_notebook
from tests.support import list_allowed_options

STEP_COUNTS = 50, 5000
INVULNERABLE_STATS = {"max_stress": 99, "max_wounds": 99, "damage": 0, "danger_class": 99}

# From click() until the board has changed, been laid out and, in the app, been stored.
TIME_CLICKS_SCRIPT = """async ([selector, count]) => {
  const times = [];
  for (let index = 0; index < count; index++) {
    await new Promise((resolve) => setTimeout(resolve, 60));
    const button = [...document.querySelectorAll(selector)].at(-1);
    const start = performance.now();
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector("[aria-busy=true]")) resolve(observer.disconnect());
      });
      observer.observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] });
      button.click();
    });
    document.body.offsetHeight;
    times.push(performance.now() - start);
  }
  return times;
}"""


def write_record(path, step_count):
    """Save an unwinnable 4-against-4 fight of `step_count` steps, with a note every 10 steps."""
    sides = {
        side: [INVULNERABLE_STATS | {"name": side.title(), "count": 4}]
        for side in ("party", "foes")
    }
    game = kit.Game(kit.encounter("conflict-time/skirmish", round_cap=1000, **sides), seed=1)
    while (played_count := len(game.tree.steps)) < step_count:
        option_ids = list_allowed_options(game)
        game.choose(
            next(
                (option_id for option_id in option_ids if option_id.startswith("attack")),
                option_ids[-1].replace("improvise", "end-turn"),
            )
        )
        if played_count > 10 * len(game.notes):
            game.note("A sample note.", tags=["slow"])
    game.save(path)


def compare_click_times(name, pages):
    times = [[] for _ in pages]
    for _ in range(4):
        for page, samples in zip(pages, times, strict=True):
            samples += page.evaluate(TIME_CLICKS_SCRIPT, [OPTION_SELECTOR, 10])
    short_record_ms, long_record_ms = map(median, times)
    ratio = long_record_ms / short_record_ms
    print(
        f"| {name} | {short_record_ms:.1f} ms | {long_record_ms:.1f} ms | {ratio:.2f}x |",
        flush=True,
    )
    for page in pages:
        page.goto("about:blank")


def run_benchmark():
    with (
        TemporaryDirectory() as directory,
        run_app_server(directory) as app,
        launch_chromium() as browser,
    ):

        def open_cell(code, selector):
            write_notebook(Path(directory, "page.ipynb"), code)
            return time_page_load(browser, f"{app.url}/voila/render/page.ipynb", selector)

        def open_with_browser_storage(file):
            page, _ = open_cell(*playtest_case)
            page.get_by_role("button", name="Open", exact=True).click()
            page.get_by_label("Choose a file").set_input_files(file)
            page.get_by_text("is saved in this browser").wait_for(timeout=120_000)
            page.wait_for_selector(OPTION_SELECTOR)
            return page

        def open_with_file_autosave(file):
            game = f"kit.Game(kit.load({str(file)!r}).encounter, file={str(file)!r})"
            return open_cell(f"import kit; kit.Board({game})", OPTION_SELECTOR)[0]

        playtest_case = "import kit; kit.Playtest()", "[data-do=start] button"
        files = [Path(directory, f"{step_count}.json") for step_count in STEP_COUNTS]
        for file, step_count in zip(files, STEP_COUNTS, strict=True):
            write_record(file, step_count)
        print("| Autosave to | Step 50 | Step 5,000 | Ratio |\n|---|---|---|---|")
        compare_click_times("The browser", [open_with_browser_storage(file) for file in files])
        compare_click_times("A file", [open_with_file_autosave(file) for file in files])

        load_times = [], []
        for _ in range(5):
            for case, samples in zip(
                [(BASELINE_CELL, ".widget-button"), playtest_case], load_times, strict=True
            ):
                opened_page, seconds = open_cell(*case)
                samples.append(seconds)
                opened_page.goto("about:blank")
        baseline, measured = map(median, load_times)
        ratio = measured / baseline
        print(f"\nReady in {measured:.2f} s; one Button in {baseline:.2f} s; {ratio:.2f}x")


if __name__ == "__main__":
    run_benchmark()
