"""Browser benchmarks. Each yields (feature, milliseconds, baseline milliseconds or None)."""

from statistics import median

from benchmarks.clicks import (
    BASELINE_CELL,
    OPTION_SELECTOR,
    TIME_CLICKS_SCRIPT,
    time_page_load,
    wait_until_visible,
)
from benchmarks.in_python import measure_ms
from tests.browser.harness import create_page, write_notebook
from tests.browser.playtest_page import click_button, wait_until_idle

BASELINE_SELECTOR = ".widget-button"
CLICK_DELAY_MS = 60
TIMEOUT_MS = 120_000
NEW_GAME_CELL = 'import kit; kit.Board(kit.Game({!r}, seed=7, bots={{"foes": "tactical"}}))'
LOADED_GAME_CELL = "import kit; kit.Board(kit.load({!r}))"


def open_in_voila(browser, app, directory, name, code, selector):
    write_notebook(directory / f"{name}.ipynb", code)
    page, seconds = time_page_load(browser, f"{app.url}/voila/render/{name}.ipynb", selector)
    return page, 1000 * seconds


def open_in_lab(browser, lab, directory, name, code, selector):
    """Run `code` in JupyterLab. Return the page and the ms from execution to `selector` showing."""
    write_notebook(directory / f"{name}.ipynb", code)
    page = create_page(browser)
    page.goto(f"{lab.url}/doc/workspaces/{name}/tree/{name}.ipynb?token=test")
    page.get_by_text("| Idle").wait_for()
    page.locator(".jp-Cell .cm-content").first.click()
    return page, measure_ms(
        lambda: (page.keyboard.press("Control+Enter"), wait_until_visible(page, selector))
    )


def measure_board(open_cell, record_path):
    """Time the board, interleaved with the baseline. `open_cell` returns (page, startup ms)."""
    name = record_path.stem
    baseline_page, baseline_startup_ms = open_cell(
        f"{name}-floor", BASELINE_CELL, BASELINE_SELECTOR
    )
    page, startup_ms = open_cell(
        f"{name}-fresh",
        NEW_GAME_CELL.format(str(record_path.with_suffix(".toml"))),
        OPTION_SELECTOR,
    )
    page.goto("about:blank")
    yield "start-up", startup_ms, baseline_startup_ms
    page, _ = open_cell(name, LOADED_GAME_CELL.format(str(record_path)), OPTION_SELECTOR)

    def compare_with_baseline(selector, batch_count, delay_ms=CLICK_DELAY_MS):
        samples, baseline_samples = [], []
        for _ in range(batch_count):
            samples += page.evaluate(TIME_CLICKS_SCRIPT, [selector, 10, delay_ms])
            baseline_samples += baseline_page.evaluate(
                TIME_CLICKS_SCRIPT, [BASELINE_SELECTOR, 10, delay_ms]
            )
        return [
            [median(sample[column] for sample in times) for times in (samples, baseline_samples)]
            for column in range(4)
        ]

    yield (
        "hint",
        page.evaluate(TIME_CLICKS_SCRIPT, ["[data-do=hint]", 1, CLICK_DELAY_MS])[0][0],
        None,
    )
    yield "undo", *compare_with_baseline("[data-do=undo]", 1)[0]
    mutation_ms, layout_ms, frame_ms, first_frame_ms = compare_with_baseline(OPTION_SELECTOR, 4)
    yield "click", *mutation_ms
    yield "click, laid out", *layout_ms
    yield "click, drawn", *frame_ms
    # The board marks the button at once. The Label changes only when its reply is drawn.
    yield "click, first change", first_frame_ms[0], frame_ms[1]
    yield "held key", *compare_with_baseline("[data-do=back]", 1, delay_ms=0)[1]
    yield "timeline jump", *compare_with_baseline("[data-do=look]", 1)[0]
    for open_page in (page, baseline_page):
        open_page.goto("about:blank")


def measure_apps(open_cell, record_path):
    """Time the features that only the Playtest and Balance apps have."""
    page, _ = open_cell(
        f"{record_path.stem}-app", "import kit; kit.Playtest()", "[data-do=start] button"
    )
    page.set_default_timeout(TIMEOUT_MS)

    def click_and_wait(name):
        click_button(page, name, TIMEOUT_MS)

    def upload_record():
        page.get_by_label("Choose a file").set_input_files(record_path)
        wait_until_visible(page, OPTION_SELECTOR)

    def download_export(name):
        with page.expect_download():
            click_and_wait(name)

    def amend_step():
        page.locator("[data-do=amend]:not([aria-disabled=true])").last.evaluate("b => b.click()")
        wait_until_idle(page, TIMEOUT_MS)

    def run_experiment():
        click_and_wait("Run")
        page.locator(".tk-result, [role=alert]").first.wait_for()

    click_and_wait("Open")
    yield "load", measure_ms(upload_record), None
    click_and_wait("Fix a step")
    step_select = page.get_by_label("Step to fix")
    for value in step_select.evaluate("menu => [...menu.options].map((option) => option.value)"):
        if not page.locator("button[data-do=amend]").count():
            step_select.select_option(value)
            wait_until_idle(page)
    yield "amend", measure_ms(amend_step), None
    click_and_wait("What if")
    yield "replay", measure_ms(lambda: click_and_wait("Replay with these changes")), None
    click_and_wait("Share")
    yield "save", measure_ms(lambda: download_export("Download Record")), None
    yield "report", measure_ms(lambda: download_export("Download Report")), None
    page.goto("about:blank")

    code = f"import kit; kit.Balance({str(record_path.with_suffix('.toml'))!r})"
    page, _ = open_cell(f"{record_path.stem}-balance", code, ".tk button")
    page.get_by_label("Fights", exact=True).select_option("200")
    yield "simulate", measure_ms(run_experiment), None
    page.get_by_role("button", name="A habit", exact=True).click()
    page.get_by_label("Option").select_option(index=1)
    yield "compare", measure_ms(run_experiment), None
    page.goto("about:blank")
