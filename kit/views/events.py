"""What just happened: the events since the last decision, which `playback.js` plays in order."""

import json
from functools import lru_cache

from markupsafe import Markup

from kit.access.event_views import MeterChange, Roll
from kit.access.player_view import PlayerView
from kit.engine import Rule
from kit.views.forms import render_button
from kit.views.log import render_event_text
from kit.views.markup import EMPTY_MARKUP, escape_single_line, html
from kit.views.rules import render_rule_chip

MAX_DRAWN_DICE = 8


def render_dice(roll: Roll | None) -> Markup:
    """Draw the faces of `roll`. The event's text has them too, so they are hidden from readers."""
    if roll is None or len(roll.faces) > MAX_DRAWN_DICE:
        return EMPTY_MARKUP
    dice = [t'<i class="tk-die d{roll.sides}" data-face="{face}"></i>' for face in roll.faces]
    return html(t'<span class="tk-dice" aria-hidden="true">{dice}</span>')


@lru_cache(maxsize=4096)
def render_event_content(text: str, rule: Rule, roll: Roll | None) -> Markup:
    return html(
        t'{render_dice(roll)}<span class="tk-text">{render_event_text(text)}</span> '
        t"{render_rule_chip(rule)}"
    )


@lru_cache(maxsize=4096)
def encode_playback_data(active: str | None, changes: tuple[MeterChange, ...]) -> str:
    return escape_single_line(json.dumps([active, changes], ensure_ascii=False))


def render_stepper(view: PlayerView, *, has_timeline: bool) -> Markup:
    """Render the controls that step through the events. None of them changes the game."""
    index, _, last_index = view.event_range
    back = render_button("back", "‹", is_enabled=index > 0, is_repeatable=True, title="Back")
    forward = render_button(
        "next", "›", is_enabled=index < last_index, is_repeatable=True, title="Next"
    )
    timeline = has_timeline and (
        t'<input type="range" aria-label="Timeline" data-do="look" data-free min="0" '
        t'max="{last_index}" value="{index}" '
        t'aria-valuetext="Event {index + 1} of {last_index + 1}, round {view.position.round}">'
    )
    return html(
        t'\n<div class="tk-stepper" data-key="stepper">{back}<span class="tk-quiet">event '
        t'<span class="tk-value"><span>{index + 1}</span></span> of {last_index + 1}</span>'
        t'{forward}{timeline}\n<button class="tk-link" data-key="playback" data-playback>'
        t'<span class="tk-replay">Replay</span><span class="tk-skip">Skip</span></button></div>\n'
    )


def render_new_events(view: PlayerView, *, has_timeline: bool = True) -> Markup:
    items = [
        f'\n<span class="tk-event" data-event="{event.event_index}" '
        f'data-effects="{encode_playback_data(event.active, event.changes)}">'
        f"{render_event_content(event.text, event.rule, event.roll)}</span>"
        for event in view.new_events
    ]
    stepper = view.is_live and render_stepper(view, has_timeline=has_timeline)
    first_index = view.new_events[0].event_index
    return html(
        t'\n<div class="tk-box tk-events" data-key=" events" data-last="{view.event_range.last}">'
        t'<div class="tk-recent" role="group" aria-label="What just happened" tabindex="0">'
        t'<p data-key="from {first_index}">{Markup("".join(items))}\n</p></div>{stepper}</div>\n'
    )
