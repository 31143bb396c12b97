"""Inputs: every value that enters a fight from outside its rule code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kit.engine.bots import Bot
from kit.engine.encounter import Side
from kit.engine.overrides import Override
from kit.engine.questions import Decision, Kind

# An option id, a card id, free text, dice faces, or an override.
type Value = str | tuple[int, ...] | Override
type InputOrigin = Literal["player", "gm", "bot", "dice"]


class Key(NamedTuple):
    """Identifies the request that an input answers. It is stable when earlier inputs change."""

    round: int
    who: str
    rule: str
    use_index: int


class ReplayKey(NamedTuple):
    """Identifies the equivalent request in a replay of the fight with different inputs.

    A `Key` counts over the whole round, so removing one attack would shift its dice to the next. A
    `ReplayKey` counts within one action of one turn, and uses characters' original names.
    """

    round: int
    turn: str  # the active character's name; empty between turns
    action: int  # how many times the turn's main question has been asked
    who: str
    rule: str
    use_index: int


class RequestSignature(NamedTuple):
    """The identity and type of a request, without its display text."""

    replay_key: ReplayKey
    kind: Kind | Literal["end"]
    side: Side
    dice: tuple[int, int] | None  # (count, sides)
    original_names: tuple[tuple[str, str], ...] = ()  # the items of `State.original_names`


class Input(NamedTuple):
    """One answer. An override has the key of the request that it interrupted.

    After an input with `conceals_reactions`, the foes are asked about every reaction, even with no
    usable card. A pause then reveals nothing about their hand.
    """

    key: Key
    value: Value
    by: InputOrigin
    conceals_reactions: bool = False


@dataclass(slots=True)
class InputRequest:
    """A request for input, which `LiveTable` passes to its `InputProvider`."""

    key: Key
    kind: Kind | Literal["end"]  # "end" waits for overrides after the last event
    side: Side
    build_decision: Callable[[], Decision | None]  # builds the request's display form
    validate_value: Callable[[Value], Value]  # returns the canonical value, or raises Refused
    generate_value: Callable[[Bot], Value]  # returns the bot's choice, or the RNG's roll or draw
    dice: tuple[int, int] | None = None
    signature: RequestSignature = field(init=False)  # set by `LiveTable.read_input`


# Returns None to pause.
type InputProvider = Callable[[InputRequest], Input | None]
