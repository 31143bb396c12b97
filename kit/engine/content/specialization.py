"""Generates the subclass of a system that plays one encounter's abilities and effects.

The content decides the system's rules and actions, and the fields of its sheets and characters.
With those on a class, every other layer treats it as it does any system.
"""

from collections.abc import Mapping, Sequence
from dataclasses import field, make_dataclass
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, Field, create_model

from kit.engine.content.compiled import Ability, Content
from kit.engine.content.compiler import get_stacks_attribute
from kit.engine.content.interpreter import DECLINE, REACTING
from kit.engine.content.models import ContentTables, Names
from kit.engine.content.modifiers import refresh_sheet
from kit.engine.content.validation import validate_rolls
from kit.engine.encounter import MAX_CHARACTERS, SIDES
from kit.engine.model import normalize_key, require_match
from kit.engine.state import State
from kit.engine.table import Table


def select_keys(data: Mapping[str, Any], model_type: type[ContentTables]) -> dict[str, Any]:
    """Return the entries of an encounter's `data` that are fields of `model_type`."""
    keys = {normalize_key(name) for name in model_type.model_fields}
    return {key: value for key, value in data.items() if normalize_key(key) in keys}


def create_sheet_type(base: Any, content: Content, fields: Mapping[str, Any]) -> Any:
    def match_abilities(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(require_match(name, content.abilities, "ability") for name in names)
        )

    ability_ids = Annotated[Names, AfterValidator(match_abilities)]
    sheet_type = create_model(
        base.__name__,
        __base__=base,
        __module__=base.__module__,
        **fields,
        abilities=(ability_ids, Field((), title="Abilities")),
    )
    sheet_type.starting_fields = (*base.starting_fields, "abilities")
    return sheet_type


def create_encounter_type(base: Any, sheet_type: Any, content: Content, tables_type: Any) -> Any:
    sheets = tuple[sheet_type, ...], Field(min_length=1, max_length=MAX_CHARACTERS)
    fields: dict[str, Any] = dict.fromkeys(SIDES, sheets)
    fields |= {
        name: (info.rebuild_annotation(), Field(info.default, title=info.title))
        for name, info in tables_type.model_fields.items()
        if name not in base.model_fields
    }
    encounter_type = create_model(
        base.__name__, __base__=base, __module__=base.__module__, **fields
    )
    definitions = {
        effect_id: effect.definition
        for effect_id, effect in content.effects.items()
        if effect_id not in content.builtin_effect_ids
    }
    encounter_type.get_effect_kinds = lambda self: base.get_effect_kinds(self) | definitions
    return encounter_type


def create_stacks_property(effect_id: str) -> property:
    def count_stacks(character: Any) -> int:
        return character.effects[effect_id].stacks if effect_id in character.effects else 0

    return property(count_stacks)


def create_character_type(base: Any, meter_fields: Sequence[str], content: Content) -> Any:
    stack_properties = {
        get_stacks_attribute(index): create_stacks_property(effect_id)
        for index, effect_id in enumerate(content.effects)
    }
    fields: list[Any] = [(name, int, field(default=0)) for name in meter_fields]
    fields += [
        ("base_sheet", Any, field(default=None)),  # without modifiers
        ("turn_abilities", tuple, field(default=())),
        ("reactions", tuple, field(default=())),
        ("used_abilities", tuple, field(default=())),  # an id for each use of a limited one
        ("used_free_abilities", tuple, field(default=())),  # since their turn started
    ]
    return make_dataclass(
        base.__name__,
        fields,
        bases=(base,),
        namespace={"get_base_sheet": lambda self: self.base_sheet} | stack_properties,
        eq=False,
        slots=True,
        module=base.__module__,
    )


@lru_cache(maxsize=1024)
def group_abilities(
    content: Content, ability_ids: tuple[str, ...]
) -> tuple[tuple[Ability, ...], tuple[Ability, ...]]:
    """Return the abilities for a turn and the reactions, of `ability_ids` and of everyone."""
    common_ids = [key for key, ability in content.abilities.items() if ability.definition.common]
    abilities = [content.abilities[key] for key in dict.fromkeys((*ability_ids, *common_ids))]
    return (
        tuple(ability for ability in abilities if not ability.trigger),
        tuple(ability for ability in abilities if ability.trigger),
    )


def get_declared_value(declared: Any, name: str) -> Any:
    """Return a class attribute as source code sets it, though a variant's base be generated."""
    namespaces = [vars(base) for base in declared.__mro__ if "declared_type" not in vars(base)]
    return next(namespace[name] for namespace in namespaces if name in namespace)


def create_system_type(
    declared: Any,
    content: Content,
    tables_type: type[ContentTables],
    *,
    sheet_fields: Mapping[str, Any] = {},
    meter_fields: Sequence[str] = (),
    attributes: Mapping[str, Any] = {},
) -> Any:
    """Return a subclass of the system `declared` for `content`.

    `sheet_fields` are pydantic field definitions, and `meter_fields` names of integer fields of a
    character. `attributes` replace those of `declared`.
    """
    base_encounter = get_declared_value(declared, "encounter_type")
    base_sheet = base_encounter.model_fields["party"].annotation.__args__[0]
    sheet_type = create_sheet_type(base_sheet, content, sheet_fields)

    def create_character(self: Any, encounter: Any, name: str, side: str, sheet: Any) -> Any:
        character = declared.create_character(self, encounter, name, side, sheet)
        character.base_sheet = sheet
        character.turn_abilities, character.reactions = group_abilities(
            self.content, sheet.abilities
        )
        return character

    def settle(self: Any, table: Table, state: State[Any], character: Any) -> None:
        refresh_sheet(self, character)
        declared.settle(self, table, state, character)

    def validate_state(self: Any, state: State[Any]) -> None:
        declared.validate_state(self, state)
        validate_rolls(self, state)

    base_character = get_declared_value(declared, "character_type")
    has_reactions = bool(content.triggers)
    namespace = {
        "__module__": declared.__module__,
        "declared_type": declared,
        "content": content,
        "encounter_type": create_encounter_type(base_encounter, sheet_type, content, tables_type),
        "character_type": create_character_type(base_character, meter_fields, content),
        "create_character": create_character,
        "validate_state": validate_state,
        **attributes,
    }
    rules, actions = (
        namespace.get(key, get_declared_value(declared, key)) for key in ("rules", "actions")
    )
    namespace["rules"] = (*rules, *content.rules, *[REACTING] * has_reactions)
    namespace["actions"] = (*actions, *content.abilities_by_action, *[DECLINE] * has_reactions)
    if content.has_modifiers:
        namespace["settle"] = settle
    return type(declared)(declared.__name__, (declared,), namespace)
