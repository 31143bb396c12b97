"""One part of a lesson: its task, its hints and its verdict."""

from markupsafe import Markup

from kit.access.player_view import PlayerView
from kit.lessons.attempt import Attempt, Verdict
from kit.lessons.lesson import Lesson
from kit.views.forms import render_button
from kit.views.glossary import Glossary
from kit.views.log import render_log_entry
from kit.views.markup import html, join_flags


def render_lesson_task(
    lesson: Lesson, glossary: Glossary, *, is_intro_optional: bool, live: bool
) -> Markup:
    linked_terms: set[str] | None = set() if live else None
    intro = lesson.intro and (
        t'<p class="{join_flags(optional=is_intro_optional)}">'
        t"{glossary.render_text(lesson.intro, linked_terms)}</p>"
    )
    task_label = "Predict" if lesson.predict else "Puzzle" if lesson.puzzle else "Goal"
    goal_text = glossary.render_text(lesson.goal, linked_terms)
    return html(t'{intro}<p class="tk-goal"><b>{task_label}:</b> {goal_text}</p>')


def render_prediction_options(attempt: Attempt, view: PlayerView) -> Markup:
    tag = Markup("button" if view.is_live else "div")
    answers = [
        t'<{tag} class="tk-option" data-do="guess" data-value="{answer}"><b>{answer}</b></{tag}>'
        for answer in attempt.answer_options
    ]
    return html(
        t'<div class="tk-actions" data-key="prediction">'
        t'<p class="tk-prompt" tabindex="-1">Your prediction?</p>'
        t'<div class="tk-options tk-guesses">{answers}</div></div>'
    )


def render_lesson_hints(lesson: Lesson, hint_count: int, glossary: Glossary) -> Markup:
    lines = [
        t"<p><b>Hint:</b> {glossary.render_text(hint)}</p>" for hint in lesson.hints[:hint_count]
    ]
    aside = (
        t'<div class="tk-aside" data-key="{hint_count}" data-arrive="look" role="alert">'
        t"{lines}</div>"
    )
    return html(t"{lines and aside}")


def render_lesson_verdict(
    attempt: Attempt,
    verdict: Verdict,
    view: PlayerView,
    glossary: Glossary,
    next_label: str,
    debrief: Markup,
) -> Markup:
    """Render `verdict`, its explanation, and the retry and continue buttons."""
    lesson, passed = attempt.lesson, verdict.passed
    is_explained = passed or bool(lesson.predict)
    title = ("✓ Right" if lesson.predict else "✓ Done") if passed else "✗ Not this time"
    lines = [*verdict.findings, lesson.explanation if is_explained else lesson.miss]
    rulings = attempt.game.encounter.rulings
    rules = [
        t"<li>{render_log_entry('', rule, rulings)}</li>" for rule in attempt.rules if is_explained
    ]
    buttons = [
        next_label
        and render_button("onward", next_label if is_explained else "Skip", primary=is_explained),
        render_button("restart", "Try again", primary=not is_explained),
    ]
    linked_terms: set[str] | None = set() if view.is_live else None
    if not is_explained:
        buttons.reverse()
    return html(
        t'<div class="tk-actions tk-verdict {"passed" if passed else "missed"}" data-key="verdict" '
        t'data-arrive="focus" tabindex="-1"><p class="tk-prompt">{title}</p>'
        t"{[t'<p>{glossary.render_text(line, linked_terms)}</p>' for line in lines if line]}"
        t"{debrief}"
        t"""{rules and t'<ul class="tk-cited" aria-label="The rules at work">{rules}</ul>'}"""
        t'<div class="tk-buttons">{view.is_live and buttons}</div></div>'
    )
