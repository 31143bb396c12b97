"""The parts of a course around its lessons: the title bar, the contents and the last page."""

from collections.abc import Collection, Mapping, Sequence
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from kit.engine import System
from kit.lessons.lesson import REFERENCE_CARD_SLUG, Syllabus
from kit.views.board import render_page, render_title_bar
from kit.views.markup import html, join_flags
from kit.views.start import FREE_PLAY_NOTEBOOK, START_NOTEBOOK

HOME_LINK = html(t'<a class="tk-home" href="{START_NOTEBOOK}" aria-label="All courses">‹</a>')


def render_course_list(titles: Mapping[str, str], notice: Markup) -> Markup:
    """Render a button for each of `titles`, by game id."""
    buttons = [
        t'\n<button class="tk-option" data-do="pick_course" data-value="{game_id}">'
        t"<b>{title}</b></button>"
        for game_id, title in titles.items()
    ]
    return render_page(
        "courses",
        t'{render_title_bar("Courses", "", HOME_LINK)}<div class="tk-box tk-fights">{notice}'
        t'<div><span class="tk-label">Pick a game</span><div class="tk-options">{buttons}</div>'
        t"</div></div>",
    )


def render_contents(course: Syllabus, current_slug: str, completed: Collection[str]) -> Markup:
    """Render a button for each lesson. `completed` holds the slugs of the completed lessons."""
    pages = [
        (lesson.slug, str(number), lesson.title) for number, lesson in enumerate(course.lessons, 1)
    ]
    pages += [(REFERENCE_CARD_SLUG, "Card", "Reference card")] if course.card else []
    buttons = [
        t'<button class="tk-button {join_flags(done=slug in completed)}" data-do="open" '
        t'data-value="{slug}" aria-current="{"step" if slug == current_slug else "false"}" '
        t'title="{title}" aria-label="{label}: {title}{slug in completed and ", done"}">'
        t"<b>{label}{slug in completed and '✓'}</b> <span>{title}</span></button>"
        for slug, label, title in pages
    ]
    return html(
        t'\n\t<nav class="tk-contents" data-key="contents" data-panel="contents" '
        t'aria-label="Lessons">{buttons}</nav>\n'
    )


def render_progress(lesson_text: str, part_text: str, part: int, passed: Sequence[bool]) -> Markup:
    """Render `lesson_text`, and a dot for each part. `part_text` says the same as the dots."""
    dots = [
        t'<i class="{join_flags(on=is_passed, now=index == part)}"></i>'
        for index, is_passed in enumerate(passed)
    ]
    parts = t'<span class="unseen">{part_text}</span><span class="tk-parts">{dots}</span>'
    return html(t"{lesson_text}{part_text and parts}")


def render_course_title(
    course: Syllabus, title: str, progress: object, contents: Markup, *, live: bool
) -> Markup:
    """Render the title bar. On a narrow board, a tap on `progress` opens `contents`."""
    label = t"<span>{progress}</span>"
    if live and (course.card or len(course.lessons) > 1):
        label = t'{label}<button data-open="contents">{progress}</button>{contents}'
    return render_title_bar(title, label, live and bool(course.notebook) and HOME_LINK)


def render_course_ending(
    course: Syllabus, completed_count: int, following: Syllabus | None
) -> Markup:
    """Render the learner's result, with links to the `following` course and to free play."""
    lesson_count = len(course.lessons)
    result = f"{completed_count} of {lesson_count} lessons done."
    if completed_count == lesson_count:
        result = f"✓ You have finished {course.title}."
    next_link = following and (
        t'<a class="tk-button primary" href="{following.notebook}">'
        t"Next course: {following.title}</a>"
    )
    free_play_link = t'<a class="tk-button" href="{FREE_PLAY_NOTEBOOK}">Free play</a>'
    return html(
        t'<div class="tk-box tk-ending" data-key="ending">'
        t'<p class="tk-prompt">{result}</p><div class="tk-buttons">{next_link}'
        t"{bool(course.notebook) and free_play_link}"
        t'<button class="tk-button" data-print>Print this card</button></div></div>'
    )


def render_reference_card(course: Syllabus, system: System[Any, Any]) -> Markup:
    """Render the rules in `course.card` as one printable page."""
    origin_marks = {"book": "", "ruling": " *", "house": " †"}
    print_style = (files(__package__) / "print_card.css").read_text(encoding="utf-8")
    sections = [
        t"""<section><h3>{title}</h3>{
            [
                t"<p><b>{rule.title}{origin_marks[rule.origin]}.</b> {rule.text}</p>"
                for rule in map(system.get_rule, rule_ids)
            ]
        }</section>"""
        for title, rule_ids in course.card.items()
    ]
    return html(
        t'<div class="tk-box tk-reference" data-key="card"><style>{Markup(print_style)}</style>'
        t"<h2>{course.title}: reference card</h2><div>{sections}</div>"
        t'<p class="tk-quiet">* Our reading of an unclear point. † A Turnkit house rule. '
        t"{system.credit}</p></div>"
    )
