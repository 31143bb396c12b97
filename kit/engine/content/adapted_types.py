"""Generates the subclass of a system with its own rules that also plays an encounter's content."""

from collections.abc import Iterator, Mapping
from dataclasses import field, make_dataclass, replace
from functools import lru_cache
from inspect import getattr_static
from typing import Any, get_args

from pydantic import Field, create_model

from kit.engine.bots import random
from kit.engine.content import adapted_bot, adapted_flow, formulas
from kit.engine.content.adapter import Adapter
from kit.engine.content.compiled import BoundOutcome, Content
from kit.engine.content.compiler import Vocabulary, compile_content
from kit.engine.content.formulas import locate_errors
from kit.engine.content.interpreter import REACTING
from kit.engine.content.models import ContentTables, EffectDefinition
from kit.engine.content.specialization import create_system_type, select_keys
from kit.engine.dice import Dice
from kit.engine.encounter import SIDES, Sheet
from kit.engine.model import normalize_key
from kit.engine.rules import KIT_RULES
from kit.engine.system import System

CHARACTER_FIELDS: dict[str, Any] = {
    "turn_round": int,  # the round in which their last turn started
    "use_count": int,  # of abilities in that turn
    "held_effects": dict,  # as that turn started
    "stat_offsets": dict,  # what modifiers have added to each field derived from the sheet
}


def has_content(data: Mapping[str, Any], adapter: Adapter) -> bool:
    """Return whether the encounter `data` needs the interpreter.

    Raise ValueError if a sheet lists abilities, and `data` defines none.
    """
    entries = {normalize_key(key): value for key, value in data.items()}
    ability_lists = [
        (f"{side} > #{number} > abilities", value)
        for side in SIDES
        if isinstance(entries.get(side), list | tuple)
        for number, sheet in enumerate(entries[side], 1)
        if isinstance(sheet, Mapping)
        for key, value in sheet.items()
        if normalize_key(key) == "abilities"
    ]
    for location, names in ability_lists:
        if names and not entries.get("abilities"):
            raise ValueError(f"{location}: The encounter has no [abilities] table to define them.")
    if ability_lists or "abilities" in entries:
        return True
    if adapter.is_data_effect is None:
        return "effects" in entries
    effects = entries.get("effects")
    rows = effects.values() if isinstance(effects, Mapping) else effects
    return isinstance(effects, Mapping | list) and any(map(adapter.is_data_effect, rows or ()))


def create_specializer(adapter: Adapter) -> Any:
    """Return the `specialize` class method of the system that `adapter` describes."""

    def specialize(cls: Any, data: Mapping[str, Any]) -> Any:
        if not has_content(data, adapter):
            return cls.get_declared_type()
        tables = adapter.tables_type.model_validate(select_keys(data, adapter.tables_type))
        tables_json = tables.model_dump_json(exclude_unset=True)
        return build_system_type(cls.get_declared_type(), adapter, tables_json)

    return classmethod(specialize)


# Content


def list_stats(declared: Any) -> dict[str, formulas.Field]:
    """Return the fields of the system's sheet that always hold a number or dice."""
    sheet_type = get_args(declared.encounter_type.model_fields["party"].annotation)[0]
    return {
        name: formulas.Field(f"sheet.{name}", info.annotation is not int)
        for name, info in sheet_type.model_fields.items()
        if name not in Sheet.model_fields
        and (info.annotation is int or Dice in (info.annotation, *get_args(info.annotation)))
    }


def define_builtin_effects(tables: ContentTables, adapter: Adapter) -> dict[str, EffectDefinition]:
    """Return a definition for each of the system's own effects that an outcome names."""
    outcomes = [item for effect in tables.effects.values() for _, item in effect.iter_outcomes()]
    for ability in tables.abilities.values():
        for degree in "success", "failure", "partial", "critical", "fumble":
            outcomes += ability.get_outcomes(degree)
    named_ids = {normalize_key(item.effect or item.remove_effect or "") for item in outcomes}
    return {
        effect_id: EffectDefinition(
            name=kind.name,
            text=f"An ability or effect can give or end {kind.name}, which follows its usual rule.",
            harmful=kind.harmful,
            max_stacks=adapter.max_builtin_stacks,
        )
        for effect_id, kind in adapter.builtin_effects.items()
        if effect_id in named_ids and effect_id not in tables.effects
    }


def iter_outcomes(content: Content) -> Iterator[tuple[str, str, BoundOutcome]]:
    """Yield each outcome, after the table and the id that it is written under."""
    for table_name in "abilities", "effects":
        for owner_id, owner in getattr(content, table_name).items():
            for outcomes in owner.outcomes.values():
                yield from ((table_name, owner_id, outcome) for outcome in outcomes)


def validate_meter_use(content: Content, adapter: Adapter) -> None:
    for ability in content.abilities.values():
        for meter, _, _ in ability.costs:
            with locate_errors("abilities", ability.id, "cost"):
                if ability.trigger and meter in adapter.turn_only_meters:
                    raise ValueError(
                        f"{meter.name} is 0 outside a character’s turn, so a reaction cannot "
                        "spend it."
                    )
    for table_name, owner_id, outcome in iter_outcomes(content):
        if outcome.meter and outcome.meter in adapter.cost_only_meters:
            raise ValueError(
                f"{table_name} > {owner_id}: {outcome.meter.name} can be a cost, but no outcome "
                "can change it."
            )


def compile_adapted_content(declared: Any, adapter: Adapter, tables: ContentTables) -> Content:
    if adapter.is_data_effect is None:
        for effect_id in declared.encounter_type.model_construct().get_effect_kinds():
            if effect_id in tables.effects:
                raise ValueError(
                    f"effects > {effect_id}: The system has an effect with this id. Pick another."
                )
    rules = (*declared.rules, *KIT_RULES, REACTING, adapted_flow.USING_ABILITIES)
    vocabulary = Vocabulary(
        stats=list_stats(declared),
        meters=(*declared.meters, *adapter.cost_only_meters),
        action_ids=adapter.blockable_ids,
        rule_ids=[item.id for item in (*rules, *declared.actions, adapted_flow.SKIP_TURN)],
        has_zones=adapter.has_zones,
        origin="house",
    )
    builtin_effects = define_builtin_effects(tables, adapter)
    tables = tables.model_copy(update={"effects": tables.effects | builtin_effects})
    content = compile_content(tables, vocabulary)
    validate_meter_use(content, adapter)
    return replace(content, builtin_effect_ids=frozenset(builtin_effects))


# The class


def get_method(declared: Any, name: str) -> adapted_flow.Method:
    """Return the method `name` of `declared`, static or not, as a function of the system."""
    method = getattr_static(declared, name)
    return lambda system, *arguments: method.__get__(system, declared)(*arguments)


def build_methods(declared: Any, adapter: Adapter, content: Content) -> dict[str, Any]:
    wrappers: dict[str, Any] = {
        "take_turn": adapted_flow.wrap_take_turn,
        "turn_menu": adapted_flow.wrap_turn_menu,
        "preview": adapted_flow.wrap_preview,
        "why_not": adapted_flow.wrap_why_not,
        "settle": adapted_flow.wrap_settle,
        "close_fight": adapted_flow.wrap_close_fight,
        **dict.fromkeys(adapter.other_turn_menus, adapted_flow.wrap_menu),
    }
    if content.triggers or any(item.outcomes["on_damaged"] for item in content.effects.values()):
        wrappers |= dict.fromkeys(adapter.attack_steps, adapted_flow.wrap_attack_step)
    methods = {name: wrap(get_method(declared, name)) for name, wrap in wrappers.items()}
    for name in adapter.reaction_menus:
        methods[name] = adapted_flow.wrap_menu(get_method(declared, name), is_reaction=True)
    for default in adapted_flow.heal_character, adapted_bot.estimate_own_attack:
        if getattr(declared, default.__name__) is getattr(System, default.__name__):
            methods[default.__name__] = default
    return methods


@lru_cache(maxsize=128)
def build_system_type(declared: Any, adapter: Adapter, tables_json: str) -> Any:
    """Return the subclass of `declared` for `tables_json`, a dump of `adapter.tables_type`."""
    tables = adapter.tables_type.model_validate_json(tables_json)
    content = compile_adapted_content(declared, adapter, tables)
    attributes = {
        "adapter": adapter,
        "rules": (*declared.rules, adapted_flow.USING_ABILITIES),
        "actions": (*declared.actions, *[adapted_flow.SKIP_TURN] * (not adapter.end_turn)),
        "bots": {
            name: bot if bot is random else adapted_bot.wrap_bot(bot)
            for name, bot in declared.bots.items()
        },
    }
    system_type = create_system_type(declared, content, adapter.tables_type, attributes=attributes)
    for name, method in build_methods(declared, adapter, content).items():
        setattr(system_type, name, method)
    base = system_type.character_type
    system_type.character_type = make_dataclass(
        base.__name__,
        [(name, kind, field(default_factory=kind)) for name, kind in CHARACTER_FIELDS.items()],
        bases=(base,),
        namespace={"get_field_offset": lambda self, name: self.stat_offsets.get(name, 0)},
        eq=False,
        slots=True,
        module=base.__module__,
    )
    if adapter.is_data_effect:  # widen the system's own `effects` field
        base, info = system_type.encounter_type, adapter.tables_type.model_fields["effects"]
        system_type.encounter_type = create_model(
            base.__name__,
            __base__=base,
            __module__=base.__module__,
            effects=(info.rebuild_annotation(), Field({}, title=info.title)),
        )
    return system_type
