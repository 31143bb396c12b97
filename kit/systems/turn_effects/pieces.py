"""Sheets, the encounter, characters, fight state and meters."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from kit.engine import (
    Bonus,
    Character,
    Count,
    Dice,
    DiceText,
    Effect,
    Encounter,
    Meter,
    Name,
    Positive,
    Sheet,
    State,
    normalize_key,
)
from kit.systems.turn_effects.content import (
    EffectTiming,
    TurnEffect,
    build_default_effects,
    normalize_effects,
)
from kit.systems.turn_effects.rulings import TurnEffectsRulings

Budget = Annotated[int, Field(ge=0, le=20)]


class FighterSheet(Sheet):
    health: Positive = 10
    max_barrier: Count = Field(5, title="Maximum Barrier")
    armor: Count = 0
    initiative: Bonus = Field(0, title="Initiative score")
    action_points: Budget = Field(4, title="Action Points a Turn")
    quick_actions: Budget = Field(1, title="Quick Actions a Turn")
    damage: DiceText = Field(Dice(1, 6), title="Damage of a Strike")
    inflicts: Name = Field("bleeding", title="The Bane that Afflict gives")


class TurnEffectsEncounter(Encounter[FighterSheet, TurnEffectsRulings]):
    effects: dict[Name, TurnEffect] = Field(
        default={}, max_length=100, title="Effects to add, or to replace built-in ones"
    )

    @field_validator("effects", mode="before")
    @classmethod
    def _normalize_effects(cls, raw_effects: Any) -> Any:
        return normalize_effects(raw_effects)

    @model_validator(mode="after")
    def _validate_unique_names(self) -> Self:
        names = [
            normalize_key(effect_kind.name) for effect_kind in self.get_effect_kinds().values()
        ]
        for effect_id, effect_kind in self.effects.items():
            if names.count(normalize_key(effect_kind.name)) > 1:
                raise ValueError(
                    f"effects > {effect_id}: duplicate effect name {effect_kind.name!r}."
                )
        return self

    def get_effect_kinds(self) -> dict[str, Any]:
        return (
            build_default_effects(self.rulings.brace_barrier, self.rulings.bleeding_damage)
            | self.effects
        )


@dataclass(slots=True, eq=False)
class Fighter(Character):
    sheet: FighterSheet
    health: int = 0
    barrier: int = 0
    action_points: int = 0
    quick_actions: int = 0
    barrier_cap: int | None = None
    action_point_cap: int | None = None
    inflicts: str = ""  # the id of the effect that Afflict gives
    bane: TurnEffect = field(init=False)  # the effect with the id `inflicts`
    initiative: int | None = None  # this round's roll, where Initiative is rolled
    unfinished_round: int = 0  # the current round while taking Actions, otherwise 0
    had_turn: bool = False  # the first Turn uses the starting resources, with no refill

    def __post_init__(self) -> None:
        sheet = self.sheet
        self.health = sheet.health
        self.action_points, self.quick_actions = sheet.action_points, sheet.quick_actions


@dataclass(slots=True, eq=False)
class Fight(State[Fighter]):
    encounter: TurnEffectsEncounter
    rulings: TurnEffectsRulings
    effect_timing: EffectTiming | None = None  # set while start or end effects are resolving
    resolution_counts: dict[str, int] = field(default_factory=dict)  # by effect id

    def count_resolving_instances(self, character: Fighter, effect_id: str) -> int:
        """Return the number of instances of `effect_id` that one resolution applies."""
        return character.effects[effect_id].stacks if self.rulings.instances == "together" else 1


def get_effect_kind(effect: Effect) -> TurnEffect:
    """Return `effect.kind`, which in this system is always a `TurnEffect`."""
    return effect.kind  # type: ignore[return-value]


HEALTH = Meter("Health", "health", "bar", "life", cap=lambda character: character.sheet.health)
BARRIER = Meter(
    "Barrier", "barrier", "shield", "guard", cap=lambda character: character.barrier_cap
)
ACTION_POINTS = Meter(
    "Action Points", "action_points", cap=lambda character: character.action_point_cap, budget=True
)
QUICK_ACTIONS = Meter(
    "Quick Actions",
    "quick_actions",
    "beads",
    cap=lambda character: character.sheet.quick_actions,
    budget=True,
)
