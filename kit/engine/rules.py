"""`Rule`, with its origin, and the rules that the engine itself cites."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType
from typing import Any, Literal

type Origin = Literal["book", "ruling", "house"]


@dataclass(frozen=True, slots=True)
class Rule:
    """One rule, paraphrased.

    `origin` is "book" if the game's text states it, "ruling" if it is one interpretation of
    ambiguous text, and "house" if the text does not cover it.

    >>> Rule("rage", "Rage", "A wounded fighter hits harder.").origin
    'house'
    """

    id: str
    title: str
    text: str
    origin: Origin = "house"


def index_rules_by_id(rules: Iterable[Rule]) -> dict[str, Rule]:
    """Return `rules` followed by `KIT_RULES`, keyed by id."""
    return {rule.id: rule for rule in (*rules, *KIT_RULES)}


def merge_rules(rules: Iterable[Rule], *changes: Rule) -> tuple[Rule, ...]:
    """Return `rules` with each of `changes` replacing the rule with its id, or else appended.

    >>> [rule.text for rule in merge_rules([Rule("a", "A", "Old.")], Rule("a", "A", "New."))]
    ['New.']
    """
    return tuple({rule.id: rule for rule in (*rules, *changes)}.values())


def get_cited_rule(system: Any, rule: Rule) -> Rule:
    """Return the rule with which the class of `system` replaces `rule`, or else `rule`."""
    system_type: Any = type(system)
    return _index_replacements(system_type).get(rule, rule)


def has_replaced_rules(system: Any) -> bool:
    system_type: Any = type(system)
    return bool(_index_replacements(system_type))


@lru_cache(maxsize=64)
def _index_replacements(system_type: Any) -> dict[Rule, Rule]:
    """Map each rule of a base class to the different rule with its id in `system_type`."""
    rules_by_id = index_rules_by_id(getattr(system_type, "rules", ()))
    return {
        rule: rules_by_id[rule.id]
        for base in system_type.__mro__[1:]
        for rule in vars(base).get("rules", ())
        if rules_by_id.get(rule.id, rule) != rule
    }


def collect_rules(rulebook: ModuleType) -> tuple[Rule, ...]:
    """Return every `Rule` in the module `rulebook`, in definition order."""
    return tuple(rule for rule in vars(rulebook).values() if isinstance(rule, Rule))


FIGHT = Rule("fight", "Winning", "A side wins when nobody on the other side is left in the fight.")
STALEMATE = Rule(
    "stalemate", "Stalemate", "A fight that reaches its last allowed round ends with no winner."
)
OVERRIDE = Rule("override", "GM override", "The GM may change anything whenever play pauses.")
IMPROVISING = Rule(
    "improvising",
    "Something else",
    "A character may spend an action on anything they can describe. The kit notes the words, "
    "and the GM decides what comes of it.",
)
KIT_RULES = (FIGHT, STALEMATE, IMPROVISING, OVERRIDE)
# Every input has an event. If a system logs none for a draw or a reaction, a fallback event
# cites this rule, and views omit it.
BOOKKEEPING = Rule("bookkeeping", "Bookkeeping", "The kit notes every draw and every answer.")
