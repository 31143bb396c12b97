"""The data model: sheets, the encounter, characters, state and meters."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from kit.engine import (
    Character,
    Count,
    Dice,
    DiceText,
    EffectKind,
    Encounter,
    Meter,
    Name,
    Positive,
    Sheet,
    State,
)
from kit.systems.action_points.content import CONSEQUENCES, SPENT_STUNNED
from kit.systems.action_points.rulings import MAX_AP, ActionPointsRulings

# The opening steps and the phases, each in order. Early and Late are for enemies out of phase.
RESETTING, RESOLVING = "Opening: reset AP", "Opening: consequences"
TESTING, DECLARING = "Opening: Defense test", "Opening: Fast or Slow"
PHASES = EARLY, FAST, NPCS, SLOW, LATE = "Early", "Fast", "NPCs", "Slow", "Late"


class CombatantSheet(Sheet):
    single_fight_fields = ("surprised",)

    health: Positive = 12
    ap: Annotated[int, Field(ge=1, le=MAX_AP)] | None = Field(
        None, title="AP a round, if not the usual"
    )
    defense: Count = Field(4, title="Defense bonus")
    willpower: Count = Field(3, title="Willpower bonus")
    attack: DiceText = Field(Dice(1, 10, 2), title="Attack roll")
    damage: Count = 3
    mental: bool = Field(False, title="Attacks Willpower, not Defense")
    inflicts: Literal["nothing", "bleeding", "stunned"] = Field(
        "nothing", title="Consequence of a strong hit"
    )
    shield: Count = Field(0, title="Damage that a shield blocks")
    counters: bool = Field(False, title="Can Counter a miss")
    potions: Annotated[int, Field(ge=0, le=20)] = 0
    surprised: bool = False
    group: Name | None = Field(None, title="Group sharing a Defense test (foes only)")
    acts: Literal["normally", "first", "last"] = Field(
        "normally", title="When in the round they act (foes only)"
    )


class ActionPointsEncounter(Encounter[CombatantSheet, ActionPointsRulings]):
    def get_effect_kinds(self) -> dict[str, EffectKind]:
        return dict(CONSEQUENCES)


@dataclass(slots=True, eq=False)
class Combatant(Character):
    sheet: CombatantSheet
    allowance: int = 0  # AP per round
    group: str = ""
    ap: int = 0
    health: int = 0
    defense: int = 0
    willpower: int = 0
    potions: int = 0
    surprised: bool = False
    has_blocked: bool = False  # this round
    phase: str = ""  # of this round; empty for a character who joined during it

    def __post_init__(self) -> None:
        sheet = self.sheet
        self.health, self.potions, self.surprised = sheet.health, sheet.potions, sheet.surprised

    def get_stacks(self, consequence: str) -> int:
        return self.effects[consequence].stacks if consequence in self.effects else 0

    def list_consequences(self) -> list[str]:
        """Return the ids of the consequences that resolve next round, most severe first."""
        effects = self.effects
        return [
            key for key in CONSEQUENCES if key in effects and effects[key].kind is not SPENT_STUNNED
        ]

    def get_required_roll(self, foe: Combatant) -> int:
        """Return the minimum attack roll with which this character hits `foe`."""
        return foe.willpower if self.sheet.mental else foe.defense

    @property
    def targeted_meter_name(self) -> str:
        return "Willpower" if self.sheet.mental else "Defense"

    def get_stunned_ap_loss(self, cost: int) -> int:
        """Return the AP that Stunned removes. It leaves at least `cost`, for one action."""
        return max(0, min(self.get_stacks("stunned"), self.ap - cost))


@dataclass(slots=True, eq=False)
class Fight(State[Combatant]):
    rulings: ActionPointsRulings
    affected: Combatant | None = None  # whose consequences are being resolved
    pending_consequences: list[str] = field(default_factory=list)  # ids of the unresolved ones
    attacker: Combatant | None = None  # of the current attack
    margin: int = 0  # the attack roll minus the required roll


AP = Meter("AP", "ap", "beads", cap=lambda character: character.allowance, budget=True)
HEALTH = Meter("Health", "health", "bar", "life", cap=lambda character: character.sheet.health)
DEFENSE = Meter("Defense", "defense", "number", "guard", carries_over=False)
WILLPOWER = Meter("Willpower", "willpower", "number", "guard", carries_over=False)
POTIONS = Meter("Potions", "potions", "tokens", "life", hide_empty=True)
