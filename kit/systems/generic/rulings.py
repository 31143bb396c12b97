"""The configurable rulings: how turns are ordered."""

from typing import Literal

from pydantic import Field

from kit.engine import Rulings, define_ruling, number
from kit.engine.content.models import ExpressionText
from kit.systems.generic import rulebook as book


class GenericRulings(Rulings):
    turn_order: Literal[
        "sides", "initiative", "initiative-each-round", "alternating", "popcorn", "fast-slow"
    ] = define_ruling(
        book.TURN_ORDER,
        "Turn order",
        {
            "sides": "One whole side acts, in the order listed, and then the other.",
            "initiative": "Everyone rolls once, and acts from highest to lowest in every round.",
            "initiative-each-round": "Everyone rolls each round, and acts from highest to lowest.",
            "alternating": "The sides take turns, one character at a time, in the order listed.",
            "popcorn": "Whoever has just acted picks who is next.",
            "fast-slow": "Each picks Fast or Slow. Fast turns come first, and can do less.",
        },
    )
    first: Literal["party", "foes"] = define_ruling(
        book.TURN_ORDER,
        "Which side goes first, and wins ties",
        {"party": "The party comes first.", "foes": "The foes come first."},
    )
    initiative: ExpressionText = Field(
        "d20", title="The initiative roll", json_schema_extra={"rule": book.TURN_ORDER.id}
    )
    fast_penalty: int = number(
        book.TURN_ORDER, "What a Fast turn loses of the first meter that refills each turn", 1
    )
