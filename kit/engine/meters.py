"""Meters: the numeric values that a character tracks, including budgets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

type Look = Literal["pips", "boxes", "tokens", "beads", "bar", "shield", "number"]
type Tone = Literal["harm", "danger", "life", "guard", "plain"]


@dataclass(frozen=True, slots=True, eq=False)
class Meter:
    """An integer field of a character, from 0 to its cap, and its display style.

    >>> Meter("Rage", "rage", "pips", "harm", cap=lambda character: 3).name
    'Rage'
    """

    name: str
    field: str
    look: Look = "tokens"  # a "shield" is drawn over the "bar" that it protects
    tone: Tone = "plain"
    cap: Callable[[Any], int | None] | None = None
    budget: bool = False  # spent to act; a character's budgets share one row
    hide_empty: bool = False
    carries_over: bool = True  # into the next fight; a budget never does
    get_owner: Callable[[Any], Any] | None = None  # the character whose value is used, if shared

    def get_maximum(self, character: Any) -> int | None:
        return self.cap(character) if self.cap else None

    def set_value(self, character: Any, value: int) -> int:
        """Clamp `value` to the meter's bounds, assign it, and return the assigned value.

        A budget that an override raised above its cap can decrease, and is not clamped to the cap.
        """
        if value < 0:
            value = 0
        elif self.cap and (maximum := self.cap(character)) is not None and value > maximum:
            value = (
                max(maximum, min(value, getattr(character, self.field))) if self.budget else maximum
            )
        setattr(character, self.field, value)
        return value
