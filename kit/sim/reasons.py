"""The sentence that explains the coach's suggestion: what the move does, then how it compares."""

import re
from collections.abc import Iterator
from contextlib import suppress
from inspect import getmodule
from typing import Any

from kit.engine import Choice, Move
from kit.engine.questions import Decision, Option, find_move
from kit.engine.state import Character
from kit.engine.vitality import get_vitality
from kit.sim.estimates import estimate_paired_difference
from kit.sim.racing import MIN_ROLLOUTS, Race

MAX_REASON_LENGTH = 130  # characters
MAX_EQUIVALENT_DIFFERENCE = 0.05  # in observed win rate, for "wins about as often"


def build_reason(race: Race, choice: Choice[Any, Any], suggestion: str) -> str:
    """Return the most informative sentence that fits in `MAX_REASON_LENGTH`, or the shortest.

    `choice` must come from `DecisionPoint.sample_choice`, so that it holds nothing hidden.
    """
    move = find_move(choice.moves, suggestion)
    assert move
    comparisons = list_comparisons(race, suggestion)
    sentences = [
        f"{clause[0].upper()}{clause[1:]}{comparison and '; '}{comparison}."
        for clause in iter_clauses(
            choice, move, race.point.options[suggestion], race.point.decision
        )
        for comparison in comparisons
    ]
    fitting = (sentence for sentence in sentences if len(sentence) <= MAX_REASON_LENGTH)
    return next(fitting, min(sentences, key=len))


def iter_clauses(
    choice: Choice[Any, Any], move: Move, option: Option, decision: Decision
) -> Iterator[str]:
    """Yield descriptions of `move`, most informative first."""
    detail = re.sub(r" · |\. ", ", ", option.detail).rstrip(".")
    cost = "" if option.cost == "Free" else option.cost
    if len(choice.moves) == 1 and not cost and move[1] is None:
        yield from iter_forced_move_clauses(decision)
    target_clause = describe_target(choice, move)
    if system_clause := format_system_clause(choice, move, detail):
        if target_clause and str(move[1]) not in system_clause:
            yield f"{target_clause}, and {system_clause}"
        yield system_clause
    if target_clause:
        yield f"{target_clause} ({detail})" if detail else target_clause
    if detail:
        yield f"it costs {cost} ({detail})" if cost else f"what to expect: {detail}"
    if rule_sentence := get_first_sentence(option.rule.text):
        yield rule_sentence
    yield f"the rule “{option.rule.title}” allows it{cost and ' for '}{cost}"


def iter_forced_move_clauses(decision: Decision) -> Iterator[str]:
    """Yield descriptions of the only move, with and without the first other option's refusal."""
    refusals = [option.refusal.text for option in decision.options if option.refusal]
    can_improvise = len(decision.options) - len(refusals) > 1
    clause = f"it is the only {'ready-made ' * can_improvise}move allowed now"
    if refusals:
        yield f"{clause} ({get_first_sentence(refusals[0])})"
    yield clause


def get_first_sentence(text: str) -> str:
    """Return the first sentence of `text`, without its final punctuation."""
    return re.split(r"(?<=[.!?])\s", text.strip())[0].rstrip(".!?")


def format_system_clause(choice: Choice[Any, Any], move: Move, detail: str) -> str:
    """Return the clause from the optional `explain_move` in the tactical bot's module, or "".

    The clause is "" if the function fails, as it may on a variant's move, or if it needs a part of
    the preview that is missing.
    """
    explain_move = getattr(getmodule(choice.system.bots.get("tactical")), "explain_move", None)
    fields = {"me": choice.me, "target": move[1], "state": choice.state}
    if detail:
        fields["detail"] = detail
    if odds := re.search(r"(under |over )?[\d.]+%", detail):
        fields["odds"] = odds[0]
    with suppress(Exception):
        return str(explain_move(choice, move, detail).format_map(fields)) if explain_move else ""
    return ""


def describe_target(choice: Choice[Any, Any], move: Move) -> str:
    """Return a clause if `move` targets the enemy with the strictly lowest vitality, or ""."""
    points_by_target = {
        target: get_vitality(choice.system, target)[0]
        for action, target, _ in choice.moves
        if action is move[0] and isinstance(target, Character) and target.side != choice.me.side
    }
    if not isinstance(move[1], Character) or move[1] not in points_by_target:
        return ""
    points = points_by_target.pop(move[1])
    is_weakest = points_by_target and points < min(points_by_target.values())
    return f"{move[1]} is the closest to going down" if is_weakest else ""


def list_comparisons(race: Race, suggestion: str) -> list[str]:
    """Return wordings of what the rollouts showed, longest first. [""] means nothing to report."""
    if race.rollout_count < MIN_ROLLOUTS or len(race.wins) == 1:
        return [""]
    options, wins = race.point.options, race.wins[suggestion]
    rivals = [option for option in race.list_contenders() if option != suggestion]
    if race.incumbent and race.incumbent != suggestion:
        return list_win_rate_comparisons(race, suggestion, race.incumbent)
    if not rivals:
        others = [option for option in options if option != suggestion]
        runner_up = max(others, key=lambda option: len(race.wins[option]))
        return list_win_rate_comparisons(race, suggestion, runner_up)
    equivalents = [
        option
        for option in rivals
        if estimate_paired_difference(wins, race.wins[option]).value <= MAX_EQUIVALENT_DIFFERENCE
    ]
    # No rival is named, since the preceding clause may argue against it.
    if len(equivalents) > 1:
        return ["other moves win about as often"]
    return [f"another move {'wins about' if equivalents else 'may win'} as often"]


def list_win_rate_comparisons(race: Race, suggestion: str, other: str) -> list[str]:
    """Compare the win rates over the rollouts that both options played, if they clearly differ."""
    if not race.has_clearly_more_wins(suggestion, other):
        return [""]
    count = len(race.wins[other])
    rate, other_rate = (
        race.wins[option][:count].count(1) / count for option in (suggestion, other)
    )
    label = race.point.options[other].label
    return [
        f"it won {rate:.0%} of trial fights, “{label}” {other_rate:.0%}",
        "it won more trial fights",
    ]
