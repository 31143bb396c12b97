"""The configurable rulings: interpretations of ambiguous rules, and the numbers."""

from typing import Literal

from kit.engine import Rulings, define_ruling, number
from kit.systems.action_points import rulebook as book

MAX_AP = 20


class ActionPointsRulings(Rulings):
    # The book's numbers
    ap: int = number(book.RESET, "AP a round", 3, least=1, most=MAX_AP)
    cost: int = number(book.ACTIONS, "AP for an action or reaction", 1, least=1, most=MAX_AP)
    seconds: int = number(book.ROUND, "Seconds in a round", 3, least=1)

    # Interpretations of ambiguous rules
    allowance: Literal["by-character", "same"] = define_ruling(
        book.RESET,
        "Who gets 3 AP",
        {
            "by-character": "Everyone, NPCs too, unless their sheet gives another number.",
            "same": "Everyone, whatever their sheet says. The text says only most characters.",
        },
    )
    consequence_order: Literal["affected", "gm"] = define_ruling(
        book.CONSEQUENCES,
        "Who orders consequences",
        {"affected": "Whoever has them.", "gm": "The GM."},
    )
    old_defense: Literal["last-round", "none"] = define_ruling(
        book.OLD_DEFENSE,
        "Defense while consequences resolve",
        {
            "last-round": "Last round’s Defense and Willpower stand.",
            "none": "Both are 0 until the new test.",
        },
    )
    enemy_tests: Literal["group", "all", "each"] = define_ruling(
        book.ENEMY_TESTS,
        "Enemy Defense tests",
        {
            "group": "One test for each group. The text leaves the choice to the GM.",
            "all": "One test for all enemies.",
            "each": "One test for each enemy.",
        },
    )
    surprised_npcs: Literal["stunned", "last"] = define_ruling(
        book.SURPRISE,
        "Surprised NPCs",
        {
            "stunned": "They are only Stunned.",
            "last": "They also act last in the first round, which the text does not say.",
        },
    )
    stunned_lasts: Literal["one-round", "until-treated"] = define_ruling(
        book.STUNNED,
        "How long Stunned lasts",
        {
            "one-round": "It costs AP for one round.",
            "until-treated": "It costs AP every round until it is treated.",
        },
    )
    own_turn_reactions: Literal["no", "yes"] = define_ruling(
        book.OWN_TURN,
        "Reactions on your own turn",
        {
            "no": "Not allowed.",
            "yes": "Allowed, though the text puts reactions in other parts of the round.",
        },
    )
    after_slow: Literal["allowed", "closed"] = define_ruling(
        book.AFTER_SLOW,
        "Reactions after a Slow Turn",
        {
            "allowed": "Leftover AP can still pay for them.",
            "closed": "A Slow Turn ends your spending for the round, so only free ones remain.",
        },
    )

    # House numbers
    defense_die: int = number(book.DEFENSE_ROLL, "Sides of the Defense die", 6, least=2)
    dodge_die: int = number(book.DODGE, "Sides of the Dodge and Resist die", 6, least=2)
    strong_hit: int = number(book.STRONG_HIT, "Margin for a strong hit", 4)
    rally: int = number(book.RALLY, "Total needed to rally", 12, least=1)
    potion: int = number(book.POTION, "Health from a potion", 4, least=1)
