"""What a character's effects do to their sheet and their rolls."""

from collections import Counter
from typing import Any

from kit.engine.content.checks import BoundCheck, add_bonus, roll_twice
from kit.engine.content.compiled import Content
from kit.engine.content.formulas import Amount, Scope

MAX_CACHED_SHEETS = 10_000


def refresh_sheet(system: Any, character: Any) -> None:
    """Set `character.sheet` to their base sheet with the modifiers of their effects."""
    content: Content = system.content
    base = character.base_sheet
    active = tuple(
        [
            (effect_id, effect.stacks)
            for effect_id, effect in character.effects.items()
            if effect_id in content.effects and content.effects[effect_id].modifiers
        ]
    )
    key = id(base), active
    if active and key not in content.sheet_cache:
        if len(content.sheet_cache) >= MAX_CACHED_SHEETS:
            content.sheet_cache.clear()
        content.sheet_cache[key] = base, modify_sheet(content, base, active)
    sheet = content.sheet_cache[key][1] if active else base
    if sheet is not character.sheet:
        character.sheet = sheet
        for meter in system.meters:  # a maximum may have fallen
            meter.set_value(character, getattr(character, meter.field))


def modify_sheet(content: Content, sheet: Any, active: tuple[tuple[str, int], ...]) -> Any:
    totals = Counter[str]()
    for effect_id, stacks in active:
        for stat, amount in content.effects[effect_id].modifiers.items():
            totals[stat] += amount * stacks
    values = {stat: getattr(sheet, stat) for stat in totals}
    return sheet.model_copy(
        update={
            stat: clamp_stat(sheet, stat, value + totals[stat])
            if isinstance(value, int)
            else add_bonus(value, totals[stat])
            for stat, value in values.items()
            if value is not None
        }
    )


def clamp_stat(sheet: Any, stat: str, value: int) -> int:
    """Return `value` within the bounds that the field `stat` of `sheet` declares."""
    for bound in type(sheet).model_fields[stat].metadata:
        value = max(getattr(bound, "ge", value), min(value, getattr(bound, "le", value)))
    return value


def get_check_roll(check: BoundCheck, advantage: int, scope: Scope) -> Amount:
    """Return the roll of `check`. `advantage` is the ability's own, from its user's viewpoint.

    Any advantage and any disadvantage cancel out.
    """
    roll, user, target = check.get_roll(scope), scope.user, scope.target
    if not (advantage or user.effects or target.effects):
        return roll
    effects = scope.system.content.effects
    sources = {-advantage if check.is_save else advantage}
    for effect_id in (target if check.is_save else user).effects:
        if effect_id in effects:
            sources.add(effects[effect_id].definition.advantage)
    for effect_id in target.effects if target.side != user.side and not check.is_save else ():
        if effect_id in effects:
            sources.add(effects[effect_id].definition.advantage_against)
    if not (net_advantage := sum(sources)):
        return roll
    return roll_twice(roll, keeps_highest=(net_advantage > 0) != check.is_roll_under)
