"""Courses completed by touch on a phone, and by keyboard only."""

import math
import random

import pytest
from playwright.sync_api import expect

from kit.lessons.attempt import Attempt
from kit.play.moves import list_moves
from tests.browser.accessibility import list_violations
from tests.browser.course_page import SYLLABUSES, list_allowed_ids, read_position, wait_for_course
from tests.browser.harness import (
    PHONE,
    activate_button,
    choose_options,
    click_menu_item,
    find_button,
    iter_option_buttons,
    list_kernels,
)

FIRST_SYLLABUS, *OTHER_SYLLABUSES = SYLLABUSES
MAX_TAPS = 75


def list_tactical_moves(part):
    attempt = Attempt(part)
    while attempt.game.pending:
        attempt.game.finish_round()
    return list_moves(attempt.game, attempt.start_step.depth)


def iter_solution_buttons(course, part):
    """Yield each button of `part.solution`. A whole fight is played by hand."""
    is_fight = part.solution == ("finish-round...",)
    for move in list_tactical_moves(part) if is_fight else part.solution:
        if part.predict:
            yield course.locator(f'[data-do=guess][data-value="{move}"]')
        else:
            yield from iter_option_buttons(course, move)


def tap_visible_button(button):
    """Assert that `button` is in the viewport and at least 44 px, then single-tap it."""
    page = button.page
    expect(button).to_be_in_viewport(ratio=0.99)
    box = button.bounding_box()
    assert min(box["width"], box["height"]) >= 44
    center = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    if math.dist(center, getattr(page, "last_tap_position", (0, 0))) < 50:
        page.wait_for_timeout(450)
    page.last_tap_position = center
    activate_button(button, "tap")


def list_occluded_terms(course):
    """Return the visible glossary terms whose center is covered by another element."""
    return course.locator(".tk-word").evaluate_all(
        """words => words.filter((word) => {
            const { x, y, width, height } = word.getBoundingClientRect();
            const hit = document.elementFromPoint(x + width / 2, y + height / 2);
            return word.checkVisibility() && hit && !word.contains(hit);
        }).map((word) => word.textContent)"""
    )


def test_first_course_can_be_completed_by_touch(app, open_tab):
    page = open_tab(app.url, **PHONE)
    page.get_by_role("link", name="Start here").tap()
    course = wait_for_course(page)
    expect(course.locator(".tk-now button").first).to_be_in_viewport(ratio=1)
    activate_button(course.locator(".tk-word").first, "tap")
    expect(course.locator(".tk-aside")).to_be_in_viewport(ratio=1)
    tap_count = 1  # the link
    for lesson in FIRST_SYLLABUS.lessons:
        for part in lesson.parts:
            expect(course.get_by_role("heading", name=lesson.title)).to_be_in_viewport()
            for button in iter_solution_buttons(course, part):
                tap_visible_button(button)
                tap_count += 1
            expect(course.locator(".tk-verdict.passed")).to_be_in_viewport()
            assert list_occluded_terms(course) == []
            if lesson is FIRST_SYLLABUS.lessons[-1]:
                expect(course.locator(".tk-debrief p")).to_have_count(2)
            tap_visible_button(course.locator("[data-do=onward]"))
            tap_count += 1
    assert tap_count <= MAX_TAPS
    next_link = course.get_by_role("link", name=f"Next course: {OTHER_SYLLABUSES[0].title}")
    expect(next_link).to_be_in_viewport()
    expect(course.get_by_role("heading", name="reference card")).to_be_visible()

    page.get_by_role("link", name="Turnkit").first.tap()
    lesson_count = len(FIRST_SYLLABUS.lessons)
    expect(page.get_by_role("link", name=FIRST_SYLLABUS.title)).to_contain_text(
        f"{lesson_count} of {lesson_count} done"
    )
    assert page.errors == []


def activate_by_keyboard(button):
    for _ in range(30):
        if button.evaluate("node => node === document.activeElement"):
            return activate_button(button, "key")
        is_focus_after = button.evaluate(
            "node => node.compareDocumentPosition(document.activeElement) & 4"
        )
        button.page.keyboard.press("Shift+Tab" if is_focus_after else "Tab")
    raise AssertionError(f"Tab does not reach {button.inner_text()}")


@pytest.mark.parametrize("course_syllabus", OTHER_SYLLABUSES, ids=lambda value: value.slug)
def test_linked_lesson_works_by_keyboard_and_progress_persists(open_app, course_syllabus):
    lesson = course_syllabus.lessons[1]
    page = open_app(f"{course_syllabus.notebook}#lesson-{lesson.slug}")
    course = wait_for_course(page)
    for part in lesson.parts:
        expect(course.get_by_role("heading", name=lesson.title)).to_be_visible()
        for button in iter_solution_buttons(course, part):
            activate_by_keyboard(button)
        expect(course.locator(".tk-verdict.passed")).to_be_focused()
        assert list_violations(page, ".tk-host:has([data-scope])") == []
        activate_by_keyboard(course.locator("[data-do=onward]"))
    page.reload()
    expect(page.get_by_role("button", name=f"{lesson.title}, done")).to_be_visible()
    expect(course.get_by_role("heading", name=course_syllabus.lessons[2].title)).to_be_visible()


@pytest.mark.parametrize("syllabus", SYLLABUSES, ids=lambda syllabus: syllabus.slug)
def test_lesson_and_fight_survive_a_reload_and_navigation(open_app, syllabus):
    lesson = next(lesson for lesson in syllabus.lessons if lesson.then)
    page = open_app(f"{syllabus.notebook}#lesson-{lesson.slug}", reduced_motion="reduce")
    course = wait_for_course(page)
    for button in iter_solution_buttons(course, lesson):
        activate_button(button)
    activate_button(course.locator("[data-do=onward]"))
    lesson_position = read_position(page)
    assert "part 2 of" in lesson_position[0][1]

    fight_button = course.locator(f'[data-do=open][data-value="{syllabus.lessons[-1].slug}"]')
    activate_button(fight_button)
    rng = random.Random(3)
    for _ in range(5):
        choose_options(course, rng.choice(list_allowed_ids(course)))
    fight_position = read_position(page)
    page.reload()
    assert read_position(page) == fight_position

    activate_button(course.locator("[data-value=card]"))
    for paper in "A4", "Letter":
        assert page.pdf(format=paper).count(b"/Type /Page\n") == 1
    for _ in range(2):
        activate_button(fight_button)
        assert read_position(page) == fight_position
    click_menu_item(course, "Restart")
    activate_button(find_button(course, "Keep playing"))
    course.get_by_role("link", name="All courses").click()
    expect(page.get_by_role("link", name=f"Continue {syllabus.title}")).to_be_visible()
    page.go_back()
    assert read_position(page) == fight_position
    choose_options(course, rng.choice(list_allowed_ids(course)))
    assert read_position(page) != fight_position
    activate_button(course.locator(f'[data-do=open][data-value="{lesson.slug}"]'))
    assert read_position(page) == lesson_position
    assert page.errors == []


def test_free_play_link_opens_the_same_position_in_another_browser(app, open_tab):
    page = open_tab(app.url, **PHONE)
    page.get_by_role("link", name="Free play").click()
    board, rng = wait_for_course(page), random.Random(1)
    activate_button(find_button(board, "Card Activations"))
    activate_button(board.locator('[data-value="card-activations/skirmish"]'))
    for _ in range(6):
        choose_options(board, rng.choice(sorted({*list_allowed_ids(board)} - {"improvise"})))
    position = read_position(page)
    click_menu_item(board, "Share this position")
    link = board.get_by_label("Link").input_value()
    assert link == page.url
    assert read_position(open_tab(link, **PHONE)) == position
    page.goto(app.url)
    page.get_by_role("link", name="Free play").click()
    activate_button(find_button(wait_for_course(page), "Continue:", exact=False))
    assert read_position(page) == position


def test_course_goes_on_after_its_kernel_is_lost(app, open_app):
    other_kernels = set(list_kernels(app))
    page = open_app(f"{FIRST_SYLLABUS.notebook}#lesson-{FIRST_SYLLABUS.lessons[-1].slug}")
    course = wait_for_course(page)
    for _ in range(3):
        choose_options(course, list_allowed_ids(course)[0])
    position = read_position(page)
    (kernel,) = set(list_kernels(app)) - other_kernels
    with page.expect_event("load"):
        kernel.kill()
    assert read_position(page) == position
