"""The effects that modify a Danger Class."""

from kit.engine import EffectKind, Rule
from kit.systems.conflict_time import rulebook as book


class DangerEffect(EffectKind):
    """Adds `danger` per stack to a character's Danger Class until their next turn."""

    danger: int
    rule: Rule

    def describe_timing(self) -> str:
        return "until their next turn"

    def describe_behavior(self, stacks: int) -> str:
        return f"Danger Class {self.danger * stacks:+}"


DANGER_EFFECTS = {
    "exposed": DangerEffect(name="Exposed", danger=-2, rule=book.COST, harmful=True),
    "in-cover": DangerEffect(name="In Cover", danger=2, rule=book.COVER),
    "far-back": DangerEffect(name="Far Back", danger=4, rule=book.FALL_BACK),
}
