"""Overrides: GM edits to a paused fight. Each is a model, so that a record can store it."""

from collections.abc import Hashable
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field, ValidationError

from kit.engine.effects import Effect
from kit.engine.encounter import MAX_CHARACTERS, Side, generate_unique_name
from kit.engine.model import (
    Count,
    Model,
    Name,
    find_match,
    format_validation_error,
    get_matching_value,
    normalize_key,
    require_match,
)
from kit.engine.state import WHOLE_SIDE, Character, State
from kit.engine.stats import (
    find_editable_field,
    is_unsigned_field,
    list_editable_fields,
    replace_sheet,
)
from kit.engine.system import System

type AnySystem = System[Any, Any]
CharacterName = Annotated[str, Field(max_length=100)]  # a Name plus an optional number
UNPARSED_INTEGER = ", unable to parse string as an integer"  # in pydantic's message


class Change(NamedTuple):
    """The result of an override. A later one with this `target` and `new == old` reverses it."""

    text: str  # completes "The GM ..."
    target: Hashable = None
    old: object = None
    new: object = None
    secret: tuple[Side, str] | None = None  # the side that may read `text`, and what others read


def find_character(state: State[Any], name: str) -> Character:
    characters: dict[str, Character] = {character.name: character for character in state.characters}
    return get_matching_value(name, characters, "character")


def list_taken_names(state: State[Any]) -> set[str]:
    return {normalize_key(actor) for actor in [*state.characters, *WHOLE_SIDE.values()]}


class Override(Model):
    reason: Annotated[str, Field(max_length=2000)] = ""
    # True if the previous human input was also an override, which this one may reverse.
    follows_override: bool = False

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        """Mutate `state`, without applying thresholds. Raise ValueError if that is not possible."""
        raise NotImplementedError


class SetMeter(Override):
    do: Literal["meter"] = "meter"
    who: CharacterName
    meter: Name
    value: Count

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        meter = get_matching_value(
            self.meter, {meter.name: meter for meter in system.meters}, "meter"
        )
        character = find_character(state, self.who)
        character = meter.get_owner(character) if meter.get_owner else character
        old, cap = getattr(character, meter.field), meter.get_maximum(character)
        if cap is not None and self.value > cap and not meter.budget:
            raise ValueError(
                f"{character}’s {meter.name} cannot go above {cap}. "
                "To raise a maximum, set the stat on their sheet."
            )
        setattr(character, meter.field, self.value)
        text = f"sets {character}’s {meter.name} {old} → {self.value}"
        return Change(text, (self.do, character.name, meter.name), old, self.value)


class SetStat(Override):
    do: Literal["stat"] = "stat"
    who: CharacterName
    field: Name
    value: bool | int | Annotated[str, Field(max_length=200)] | None  # None is the default

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        character = find_character(state, self.who)
        old_sheet = character.get_base_sheet()
        sheet_type = type(old_sheet)
        field = find_editable_field(sheet_type, self.field)
        data = old_sheet.model_dump(exclude_unset=True, exclude={field})
        title, old = list_editable_fields(sheet_type)[field], getattr(old_sheet, field)
        if is_unsigned_field(sheet_type, field) and str(self.value).startswith("+"):
            raise ValueError(f"“{title}” is {format_stat(old)}. Give its new value, with no sign.")
        try:
            sheet = sheet_type.model_validate(
                data if self.value in {None, ""} else data | {field: self.value}
            )
        except ValidationError as error:
            cause = (
                format_validation_error(error)
                .removeprefix(f"{field}: ")
                .replace(UNPARSED_INTEGER, "")
            )
            raise ValueError(f"{title}: {cause}") from None
        new = getattr(sheet, field)
        clamped_meters = replace_sheet(system, state, character, sheet)
        text = f"changes “{title}” on {character}’s sheet: {format_stat(old)} → {format_stat(new)}"
        text += "".join(f", and so their {change}" for change in clamped_meters)
        return Change(text, (self.do, character.name, field), old, new)


def format_stat(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "not set" if value is None else str(value)


class SetEffect(Override):
    do: Literal["effect"] = "effect"
    who: CharacterName
    effect: Name
    stacks: Count

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        character, effect_kinds = (
            find_character(state, self.who),
            state.encounter.get_effect_kinds(),
        )
        ids_by_name = {kind.name: effect_id for effect_id, kind in effect_kinds.items()}
        ids_by_name |= {effect_id: effect_id for effect_id in effect_kinds}
        effect_id = get_matching_value(self.effect, ids_by_name, "effect")
        kind, old_effect = effect_kinds[effect_id], character.effects.get(effect_id)
        if self.stacks:
            character.effects[effect_id] = Effect(kind, self.stacks, kind.lasts)
            text = f"gives {character} {kind.name} ×{self.stacks}"
        elif old_effect:
            del character.effects[effect_id]
            text = f"takes {kind.name} off {character}"
        else:
            raise ValueError(f"{character} does not have {kind.name}.")
        old_stacks = old_effect.stacks if old_effect else 0
        return Change(text, (self.do, character.name, effect_id), old_stacks, self.stacks)


class Add(Override):
    do: Literal["add"] = "add"
    side: Side
    sheet: dict[str, Any]

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        sheet = type(state.encounter.party[0]).model_validate(self.sheet)
        if len(state.characters) + sheet.count > MAX_CHARACTERS:
            raise ValueError(f"A fight holds at most {MAX_CHARACTERS} characters.")
        names = []
        for _ in range(sheet.count):
            taken_names, name = list_taken_names(state), sheet.name
            if sheet.count > 1 or taken_names & {normalize_key(name), normalize_key(f"{name} 1")}:
                name = generate_unique_name(
                    name, taken_names, first=2 if normalize_key(name) in taken_names else 1
                )
            character = system.initialize_character(state.encounter, name, self.side, sheet)
            if system.is_down(character):
                raise ValueError(f"{name} would be down already.")
            system.resolve_references(state, character)
            if name in state.original_names.values():  # a renamed character uses this RNG key
                state.original_names[name] = f"{name}\t{len(state.characters)}"
            character.out = "arriving"
            state.characters.append(character)
            names.append(name)
        return Change(f"adds {', '.join(names)} to the {self.side}")


class Remove(Override):
    do: Literal["remove"] = "remove"
    who: CharacterName

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        character = find_character(state, self.who)
        if character.out == "removed":
            raise ValueError(f"{character} has been removed already.")
        old = character.out
        system.eliminate_character(state, character, "removed")
        return Change(f"removes {character}", ("out", character.name), old, "removed")


class Restore(Override):
    do: Literal["restore"] = "restore"
    who: CharacterName

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        character = find_character(state, self.who)
        if not (old := character.out):
            raise ValueError(f"{character} is in the fight already.")
        if old == "down":
            raise ValueError(f"{character} is down. Set a meter to revive them.")
        system.restore_character(state, character)
        new = "down" if character.out == "down" else ""
        text = f"brings back {character}{new and ', who is still down'}"
        return Change(text, ("out", character.name), old, new)


class Rename(Override):
    do: Literal["rename"] = "rename"
    who: CharacterName
    name: Name

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        character = find_character(state, self.who)
        old = character.name
        if self.name == old:
            raise ValueError(f"{old} has that name already.")
        if normalize_key(self.name) in list_taken_names(state) - {normalize_key(old)}:
            raise ValueError(f"The name “{self.name}” is taken.")
        character.name = self.name
        original = state.original_names[self.name] = state.original_names.pop(old, old)
        for other in state.characters:
            references = {
                field: self.name
                for field in other.sheet.character_fields
                if normalize_key(getattr(other.sheet, field) or "") == normalize_key(old)
            }
            if references:
                sheet = other.get_base_sheet().model_copy(update=references)
                replace_sheet(system, state, other, sheet)
        return Change(f"renames {old} to {self.name}", (self.do, original), old, self.name)


class Place(Override):
    do: Literal["place"] = "place"
    who: CharacterName
    zone: Name

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        character, zones = find_character(state, self.who), state.encounter.get_zone_names()
        indexes = {
            name: index
            for names in (system.get_zone_labels(state), zones)
            for index, name in enumerate(names)
        }
        old, character.zone = character.zone, get_matching_value(self.zone, indexes, "zone")
        text = f"moves {character} to {zones[character.zone]}"
        return Change(text, (self.do, character.name), old, character.zone)


class MoveCard(Override):
    do: Literal["card"] = "card"
    who: CharacterName
    card: Name
    source: Name
    to: Name

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        owner = require_match(
            self.who, dict.fromkeys(pile[0] for pile in system.list_piles(state)), "holder"
        )
        piles = {
            name: cards
            for pile_owner, name, cards, _, _ in system.list_piles(state)
            if pile_owner == owner
        }
        source, destination = (
            require_match(self.source, piles, "pile"),
            require_match(self.to, piles, "pile"),
        )
        cards = {label: card for card in piles[source] for label in (card.face.name, card.face.id)}
        card = get_matching_value(self.card, cards, f"card in {owner}’s {source} called")
        piles[source].remove(card)
        piles[destination].append(card)
        text = f"moves {card.face.name} from {owner}’s {source} to their {destination}"
        viewers = {
            seen_by
            for pile_owner, name, _, seen_by, _ in system.list_piles(state)
            if pile_owner == owner and name in {source, destination}
        }
        secret = None
        if "all" not in viewers:
            side: Side = "party" if "party" in viewers else "foes"
            secret = side, f"moves a card from {owner}’s {source} to their {destination}"
        target = self.do, owner, card.face.id, frozenset({source, destination})
        return Change(text, target, source, destination, secret)


class End(Override):
    do: Literal["end"] = "end"
    winner: Literal["party", "foes", "stalemate"]

    def apply_change(self, system: AnySystem, state: State[Any]) -> Change:
        if state.stage == "over":
            raise ValueError("The fight is over already.")
        state.winner = self.winner
        return Change("ends the fight")


def _normalize_discriminator(data: Any) -> Any:
    """Normalize the `do` key and its value, which pydantic reads before validating a model."""
    if isinstance(data, dict) and (key := find_match("do", data)):
        other_fields = dict(data)
        return {"do": normalize_key(other_fields.pop(key))} | other_fields
    return data


type AnyOverride = Annotated[
    SetMeter | SetStat | SetEffect | Add | Remove | Restore | Rename | Place | MoveCard | End,
    Field(discriminator="do"),
    BeforeValidator(_normalize_discriminator),
]
