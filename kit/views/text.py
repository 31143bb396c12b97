"""Plain-text views. The output is deterministic."""

from kit.access.player_view import PlayerView
from kit.access.redaction import HIDDEN_FACE
from kit.engine.position import CharacterSnapshot, Position
from kit.views.characters import format_status
from kit.views.controls import format_wait_message


def format_turn_order(position: Position) -> str:
    phases = [f"{phase.name}: {', '.join(phase.names)}" for phase in position.phases if phase.names]
    return " | ".join([f"Round {position.round}", *phases])


def format_character(panel: CharacterSnapshot, position: Position) -> str:
    readings = [
        f"{gauge.name} {gauge.value_text}"
        for gauge in panel.gauges
        if gauge.value or not (gauge.hide_empty or gauge.budget or gauge.maximum == 0)
    ]
    readings += [f"{badge.name} ×{badge.stacks}" for badge in panel.badges]
    zone = position.zones[panel.zone] if position.zones else ""
    state = ", ".join(filter(None, (format_status(panel, position), zone)))
    return f"{panel.name}{state and f' ({state})'}: {', '.join(readings)}"


def format_character_area(view: PlayerView, name_filter: tuple[str, ...] = ()) -> str:
    position = view.position
    lines = [
        format_character(panel, position)
        for panel in position.panels
        if not name_filter or panel.name in name_filter
    ]
    for pile in position.piles:
        if pile.spread and pile.cards and (not name_filter or pile.owner in name_filter):
            names = ", ".join(face.name for face in pile.cards)
            contents = names if pile.cards[0] is not HIDDEN_FACE else f"{len(pile.cards)} hidden"
            lines.append(f"{pile.owner}’s {pile.name}: {contents}")
    return "\n".join(lines)


def format_decision(view: PlayerView) -> str:
    if (decision := view.decision) is None:
        return format_wait_message(view)
    options = [
        f"  {option.id}: {option.label}"
        + (f" (refused: {option.refusal})" if option.refusal else "")
        for option in decision.options
    ]
    return "\n".join([decision.prompt, *filter(None, [decision.recorded_answer]), *options])


def format_log(view: PlayerView) -> str:
    return "\n".join(f"{event.text} [{event.rule.title}]" for event in view.events[::-1])
