"""The conditions that a character can have."""

from kit.engine import Character, EffectKind, add_effect


class Condition(EffectKind):
    does: str
    ends: str

    def describe_timing(self) -> str:
        return self.ends

    def describe_behavior(self, stacks: int) -> str:
        return self.does


CONDITIONS = {
    "hidden": Condition(
        name="Hidden", does="Safe from afar, and attacks with Advantage", ends="until they fight"
    ),
    "surprised": Condition(
        name="Surprised", harmful=True, does="Cannot Respond", ends="as the fight opens"
    ),
    "pinned": Condition(
        name="Pinned", harmful=True, does="Cannot move", ends="until their Turn next ends"
    ),
    "fleeing": Condition(
        name="Fleeing",
        harmful=True,
        does="Fights only if cornered",
        ends="until Significant Time passes",
    ),
    "berserk": Condition(
        name="Berserk", does="Advantage on Prowess, Disadvantage on Defense", ends="for this fight"
    ),
    "setback": Condition(
        name="Setback", harmful=True, does="Counts against morale", ends="for this fight"
    ),
}


def add_condition(character: Character, condition: str) -> None:
    """Add `condition` unless `character` already has it: conditions do not stack."""
    if condition not in character.effects:
        add_effect(character.effects, condition, CONDITIONS[condition])
