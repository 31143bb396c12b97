"""The report's replay player, and its frames, which are prerendered with the board's views."""

import json
import zlib
from base64 import b64encode
from functools import cache

from markupsafe import Markup

from kit.access.event_views import get_roll
from kit.access.player_view import DEFAULT_EVENT_LIMIT
from kit.access.redaction import get_event_text, is_displayed_event
from kit.engine.position import Position
from kit.engine.rules import OVERRIDE
from kit.play.game import Game
from kit.play.steps import Branch, Step
from kit.views import log
from kit.views.board import get_table_classes
from kit.views.characters import render_character_panels, render_zones
from kit.views.events import render_dice
from kit.views.markup import html, join_flags
from kit.views.order import render_turn_order

NAVIGATION_BUTTONS = {
    "back-round": ("◀◀ Round", "Back a round"),
    "back": ("◀ Back", "Back"),
    "next": ("Next ▶", "Next"),
    "next-round": ("Round ▶▶", "On a round"),
}


def get_branch_tips(game: Game) -> dict[Branch | None, Step]:
    """Map None to the head step, and every branch that ends elsewhere to its tip."""
    head = game.tree.head
    return {None: head} | {branch: branch.tip for branch in game.branches if branch.tip is not head}


def encode_replay_frames(game: Game) -> str:
    """Return the frames that `replay.js` reads, as base64 of deflated JSON.

    Each distinct HTML fragment is stored once.
    """
    fragments: dict[str, int] = {}

    def intern_fragment(text: str) -> int:
        return fragments.setdefault(text, len(fragments))

    @cache
    def intern_position(position: Position, previous: Position) -> list[int]:
        table = f"{render_zones(position)}{render_character_panels(position, previous)}"
        return [
            intern_fragment(render_turn_order(position)),
            *map(intern_fragment, table.split("\n")),
        ]

    frames: list[list[int]] = []
    hidden_frames: list[int] = []
    last_frames: list[int] = []  # frame index, by step id
    for step in game.tree.steps:
        frame_index = last_frames[step.parent.id] if step.parent else -1
        previous = (step.parent or step).events[-1 if step.parent else 0].board
        for event in step.events:
            entry = log.render_log_entry(get_event_text(event), event.rule, game.encounter.rulings)
            if event is step.events[0]:
                entry = render_dice(get_roll(step)) + entry
            item = f'<li class="{join_flags(override=event.rule == OVERRIDE)}">{entry}</li>'
            frames.append(
                [
                    frame_index,
                    event.board.round,
                    intern_fragment(item),
                    *intern_position(event.board, previous),
                ]
            )
            frame_index, previous = len(frames) - 1, event.board
            if not is_displayed_event(event):
                hidden_frames.append(frame_index)
        last_frames.append(frame_index)
    tips = [last_frames[tip.id] for tip in get_branch_tips(game).values()]
    data = {
        "pieces": list(fragments),
        "frames": frames,
        "tips": tips,
        "quiet": hidden_frames,
        "page": DEFAULT_EVENT_LIMIT,
    }
    payload = json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()
    return b64encode(zlib.compress(payload)).decode()


def render_replay_player(game: Game) -> Markup:
    """Render the empty board that `replay.js` populates."""
    options = []
    for index, branch in enumerate(tips := get_branch_tips(game)):
        name, start = f"{game.tree.branch.name} (as played)", 0
        if branch:
            name = branch.name + " (with its undone steps)" * branch.current
            start = [
                *(step for step in branch.tip.iter_path_to_root() if not game.tree.is_on_line(step))
            ][-1].first_event
        options.append(t'<option value="{index}" data-from="{start}">{name}</option>')
    buttons = [
        t'<button class="tk-button {join_flags(primary=move == "next")}" data-move="{move}" '
        t'aria-label="{aria_label}">{label}</button>'
        for move, (label, aria_label) in NAVIGATION_BUTTONS.items()
    ]
    has_step_notes = any(note.step for note in game.notes)
    return html(
        t'<p id="no-player" class="tk-box">The replay needs JavaScript. Open this file in a '
        t'browser.</p><div id="player" hidden>'
        t'<div class="tk-form" {join_flags(hidden=len(tips) == 1)}><label>Branch '
        t'<select id="branch" autocomplete="off">{options}</select></label></div>'
        t'<div id="order"></div><div class="tk-columns"><div class="tk-column">'
        t'<div id="table" class="tk-table {get_table_classes(game.board)}"></div></div>'
        t'<div class="tk-column">'
        t'<div class="tk-box tk-controls"><div class="tk-buttons tk-transport">{buttons}</div>'
        t'<div class="tk-timeline"><input id="slider" type="range" min="0" aria-label="Timeline">'
        t'<span id="count" class="tk-quiet"></span><button class="tk-button" '
        t'data-move="next-note" {join_flags(hidden=not has_step_notes)}>Next note</button></div>'
        t'<div role="status"><ol id="event"></ol><div id="here"></div></div></div>'
        t'<div class="tk-box tk-log"><div class="tk-top"><span class="tk-label">Before that</span>'
        t'<span class="tk-quiet">Newest first. Tap for the rule.</span></div><ol id="earlier"></ol>'
        t"</div></div></div></div>"
    )
