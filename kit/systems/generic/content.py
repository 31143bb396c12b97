"""Builds the system for one game's `[stats]`, `[meters]`, `[abilities]` and `[effects]`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import attrgetter
from typing import Annotated, Any

from pydantic import Field

from kit.engine import (
    DiceText,
    Meter,
    Rule,
    canonicalize_keys,
    normalize_key,
    parse_dice,
    parse_expression,
)
from kit.engine.content import formulas
from kit.engine.content.compiler import Vocabulary, compile_content
from kit.engine.content.formulas import Binder, Scope, locate_errors
from kit.engine.content.specialization import create_system_type, get_declared_value
from kit.engine.meters import Look, Tone
from kit.engine.model import find_match
from kit.engine.rules import KIT_RULES
from kit.systems.generic import rulebook as book
from kit.systems.generic.options import Options, build_options
from kit.systems.generic.pieces import GameTables, GenericSheet, MeterDefinition

type Getter = Callable[[Any], int]

# For a game with no `[meters]` table.
DEFAULT_STATS: dict[str, int | str] = {"health": 10}
DEFAULT_METERS = {"Health": MeterDefinition(maximum="health", takes_damage=True, down_at=0)}

StatNumber = Annotated[int, Field(ge=-9999, le=9999)]
RESERVED_STATS = {
    "abilities",
    "side",
    "target",
    "min",
    "max",
    *dir(GenericSheet),
    *GenericSheet.model_fields,
}


@dataclass(frozen=True, slots=True, eq=False)
class DataMeter:
    meter: Meter
    definition: MeterDefinition
    field: str
    sign: int  # of the change that damage makes
    get_start: Getter
    is_exhausted: Callable[[Any], bool]  # whether it has reached its `down_at`
    rule: Rule | None

    def has_room(self, character: Any) -> bool:
        """Return whether it can take any more damage."""
        limit = self.meter.get_maximum(character) if self.sign > 0 else 0
        return bool(getattr(character, self.field) != limit)


@dataclass(frozen=True, slots=True, eq=False)
class GameRules:
    """One game's meters, grouped by the rules that read them."""

    meters: tuple[DataMeter, ...]
    damage_meters: tuple[DataMeter, ...]
    outer_meters: tuple[DataMeter, ...]  # all but the last of `damage_meters`
    limited_meters: tuple[DataMeter, ...]
    turn_meters: tuple[DataMeter, ...]
    round_meters: tuple[DataMeter, ...]
    binder: Binder
    options: Options


def get_stat_field(name: str) -> str:
    """Return the name of a stat as an expression writes it."""
    field = normalize_key(name).replace("-", "_")
    if not field.isidentifier() or field.startswith("_") or re.fullmatch(r"d(\d.*|f)", field):
        raise ValueError("A stat’s name has letters, digits and spaces, and must not read as dice.")
    if field in RESERVED_STATS:
        raise ValueError("Every sheet uses this name already. Pick another.")
    return field


def build_stats(tables: GameTables) -> tuple[dict[str, Any], dict[str, formulas.Field]]:
    """Return the pydantic definition of each stat, and its path for expressions."""
    sheet_fields: dict[str, Any] = {}
    paths = {}
    for name, default in tables.stats.items():
        with locate_errors("stats", name):
            if (field := get_stat_field(name)) in paths:
                raise ValueError("It is given twice.")
            is_dice = isinstance(default, str) and not default.strip().lstrip("+-").isdecimal()
            value = parse_dice(default) if is_dice else int(default)
        sheet_fields[field] = DiceText if is_dice else StatNumber, value
        paths[field] = formulas.Field(f"sheet.{field}", is_dice)
    return sheet_fields, paths


def bind_getter(binder: Binder, key: str, source: int | str | None) -> Getter | None:
    """Return a function from a character to the value of `source`, which is never below 0."""
    if source is None:
        return None
    with locate_errors(key):
        formula = binder.bind_number(source)
    if isinstance(source, int):
        constant = max(0, source)
        return lambda character: constant
    names = parse_expression(source).names
    if len(names) == 1 and source.strip() == names[0]:  # a plain stat, which needs no Scope
        get_stat = attrgetter(binder.find_field(names[0]).path.partition(".")[2])
        return lambda character: value if (value := get_stat(character)) > 0 else 0
    return lambda character: max(0, formula(Scope(None, character, character)))


def bind_exhaustion_test(
    field: str, definition: MeterDefinition, get_limit: Getter | None
) -> Callable[[Any], bool]:
    get_value = attrgetter(field)
    if get_limit is None:
        return lambda character: False
    if definition.counts_up:
        return lambda character: get_value(character) >= get_limit(character)
    if definition.down_at == 0:
        return lambda character: not get_value(character)
    return lambda character: get_value(character) <= get_limit(character)


def choose_style(definition: MeterDefinition) -> tuple[Look, Tone]:
    is_vital = definition.down_at is not None
    if definition.counts_up:
        return "pips", "danger" if is_vital else "harm"
    if is_vital or definition.takes_damage:
        return ("bar", "life") if is_vital else ("shield", "guard")
    return "number" if definition.maximum is None else "tokens", "plain"


def build_meter(index: int, name: str, definition: MeterDefinition, binder: Binder) -> DataMeter:
    get_maximum, get_start, get_limit = (
        bind_getter(binder, key, getattr(definition, key))
        for key in ("maximum", "start", "down_at")
    )
    look, tone = choose_style(definition)
    is_budget = definition.refill in {"turn", "round"} and not definition.takes_damage
    meter = Meter(
        name,
        f"meter_{index}",
        definition.look or look,
        definition.tone or tone,
        cap=get_maximum,
        budget=is_budget,
        carries_over=definition.refill is None,
    )
    get_start = get_start or (None if definition.counts_up else get_maximum)
    return DataMeter(
        meter,
        definition,
        meter.field,
        1 if definition.counts_up else -1,
        get_start or (lambda character: 0),
        bind_exhaustion_test(meter.field, definition, get_limit),
        Rule(f"{normalize_key(name)}:meter", name, definition.text, "book")
        if definition.text
        else None,
    )


def build_meters(tables: GameTables, binder: Binder) -> tuple[DataMeter, ...]:
    if len(set(map(normalize_key, tables.meters))) < len(tables.meters):
        raise ValueError("meters: Two meters have the same name.")
    meters = []
    for index, (name, definition) in enumerate(tables.meters.items()):
        with locate_errors("meters", name):
            meters.append(build_meter(index, name, definition, binder))
    if not any(meter.down_at is not None for meter in tables.meters.values()):
        raise ValueError(
            "meters: No meter has “down_at”, so nobody could go down. Add, for example, "
            "[meters.Health] with maximum = 10, takes_damage = true and down_at = 0."
        )
    return tuple(meters)


def reword_rules(rules: tuple[Rule, ...], tables: GameTables) -> dict[str, Rule]:
    """Return `rules` by id, with the game's own text wherever its `[rules]` table has one."""
    rules_by_id = {rule.id: rule for rule in rules}
    with locate_errors("rules"):
        for rule_id, text in canonicalize_keys(tables.rules, rules_by_id, "rule").items():
            rules_by_id[rule_id] = replace(rules_by_id[rule_id], text=text, origin="book")
    return rules_by_id


@lru_cache(maxsize=128)
def build_system_type(declared: Any, tables_json: str) -> Any:
    """Return the subclass of `declared` for the game in `tables_json`, a dump of `GameTables`."""
    tables = GameTables.model_validate_json(tables_json)
    if not tables.meters:
        has_health = find_match("health", tables.stats)
        defaults = {
            "meters": DEFAULT_METERS,
            "stats": ({} if has_health else DEFAULT_STATS) | tables.stats,
        }
        tables = tables.model_copy(update=defaults)
    sheet_fields, stats = build_stats(tables)
    data_meters = build_meters(tables, Binder(stats))
    rules = reword_rules(get_declared_value(declared, "rules"), tables)
    turn_meters = tuple(item for item in data_meters if item.definition.refill == "turn")
    budgets = [item.meter for item in turn_meters if item.meter.budget]
    options = build_options(rules[book.TURNS.id], rules[book.TURN_ORDER.id], budgets[:1])
    vocabulary = Vocabulary(
        stats,
        tuple(item.meter for item in data_meters),
        action_ids=[action.id for action in options.actions],
        rule_ids=[*rules, "reacting", *(rule.id for rule in KIT_RULES)],
        has_zones=bool(tables.zones),
        origin="book",
        is_data_only=True,
    )
    content = compile_content(tables, vocabulary)
    damage_meters = tuple(item for item in data_meters if item.definition.takes_damage)
    game = GameRules(
        data_meters,
        damage_meters,
        damage_meters[:-1],
        tuple(item for item in data_meters if item.definition.down_at is not None),
        turn_meters,
        tuple(item for item in data_meters if item.definition.refill == "round"),
        vocabulary.create_binder(),
        options,
    )
    if not game.damage_meters and content.deals_damage():
        raise ValueError("meters: Something deals damage, but no meter has takes_damage = true.")
    attributes = {
        "game": game,
        "meters": vocabulary.meters,
        "rules": (*rules.values(), *(item.rule for item in data_meters if item.rule)),
        "actions": (*get_declared_value(declared, "actions"), *options.actions),
        "turn_rule": rules[book.TURNS.id],
        "order_rule": rules[book.TURN_ORDER.id],
        "down_rule": rules[book.DOWN.id],
    }
    return create_system_type(
        declared,
        content,
        GameTables,
        sheet_fields=sheet_fields,
        meter_fields=[item.field for item in data_meters],
        attributes=attributes,
    )
