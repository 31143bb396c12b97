"""The start page: one card per course or game, with the learner's progress."""

from collections.abc import Collection, Mapping, Sequence

from markupsafe import Markup

from kit.catalog.entries import GameEntry
from kit.lessons.lesson import Syllabus
from kit.views.forms import render_error_notice
from kit.views.markup import html, join_flags

START_NOTEBOOK, FREE_PLAY_NOTEBOOK = "start.ipynb", "play.ipynb"
GAME_HEADINGS = {"registered": "Your games", "sample": "Sample games"}


def list_passed_flags(course: Syllabus, completed: Collection[str]) -> list[bool]:
    return [f"{course.slug}/{lesson.slug}" in completed for lesson in course.lessons]


def render_lesson_progress(passed: Sequence[bool]) -> Markup:
    dots = [t'<i class="{join_flags(on=is_passed)}"></i>' for is_passed in passed]
    total = f"{len(passed)} lesson{'s' * (len(passed) != 1)}"
    progress = f"{sum(passed)} of {len(passed)} done" if any(passed) else total
    return html(
        t'<span class="tk-tokens tk-life tk-progress">'
        t'<span class="tk-marks">{dots}</span> {progress}</span>'
    )


def render_course_cards(
    courses: Sequence[Syllabus], completed: Collection[str], started: Collection[str]
) -> Markup:
    """Render a card per course, and one for free play.

    `completed` holds a "course/lesson" id for each passed lesson, and `started` courses' slugs.
    """
    cards, unfinished = [], []
    for course in courses:
        passed = list_passed_flags(course, completed)
        if not all(passed):
            unfinished.append(course)
        cards.append(
            t'<li><a class="tk-box tk-course" href="{course.notebook}"><b>{course.title}</b>'
            t"<span>{course.about}</span>{render_lesson_progress(passed)}</a></li>"
        )
    label, notebook = "All done. Play a fight", FREE_PLAY_NOTEBOOK
    if unfinished:
        course = max(unfinished, key=lambda course: course.slug in started)
        label = f"Next: {course.title}" if started else "Start here"
        label = f"Continue {course.title}" if course.slug in started else label
        notebook = course.notebook or ""
    return html(
        t'<a class="tk-start" href="{notebook}">{label} ▶</a><ul class="tk-courses">{cards}'
        t'<li><a class="tk-box tk-course" href="{FREE_PLAY_NOTEBOOK}"><b>Free play</b>'
        t"<span>Pick any fight from any game, play it against a bot, and send the position to a "
        t"friend.</span></a></li></ul>"
    )


def render_game_cards(
    games: Sequence[GameEntry],
    courses: Mapping[str, Syllabus],
    completed: Collection[str],
    load_errors: Sequence[str],
) -> Markup:
    """Render `load_errors`, then `games` under a heading per origin. `courses` is by game id."""
    sections = [render_error_notice(ValueError(error)) for error in load_errors]
    for origin, heading in GAME_HEADINGS.items():
        cards = [
            render_game_card(game, courses.get(game.id), completed)
            for game in games
            if game.origin == origin
        ]
        if cards:
            sections.append(
                html(t'\n<h2 class="tk-games">{heading}</h2><ul class="tk-courses">{cards}</ul>')
            )
    return html(t"{sections}")


def render_game_card(
    game: GameEntry, course: Syllabus | None, completed: Collection[str]
) -> Markup:
    progress = course and render_lesson_progress(list_passed_flags(course, completed))
    course_link = course and t'<a class="tk-button" href="{course.notebook}">Lessons</a>'
    play_link = bool(game.list_scenario_files()) and (
        t'<a class="tk-button" href="{FREE_PLAY_NOTEBOOK}#game={game.id}">Play a fight</a>'
    )
    return html(
        t'<li><div class="tk-box tk-course"><b>{game.title}</b><span>{game.about}</span>{progress}'
        t'<div class="tk-buttons" role="group" aria-label="{game.title}">{course_link}{play_link}'
        t"</div></div></li>"
    )
