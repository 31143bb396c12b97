"""The configurable rulings: interpretations of ambiguous rules, and the book's numbers."""

from typing import Literal

from kit.engine import Rulings, define_ruling, number
from kit.systems.conflict_time import rulebook as book


class ConflictRulings(Rulings):
    declarations: Literal["open", "secret"] = define_ruling(
        book.DECLARE,
        "How turns are declared",
        {
            "open": "Aloud, the party first.",
            "secret": "In secret, and then revealed together.",
        },
    )
    fast_minors: int = number(book.FAST_TURN, "Minor Actions on a Fast Turn", 1, most=12)
    slow_minors: int = number(book.SLOW_TURN, "Minor Actions on a Slow Turn", 3, most=12)
    clean_margin: int = number(book.SUCCESS, "Over the Danger Class for a clean success", 3)
    critical_margin: int = number(book.SUCCESS, "Over the Danger Class for a critical", 10)
    tag_stress: int = number(book.TAG_COST, "Stress for a Spell Tag", 1)
    small_moves: Literal["slow", "any"] = define_ruling(
        book.SMALL_MOVES,
        "Which turns allow small moves",
        {"slow": "Only a Slow Turn.", "any": "A Fast Turn too."},
    )
    focus_timing: Literal["any", "after-action"] = define_ruling(
        book.FOCUS,
        "When the Focus Action comes",
        {"any": "At any point in the turn.", "after-action": "Only after the Action."},
    )
    heal_unhurt: Literal["allowed", "refused"] = define_ruling(
        book.HEAL,
        "Healing with no Stress",
        {"allowed": "You may mark a box while unhurt.", "refused": "You need Stress to Heal."},
    )
    healing_boxes: int = number(book.HEALING_METER, "Boxes on the Healing Meter", 4, least=1)
    healing_stress: int = number(book.HEALING_METER, "Stress that a full meter restores", 4)
    healing_pace: Literal["by-heal", "by-itself"] = define_ruling(
        book.ROXY,
        "How Roxy reached her fourth box",
        {
            "by-heal": "Every box takes a Heal.",
            "by-itself": "Once begun, the meter also gains a box after each turn without a Heal. "
            "This contradicts the book, where only a Focus Action marks a box.",
        },
    )
    guard_gain: int = number(book.GUARD, "Guard from a Focus Action", 1, least=1)
    guard_use: Literal["automatic", "saved"] = define_ruling(
        book.GUARD,
        "When Guard is used",
        {
            "automatic": "On the next point taken. If a hit deals Stress and Wounds, you pick.",
            "saved": "You may let Stress through, to save Guard for Wounds. This contradicts the "
            "line that has Guard take the next point.",
        },
    )
    guard_tags: Literal["paid", "absorbed"] = define_ruling(
        book.TAG_COST,
        "Guard against a Spell Tag’s Stress",
        {
            "paid": "A price is paid, so Guard does not stop it. The text has Guard take the next "
            "point of Stress, and names no exception.",
            "absorbed": "Guard stops it.",
        },
    )
    willpower_gain: int = number(book.WILLPOWER, "Willpower from a Focus Action", 1, least=1)
    willpower_roll: Literal["any", "next"] = define_ruling(
        book.WILLPOWER_ROLL,
        "Which roll Willpower helps",
        {"any": "Any roll that you pick.", "next": "Your next roll, like it or not."},
    )
    willpower_spending: Literal["before", "one", "after"] = define_ruling(
        book.WILLPOWER_ROLL,
        "Willpower on one roll",
        {
            "before": "Any number of points, before rolling.",
            "one": "One point at most, before rolling.",
            "after": "Any number of points, after seeing the dice.",
        },
    )
    boxes_afterwards: Literal["kept", "cleared"] = define_ruling(
        book.KEPT_BOXES,
        "The Healing Meter when a fight ends",
        {"kept": "It keeps its boxes.", "cleared": "It is wiped."},
    )
