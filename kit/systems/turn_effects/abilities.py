"""How abilities and effects written as data fit this system."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from kit.engine import Count, EffectKind, Name, normalize_key
from kit.engine.content.adapter import Adapter
from kit.engine.content.models import ContentTables, EffectDefinition, normalize_ids
from kit.systems.turn_effects import options
from kit.systems.turn_effects.content import (
    EffectOperation,
    EffectTiming,
    TurnEffect,
    build_default_effects,
    normalize_effects,
)
from kit.systems.turn_effects.pieces import ACTION_POINTS, HEALTH

TIMED_KEYS = ("when", "does", "amount")
DATA_KEYS = {
    normalize_key(key)
    for key in EffectDefinition.model_fields
    if key not in EffectKind.model_fields
}
EXPECTED_TRIGGER_COUNT = 2  # at most, for one instance


class CombinedEffect(EffectDefinition):
    """An effect with the interpreter's keys, and optionally those of a `TurnEffect`."""

    when: EffectTiming | None = Field(None, title="At the start or the end of the Turn")
    does: EffectOperation | None = Field(None, title="What it does")
    amount: Count = Field(0, title="How much, for each instance")

    @model_validator(mode="after")
    def _apply_timed_keys(self) -> Self:
        given_keys = self.model_fields_set
        if not (self.when or self.does or self.amount):
            return self
        if not (self.when and self.does and "amount" in given_keys):
            raise ValueError("“when”, “does” and “amount” go together.")
        if self.lasts and (self.ends_if or self.on_expire):
            raise ValueError(
                "With “when”, “lasts” counts triggers, and cannot go with “ends_if” or “on_expire”."
            )
        for key, value in {"harmful": self.to_turn_effect().harmful, "max_stacks": 9999}.items():
            if key not in given_keys:
                vars(self)[key] = value
        return self

    def to_turn_effect(self) -> TurnEffect:
        return TurnEffect.model_validate({key: getattr(self, key) for key in ("name", *TIMED_KEYS)})

    def describe_timing(self) -> str:
        return self.to_turn_effect().describe_timing() if self.when else super().describe_timing()

    def describe_behavior(self, stacks: int) -> str:
        timed_text = self.to_turn_effect().describe_behavior(stacks) if self.when else ""
        return "; ".join(filter(None, (timed_text, super().describe_behavior(stacks))))


class CombinedTables(ContentTables):
    effects: Annotated[
        dict[Name, CombinedEffect],
        BeforeValidator(lambda table: normalize_ids(normalize_effects(table))),
    ] = Field({}, max_length=100, title="Effects to add, or to replace built-in ones")  # type: ignore[assignment]


def is_data_effect(entry: Any) -> bool:
    """Return whether a raw entry of `[effects]` has a key that a `TurnEffect` lacks."""
    return isinstance(entry, Mapping) and not DATA_KEYS.isdisjoint(map(normalize_key, entry))


ADAPTER: Adapter = Adapter(
    end_turn=options.END_TURN,
    blockable_ids=("strike", "afflict", "shield", "treat", "improvise"),
    attack_steps=("resolve_strike",),
    healed_meter=HEALTH,
    tables_type=CombinedTables,
    builtin_effects=build_default_effects(0, 0),  # only their names and `harmful` are read
    is_data_effect=is_data_effect,
    attack_id="strike",
    list_attack_odds=lambda system, state, attacker, target: [
        (1, system.get_damage_dice(state, attacker, target))
    ],
    get_attack_cost=lambda state, attacker: (ACTION_POINTS, state.rulings.strike_cost),
    apply_armor=lambda system, state, target, damage: (
        damage - system.split_damage(state, target, damage, False)[0]
    ),
    estimate_effect_stack=lambda kind: kind.amount * min(kind.lasts or 99, EXPECTED_TRIGGER_COUNT),
)
