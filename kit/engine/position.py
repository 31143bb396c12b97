"""System-independent snapshots of a fight: all the data that views and records use."""

from typing import Literal, NamedTuple

from kit.engine.encounter import Side
from kit.engine.meters import Look, Tone
from kit.engine.rules import Rule
from kit.engine.state import Winner

type SeenBy = Side | Literal["all", "nobody"]


class MeterSnapshot(NamedTuple):
    """A meter's value, maximum and display style."""

    name: str
    value: int
    maximum: int | None
    look: Look
    tone: Tone
    budget: bool
    hide_empty: bool

    @property
    def value_text(self) -> str:
        """The value as text, such as "3/10". A budget above its cap omits the maximum."""
        return (
            str(self.value)
            if self.maximum is None or self.value > self.maximum
            else f"{self.value}/{self.maximum}"
        )


class Badge(NamedTuple):
    """An effect or other condition displayed on a character."""

    name: str
    stacks: int = 1
    timing: str = ""
    summary: str = ""
    harmful: bool = False


class CharacterSnapshot(NamedTuple):
    """The displayed state of one character."""

    name: str
    side: Side
    out: str
    note: str
    zone: int
    gauges: tuple[MeterSnapshot, ...]
    badges: tuple[Badge, ...]


class Phase(NamedTuple):
    """A part of the round, with the names of the characters who act in it."""

    name: str
    names: tuple[str, ...]
    now: bool


class Face(NamedTuple):
    """A card's printed content: one line per use, such as ("Burn", "+1 Agility")."""

    id: str
    name: str
    kind: str
    lines: tuple[tuple[str, str], ...]


class Pile(NamedTuple):
    """A list of cards. If `spread`, each face is displayed; otherwise only the count is."""

    owner: str
    name: str
    cards: tuple[Face, ...]
    seen_by: SeenBy
    spread: bool


class Position(NamedTuple):
    """A snapshot of the whole fight."""

    round: int
    clock: str
    phases: tuple[Phase, ...]
    active: str | None
    acted: tuple[str, ...]
    panels: tuple[CharacterSnapshot, ...]
    zones: tuple[str, ...]
    piles: tuple[Pile, ...]
    winner: Winner | None


class Event(NamedTuple):
    """A log entry: its text, the rule that it cites, and the position after it."""

    text: str
    rule: Rule
    board: Position
    secret: tuple[Side, str] | None = None  # a side, and the text that it reads instead

    def __repr__(self) -> str:
        return f"<{self.text} [{self.rule.title}, {self.rule.origin}]>"
