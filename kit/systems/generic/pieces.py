"""The data model. `[stats]` and `[meters]` add fields to the sheet and the character."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from kit.engine import Character, Encounter, Model, Name, Sheet, State, normalize_key, require_match
from kit.engine.content.models import ContentTables, ExpressionText, Names, RuleText
from kit.engine.meters import Look, Tone
from kit.systems.generic.rulings import GenericRulings

MAX_STATS, MAX_METERS, MAX_ZONES = 100, 20, 12


class MeterDefinition(Model):
    """A number that every character tracks. It never goes below 0."""

    text: RuleText = Field(default="", title="Its rule, cited when it takes someone down")
    maximum: ExpressionText | None = Field(
        default=None, title="From numbers and stats. By default, none"
    )
    start: ExpressionText | None = Field(
        default=None, title="By default its maximum, or 0 if it has none or `counts_up`"
    )
    takes_damage: bool = Field(
        default=False, title="Several such meters absorb damage in the order listed"
    )
    counts_up: bool = Field(default=False, title="Damage adds to it, as with Stress or Wounds")
    down_at: ExpressionText | None = Field(
        default=None, title="The value that takes a character down"
    )
    refill: Literal["turn", "round", "fight"] | None = Field(
        default=None,
        title="When it returns to its start. With `turn` or `round`, it pays for actions",
    )
    look: Look | None = Field(default=None, title="How the board draws it")
    tone: Tone | None = Field(default=None, title="Its color")

    @model_validator(mode="after")
    def _validate_bounds(self) -> Self:
        if self.refill and self.maximum is None and self.start is None:
            raise ValueError("“refill” needs a “maximum” or a “start”.")
        if (
            self.down_at is not None
            and self.maximum is None
            and self.start is None
            and not self.counts_up
        ):
            raise ValueError("It needs a “maximum”, such as 10 or the name of a stat.")
        return self


def _validate_stat(value: Any) -> Any:
    if type(value) not in {int, str}:
        raise ValueError(f'Give a whole number, or dice such as "d8", not {value!r:.40}.')
    return value


class GameTables(ContentTables):
    """The keys of an encounter that define its game."""

    stats: dict[Name, Annotated[int | str, BeforeValidator(_validate_stat)]] = Field(
        default={}, max_length=MAX_STATS, title="The fields of every sheet, with their defaults"
    )
    meters: dict[Name, MeterDefinition] = Field(
        default={},
        max_length=MAX_METERS,
        title="Meters, by name. By default one, Health, from the stat `health` or else 10",
    )
    zones: Names = Field(default=(), max_length=MAX_ZONES, title="Zones, in a line")
    rules: dict[Name, RuleText] = Field(
        default={}, title="Your own words for the rules `turn-order`, `turns` and `down`"
    )


class GenericSheet(Sheet):
    starting_fields = ("zone",)

    zone: Name | None = Field(
        default=None,
        title="Starting zone. By default the party has the first, and the foes the last",
    )


class GenericEncounter(Encounter[GenericSheet, GenericRulings]):
    zones: Names = GameTables.model_fields["zones"]  # type: ignore[assignment]

    @model_validator(mode="after")
    def _validate_zones(self) -> Self:
        if len(set(map(normalize_key, self.zones))) < len(self.zones):
            raise ValueError("zones: Two zones have the same name.")
        return self

    def get_zone_names(self) -> tuple[str, ...]:
        return self.zones

    def find_starting_zone(self, sheet: GenericSheet, side: str) -> int:
        if sheet.zone:
            return self.zones.index(require_match(sheet.zone, self.zones, "zone"))
        return max(0, len(self.zones) - 1) if side == "foes" else 0


@dataclass(slots=True, eq=False)
class Combatant(Character):
    sheet: GenericSheet
    initiative: int | None = None
    speed: Literal["Fast", "Slow", ""] = ""


@dataclass(slots=True, eq=False)
class Fight(State[Combatant]):
    encounter: GenericEncounter
    rulings: GenericRulings
    last_actor: Combatant | None = None  # who picks next in popcorn order
    order: list[Combatant] = field(default_factory=list)  # a fixed order, with those who are out
