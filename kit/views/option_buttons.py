"""One option as a button: plain, with a character's token, or as a playing card."""

import re
from functools import lru_cache

from markupsafe import Markup

from kit.engine.position import Face
from kit.engine.questions import Option
from kit.views import cards
from kit.views.markup import html, join_flags

PERCENTAGE_PATTERN = re.compile(r"[<>]?\d+%")


def get_action_id(option: Option) -> str:
    return option.id.partition(":")[0]


def get_target_id(option: Option) -> str:
    return option.id.partition(":")[2]


def render_label(label: object, cost: str, detail: str) -> Markup:
    """Render the content of a button: `label` with `cost` beside it, over `detail`."""
    cost_html = cost and t' <span class="tk-cost">{cost}</span>'
    detail_html = detail and t' <span class="tk-facts">{detail.replace(" · ", "\u00a0· ")}</span>'
    return html(t'<span class="tk-head"><b>{label}</b>{cost_html}</span>{detail_html}')


def render_option_label(option: Option, label: object) -> Markup:
    if option.refusal:
        return render_label(label, "", option.refusal.text)
    return render_label(label, option.cost, option.detail)


def render_option_element(
    option: Option, css_class: str, attributes: object, content: object, *, live: bool
) -> Markup:
    """Render the button that chooses `option`. If refused, it is still sent, to show why."""
    css_class = f"tk-option {css_class} {join_flags(refused=option.refusal)}"
    if not live:
        return html(t'\n<div class="{css_class}">{content}</div>')
    disabled = option.refusal and t' aria-disabled="true"'
    return html(
        t'\n\t<button class="{css_class}" data-key="{option.id}" data-do="choose"{attributes} '
        t'data-option="{option.id}"{disabled}>{content}</button>\n'
    )


@lru_cache(maxsize=4096)
def render_action(option: Option, *, is_suggested: bool, live: bool) -> Markup:
    """Render an action that needs no second tap."""
    return render_option_element(
        option,
        join_flags(suggested=is_suggested),
        t' data-action="{get_action_id(option)}"',
        render_option_label(option, option.label),
        live=live,
    )


@lru_cache(maxsize=4096)
def render_target(
    option: Option, label: str, token: Markup, *, is_suggested: bool, live: bool
) -> Markup:
    """Render one target. If it is a character, their panel on the board chooses it too."""
    odds = PERCENTAGE_PATTERN.search(option.detail)
    is_on_board = option.character and not option.refusal
    attributes = t' data-target="{option.character}" data-odds="{odds[0] if odds else ""}"'
    return render_option_element(
        option,
        join_flags(suggested=is_suggested),
        attributes if is_on_board else "",
        render_option_label(option, t"{token}{label}"),
        live=live,
    )


@lru_cache(maxsize=4096)
def render_card_target(
    option: Option, face: Face, copy_count: int, *, is_suggested: bool, live: bool
) -> Markup:
    """Render a card, with what `option` does with it or else with its printed uses."""
    text = (
        option.refusal.text
        if option.refusal
        else " · ".join(filter(None, (option.cost, option.detail)))
    )
    facts = html(t'<span class="tk-facts">{text}</span>') if text else None
    content = cards.render_card_face(face, copy_count, facts)
    css_class = f"{cards.get_card_class(face)} {join_flags(suggested=is_suggested)}"
    return render_option_element(option, css_class, "", content, live=live)


@lru_cache(maxsize=1024)
def render_opener(
    action_id: str, label: str, cost: str, detail: str, css_class: str, *, live: bool
) -> Markup:
    """Render an action whose targets are in a panel."""
    content = render_label(f"{label}…", cost, detail)
    if not live:
        return html(t'\n<div class="tk-option {css_class}">{content}</div>')
    return html(
        t'\n\t<button class="tk-option {css_class}" data-key="{action_id}…" '
        t'data-action="{action_id}" data-open="action:{action_id}">{content}</button>\n'
    )


@lru_cache(maxsize=1024)
def render_hand_card(face: Face, copy_count: int, *, live: bool) -> Markup:
    """Render a card in the hand. A tap opens the panel of `render_card_panel`."""
    css_class, content = cards.get_card_class(face), cards.render_card_face(face, copy_count)
    if not live:
        return html(t'\n<div class="{css_class}">{content}</div>')
    return html(
        t'\n\t<button class="{css_class}" data-key="{face.id}" data-open="card:{face.id}">'
        t"{content}</button>\n"
    )


@lru_cache(maxsize=1024)
def render_card_panel(face: Face, copy_count: int, options: tuple[Option, ...]) -> Markup:
    """Render a whole card, beside the `options` that use it."""
    buttons = [
        t'<button class="tk-option {join_flags(refused=option.refusal)}" data-do="choose" '
        t'data-value="{option.id}">'
        t"{render_option_label(option, option.verb or option.label)}</button>"
        for option in options
    ]
    return html(
        t'\n\t<div class="tk-popup tk-card-panel" data-key="card:{face.id}" '
        t'data-panel="card:{face.id}"><div class="{cards.get_card_class(face)}">'
        t"{cards.render_card_face(face, copy_count)}</div>"
        t'<div class="tk-options">{buttons}{render_close_button("‹ Back to the actions")}</div>'
        t"</div>\n"
    )


@lru_cache(maxsize=8)
def render_close_button(label: str) -> Markup:
    return html(t'<button class="tk-option" data-key=" close" data-open=""><b>{label}</b></button>')
