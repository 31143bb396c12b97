"""Each closing fight on a 375 x 667 phone, in seeded random play."""

import random

import pytest

from tests.browser.accessibility import list_violations
from tests.browser.course_page import SYLLABUSES, list_allowed_ids, wait_for_course
from tests.browser.harness import PHONE, activate_button, find_button, iter_option_buttons

DECISION_COUNT = 40  # in each system

# Return the elements of `selector` that are rendered, but cut off by the screen or a scroller.
LIST_CLIPPED = """async (course, selector) => {
  await new Promise(requestAnimationFrame);
  const elements = [...course.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const entries = await new Promise((resolve) => {
    const observer = new IntersectionObserver((entries) => resolve(entries, observer.disconnect()));
    for (const element of elements) observer.observe(element);
  });
  const clipped = entries.filter((entry) => entry.intersectionRatio < 0.97);
  return clipped.map((entry) => entry.target.textContent);
}"""
QUESTION_SELECTOR = (
    ".tk-prompt, .tk-question, .tk-now .tk-option:not(.refused), .tk-toolbar > button"
)
STATE_SELECTOR = ".tk-order, .tk-who:not(.piles), .tk-event:last-child"

LIST_SMALL_TEXTS = """(course) => [...course.querySelectorAll("*")]
  .filter((node) => parseFloat(getComputedStyle(node).fontSize) < 12)
  .map((node) => node.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("syllabus", SYLLABUSES, ids=lambda syllabus: syllabus.slug)
def test_closing_fight_needs_no_scrolling(open_app, syllabus, record_property):
    url = f"{syllabus.notebook}#lesson-{syllabus.lessons[-1].slug}"
    page = open_app(url, **PHONE, reduced_motion="reduce")
    course, rng = wait_for_course(page), random.Random(1)
    clipped_questions, clipped_states = [], []
    for _ in range(DECISION_COUNT):
        if course.locator(".tk-verdict").count():
            assert course.evaluate(LIST_CLIPPED, ".tk-verdict > .tk-buttons") == []
            activate_button(find_button(course, "Try again"))
        clipped_states.append(course.evaluate(LIST_CLIPPED, STATE_SELECTOR))
        clipped = []
        for button in iter_option_buttons(course, rng.choice(list_allowed_ids(course))):
            clipped += course.evaluate(LIST_CLIPPED, QUESTION_SELECTOR)
            activate_button(button)
        clipped_questions.append(clipped)
    for name, results in ("question", clipped_questions), ("state", clipped_states):
        failures = list(filter(None, results))
        record_property(f"clipped {name}", len(failures))
        assert len(failures) <= 0.05 * DECISION_COUNT, failures
    assert page.errors == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("syllabus", SYLLABUSES, ids=lambda syllabus: syllabus.slug)
def test_hint_and_every_panel_are_accessible(open_app, syllabus, scheme):
    url = f"{syllabus.notebook}#lesson-{syllabus.lessons[-1].slug}"
    page = open_app(url, **PHONE, color_scheme=scheme, reduced_motion="reduce")
    course, rng = wait_for_course(page), random.Random(2)
    for _ in range(4):
        for button in iter_option_buttons(course, rng.choice(list_allowed_ids(course))):
            activate_button(button)
    activate_button(find_button(course, "Hint"))
    assert course.locator(".tk-actions .suggested").count() == 1
    assert course.evaluate(LIST_CLIPPED, f".tk-advice, {QUESTION_SELECTOR}") == []
    assert course.evaluate(LIST_SMALL_TEXTS) == []
    assert list_violations(page, ".tk-host:has([data-scope])") == []
    for prefix in "action:", "card:", "who:", "log", "menu", "contents":
        opener = course.locator(f'[data-open^="{prefix}"]').first
        if opener.count():
            opener.click()
            assert list_violations(page, ".tk-host:has([data-scope])") == [], prefix
            page.keyboard.press("Escape")
