"""Effects as data: timing, operation, amount and duration. An encounter can define its own:

[effects.poison]
when = "end"
does = "ap-damage"
amount = 2
lasts = 3
"""

from functools import lru_cache
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from kit.engine import Count, EffectKind, normalize_key

type EffectTiming = Literal["start", "end"]
type EffectOperation = Literal["damage", "ap-damage", "drain", "barrier", "heal"]

SUMMARY_TEMPLATES: dict[EffectOperation, str] = {
    "damage": "{} damage",
    "ap-damage": "{} A.P. Damage",
    "drain": "Action Points −{}",
    "barrier": "+{} Barrier",
    "heal": "+{} Health",
}


class TurnEffect(EffectKind):
    when: EffectTiming = Field(title="At the start or the end of the Turn")
    does: EffectOperation = Field(title="What it does")
    amount: Count = Field(title="How much, for each instance")

    @model_validator(mode="after")
    def _infer_harmful(self) -> Self:
        if "harmful" not in self.model_fields_set:
            object.__setattr__(self, "harmful", self.does not in {"barrier", "heal"})
        return self

    def describe_timing(self) -> str:
        return f"{self.when} of Turn"

    def describe_behavior(self, stacks: int) -> str:
        return SUMMARY_TEMPLATES[self.does].format(self.amount * stacks)


def normalize_effects(raw_effects: Any) -> Any:
    """Normalize each effect id, and derive a missing `name` from the id."""
    if not isinstance(raw_effects, dict):
        return raw_effects
    effects = {}
    for raw_id, effect in raw_effects.items():
        effect_id = normalize_key(raw_id)
        if effect_id in effects:
            raise ValueError(f"Duplicate effect id {effect_id!r}.")
        if ":" in effect_id:
            raise ValueError(f"Effect id {effect_id!r} must not contain a colon.")
        if isinstance(effect, dict) and "name" not in map(normalize_key, effect):
            effect = effect | {"name": effect_id.replace("-", " ").title()}
        effects[effect_id] = effect
    return effects


@lru_cache(maxsize=256)
def build_default_effects(brace_barrier: int, bleeding_damage: int) -> dict[str, TurnEffect]:
    """Return the book's two effects with the given amounts, and two house effects, by id."""
    return {
        "brace": TurnEffect(name="Brace", when="start", does="barrier", amount=brace_barrier),
        "bleeding": TurnEffect(
            name="Bleeding", when="start", does="ap-damage", amount=bleeding_damage
        ),
        "burning": TurnEffect(name="Burning", when="end", does="damage", amount=2, lasts=2),
        "mending": TurnEffect(name="Mending", when="end", does="heal", amount=2, lasts=3),
    }
