"""Bots: functions that map a `Choice` to one of its moves."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from kit.engine.meters import Meter
from kit.engine.model import get_matching_value, normalize_key
from kit.engine.questions import Move, Question, format_option_id
from kit.engine.rng import Stream

_normalize_key_cached = lru_cache(maxsize=4096)(normalize_key)


class Choice[S = Any, A = Any]:
    """A bot's input. The bot must not mutate it, or read anything hidden from its side."""

    __slots__ = (
        "_batch_offset",
        "_stream",
        "_table",
        "_use_index",
        "me",
        "moves",
        "question",
        "state",
    )

    state: S
    me: A  # a character, or a side as a whole
    question: Question
    moves: list[Move]  # the allowed moves, each (action, target, None)
    _stream: Stream
    _use_index: int
    _batch_offset: int

    def __init__(self, table: Any) -> None:
        self._table = table

    @property
    def system(self) -> Any:
        return self._table.system

    def any(self, moves: list[Move] | None = None) -> Move:
        """Return one of `moves` (default: `self.moves`), selected by the fight's keyed RNG."""
        moves = moves or self.moves
        try:
            batch_values = self._stream.draws[self._use_index][0]
        except IndexError:
            batch_values = self._stream.get_draws(self._use_index)[0]
        return moves[batch_values[self._batch_offset] * len(moves) >> 32]

    def first(self, *option_ids: str) -> Move | None:
        """Return the allowed move for the earliest of `option_ids`, or None.

        An id without a target matches any target: `attack` matches `attack:Wolf`.
        """
        for expected_id in option_ids:
            for move in self.moves:
                if matches_option_id(move, expected_id):
                    return move
        return None

    def get_meter(self, name: str) -> Meter:
        """Return the system's meter called `name`. Raise ValueError if there is none."""
        return _find_meter(self.system.meters, name)


def matches_option_id(move: Move, expected_id: str) -> bool:
    """Return whether `move` has `expected_id`, ignoring the target if that id has none."""
    return _normalize_key_cached(
        format_option_id(move) if ":" in expected_id else move[0].id
    ) == _normalize_key_cached(expected_id)


@lru_cache(maxsize=256)
def _find_meter(meters: tuple[Meter, ...], name: str) -> Meter:
    meters_by_name = {meter.name: meter for meter in meters}
    return get_matching_value(name, meters_by_name, "meter")


type Bot = Callable[[Choice[Any, Any]], Move]

random: Bot = Choice.any
