"""The configurable readings and numbers of the rules."""

from typing import Literal

from kit.engine import Rulings, define_ruling, number
from kit.systems.clash import rulebook as book


class ClashRulings(Rulings):
    actions: int = number(book.ACTIONS, "Actions in a Turn", 2, least=1, most=9)
    responses: int = number(book.RESPONSE, "Responses in a Round", 1, most=9)
    difficulty: int = number(book.TESTS, "Base Difficulty", 10, least=1)
    degree_margin: int = number(book.DEGREES, "Margin for each Degree", 10, least=1)
    pools: int = number(book.HIT_POINTS, "An Adventurer’s pools", 3, least=1, most=9)
    pool_base: int = number(book.HIT_POINTS, "Hit points in a pool, before Level and Vigor", 5)

    defending: Literal["defense-only", "always-clash"] = define_ruling(
        book.DEFENDING,
        "Attacked without spending a Response",
        {
            "defense-only": "You Test your Defense, but cannot strike back.",
            "always-clash": "Every attack is a full Clash, free to a target who is neither "
            "Surprised nor Fleeing. The text lists a Clash as a Response.",
        },
    )
    initiating: Literal["free", "costs-an-action"] = define_ruling(
        book.INITIATING,
        "The cost of the Initiating action",
        {"free": "It is free.", "costs-an-action": "It uses an Action of the first Turn."},
    )
    reflex: Literal["adventurers", "opposed"] = define_ruling(
        book.INITIATIVE,
        "Who Tests Reflex",
        {
            "adventurers": "Only the Adventurers Test. The text has everyone involved Test, but "
            "gives an Adversary’s result no effect.",
            "opposed": "The quickest Adversary Tests too, and their result is the Difficulty.",
        },
    )
    initiative: Literal["once", "every-round"] = define_ruling(
        book.INITIATIVE,
        "How often Initiative is Tested",
        {"once": "Once for the whole Conflict.", "every-round": "At the start of every Round."},
    )
    delay: Literal["round", "conflict"] = define_ruling(
        book.DELAY,
        "How long a delay lasts",
        {"round": "For this Round.", "conflict": "For the rest of the Conflict."},
    )
    ties: Literal["bearer", "test-again"] = define_ruling(
        book.COMPETING,
        "A tie when competing",
        {"bearer": "The Bearer picks.", "test-again": "Those who tied Test Reflex again."},
    )
    followers: Literal["own", "shared"] = define_ruling(
        book.FOLLOWERS,
        "A Follower’s Actions and Response",
        {
            "own": "They have their own, and act straight after the one they follow. The text "
            "says only that they act together.",
            "shared": "They use whatever the one they follow leaves unspent.",
        },
    )
    surprise_attack: Literal["initiates", "comes-before"] = define_ruling(
        book.SURPRISE_ATTACK,
        "A Surprise Attack and the Initiating action",
        {
            "initiates": "Attacking or trying a Maneuver reveals you and Initiates the Conflict. "
            "Any other Surprise Action keeps you Hidden. The text says only that an attack "
            "reveals you.",
            "comes-before": "An Initiating action still follows the Surprise Attack.",
        },
    )
    surprised: Literal["until-initiative", "first-round"] = define_ruling(
        book.SURPRISED,
        "How long Surprise lasts",
        {
            "until-initiative": "Until Initiative is set.",
            "first-round": "Until the first Round ends.",
        },
    )
    morale: Literal["new-setbacks", "every-turn"] = define_ruling(
        book.MORALE,
        "When morale is Tested",
        {
            "new-setbacks": "Once, whenever there has been a new setback. The text does not say "
            "that an old setback stops calling for a Test.",
            "every-turn": "Every Turn, for as long as a setback lasts.",
        },
    )
    more_setbacks: Literal["stack", "one-disadvantage"] = define_ruling(
        book.MORALE,
        "Three or more setbacks",
        {
            "stack": "Each setback after the first is one Disadvantage.",
            "one-disadvantage": "There is one Disadvantage at most.",
        },
    )
    half: Literal["round-up", "round-down"] = define_ruling(
        book.COUNTING,
        "Half of an odd number",
        {"round-up": "Half of five is three.", "round-down": "Half of five is two."},
    )
    close_to_death: Literal["share", "bearer"] = define_ruling(
        book.COUNTING,
        "Who is close to death",
        {
            "share": "Anyone down to a set share of their hit points.",
            "bearer": "The Bearer says, whenever a hurt Adversary’s hit points have changed.",
        },
    )
    death_percent: int = number(book.COUNTING, "Close to death, in percent of hit points", 25)
