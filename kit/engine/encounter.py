"""Encounters: the characters and rulings of a fight. Each system adds its own fields."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from kit.engine.definition import GameDefinition
from kit.engine.effects import EffectKind
from kit.engine.model import Count, Model, Name, canonicalize_keys, normalize_key
from kit.engine.rulings import Rulings

type Side = Literal["party", "foes"]

SIDES: tuple[Side, Side] = ("party", "foes")
OPPOSING_SIDE: dict[Side, Side] = {"party": "foes", "foes": "party"}
MAX_CHARACTERS = 200


class Sheet(Model):
    """A character's static definition, as given in the encounter."""

    single_fight_fields: ClassVar[tuple[str, ...]] = ()  # fields not carried into the next fight
    starting_fields: ClassVar[tuple[str, ...]] = ()  # other fields read only when a fight starts
    character_fields: ClassVar[tuple[str, ...]] = ()  # the fields that hold a character's name

    name: Name
    count: Annotated[int, Field(ge=1, le=MAX_CHARACTERS)] = 1
    meters: dict[str, Count] = Field(default={}, title="Meters at the start")
    effects: dict[str, Count] = Field(default={}, title="Stacks of effects at the start")


class Encounter[S: Sheet = Sheet, R: Rulings = Rulings](Model):
    """A validated encounter, as `kit.encounter` returns it.

    >>> import kit
    >>> isinstance(kit.encounter("alternating/reference"), kit.Encounter)
    True
    """

    character_fields: ClassVar[tuple[str, ...]] = ()  # optional fields with a character's name

    format: Literal[1] = 1
    system: Name
    title: Name = "A fight"
    about: Annotated[str, Field(max_length=5000)] = ""
    round: Annotated[int, Field(ge=1, le=1000, title="First round")] = 1
    round_cap: Annotated[int, Field(ge=1, le=1000, title="Rounds before a stalemate")] = 50
    bots: dict[Side, Name] = Field(default={}, title="Bots for simulation")
    rulings: R = Field(default={}, validate_default=True)
    party: tuple[S, ...] = Field(min_length=1, max_length=MAX_CHARACTERS)
    foes: tuple[S, ...] = Field(min_length=1, max_length=MAX_CHARACTERS)

    @cached_property
    def definition(self) -> GameDefinition | None:
        """The game that this encounter was validated for, if any. It is never serialized."""
        return None

    def with_definition(self, definition: GameDefinition) -> Self:
        copy = self.model_copy()
        vars(copy)["definition"] = definition
        return copy

    @model_validator(mode="before")
    @classmethod
    def _reject_base_class(cls, data: Any) -> Any:
        if cls is Encounter and isinstance(data, dict):
            raise TypeError(
                "Encounter is a base class. Create an instance with kit.encounter, as in "
                'kit.encounter(system="clash", party=[...], foes=[...]).'
            )
        return data

    @field_validator("bots", mode="before")
    @classmethod
    def _canonicalize_sides(cls, bots: Any) -> Any:
        return canonicalize_keys(bots, SIDES, "side") if isinstance(bots, dict) else bots

    @model_validator(mode="after")
    def _validate_character_count(self) -> Self:
        if (
            character_count := sum(sheet.count for sheet in self.party + self.foes)
        ) > MAX_CHARACTERS:
            raise ValueError(
                f"{character_count} characters are too many; the limit is {MAX_CHARACTERS}."
            )
        return self

    def get_effect_kinds(self) -> dict[str, EffectKind]:
        """Return the effect kinds available in this encounter, by id."""
        return {}

    def get_zone_names(self) -> tuple[str, ...]:
        """Return the zone names in linear order, or () if the system has no zones."""
        return ()

    def iter_characters(self) -> Iterator[tuple[str, Side, S]]:
        """Yield (name, side, sheet) for each character. Duplicate names get a numeric suffix."""
        entries = [
            (side, sheet)
            for side in SIDES
            for sheet in getattr(self, side)
            for _ in range(sheet.count)
        ]
        name_keys = [normalize_key(sheet.name) for _, sheet in entries]
        taken_keys = set(name_keys)
        for side, sheet in entries:
            name = sheet.name
            if name_keys.count(normalize_key(name)) > 1:
                name = generate_unique_name(name, taken_keys)
                taken_keys.add(normalize_key(name))
            yield name, side, sheet


def generate_unique_name(name: str, taken_keys: set[str], first: int = 1) -> str:
    """Return `name` with the lowest suffix, from `first` up, that is not in `taken_keys`."""
    while normalize_key(f"{name} {first}") in taken_keys:
        first += 1
    return f"{name} {first}"
