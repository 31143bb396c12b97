"""The sheet, the encounter, the character, the state and the meters."""

from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kit.engine import (
    Bonus,
    Character,
    Count,
    Dice,
    DiceText,
    EffectKind,
    Encounter,
    Meter,
    Name,
    Positive,
    Roll,
    Sheet,
    State,
    normalize_key,
    require_match,
)
from kit.systems.clash.content import CONDITIONS
from kit.systems.clash.rulings import ClashRulings

MAX_ZONES = 12
ZoneCount = Annotated[int, Field(ge=0, le=MAX_ZONES)]

# Initiative groups, in the order that they act.
UNTESTED, BEFORE, ADVERSARIES, AFTER = range(4)
PHASES = ("Initiative", "Before foes", "Foes", "After foes")
SURPRISE, INITIATION = "Ambush", "Initiating"  # the phases that come before the first Round

type Aim = Literal["damage", "maneuver"]


class ClashSheet(Sheet):
    single_fight_fields = ("zone", "initiative", "approach")
    character_fields = ("follows",)

    prowess: Bonus = Field(2, title="Prowess, to attack")
    defense: Bonus = 1
    reflex: Bonus = Field(1, title="Reflex, for Initiative")
    will: Bonus = Field(1, title="Will, for morale")
    vigor: Bonus = Field(1, title="Vigor, for hit points")
    guile: Bonus = Field(1, title="Guile, to sneak up and hide")
    level: Positive = 1
    burden: Count = Field(0, title="Burden, added to the Difficulty of Reflex and Will Tests")
    pool: Positive | None = Field(None, title="Hit points in a pool, if not 5 + Level + Vigor")
    pools: Annotated[int, Field(ge=1, le=9)] | None = Field(None, title="Pools, if not the usual")
    damage: DiceText = Dice(1, 6)
    armor: Count = 0
    zone: Name | None = Field(None, title="Starting zone, if not the middle one")
    pace: ZoneCount = Field(1, title="Pace, in zones")
    reach: ZoneCount = Field(0, title="Reach, in zones beyond their own")
    range: ZoneCount = Field(0, title="Range of a missile weapon, in zones")
    gift: Name | None = Field(None, title="Name of a warding Gift")
    gift_blocks: DiceText = Field(Dice(1, 6), title="Damage that the Gift blocks")
    gift_range: ZoneCount = Field(1, title="Range of the Gift, in zones")
    follows: Name | None = Field(None, title="Follower of")
    approach: Literal["open", "stealth", "persuasion"] = Field("open", title="Sneaks up by")
    initiative: Bonus | None = Field(None, title="Reflex Test result, if already rolled")
    leader: bool = Field(False, title="Leads the Adversaries")
    when_broken: Literal["flee", "berserk", "surrender"] = Field("flee", title="When morale fails")


@dataclass(frozen=True, slots=True, eq=False)
class Zone:
    id: str
    index: int
    cover: bool
    exit: bool

    def __str__(self) -> str:
        return self.id


class ClashEncounter(Encounter[ClashSheet, ClashRulings]):
    character_fields = ("initiator",)

    zones: tuple[Name, ...] = Field(
        ("West", "Middle", "East"), min_length=1, max_length=MAX_ZONES, title="Zones, in a line"
    )
    cover: tuple[Name, ...] = Field((), title="Zones with Cover")
    exits: tuple[Name, ...] | None = Field(None, title="Zones with a way out, if not the two ends")
    initiator: Name | None = Field(None, title="Who takes the Initiating action, if it is played")

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if len({normalize_key(zone.id) for zone in self.zone_layout}) < len(self.zones):
            raise ValueError("Two zones have the same name.")
        _ = self.initiator_name
        return self

    @cached_property
    def zone_layout(self) -> tuple[Zone, ...]:
        exit_names = (self.zones[0], self.zones[-1]) if self.exits is None else self.exits
        cover = [require_match(name, self.zones, "zone") for name in self.cover]
        exits = [require_match(name, self.zones, "zone") for name in exit_names]
        return tuple(
            Zone(name, index, name in cover, name in exits) for index, name in enumerate(self.zones)
        )

    @cached_property
    def initiator_name(self) -> str | None:
        """The canonical name of the character that `initiator` matches."""
        names = (name for name, _, _ in self.iter_characters())
        return self.initiator and require_match(self.initiator, names, "character")

    def get_starting_zone(self, sheet: ClashSheet) -> int:
        zones = self.zones
        if sheet.zone is None:
            return len(zones) // 2
        return zones.index(
            sheet.zone if sheet.zone in zones else require_match(sheet.zone, zones, "zone")
        )

    def get_zone_names(self) -> tuple[str, ...]:
        return self.zones

    def get_effect_kinds(self) -> dict[str, EffectKind]:
        return dict(CONDITIONS)


@dataclass(slots=True, eq=False)
class Fighter(Character):
    sheet: ClashSheet
    pool_size: int = 1
    max_hit_points: int = 1
    hit_points: int = 1
    max_actions: int = 0
    actions: int = 0
    max_responses: int = 0
    response: int = 0
    # Copied from the sheet, so that a variant can change them and rules read them faster.
    prowess: int = 0
    defense: int = 0
    armor: int = 0
    damage: Roll = field(init=False)
    pace: int = 0
    reach: int = 0
    range: int = 0  # maximum attack distance, in zones
    follows: Fighter | None = None
    budget_owner: Fighter = field(init=False)  # whose Actions and Response they spend
    group: int = UNTESTED  # by their own Reflex Test
    round_group: int = UNTESTED  # the group that they act in this Round
    reflex_result: int | None = None
    delayed: bool = False
    previous_setbacks: tuple[str, ...] = ()  # the setbacks at their last morale check
    # The hit points at the Bearer's last close-to-death ruling, and its result.
    last_death_ruling: tuple[int, bool] = (0, False)

    def __post_init__(self) -> None:
        sheet, self.budget_owner = self.sheet, self
        self.prowess, self.defense = sheet.prowess, sheet.defense
        self.damage, self.armor = sheet.damage, sheet.armor
        self.pace, self.reach, self.range = sheet.pace, sheet.reach, max(sheet.reach, sheet.range)

    @property
    def wounds(self) -> int:
        return (self.max_hit_points - self.hit_points) // self.pool_size


@dataclass(slots=True, eq=False)
class Threat:
    """An attack or a Maneuver in progress. Stepping in changes its target."""

    attacker: Fighter
    target: Fighter
    aim: Aim
    unseen: bool
    advantage: int
    defender_aim: Aim | None = None  # None unless the defender Clashes


@dataclass(slots=True, eq=False)
class Fight(State[Fighter]):
    encounter: ClashEncounter
    rulings: ClashRulings
    zones: tuple[Zone, ...] = ()
    threat: Threat | None = None
    exposed: Fighter | None = None  # the target of an Opportunity or of `pending_damage`
    pending_damage: int = 0
    responded: list[Fighter] = field(default_factory=list)  # before the first Round

    @property
    def action_cost(self) -> str:
        """The cost label of an action in the current phase."""
        if self.moment == SURPRISE:
            return "Surprise Action"
        return "Free" if self.moment and self.rulings.initiating == "free" else "1 Action"


get_budget_owner = attrgetter("budget_owner")

HIT_POINTS = Meter(
    "Hit points", "hit_points", "bar", "life", cap=lambda character: character.max_hit_points
)
ACTIONS = Meter(
    "Actions",
    "actions",
    cap=lambda character: character.max_actions,
    budget=True,
    get_owner=get_budget_owner,
)
RESPONSE = Meter(
    "Response",
    "response",
    tone="guard",
    cap=lambda character: character.max_responses,
    budget=True,
    get_owner=get_budget_owner,
)
