"""Resolve bot names and functions to the bot of each side."""

from collections.abc import Callable, Mapping
from typing import Any

from kit.bots.inherited import get_named_bot
from kit.engine import SIDES, Bot, Choice, Move, Side, System, canonicalize_keys, require_match
from kit.engine.questions import format_option_id

# A bundled bot's name, or a function that returns a move, an option's id, or None to defer to
# the tactical bot.
type BotSpec = str | Callable[[Choice[Any, Any]], Move | str | None]
type Bots = Mapping[Any, BotSpec | None] | BotSpec | None  # by side, or one for both

CUSTOM_BOT_NAME = "custom"  # the name of any bot that is a function


def resolve_bots(system: System[Any, Any], bots: Bots) -> dict[Side, Bot]:
    """Return the bot of each side that has one. A single spec applies to both sides."""
    return {side: resolve_bot(system, spec) for side, spec in normalize_bot_specs(bots).items()}


def get_bot_names(system: System[Any, Any], bots: Bots) -> dict[Side, str]:
    return {
        side: CUSTOM_BOT_NAME if callable(spec) else require_match(spec, system.bots, "bot")
        for side, spec in normalize_bot_specs(bots).items()
    }


def normalize_bot_specs(bots: Bots) -> dict[Side, BotSpec]:
    """Return `bots` as a spec for each side that has one."""
    if bots is None:
        return {}
    specs = (
        canonicalize_keys(dict(bots), SIDES, "side")
        if isinstance(bots, Mapping)
        else dict.fromkeys(SIDES, bots)
    )
    return {side: spec for side in SIDES if (spec := specs.get(side)) is not None}


def resolve_bot(system: System[Any, Any], spec: BotSpec) -> Bot:
    """Return the bot that `spec` names or, for a function, a wrapper that validates its moves."""
    if not callable(spec):
        return get_named_bot(system, spec)
    default_bot = get_named_bot(system, "tactical")

    def choose_validated_move(choice: Choice[Any, Any]) -> Move:
        answer = spec(choice)
        if answer is None:
            return default_bot(choice)
        move = choice.first(answer) if isinstance(answer, str) else answer
        if move is None or move not in choice.moves:
            allowed = ", ".join(map(format_option_id, choice.moves))
            raise ValueError(
                f"A bot chose {answer!r} for {choice.me}, who may only: {allowed}. "
                "To take an option only when it is on offer, use choice.first(...) or kit.habit."
            )
        return move

    return choose_validated_move
