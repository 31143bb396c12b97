"""How far a character is from going down, derived from the `look` and `tone` of their meters."""

from collections.abc import Iterable
from typing import Any

from kit.engine.meters import Meter
from kit.engine.position import MeterSnapshot
from kit.engine.state import Character
from kit.engine.system import System

HARM_TONES = frozenset({"harm", "danger"})

type Vitality = tuple[int, int]  # (points remaining, points when unhurt)


def is_vital_meter(meter: Meter | MeterSnapshot) -> bool:
    return meter.tone in HARM_TONES or (meter.tone, meter.look) == ("life", "bar")


def sum_vitality(readings: Iterable[tuple[str, int, int | None]]) -> Vitality:
    """Return the total of vital meters, each given as (tone, value, maximum)."""
    remaining = total = 0
    for tone, value, maximum in readings:
        if maximum:
            remaining += maximum - value if tone in HARM_TONES else value
            total += maximum
    return remaining, total


def get_vitality(system: System[Any, Any], character: Character) -> Vitality:
    return sum_vitality(
        (meter.tone, getattr(character, meter.field), meter.get_maximum(character))
        for meter in system.meters
        if is_vital_meter(meter)
    )
