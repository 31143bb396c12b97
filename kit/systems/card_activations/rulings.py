"""Configurable rulings. `undecided` marks a point that the text itself leaves open."""

from typing import Literal

from kit.engine import Rulings, define_ruling, number
from kit.systems.card_activations import rulebook as book


class CardRulings(Rulings):
    order: Literal["alternate", "whole-side"] = define_ruling(
        book.ACTIVATIONS,
        "Order of activations",
        {
            "alternate": "The sides alternate, one character at a time.",
            "whole-side": "Everyone on one side activates, then everyone on the other.",
        },
    )
    first: Literal["party", "foes"] = define_ruling(
        book.ACTIVATIONS,
        "Who starts each Round",
        {"party": "The party starts.", "foes": "The foes start."},
    )
    hand_size: int = number(book.REFILL, "Cards in a full Hand", 5, least=1, most=20)
    gm_refill: Literal["same", "scales"] = define_ruling(
        book.GM_HAND,
        "The size of the GM’s Hand",
        {
            "same": "The GM refills to the same size as a player.",
            "scales": "The GM holds one more card for each standing foe after the first.",
        },
    )
    empty_deck: Literal["reshuffle", "stays-empty"] = define_ruling(
        book.RESHUFFLE,
        "When a deck runs out",
        {
            "reshuffle": "The Discard pile becomes the new deck.",
            "stays-empty": "Nothing more can be drawn.",
        },
    )
    repeats: Literal["as-printed", "once"] = define_ruling(
        book.RESTRICTIONS,
        "Repeating actions and moves",
        {
            "as-printed": "Each card and weapon sets its own cost and limit; moves have no limit.",
            "once": "Each Skill, attack and move can be used once in an activation.",
        },
        undecided=True,
    )
    burn_when: Literal["any-time", "first"] = define_ruling(
        book.BURN,
        "When in your activation you may Burn",
        {
            "any-time": "Before or between any of your actions. The text speaks only of Burning "
            "ahead of other actions.",
            "first": "Only before your first action.",
        },
    )
    burns_reset: Literal["round-end", "next-activation"] = define_ruling(
        book.RESET,
        "When Burns run out",
        {
            "round-end": "As the Round closes, ahead of the next refill.",
            "next-activation": "As their owner next activates; for the GM, as any foe does.",
        },
    )
    reaction_window: Literal["before", "after"] = define_ruling(
        book.REACTIONS,
        "When you react",
        {
            "before": "Before the Hit lands or the Challenge is rolled.",
            "after": "After the Hit lands, if you still stand, or after the Challenge’s roll. "
            "Damage that you block is given back.",
        },
        undecided=True,
    )
    own_timing: Literal["any-card", "reactions-only"] = define_ruling(
        book.OWN_TIMING,
        "Which cards break the default timing",
        {
            "any-card": "Any card that states its own timing.",
            "reactions-only": "Only cards of the Reaction kind, which is stricter than the text. "
            "Class Skills and Level cards with their own timing cannot be Played.",
        },
        undecided=True,
    )
    pay_off_turn: Literal["if-permitted", "always", "never"] = define_ruling(
        book.PAYING_OFF_TURN,
        "Paying outside your activation",
        {
            "if-permitted": "Only if the card being paid for permits it.",
            "always": "For any card that you may use then.",
            "never": "Never, whatever the card says.",
        },
        undecided=True,
    )
    granted_burns_exhaust: Literal["if-stated", "always"] = define_ruling(
        book.GRANTED_BURN,
        "Whether granted Burns Exhaust",
        {
            "if-stated": "Only if the ability that grants the Burn says so.",
            "always": "Always. The text warns against making this automatic.",
        },
        undecided=True,
    )
    granted_burns_limit: Literal["none", "one-a-round"] = define_ruling(
        book.GRANTED_BURN,
        "A limit on granted Burns",
        {
            "none": "As many as your abilities grant.",
            "one-a-round": "One in each Round, whatever your abilities grant.",
        },
        undecided=True,
    )
    parting_blows: Literal["one", "each-enemy"] = define_ruling(
        book.PARTING_BLOWS,
        "How many Hits Parting Blows makes",
        {
            "one": "One, however many enemies are Engaged.",
            "each-enemy": "One for each Engaged enemy, though the text speaks of a single Hit.",
        },
    )
    parting_damage: int = number(book.PARTING_DAMAGE, "Damage of Parting Blows", 4)
    safe_when_forced: Literal["if-stated", "always"] = define_ruling(
        book.SAFELY,
        "Safely Disengage against forced movement",
        {
            "if-stated": "Only a card that says so prevents Parting Blows on a forced move.",
            "always": "Safely Disengage can also be Played in answer to a forced move.",
        },
    )
    freeform_timing: Literal["relaxed", "spotlight"] = define_ruling(
        book.FREEFORM,
        "Timing in a freeform scene",
        {
            "relaxed": "You may Burn, Discard and pay whenever something happens to you.",
            "spotlight": "The spotlight is an activation, and the usual timing holds.",
        },
        undecided=True,
    )
