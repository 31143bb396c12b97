"""A side-by-side diff of two runs of a fight, from their first difference."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from string.templatelib import Template

from markupsafe import Markup

from kit.access.redaction import get_event_text, is_displayed_event
from kit.engine.position import Badge, Event, Position
from kit.export.summary import format_outcome
from kit.play.replay import Replay
from kit.views.characters import render_character_panels
from kit.views.log import render_event_text
from kit.views.markup import frame, html, styled

VISIBLE_ROWS = 12  # later rows are collapsed
MAX_EVENTS = 300  # per run
FIXED_INPUTS_NOTICE = (
    "The choices were held fixed, and so were the dice. "
    "Players who knew of the change might have chosen otherwise."
)


class ReplayDiffHtml(Markup):
    """Markup with a styled notebook display."""

    def _repr_html_(self) -> str:
        return str(styled(frame(self)))

    def __repr__(self) -> str:
        return "<Two runs side by side. The choices were held fixed.>"


def what_if(replay: Replay) -> Markup:
    """Render the result of `game.replay`: the event diff and the final state of both runs.

    >>> import kit
    >>> game = kit.Game("alternating/duel", seed=1, bots="tactical")
    >>> kit.what_if(game.replay({"first": "foes"}))
    <Two runs side by side. The choices were held fixed.>
    """
    if not isinstance(replay, Replay):
        raise TypeError("what_if takes a replay: try kit.what_if(game.replay(rulings={...})).")
    diff_index = replay.first_difference
    stop_notice = replay.stop_reason and t'<p class="tk-note">{replay.stop_reason}</p>'
    diff = (
        t"<p><b>Nothing goes differently.</b></p>"
        if diff_index is None
        else render_event_diff(replay, diff_index)
    )
    return ReplayDiffHtml(
        html(
            t'<div class="tk-box tk-whatif"><p><span class="tk-label">What if</span> '
            t'<b>{replay.changes}</b></p><p class="tk-quiet">'
            t"{FIXED_INPUTS_NOTICE}</p>{diff}{stop_notice}"
            t"{diff_index is not None and render_final_states(replay)}</div>"
        )
    )


def render_diff_row(left: object, right: object, css_class: str = "") -> Template:
    return t'\n<div class="tk-pair {css_class}"><div>{left}</div><div>{right}</div></div>'


def render_event_diff(replay: Replay, diff_index: int) -> Template:
    logs = replay.original.tree.log, replay.variant.tree.log
    start = max(0, diff_index - 1)  # one shared event, as context
    old, new = (
        [
            *log[start : diff_index + 1],
            *filter(is_displayed_event, log[diff_index + 1 : start + MAX_EVENTS]),
        ]
        for log in logs
    )
    rows = list(iter_diff_rows(old, new, diff_index - start))
    is_truncated = any(len(log) > start + MAX_EVENTS for log in logs)
    truncation_notice = t"<p>Only the next {MAX_EVENTS} events of each run are shown.</p>"
    collapsed_rows = rows[VISIBLE_ROWS:] and (
        t"<details><summary>What followed</summary>{rows[VISIBLE_ROWS:]}"
        t"{is_truncated and truncation_notice}</details>"
    )
    return (
        t"<p>The runs first differ in round "
        t"{(old[diff_index - start :] or new[-1:])[0].board.round}.</p>"
        t"<div>{render_diff_row('As played', 'What if', 'tk-label')}"
        t"{rows[:VISIBLE_ROWS]}{collapsed_rows}</div>"
    )


def iter_diff_rows(old: list[Event], new: list[Event], shared_count: int) -> Iterator[Template]:
    """Yield rows that align equal events. A long run of equal events is collapsed to a count."""
    old_texts, new_texts = ([get_event_text(event) for event in run] for run in (old, new))
    for opcode, old_start, old_end, new_start, new_end in SequenceMatcher(
        None, old_texts, new_texts, autojunk=False
    ).get_opcodes():
        # The first difference may be in the position alone, with equal event texts.
        context_count = shared_count + 1 if old_start == 0 else 1
        skip_count = old_end - old_start - context_count - 1 if opcode == "equal" else 0
        for index, texts in enumerate(
            zip_longest(old_texts[old_start:old_end], new_texts[new_start:new_end], fillvalue="")
        ):
            if skip_count < 2 or not context_count <= index < context_count + skip_count:
                left, right = map(render_event_text, texts)
                yield render_diff_row(left, right, "" if opcode == "equal" else "unlike")
            elif index == context_count:
                yield t'\n<p class="tk-alike">{skip_count} more events, the same in both</p>'


def render_final_states(replay: Replay) -> Template:
    """Render each run's outcome, with the characters whose final states differ."""
    old, new = replay.original.board, replay.variant.board
    changed_names = tuple(
        {name for name, *_ in get_character_states(old) ^ get_character_states(new)}
    )

    def render_panels(position: Position) -> Markup:
        return render_character_panels(position, position, changed_names)

    columns = [
        t'<div class="tk-column"><p><span class="tk-label">{name}</span> '
        t"<b>{format_outcome(position)}</b>"
        t"</p>{bool(changed_names) and render_panels(position)}</div>"
        for name, position in (("As played", old), ("What if", new))
    ]
    same_notice = (
        not changed_names and t'<p class="tk-quiet">Everyone is left the same in both.</p>'
    )
    return t'<div class="tk-spread">{columns}</div>{same_notice}'


def get_character_states(
    position: Position,
) -> set[tuple[str, str, tuple[int, ...], tuple[Badge, ...]]]:
    """Return each character's name, status, meter values and effects. Maximums are ignored."""
    return {
        (panel.name, panel.out, tuple(gauge.value for gauge in panel.gauges), panel.badges)
        for panel in position.panels
    }
