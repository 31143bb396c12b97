"""A tactical bot in a variant, which may offer actions that the bot does not know."""

from functools import lru_cache
from typing import Any

from kit.engine import Bot, Choice, Move, System
from kit.engine.actions import iter_system_actions
from kit.engine.model import get_matching_value


class InheritedBot:
    """Chooses an added action as often as the random bot would, and otherwise calls `bot`."""

    def __init__(self, bot: Bot, known_action_ids: set[str]) -> None:
        self.bot, self.known_action_ids = bot, known_action_ids
        # A bundled bot may fail on a variant's questions. An error in a user's bot propagates.
        is_bundled = getattr(bot, "__module__", "").startswith("kit.")
        self.ignored_errors = (Exception,) if is_bundled else ()

    def list_known_moves(self, choice: Choice[Any, Any]) -> list[Move]:
        return [
            move
            for move in choice.moves
            if move[0].id in self.known_action_ids
            or move[0].id in choice.state.encounter.get_effect_kinds()
        ]

    def find_move(self, choice: Choice[Any, Any], known_moves: list[Move]) -> Move | None:
        """Return the move that `bot` chooses from `known_moves`, or None if it chooses none."""
        if len(known_moves) < 2:
            return known_moves[0] if known_moves else None
        moves, choice.moves = choice.moves, known_moves
        try:
            move = self.bot(choice)
        except self.ignored_errors:
            return None
        finally:
            choice.moves = moves
        return move if move in moves else None

    def __call__(self, choice: Choice[Any, Any]) -> Move:
        known_moves = self.list_known_moves(choice)
        if len(known_moves) < len(choice.moves) and (move := choice.any()) not in known_moves:
            return move
        return self.find_move(choice, known_moves) or choice.any()


def get_named_bot(system: System[Any, Any], name: str) -> Bot:
    """Return the bot called `name`. Raise ValueError if `system` has none."""
    bot = get_matching_value(name, system.bots, "bot")
    system_type: Any = type(system)
    return adapt_tactical_bot(system_type, bot) if bot is system.bots.get("tactical") else bot


@lru_cache(maxsize=64)
def adapt_tactical_bot(system_type: Any, bot: Bot) -> Bot:
    """Return `bot` itself if `system_type` declares it, and otherwise an `InheritedBot`."""
    declared_type = system_type.get_declared_type()
    declared_bot = declared_type.bots.get("tactical")
    owners = [
        base
        for base in declared_type.__mro__
        if vars(base).get("bots", {}).get("tactical") is declared_bot
    ]
    if not owners or owners[-1] is declared_type:
        return bot
    content_actions = set(system_type.actions) - set(declared_type.actions)
    known_action_ids = {
        *(action.id for action in (*iter_system_actions(owners[-1]), *content_actions)),
        *(rule.id for rule in getattr(owners[-1], "rules", ())),  # for actions created in play
    }
    return InheritedBot(bot, known_action_ids)
