"""Actions on the Playtest app's page, and direct access to its storage."""

from playwright.sync_api import expect

from tests.browser.harness import choose_options, find_button

PLAYTEST_NOTEBOOK = "playtest.ipynb"

OPEN_DATABASE = """
  const awaitRequest = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const request = indexedDB.open("turnkit", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("playtests", { keyPath: "id" });
    request.result.createObjectStore("pieces");
  };
  const transaction = (await awaitRequest(request)).transaction(["playtests", "pieces"], "readwrite");
  const [rows, pieces] = ["playtests", "pieces"].map((name) => transaction.objectStore(name));
"""  # noqa: E501


def read_storage(page):
    """Return the database as {"rows": [...], "pieces": [[key, text or None], ...]}."""
    return page.evaluate(f"""async () => {{ {OPEN_DATABASE}
      const requests = [rows.getAll(), pieces.getAllKeys(), pieces.getAll()];
      const [allRows, keys, texts] = await Promise.all(requests.map(awaitRequest));
      return {{ rows: allRows, pieces: keys.map((key, index) => [key, texts[index] ?? null]) }};
    }}""")


def write_storage(page, rows=(), pieces=()):
    """Put `rows` and `pieces` into the database. A text of None is stored as `undefined`."""
    script = f"""async (data) => {{ {OPEN_DATABASE}
      for (const row of data.rows) rows.put(row);
      for (const [key, text] of data.pieces) pieces.put(text ?? undefined, key);
      await new Promise((resolve) => (transaction.oncomplete = resolve));
    }}"""
    page.evaluate(script, {"rows": list(rows), "pieces": list(pieces)})


def wait_until_idle(page, timeout_ms=None):
    expect(page.locator("[aria-busy=true]")).to_have_count(0, timeout=timeout_ms)


def wait_until_saved(page):
    wait_until_idle(page)
    expect(page.locator(".tk-kept")).to_contain_text("is saved in this browser")


def click_button(page, name, timeout_ms=None):
    """Click the button called `name` and wait for the kernel's reply."""
    find_button(page, name).click()
    wait_until_idle(page, timeout_ms)


def expand_section(page, name):
    page.get_by_role("button", name=f"▸ {name}").click()


def select_option(page, label, option):
    page.get_by_label(label, exact=True).select_option(label=option)
    wait_until_idle(page)


def play_options(page, *options):
    choose_options(page, *options)
    wait_until_idle(page)


def add_note(page, text):
    click_button(page, "Note")
    page.get_by_label("Your note").fill(text)
    click_button(page, "Add note")


def download_file(page, name, directory):
    with page.expect_download() as event:
        find_button(page, name).click()
    path = directory / event.value.suggested_filename
    event.value.save_as(path)
    return path


def upload_file(page, name, content):
    click_button(page, "Open")
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    page.get_by_label("Choose a file").set_input_files(file)


def start_roxy_playtest(page):
    page.get_by_label("Start from").select_option(label="Conflict Time: Roxy heals")
    expect(page.get_by_label("Title of this")).to_have_value("Roxy heals")
    select_option(page, "Who plays the foes", "The tactical bot")
    click_button(page, "Start the fight")
    expect(page.locator(".tk-kept")).to_contain_text("Roxy heals is saved in this browser")
