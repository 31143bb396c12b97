"""The data model: sheets, the encounter, characters, state and meters."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from kit.engine import Character, EffectKind, Encounter, Meter, Sheet, State
from kit.systems.conflict_time.content import DANGER_EFFECTS, DangerEffect
from kit.systems.conflict_time.rulings import ConflictRulings

SmallCount = Annotated[int, Field(ge=0, le=99)]
SmallPositive = Annotated[int, Field(ge=1, le=99)]

DEFAULT_MAX_WOUNDS = 5


class FighterSheet(Sheet):
    power: SmallPositive = Field(5, title="Base Power")
    danger_class: SmallPositive = Field(6, title="Danger Class to hit them")
    damage: SmallCount = Field(2, title="Stress that a hit deals")
    wounding: SmallCount = Field(0, title="Wounds that a hit deals outright")
    mental: bool = Field(False, title="Attacks the mind")
    assets: SmallCount = Field(0, title="Assets")
    tags: SmallCount = Field(0, title="Spell Tags")
    max_stress: SmallPositive = Field(9, title="Stress they can hold")
    max_wounds: SmallPositive = Field(DEFAULT_MAX_WOUNDS, title="Wounds that put them down")


class ConflictEncounter(Encounter[FighterSheet, ConflictRulings]):
    def get_effect_kinds(self) -> dict[str, EffectKind]:
        return dict(DANGER_EFFECTS)


type Turn = Literal["Fast", "Slow", ""]  # empty until the declaration is public

TURN_FIELDS = ("allowance", "actions", "minors", "focus", "assets", "tags", "focused_on")
DECLARING = "Declare"
PHASES = ("Fast players", "Fast enemies", "Slow players", "Slow enemies")


@dataclass(slots=True, eq=False)
class Fighter(Character):
    sheet: FighterSheet
    stress: int = 0
    wounds: int = 0
    healing: int = 0
    box_count: int = 0  # the cap of the Healing Meter
    guard: int = 0
    willpower: int = 0
    turn: Turn = ""
    phase_index: int = 0  # into PHASES; valid after the declaration
    unfinished_turn: dict[str, Any] | None = None  # TURN_FIELDS, saved on leaving mid-turn
    # The remaining fields are reset after each turn.
    allowance: tuple[int, int, int] = (0, 0, 0)  # the caps of actions, minors and focus
    actions: int = 0
    minors: int = 0
    focus: int = 0
    assets: int = 0  # added to the Action
    tags: int = 0
    focused_on: str = ""

    @property
    def power(self) -> int:
        return self.sheet.power + self.assets + self.tags

    @property
    def danger_class(self) -> int:
        danger = self.sheet.danger_class
        for effect_kind, stacks, _ in self.effects.values():
            if type(effect_kind) is DangerEffect:
                danger += effect_kind.danger * stacks
        return danger if danger > 1 else 1

    def clear_turn(self) -> None:
        self.allowance, self.focused_on = (0, 0, 0), ""
        self.actions = self.minors = self.focus = self.assets = self.tags = 0


class Harm(NamedTuple):
    """Amounts of Stress and Wounds, which `str` formats for players."""

    stress: int
    wounds: int

    def __str__(self) -> str:
        stress = [f"{self.stress} Stress"] * bool(self.stress)
        wounds = [f"{self.wounds} Wound{'s' * (self.wounds > 1)}"] * bool(self.wounds)
        return " and ".join(stress + wounds) or "no harm"


@dataclass(slots=True, eq=False)
class Conflict(State[Fighter]):
    rulings: ConflictRulings
    is_declaring: bool = False
    # The current attack
    target: Fighter | None = None
    rolled: int = 0  # 0 until the dice are rolled
    bonus: int = 0  # from Willpower
    stress: int = 0  # incoming, like wounds
    wounds: int = 0

    @property
    def needed(self) -> int:
        """The minimum dice total with which the current attack hits."""
        assert self.target is not None
        return self.target.danger_class - self.bonus

    @property
    def harm(self) -> Harm:
        return Harm(self.stress, self.wounds)


STRESS = Meter("Stress", "stress", "pips", "harm", cap=lambda character: character.sheet.max_stress)
WOUNDS = Meter(
    "Wounds", "wounds", "pips", "danger", cap=lambda character: character.sheet.max_wounds
)
HEALING = Meter(
    "Healing Meter", "healing", "boxes", "life", cap=lambda character: character.box_count
)
GUARD = Meter("Guard", "guard", "tokens", "guard", hide_empty=True)
WILLPOWER = Meter("Willpower", "willpower", "tokens", hide_empty=True)
ACTIONS = Meter("Action", "actions", cap=lambda character: character.allowance[0], budget=True)
MINORS = Meter("Minor", "minors", cap=lambda character: character.allowance[1], budget=True)
FOCUS = Meter("Focus", "focus", cap=lambda character: character.allowance[2], budget=True)
