"""How far one side is ahead, by who is standing and how hurt they are."""

from collections.abc import Iterable
from typing import Any

from kit.engine import Side, State, System
from kit.engine.position import Position
from kit.engine.vitality import Vitality, get_vitality, is_vital_meter, sum_vitality


def sum_margin(standing: Iterable[tuple[Side, Vitality]], side: Side) -> float:
    """Return the strength of `side` minus its enemies'. Each character adds from 0.5 to 1."""
    return sum(
        (1 if own_side == side else -1) * (0.5 + remaining / total / 2 if total else 1)
        for own_side, (remaining, total) in standing
    )


def compute_state_margin(system: System[Any, Any], state: State[Any], side: Side) -> float:
    standing = (character for character in state.characters if not character.out)
    return sum_margin(((item.side, get_vitality(system, item)) for item in standing), side)


def compute_position_margin(position: Position, side: Side) -> float:
    standing = []
    for panel in position.panels:
        if not panel.out:
            meters = filter(is_vital_meter, panel.gauges)
            readings = [(meter.tone, meter.value, meter.maximum) for meter in meters]
            standing.append((panel.side, sum_vitality(readings)))
    return sum_margin(standing, side)
