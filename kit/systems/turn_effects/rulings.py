"""Configurable rulings and numeric parameters."""

from typing import Literal

from kit.engine import Rulings, define_ruling, number
from kit.systems.turn_effects import rulebook as book


class TurnEffectsRulings(Rulings):
    initiative: Literal["fixed", "rolled"] = define_ruling(
        book.ROUNDS,
        "The order in each round",
        {
            "fixed": "Every round follows the same order.",
            "rolled": "Each round, everyone rolls a d6 and adds their Initiative score.",
        },
    )
    action_points: Literal["refill", "carry-over"] = define_ruling(
        book.REFILL,
        "Unspent Action Points",
        {
            "refill": "They are lost, and you refill at the start of your Turn.",
            "carry-over": "You keep them, and gain a full set more at the start of your Turn.",
        },
    )
    out_of_resources: Literal["asked", "passes"] = define_ruling(
        book.OUT_OF_RESOURCES,
        "When you can take no Action",
        {
            "asked": "You are asked to pass. The text says only that you pass.",
            "passes": "You pass at once.",
        },
    )
    overflow: Literal["health", "lost"] = define_ruling(
        book.OVERFLOW,
        "Damage beyond Barrier",
        {
            "health": "It reaches your Health.",
            "lost": "It is lost, so even 1 Barrier stops a whole hit.",
        },
    )
    barrier_ceiling: Literal["maximum", "none"] = define_ruling(
        book.CEILING,
        "How high Barrier goes",
        {"maximum": "Up to each character’s maximum.", "none": "It has no maximum."},
    )
    ap_damage: Literal["barrier", "bypass"] = define_ruling(
        book.AP_DAMAGE,
        "A.P. Damage and Barrier",
        {
            "barrier": "Barrier takes it, as in the book’s example.",
            "bypass": "It goes straight to Health. This contradicts the book’s example.",
        },
    )
    instances: Literal["together", "one-by-one"] = define_ruling(
        book.INSTANCES,
        "Several instances of an effect",
        {
            "together": "They happen together, as one effect.",
            "one-by-one": "Each happens by itself, and other effects can come between them.",
        },
    )
    order: Literal["player", "harmful-first"] = define_ruling(
        book.ORDER,
        "Who orders effects",
        {
            "player": "The Active Player, freely.",
            "harmful-first": "Harmful effects come first. This contradicts the book’s example.",
        },
    )

    brace_barrier: int = number(book.BRACE, "Barrier from the Brace", 5)
    bleeding_damage: int = number(book.INSTANCES, "A.P. Damage for each instance of Bleeding", 1)
    turn_seconds: int = number(
        book.LENGTH, "Seconds that a Turn adds to the clock", 6, least=1, most=3600
    )
    strike_cost: int = number(book.STRIKE, "Action Points to Strike", 2, least=1)
    afflict_cost: int = number(book.AFFLICT, "Action Points to Afflict", 1, least=1)
    shield_barrier: int = number(book.SHIELD, "Barrier from Shield", 2, least=1)
    treat_instances: int = number(book.TREAT, "Instances that Treat removes", 2, least=1)
