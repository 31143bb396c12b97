"""The configurable rulings."""

from typing import Literal

from kit.engine import Rulings, define_ruling
from kit.systems.alternating import rulebook as book


class AlternatingRulings(Rulings):
    first: Literal["party", "foes"] = define_ruling(
        book.TURNS,
        "Who starts each round",
        {"party": "The party goes first.", "foes": "The foes go first."},
    )
