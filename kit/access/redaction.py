"""Removing what some sides may not see from events, positions and steps."""

from kit.access.viewer import ALL_SIDES, Viewer
from kit.engine import Side
from kit.engine.position import Event, Face, Pile, Position
from kit.engine.rules import BOOKKEEPING
from kit.play.steps import Step

HIDDEN_FACE = Face("", "", "", ())


def is_displayed_event(event: Event) -> bool:
    return event.rule.id != BOOKKEEPING.id


def get_event_text(event: Event, sides: frozenset[Side] = ALL_SIDES) -> str:
    return event.secret[1] if event.secret and event.secret[0] in sides else event.text


def redact_position(position: Position, sides: frozenset[Side]) -> Position:
    """Return `position` with `HIDDEN_FACE` for each card that `sides` may not see."""
    if not position.piles:
        return position
    piles = [
        pile
        if pile.seen_by == "all" or pile.seen_by in sides
        else Pile(
            pile.owner, pile.name, (HIDDEN_FACE,) * len(pile.cards), pile.seen_by, pile.spread
        )
        for pile in position.piles
    ]
    return position._replace(piles=tuple(piles))


def is_step_hidden(step: Step, viewer: Viewer) -> bool:
    """Whether the step, or its other possible answers, would reveal cards that are hidden."""
    topic = step.signature
    if topic is None or step.is_override or topic.side in viewer.acting_sides:
        return False
    has_hand = any(pile.seen_by == topic.side for pile in step.events[0].board.piles)
    return topic.kind == "card" or (topic.kind == "choice" and has_hand)


def describe_step(step: Step, viewer: Viewer) -> str:
    return (
        step.events[0].text if is_step_hidden(step, viewer) else step.describe_input(name_card=True)
    )
