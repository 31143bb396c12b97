"""The pending decision, its options, and the history navigation controls."""

from string.templatelib import Template

from markupsafe import Markup

from kit.access.player_view import AmendmentView, PlayerView
from kit.engine import Rule
from kit.views.forms import (
    TEXT_INPUT_LABELS,
    render_button,
    render_panel_button,
    render_submit_button,
)
from kit.views.log import render_rule_with_rulings
from kit.views.markup import html, join_flags
from kit.views.options import render_options
from kit.views.rules import render_rule_chip

RESTART_CONFIRMATION = Markup(
    '\n\t<div class="tk-popup" data-key="restart" data-panel="restart">'
    '<p class="tk-question">Go back to the start, and lose your moves?</p><div class="tk-options">'
    '<button class="tk-option" data-open=""><b>Keep playing</b></button>'
    '<button class="tk-option" data-do="restart"><b>Start again</b></button></div></div>\n'
)


def render_decision(view: PlayerView, suggestion: str = "") -> Markup:
    """Render the question and its options, highlighting the one whose id is `suggestion`."""
    if (decision := view.decision) is None:
        text = format_wait_message(view)
        can_restart = view.is_live and view.head_position.winner and view.can_undo
        restart_button = t'<button class="tk-option" data-do="restart"><b>Play again</b></button>'
        return html(
            t'<div class="tk-actions" data-key="actions"><p class="tk-prompt" tabindex="-1">{text}'
            t'</p><div class="tk-options" data-key="options">{can_restart and restart_button}</div>'
            t"</div>"
        )
    form: Template | None = None
    if view.is_live and decision.kind in TEXT_INPUT_LABELS:
        label = TEXT_INPUT_LABELS[decision.kind]
        form = (
            t'<form class="tk-form" data-do="enter" data-key="{view.revision}"><label>{label} '
            t'<input name="typed" autocomplete="off" maxlength="2000" required>'
            t"</label>{render_submit_button('Enter')}</form>"
        )
    recorded = decision.recorded_answer and t'<p class="tk-recorded">{decision.recorded_answer}</p>'
    actions, panels = render_options(view, decision, suggestion)
    return html(
        t'<div class="tk-actions" data-key="actions" data-question="{get_question_key(view)}">'
        t'<p class="tk-prompt" tabindex="-1">{decision.prompt}</p>'
        t"{recorded}{form}{actions}</div>{panels}"
    )


def get_question_key(view: PlayerView) -> str:
    """Return a text that stays the same while one character is asked their turn's question again.

    The second click of a double click counts only then. Any other question has a new key each time.
    """
    decision, position = view.decision, view.head_position
    if decision and decision.kind == "choice" and decision.who == position.active:
        return f"{position.round} {decision.who} {decision.rule.id}"
    return str(view.revision)


def format_wait_message(view: PlayerView) -> str:
    if not view.waiting_for:
        return view.last_event_text
    return f"Waiting for {view.waiting_for[0].lower()}{view.waiting_for[1:]}."


def render_past_event(view: PlayerView) -> Markup:
    rule = view.events[0].rule
    heading = f"“{view.other_line_name}”, not in play" if view.other_line_name else "Looking back"
    branch_button = view.is_live and view.can_edit and render_button("branch", "Play on from here")
    return html(
        t'<div class="tk-past"><p class="tk-question">{heading}</p>'
        t'<p class="tk-quiet"><b>{rule.title}.</b> {rule.text}</p>'
        t"<div class='tk-buttons'>"
        t"{view.is_live and render_button('now', 'Back to now', primary=True)}"
        t"{branch_button}</div></div>"
    )


def render_amendment(amendment: AmendmentView) -> Markup:
    """Render the effect of `amendment` on the recorded steps."""
    groups = [
        t'<details data-key="{heading.partition(" (")[0]}"><summary>{heading}</summary>'
        t"<ul>{[t'<li>{line}</li>' for line in lines]}</ul></details>"
        for heading, lines in amendment.groups.items()
    ]
    return html(
        t'<div class="tk-amendment" data-key="amendment"><p>{amendment.summary}</p>{groups}</div>'
    )


def render_steps_ahead(step_count: int) -> Markup:
    return html(
        t'<p class="tk-quiet tk-ahead" data-key="ahead">This line goes on for {step_count} more '
        t"step{'s' * (step_count > 1)}. "
        t'<button class="tk-link" data-do="go_to_end">Go to its end</button></p>'
    )


def render_undo_button(*, is_enabled: bool) -> Markup:
    return render_button("undo", "Undo", is_enabled=is_enabled, is_repeatable=True)


def render_skip_buttons(view: PlayerView) -> list[Markup]:
    has_decision = view.decision is not None
    return [
        render_button("finish_turn", "Finish turn", is_enabled=has_decision),
        render_button("finish_round", "Finish round", is_enabled=has_decision),
    ]


def render_toolbar(buttons: list[Markup], menu_items: list[Markup]) -> Markup:
    """Render `buttons` in a row, and `menu_items` behind its More button."""
    menu = menu_items and (
        t"{render_panel_button('menu', 'More')}"
        t'<div class="tk-popup tk-menu" data-key=" menu" data-panel="menu">{menu_items}</div>'
    )
    return html(t'\n\t<div class="tk-toolbar" data-key="toolbar">{buttons}{menu}</div>\n')


def render_live_region(view: PlayerView) -> Markup:
    """Render the new events and the prompt as an ARIA live region."""
    lines = [event.text for event in view.new_events]
    if view.decision and not view.is_looking_back:
        lines.append(view.decision.prompt)
    return html(t'\n<p class="unseen" data-key="spoken" role="status">{" ".join(lines)}</p>\n')


def render_alert(view: PlayerView, text: str, rule: Rule | None = None) -> Markup:
    """Render `text` as an alert, citing `rule` if one is given."""
    rule_html = (
        rule
        and t"<details><summary>{render_rule_chip(rule)}</summary>"
        t"{render_rule_with_rulings(rule, view.rulings)}</details>"
    )
    return html(
        t'<div class="tk-notice" data-key="{text}" data-arrive="look" role="alert"><b>{text}</b>'
        t"{rule_html}</div>"
    )


def render_control_panel(
    view: PlayerView, notices: Markup, prompt: Markup, toolbar: Markup
) -> Markup:
    """Render `notices`, `prompt` and `toolbar`, in that order."""
    is_looking_back = view.is_looking_back
    static_notice = (
        t'<p class="tk-quiet">This is a picture of the board. Run the notebook to play.</p>'
    )
    return html(
        t'\n<div class="tk-box tk-controls" data-key=" controls">'
        t'<div class="tk-messages" data-key="notices">{notices}</div>'
        t'<div class="tk-stage" data-key="stage">'
        t'<div class="tk-now" {join_flags(inert=is_looking_back)}>{prompt}</div>'
        t"{is_looking_back and render_past_event(view)}</div>"
        t"{[toolbar, render_live_region(view)] if view.is_live else static_notice}</div>\n"
    )
