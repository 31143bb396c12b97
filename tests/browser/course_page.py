"""Actions on a course's page."""

from kit.catalog.discovery import list_course_files
from kit.lessons.lesson import load_syllabus

SYLLABUSES = [load_syllabus(system) for system in list_course_files()]

# What a player sees of a position: the title, the question, every meter and the log.
READ_POSITION = """(board) => [
  [...board.querySelectorAll("h2, .tk-title > button, .tk-prompt, .tk-log summary")]
    .map((node) => node.textContent),
  [...board.querySelectorAll("[role=meter]")].map((meter) => meter.ariaLabel + meter.ariaValueNow),
]"""


def wait_for_course(page):
    """Return the first widget's element, once it has the stored progress."""
    page.wait_for_selector(".tk-host:not([aria-busy]) [data-scope]", state="attached")
    return page.locator(".tk-host:has([data-scope])")


def read_position(page):
    return wait_for_course(page).evaluate(READ_POSITION)


def list_allowed_ids(course):
    return course.locator("[data-option]:not([aria-disabled])").evaluate_all(
        "buttons => buttons.map((button) => button.dataset.option)"
    )
