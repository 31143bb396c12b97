"""Free play: the list of fights, the link to a position, and a fight's result."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from kit.engine import Encounter
from kit.views.board import render_page, render_title_bar
from kit.views.course import HOME_LINK
from kit.views.forms import render_button, render_value_button
from kit.views.markup import html

BACK_BUTTON = Markup('<button class="tk-home" data-do="leave" aria-label="All fights">‹</button>')
SHARE_PANEL = Markup(
    '\n\t<div class="tk-popup" data-key="share" data-panel="share">'
    '<p class="tk-question">This link opens the same position</p>'
    '<div class="tk-form"><label>Link <input readonly data-share></label></div>'
    '<div class="tk-options"><button class="tk-option" data-copy><b>Copy</b></button>'
    '<button class="tk-option" data-open=""><b>Close</b></button></div></div>\n'
)


def render_setting(label: str, action: str, choices: Mapping[str, str], selected: str) -> Markup:
    buttons = [
        render_value_button(action, value, text, pressed=value == selected)
        for value, text in choices.items()
    ]
    return html(
        t'\n<div role="group" aria-label="{label}"><span class="tk-label">{label}</span>'
        t'<div class="tk-buttons">{buttons}</div></div>'
    )


def render_fight_list(
    settings: list[Markup],
    encounters: Mapping[str, Encounter[Any, Any]],
    resumable_title: str,
    notice: Markup,
) -> Markup:
    """Render `settings`, then a button for each of `encounters`, by scenario name."""
    fights = []
    for name, encounter in encounters.items():
        sides = [side for _, side, _ in encounter.iter_characters()]
        fights.append(
            t'\n<button class="tk-option" data-do="start" data-value="{name}">'
            t'<b>{encounter.title}</b> <span class="tk-facts">{sides.count("party")} against '
            t"{sides.count('foes')}. {encounter.about}</span></button>"
        )
    resume = resumable_title and render_button(
        "resume", f"Continue: {resumable_title}", primary=True
    )
    return render_page(
        "fights",
        t"{render_title_bar('Free play', '', HOME_LINK)}"
        t'<div class="tk-box tk-fights">{notice}{resume}'
        t'<div class="tk-settings">{settings}</div>'
        t'<div><span class="tk-label">Pick a fight</span><div class="tk-options">{fights}</div>'
        t"</div></div>",
    )


def render_result(text: str, debrief: Markup, *, has_won: bool) -> Markup:
    buttons = [
        render_button("rematch", "Play again", primary=True),
        render_button("leave", "Another fight"),
    ]
    return html(
        t'<div class="tk-actions tk-verdict {"passed" if has_won else "missed"}" '
        t'data-key="verdict" data-arrive="focus" tabindex="-1">'
        t'<p class="tk-prompt">{text}</p>{debrief}'
        t'<div class="tk-buttons">{buttons}</div></div>'
    )
