"""Which page of a course comes next, what counts as done, and what a browser stores."""

import html
import json
import re

import pytest

import kit
from tests.support import get_html, send_click

ELAINE = {"encounter": "turn-effects/elaine", "goal": "Keep her Health."}
TASK = ELAINE | {"win": "Elaine: Health = 10", "moves": 1}  # "brace" passes; "bleeding" fails
PREDICTION = ELAINE | {"predict": "Elaine: Health", "after": "brace"}  # the answer is 10


def create_course():
    return kit.Course(
        kit.Lesson(title="One", **TASK, then=[PREDICTION, TASK]),
        kit.Lesson(title="Two", **TASK),
        kit.Lesson(title="Three", **TASK),
    )


def get_page(course):
    return course.controller.lesson.slug, course.controller.part_index


def finish_part(course, action=None, value=""):
    if action:
        send_click(course, action, value)
    send_click(course, "onward")
    return get_page(course)


def read_stored(course):
    """Return the fields of the "recall" message that a browser would send after a reload."""
    page = get_html(course)
    entries = re.findall(r'<i data-key="([^"]*)" data-entry="([^"]*)"', page)
    return {
        "entries": json.dumps({key: html.unescape(value) for key, value in entries}),
        "done": re.search(r'data-done="([^"]*)"', page)[1],
        "link": re.search(r'data-link="([^"]*)"', page)[1],
    }


def reload_course(fields):
    course = create_course()
    send_click(course, "recall", fields=fields)
    assert course.controller.error is None
    return course


def test_skipped_and_missed_parts_come_back_before_the_lesson_is_done():
    course = create_course()
    assert finish_part(course) == ("one", 1)
    assert finish_part(course, "guess", "9") == ("one", 2)
    assert finish_part(course, "choose", "brace") == ("one", 0)
    assert read_stored(course)["done"] == ""
    assert finish_part(course, "choose", "brace") == ("one", 1)
    assert course.controller.attempt.verdict is None
    assert finish_part(course, "guess", "10") == ("two", 0)
    assert read_stored(course)["done"] == "lessons/one"


def test_a_missed_lesson_comes_back_at_the_end():
    course = create_course()
    for move in ("choose", "brace"), ("guess", "10"), ("choose", "brace"), ("choose", "bleeding"):
        finish_part(course, *move)
    send_click(course, "choose", "brace")
    assert "Back to lesson 2" in get_html(course)
    assert finish_part(course) == ("two", 0)


def test_skipping_everything_offers_each_part_twice_and_ends():
    course = create_course()
    pages = [get_page(course)]
    while 'data-do="onward"' in get_html(course):
        pages.append(finish_part(course))
    assert sorted(pages) == sorted(
        [("one", 0), ("one", 1), ("one", 2), ("two", 0), ("three", 0)] * 2
    )


def test_a_completed_lesson_is_repeated_in_order():
    course = reload_course({"done": "lessons/one lessons/two", "link": "lesson-one"})
    assert [finish_part(course) for _ in range(3)] == [("one", 1), ("one", 2), ("two", 0)]


@pytest.mark.parametrize("has_link", [True, False])
def test_every_position_survives_a_reload(has_link):
    course = create_course()
    moves = [
        ("choose", "bleeding"),
        ("undo", ""),
        ("choose", "brace"),
        ("onward", ""),
        ("guess", "9"),
    ]
    for move in moves:
        send_click(course, *move)
        reloaded = reload_course(read_stored(course) | ({} if has_link else {"link": ""}))
        assert get_page(reloaded) == get_page(course)
        assert reloaded.game.log == course.game.log
        assert reloaded.controller.attempt.verdict == course.controller.attempt.verdict
        assert read_stored(reloaded) == read_stored(course)


@pytest.mark.parametrize(
    "entry",
    ["", "{", "[]", '{"part": 9}', '{"part": -1}', '{"moves": ["gone"]}', '{"guess": "Maybe"}'],
)
def test_a_damaged_or_outdated_entry_opens_the_start_of_its_lesson(entry):
    course = reload_course({"entries": json.dumps({"lessons/two": entry}), "link": "lesson-two"})
    assert (get_page(course), course.controller.attempt.move_count) == (("two", 0), 0)


def test_progress_stored_by_the_first_release_opens_the_next_lesson():
    course = kit.Course("conflict-time")
    first, second = course.controller.course.lessons[:2]
    send_click(course, "recall", fields={"done": f"conflict-time/{first.slug}", "link": ""})
    assert get_page(course) == (second.slug, 0)
    assert f"{first.title}, done" in get_html(course)


def test_start_button_follows_progress():
    def get_label(lessons):
        send_click(start, "recall", fields={"done": " ".join(lessons)})
        return re.search(r'class="tk-start" href="([^"]*)">(.*?) ▶', get_html(start)).groups()

    start = kit.Start()
    first, second, *_ = courses = start.controller.courses
    keys = [f"{course.slug}/{lesson.slug}" for course in courses for lesson in course.lessons]
    assert get_label([]) == (first.notebook, "Start here")
    assert get_label(keys[:1]) == (first.notebook, f"Continue {first.title}")
    assert get_label(keys[: len(first.lessons)]) == (second.notebook, f"Next: {second.title}")
    assert get_label(keys) == ("play.ipynb", "All done. Play a fight")


def test_skipping_a_whole_lesson_leads_to_the_next():
    course = create_course()
    assert [finish_part(course) for _ in range(3)] == [("one", 1), ("one", 2), ("two", 0)]


@pytest.mark.parametrize(
    ("change", "is_done"), [({"goal": "Reworded."}, True), ({"win": "Elaine: Health = 7"}, False)]
)
def test_a_lesson_stays_done_unless_its_task_is_edited(change, is_done):
    course = kit.Course(kit.Lesson(**TASK))
    send_click(course, "choose", "brace")
    stored = read_stored(course)
    for _ in range(2):
        edited = kit.Course(kit.Lesson(**TASK | change))
        send_click(edited, "recall", fields=stored)
        assert bool(edited.controller.progress.completed) == is_done
        assert edited.controller.attempt.move_count == is_done
        send_click(edited, "hint")
        stored = read_stored(edited) | {"done": stored["done"]}  # a browser never removes these
