"""The tactical bot of rollouts, which tolerates a bot that is missing or fails."""

from typing import Any

from kit.bots.inherited import InheritedBot, get_named_bot
from kit.engine import Bot, Choice, Move, System


class TacticalBot:
    def __init__(self, system: System[Any, Any]) -> None:
        self.bot: Bot | None = (
            get_named_bot(system, "tactical") if "tactical" in system.bots else None
        )

    def find_move(self, choice: Choice[Any, Any]) -> Move | None:
        """Return the bot's move among the actions that it knows, or None if it has none."""
        bot = self.bot
        if isinstance(bot, InheritedBot):
            return find_legal_move(
                lambda choice: bot.find_move(choice, bot.list_known_moves(choice)), choice
            )
        return find_legal_move(bot, choice)

    def choose_move(self, choice: Choice[Any, Any]) -> Move:
        """Return the bot's move, or else a random one."""
        return find_legal_move(self.bot, choice) or choice.any()


def find_legal_move(bot: Any, choice: Choice[Any, Any]) -> Move | None:
    """Return the move of `bot`, or None if it is None, raises or returns an illegal move."""
    try:
        move = bot(choice) if len(choice.moves) > 1 else choice.moves[0]
    except Exception:
        return None
    return move if move in choice.moves else None
