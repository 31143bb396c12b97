"""The condition language for goals, such as "Roxy: Stress <= 2" or "party wins"."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from kit.engine import normalize_key
from kit.engine.model import find_match, get_matching_value
from kit.engine.position import CharacterSnapshot, Event, Position

COMPARISON_OPERATORS: dict[str, tuple[Callable[[int, int], bool], str]] = {
    "=": (operator.eq, "{}"),
    "==": (operator.eq, "{}"),
    "<=": (operator.le, "{} or less"),
    ">=": (operator.ge, "{} or more"),
    "<": (operator.lt, "less than {}"),
    ">": (operator.gt, "more than {}"),
}
SYNTAX_EXAMPLES = (
    "“Roxy: Stress <= 2”, “round > 6”, “rule heal”, “party wins”, “Wolf is down”, "
    "“Vi is in Engaged”, “Kit has acted” or “Kit acts before Wolf”"
)


class AttemptTrace(NamedTuple):
    """The events since the start of an attempt, and the resulting position."""

    events: Sequence[Event]
    position: Position

    def get_panel(self, character: str) -> CharacterSnapshot:
        panels = {panel.name: panel for panel in self.position.panels}
        return get_matching_value(character, panels, "character")

    def list_actors(self) -> list[str]:
        """Return the active character at each event, in order, including repeats."""
        return [event.board.active for event in self.events if event.board.active]

    def get_maximum(self, quantity: str) -> int | None:
        """Return the maximum of `quantity`, or None unless it is a meter with a maximum."""
        character, _, attribute = map(normalize_key, quantity.rpartition(":"))
        gauges = [
            gauge
            for panel in self.position.panels
            if normalize_key(panel.name) == character
            for gauge in panel.gauges
        ]
        return next(
            (gauge.maximum for gauge in gauges if normalize_key(gauge.name) == attribute), None
        )

    def get_quantity(self, quantity: str) -> int:
        """Evaluate `quantity`: the round, a rule's event count, or a meter, pile or effect."""
        if normalize_key(quantity) == "round":
            return self.position.round
        if quantity.startswith("rule "):
            return sum(event.rule.id == normalize_key(quantity[5:]) for event in self.events)
        character, _, attribute = quantity.rpartition(":")
        counts = {
            pile.name: len(pile.cards)
            for pile in self.position.piles
            if normalize_key(pile.owner) == normalize_key(character)
        }
        if not find_match(attribute, counts):
            panel = self.get_panel(character)
            if attribute.strip().startswith("+"):  # an effect; 0 if absent
                return sum(
                    badge.stacks
                    for badge in panel.badges
                    if normalize_key(badge.name) == normalize_key(attribute.strip()[1:])
                )
            counts |= {gauge.name: gauge.value for gauge in panel.gauges}
        return get_matching_value(attribute, counts, "meter")


@dataclass(frozen=True, slots=True)
class Condition:
    """A predicate over a trace. `format_failure` explains why it is false, or returns ""."""

    is_met: Callable[[AttemptTrace], bool]
    format_failure: Callable[[AttemptTrace], str] = lambda trace: ""
    character: str = ""
    quantity: str = ""  # the left operand of a comparison
    status: str = ""  # the expected status of `character`


def is_quantity(text: str) -> bool:
    return bool(re.fullmatch(r"round|[^<=>]+:[^<=>]+", text))


@lru_cache(maxsize=1024)
def parse_condition(text: str) -> Condition:
    """Parse `text`. Raise ValueError if it matches no condition syntax.

    >>> parse_condition("Roxy: Stress <= 2").character
    'Roxy'
    """
    if match := re.fullmatch(r"not (.+)", text):
        operand = parse_condition(match[1])
        return replace(
            operand, is_met=lambda trace: not operand.is_met(trace), format_failure=lambda trace: ""
        )
    if match := re.fullmatch(r"(round|rule [\w-]+|.+:.+?) *([<>=]=?) *(\d{1,4})", text):
        return _build_comparison(match[1], match[2], int(match[3]))
    if re.fullmatch(r"rule [\w-]+", text):
        return _build_comparison(text, ">=", 1)
    if match := re.fullmatch(r"(party|foes) wins?", text):
        side = match[1]
        return Condition(lambda trace: trace.position.winner == side)
    if match := re.fullmatch(r"(.+) acts before (.+)", text):
        return _build_order_condition(match[1], match[2])
    if match := re.fullmatch(r"(.+) has acted", text):
        return _build_acted_condition(match[1])
    if match := re.fullmatch(r"(.+) is in (.+)", text):
        return _build_zone_condition(match[1], match[2])
    if match := re.fullmatch(r"(.+) is (\w+)", text):
        return _build_status_condition(match[1], match[2])
    raise ValueError(f"Cannot read “{text}”. Write it like {SYNTAX_EXAMPLES}.")


def _build_comparison(quantity: str, symbol: str, target: int) -> Condition:
    compare, template = COMPARISON_OPERATORS[symbol]
    character, _, attribute = (part.strip(" +") for part in quantity.rpartition(":"))

    def format_failure(trace: AttemptTrace) -> str:
        actual = trace.get_quantity(quantity)
        message = f"{character}’s {attribute}: {actual}. The goal was {template.format(target)}."
        return message if character else ""

    return Condition(
        lambda trace: compare(trace.get_quantity(quantity), target),
        format_failure,
        character,
        quantity,
    )


def _build_acted_condition(character: str) -> Condition:
    def is_met(trace: AttemptTrace) -> bool:
        name = trace.get_panel(character).name
        return name != trace.position.active and name in (
            *trace.position.acted,
            *trace.list_actors(),
        )

    return Condition(is_met, character=character)


def _build_order_condition(first: str, second: str) -> Condition:
    def is_met(trace: AttemptTrace) -> bool:
        names = trace.get_panel(first).name, trace.get_panel(second).name
        return next((name for name in trace.list_actors() if name in names), None) == names[0]

    return Condition(is_met, lambda trace: f"{first} did not act before {second}.")


def _build_zone_condition(character: str, zone: str) -> Condition:
    def get_zone(trace: AttemptTrace) -> str:
        return trace.position.zones[trace.get_panel(character).zone]

    def is_met(trace: AttemptTrace) -> bool:
        zones = {name.partition(" (")[0]: name for name in trace.position.zones}
        return get_zone(trace) == get_matching_value(zone, zones, "zone")

    return Condition(
        is_met, lambda trace: f"{character} ended up here: {get_zone(trace)}.", character
    )


def _build_status_condition(character: str, expected: str) -> Condition:
    """`expected` is "acting", "standing", "out", or an elimination status such as "down"."""

    def is_met(trace: AttemptTrace) -> bool:
        panel = trace.get_panel(character)
        is_acting = panel.name == trace.position.active
        states = {"acting": is_acting, "standing": not panel.out, "out": bool(panel.out)}
        return states.get(expected, panel.out == expected)

    def format_failure(trace: AttemptTrace) -> str:
        out = trace.get_panel(character).out
        return "" if expected == "acting" else f"{character} is {out or 'still in the fight'}."

    return Condition(is_met, format_failure, character, status=expected)
