"""The consequences: Dying, Bleeding and Stunned."""

from kit.engine import EffectKind

MAX_DYING_STACKS = 3


class Consequence(EffectKind):
    harmful: bool = True
    when: str = "each round"
    does: str

    def describe_timing(self) -> str:
        return self.when

    def describe_behavior(self, stacks: int) -> str:
        return self.does.format(stacks=stacks)


# In descending severity, which is the order in which Treat removes them.
CONSEQUENCES = {
    "dying": Consequence(
        name="Dying", when="rally each round", does=f"Down at ×{MAX_DYING_STACKS}"
    ),
    "bleeding": Consequence(name="Bleeding", does="Lose {stacks} Health"),
    "stunned": Consequence(name="Stunned", when="as the round opens", does="Lose {stacks} AP"),
}
# Replaces Stunned for the rest of the round in which it removed AP.
SPENT_STUNNED = Consequence(name="Stunned", when="this round", does="Less AP")
