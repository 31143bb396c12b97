"""Filters a PlayerView down to the meters, options and board parts that a lesson shows."""

from dataclasses import replace

from kit.access.player_view import PlayerView
from kit.engine import Side
from kit.engine.position import Position
from kit.engine.questions import Decision
from kit.engine.rules import IMPROVISING
from kit.lessons.attempt import Attempt
from kit.lessons.conditions import is_quantity, parse_condition
from kit.lessons.lesson import NEXT_ACTOR_PREDICTION, Lesson


def filter_view(view: PlayerView, attempt: Attempt, *, is_frozen: bool) -> PlayerView:
    """Return `view` filtered for `attempt`. With `is_frozen`, the decision is removed."""
    decision = None if is_frozen else view.decision
    return replace(
        view,
        position=filter_position(view.position, attempt, view.sides),
        previous_position=filter_position(view.previous_position, attempt, view.sides),
        decision=decision and filter_decision(decision, attempt.lesson),
        watched=list_watched_names(attempt),
    )


def filter_position(position: Position, attempt: Attempt, sides: frozenset[Side]) -> Position:
    shown_meters, hidden = attempt.shown_meters, attempt.lesson.hide
    hands = tuple(pile for pile in position.piles if pile.spread and pile.seen_by in sides)
    position = position._replace(
        phases=() if "order" in hidden else position.phases,
        zones=() if "zones" in hidden else position.zones,
        piles=hands if "piles" in hidden else position.piles,
    )
    if not shown_meters:
        return position
    panels = tuple(
        panel._replace(gauges=tuple(gauge for gauge in panel.gauges if gauge.name in shown_meters))
        for panel in position.panels
    )
    return position._replace(panels=panels)


def filter_decision(decision: Decision, lesson: Lesson) -> Decision:
    options = [option for option in decision.options if option.rule != IMPROVISING]
    offered = [option for option in options if lesson.is_option_offered(option.id)]
    has_allowed_offer = any(not option.refusal for option in offered)
    return replace(decision, options=tuple(offered if has_allowed_offer else options))


def list_watched_names(attempt: Attempt) -> tuple[str, ...]:
    """Return the names in `lesson.watch`, or else the first character named by the task."""
    prediction = attempt.lesson.predict
    if attempt.watched_names:
        return attempt.watched_names
    if is_quantity(prediction):
        return (prediction.rpartition(":")[0].strip(),)
    goals = (
        [prediction] if prediction and prediction != NEXT_ACTOR_PREDICTION else attempt.lesson.win
    )
    return tuple(filter(None, (parse_condition(text).character for text in goals)))[:1]
