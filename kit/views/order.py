"""The turn order: the round, its phases, and the characters that have acted."""

from functools import lru_cache

from markupsafe import Markup

from kit.engine.position import Phase, Position
from kit.views.markup import EMPTY_MARKUP, html, join_flags
from kit.views.tokens import render_tokens

MAX_NAMES_LENGTH = 48  # characters in all names; beyond this, only the tokens show


def render_turn_order(position: Position) -> Markup:
    if not position.phases:
        return EMPTY_MARKUP
    tokens = render_tokens(position)
    statuses = dict.fromkeys(position.acted, "done")
    statuses |= {panel.name: "out" for panel in position.panels if panel.out}
    if position.active:
        statuses[position.active] = "acting"
    phases = [
        _render_phase(phase, tuple([(tokens[name], statuses.get(name)) for name in phase.names]))
        for phase in position.phases
    ]
    is_long = sum(map(len, tokens)) > MAX_NAMES_LENGTH
    clock = position.clock and t" <small>{position.clock}</small>"
    return html(
        t'\n<div class="tk-order {join_flags(long=is_long)}" data-key=" order">'
        t'<div class="tk-round"><b>Round {position.round}</b>{clock}</div>'
        t'<ol aria-label="Turn order" tabindex="0">{phases}</ol></div>\n'
    )


@lru_cache(maxsize=1024)
def _render_phase(phase: Phase, members: tuple[tuple[Markup, str | None], ...]) -> Markup:
    """Render `phase`. `members` has the token and status of each of its names."""
    names = [
        t'<span class="{status}" title="{name}">{token}<span class="tk-member">{name}</span>'
        t"""{status and t'<span class="unseen">, {status}</span>'}</span> """
        for name, (token, status) in zip(phase.names, members, strict=True)
    ]
    return html(
        t'\n\t<li class="{join_flags(now=phase.now, empty=not names)}" data-key="{phase.name}" '
        t'aria-current="{"step" if phase.now else "false"}">'
        t'<span class="tk-name">{phase.name}</span> '
        t'<span class="tk-names">{names}</span></li>\n'
    )
