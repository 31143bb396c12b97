"""Who answers a game's questions: people, bots, or the kit's dice."""

from typing import Any, Literal

from kit.bots.inherited import get_named_bot
from kit.bots.resolution import CUSTOM_BOT_NAME, Bots, get_bot_names, resolve_bots
from kit.engine import Bot, Side, System, require_match
from kit.engine.inputs import Input, InputRequest, RequestSignature

type DiceMode = Literal["rolled", "typed"]


class InputSettings:
    def __init__(self, system: System[Any, Any]) -> None:
        self.system = system
        self.dice: DiceMode = "typed"
        self.conceals_reactions = False  # see `Input`; set once a party-only viewer connects
        self.bot_names: dict[Side, str] = {}  # as recorded, even if the function is missing
        self.bots: dict[Side, Bot] = {}
        self.custom_bots: dict[Side, Bot] = {}  # the last function given for each side

    def set_dice(self, dice: DiceMode) -> None:
        is_typed = require_match(dice, ["rolled", "typed"], "way to get dice called") == "typed"
        self.dice = "typed" if is_typed else "rolled"

    def set_bots(self, bots: Bots) -> None:
        self.bot_names = get_bot_names(self.system, bots)
        self.bind_bots(bots)

    def bind_bots(self, bots: Bots = None) -> None:
        """Keep the functions among `bots`, then resolve `bot_names` into `self.bots`."""
        names = get_bot_names(self.system, bots)
        for side, bot in resolve_bots(self.system, bots).items():
            if names[side] == CUSTOM_BOT_NAME:
                self.custom_bots[side] = bot
        resolved = {
            side: self.custom_bots.get(side)
            if name == CUSTOM_BOT_NAME
            else get_named_bot(self.system, name)
            if name in self.system.bots
            else None
            for side, name in self.bot_names.items()
        }
        self.bots = {side: bot for side, bot in resolved.items() if bot}

    def needs_person(self, topic: RequestSignature) -> bool:
        if topic.kind in {"dice", "card"}:
            return self.dice == "typed"
        return topic.kind == "end" or topic.side not in self.bots

    def make_automatic_input(self, request: InputRequest) -> Input:
        """Answer with the side's bot or else the tactical one, or with the seeded dice."""
        bot = self.bots.get(request.side) or get_named_bot(self.system, "tactical")
        is_chance = request.kind in {"dice", "card"}
        return Input(request.key, request.generate_value(bot), "dice" if is_chance else "bot")

    def answer_unless_person(self, request: InputRequest) -> Input | None:
        return None if self.needs_person(request.signature) else self.make_automatic_input(request)
