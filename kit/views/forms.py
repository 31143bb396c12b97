"""Buttons, fields and panels shared by all views and widgets."""

from collections.abc import Mapping
from functools import lru_cache

from markupsafe import Markup

from kit.views.markup import EMPTY_MARKUP, html, join_flags

# The label of the text input, by `Decision.kind`.
TEXT_INPUT_LABELS = {"dice": "The number on each die, or their total", "text": "In your own words"}


@lru_cache(maxsize=256)
def render_button(
    action: str,
    label: str,
    *,
    is_enabled: bool = True,
    is_repeatable: bool = False,
    primary: bool = False,
    title: str = "",
) -> Markup:
    """Render a button that sends `action`. `title` names one whose `label` is a symbol.

    `is_repeatable` marks the action as revision-independent, so that rapid clicks are all handled.
    """
    name = title and t' title="{title}" aria-label="{title}"'
    attributes = t"{is_repeatable and 'data-free'}{name}"
    return html(
        t'<button class="tk-button {join_flags(primary=primary)}" '
        t'data-key="{action}" data-do="{action}" '
        t'aria-disabled="{"false" if is_enabled else "true"}" {attributes}>{label}</button>'
    )


@lru_cache(maxsize=64)
def render_panel_button(panel_name: str, label: str) -> Markup:
    """Render a button that toggles the element whose `data-panel` is `panel_name`."""
    return html(
        t'<button class="tk-button" data-key="{panel_name}" data-open="{panel_name}">'
        t"{label}</button>"
    )


def render_value_button(
    action: str, value: object, label: str, *, pressed: bool | None = None
) -> Markup:
    """Render a button that sends `action` with `value`. It is a toggle unless `pressed` is None."""
    aria_pressed = pressed is not None and t' aria-pressed="{"true" if pressed else "false"}"'
    return html(
        t'<button type="button" class="tk-button {join_flags(primary=pressed)}" data-do="{action}" '
        t'data-value="{value}"{aria_pressed}>{label}</button>'
    )


def render_submit_button(label: str, key: str = "") -> Markup:
    """Render a form's submit button."""
    key_attribute = key and t' data-key="{key}"'
    return html(t'<button class="tk-button primary"{key_attribute}>{label}</button>')


def render_text_field(label: str, name: str, value: str, max_length: int) -> Markup:
    return html(
        t'<label>{label} <input name="{name}" value="{value}" maxlength="{max_length}" '
        t'autocomplete="off"></label>'
    )


def render_error_notice(error: Exception | None) -> Markup:
    """Render the message of `error`, with one paragraph per line."""
    if error is None:
        return EMPTY_MARKUP
    unexpected_message = (
        "" if isinstance(error, ValueError) else f"Something went wrong: {error!r:.300}"
    )
    lines = [t"<p>{line}</p>" for line in (unexpected_message or str(error)).splitlines()]
    return html(t'<div class="tk-notice" data-key="notice" role="alert">{lines}</div>')


def render_select(
    label: str, name: str, options: Mapping[str, str], selected: str = "", do: str = ""
) -> Markup:
    """Render a `<select>`. `options` maps values to labels; `do` is the action sent on change."""
    items = [
        t'<option value="{value}" {join_flags(selected=value == selected)}>{text}</option>'
        for value, text in options.items()
    ]
    action_attribute = do and t'data-do="{do}"'
    return html(
        t'\n<label data-key="{name}"><span>{label}</span>'
        t'<select name="{name}" aria-label="{label}" {action_attribute}>{items}</select></label>\n'
    )


def render_input(label: str, name: str, attributes: Markup = EMPTY_MARKUP) -> Markup:
    """Render a labelled `<input>` with the extra HTML `attributes`."""
    return html(
        t'<label data-key="{name}"><span>{label}</span>'
        t'<input name="{name}" autocomplete="off" {attributes}></label>'
    )


def render_panel(title: str, description: str, content: object) -> Markup:
    return html(
        t'<div class="tk-box tk-panel"><p><b>{title}</b> '
        t'<span class="tk-quiet">{description}</span></p>'
        t"\n{content}\n</div>"
    )
