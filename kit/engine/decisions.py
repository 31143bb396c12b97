"""Formatting moves for display, and validating the inputs that players type."""

from collections.abc import Sequence
from typing import Any

from kit.engine.inputs import Value
from kit.engine.model import get_matching_value, normalize_name, require_match
from kit.engine.overrides import AnySystem
from kit.engine.questions import (
    HUMAN_ONLY,
    Move,
    Option,
    Refusal,
    Refused,
    find_move,
    format_option_id,
)
from kit.engine.state import Actor, Character, State
from kit.engine.table import Card

MAX_TEXT_LENGTH = 2000  # characters


def is_allowed_for_player(move: Move) -> bool:
    """Return whether a human player may choose `move`."""
    return move[2] is None or move[2] is HUMAN_ONLY


def format_refusal(
    refusal: Refusal, state: State[Any], actor: Actor, target: object = None
) -> Refusal:
    """Return `refusal` with the placeholders in its text filled in."""
    return Refusal(refusal.rule, refusal.text.format(me=actor, target=target, state=state))


def build_option(system: AnySystem, state: State[Any], actor: Actor, move: Move) -> Option:
    action, target, refusal = move
    prefix, placeholder, _ = action.label.partition("{target")
    label, cost, verb = [
        text.format(me=actor, target=target, state=state)
        for text in (action.label, action.cost, prefix.strip() if placeholder else "")
    ]
    if refusal and refusal is not HUMAN_ONLY:
        refusal, detail = format_refusal(refusal, state, actor, target), ""
    else:
        refusal, detail = None, system.preview(state, actor, action, target)
    character = target.name if isinstance(target, Character) else ""
    return Option(
        format_option_id(move), label, action.rule, cost, detail, refusal, verb, character
    )


def validate_choice(value: Value, moves: Sequence[Move], state: State[Any], actor: Actor) -> str:
    """Return the canonical option id for `value`. Raise Refused if it is unknown or refused."""
    chosen_id = str(value)
    if (chosen_move := find_move(moves, chosen_id)) is None:
        moves_by_id = {format_option_id(move): move for move in moves}
        try:
            chosen_id = require_match(value, moves_by_id, "option")
        except ValueError as error:
            raise Refused(str(error)) from None
        chosen_move = moves_by_id[chosen_id]
    _, target, refusal = chosen_move
    if refusal and refusal is not HUMAN_ONLY:
        refusal = format_refusal(refusal, state, actor, target)
        raise Refused(refusal.text, refusal.rule)
    return chosen_id


def validate_card(value: Value, cards: Sequence[Card]) -> str:
    """Return the id of the card in `cards` that `value` names, or raise Refused."""
    ids_by_label = {
        label: card.face.id for card in cards for label in (card.face.name, card.face.id)
    }
    try:
        return get_matching_value(value, ids_by_label, "card left to draw called")
    except ValueError as error:
        raise Refused(str(error)) from None


def validate_text(value: Value) -> str:
    if len(text := normalize_name(str(value))) > MAX_TEXT_LENGTH:
        raise Refused(f"That is too long: the limit is {MAX_TEXT_LENGTH} characters.")
    return text.encode(errors="replace").decode()  # a lone surrogate cannot be saved as UTF-8
