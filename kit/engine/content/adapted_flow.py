"""The steps that abilities and effects add to the turns, menus and attacks of an adapted system.

Each `wrap_*` function takes a method of the declared class, as a function of the system.
"""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

from kit.engine.content import outcomes
from kit.engine.content.compiled import Ability
from kit.engine.content.formulas import Scope
from kit.engine.content.interpreter import (
    DECLINE,
    offer_attack_reactions,
    respond_to_damage,
    use_ability,
)
from kit.engine.content.menus import find_block, find_off_menu_refusal, list_ability_moves
from kit.engine.content.modifiers import refresh_sheet
from kit.engine.content.previews import format_preview
from kit.engine.dice import Dice, DiceExpression
from kit.engine.questions import Action, Move, Refusal
from kit.engine.rules import Rule
from kit.engine.state import State
from kit.engine.table import Table
from kit.engine.vitality import HARM_TONES, get_vitality

type Method = Callable[..., Any]

MAX_USES_PER_TURN = 50  # ends a loop of abilities that refund their own cost

USING_ABILITIES = Rule(
    "using-abilities",
    "Using abilities",
    "An ability that spends no budget ends the turn, unless it is free. A free one works once a "
    f"turn. Nobody uses more than {MAX_USES_PER_TURN} abilities in a turn.",
)
SKIP_TURN = Action("end-turn", "End turn", USING_ABILITIES)  # where the system has no such action
TOO_MANY_USES = Refusal(USING_ABILITIES, f"{{me}} has used {MAX_USES_PER_TURN} abilities.")


# The system's own `take_turn` calls these two.


def start_turn(system: Any, table: Table, state: State[Any], character: Any) -> None:
    """Run the `on_turn_start` effects, unless an override interrupted this turn and it resumes."""
    if character.turn_round == state.round:
        return
    character.turn_round, character.use_count, character.used_free_abilities = state.round, 0, ()
    character.held_effects = {
        effect_id: effect
        for effect_id, effect in character.effects.items()
        if effect_id not in system.content.builtin_effect_ids
    }
    outcomes.start_turn(system, table, state, character)


def use_turn_ability(
    system: Any, table: Table, state: State[Any], character: Any, action: Action, target: Any
) -> bool:
    """Use the ability of `action`. Return whether the caller must now end the turn."""
    ability: Ability = system.content.abilities_by_action[action]
    character.use_count += 1

    def resolve_ability(table: Table, state: State[Any], user: Any, target: Any) -> None:
        use_ability(table, state, ability, Scope(system, user, target))

    table.during(resolve_ability, character, target)
    return ability.ends_turn and not (character.out or state.winner)


# Turns and attacks


def wrap_take_turn(take_turn: Method) -> Method:
    def take_turn_with_effects(system: Any, table: Table, state: Any, character: Any) -> None:
        take_turn(system, table, state, character)
        if character.effects and not (character.out or state.winner):
            outcomes.end_turn(system, table, state, character, character.held_effects)

    return take_turn_with_effects


def wrap_attack_step(step: Method) -> Method:
    def resolve_attack(
        system: Any, table: Table, state: Any, attacker: Any, target: Any, *details: Any
    ) -> None:
        if state.active not in {None, attacker}:  # one of the system's own reactions
            step(system, table, state, attacker, target, *details)
            return
        if system.content.triggers:
            target = offer_attack_reactions(system, table, state, attacker, target)
            if target is None:
                return
        # The system's own rules may pass the attack to an ally of `target`.
        vitalities = {ally: get_vitality(system, ally)[0] for ally in state.standing[target.side]}
        table.during(step.__get__(system), attacker, target, *details)
        for ally, vitality in vitalities.items():
            if (damage := vitality - get_vitality(system, ally)[0]) > 0 and not state.winner:
                respond_to_damage(system, table, state, attacker, ally, damage)

    return resolve_attack


def heal_character(
    system: Any, table: Table, state: State[Any], character: Any, amount: int, rule: Rule
) -> None:
    meter = system.adapter.healed_meter
    change = -amount if meter.tone in HARM_TONES else amount
    table.change(character, meter, change, rule, "{} is healed", character)
    system.settle(table, state, character)


# Modifiers


def refresh_stats(system: Any, state: State[Any], character: Any) -> None:
    """Apply the modifiers of `character` to their sheet, and to the fields derived from it."""
    old_sheet = character.sheet
    refresh_sheet(system, character)
    if (sheet := character.sheet) is old_sheet:
        return
    base, modified = (
        system.create_character(state.encounter, character.name, character.side, source)
        for source in (character.base_sheet, sheet)
    )
    offsets = {
        meter.field: getattr(sheet, meter.field) - getattr(character.base_sheet, meter.field)
        for meter in system.adapter.stat_meters
    }
    for name in {item.name for item in fields(base)} - {meter.field for meter in system.meters}:
        value = getattr(modified, name)
        if type(value) is int:
            offsets[name] = value - getattr(base, name)
        elif isinstance(value, Dice | DiceExpression):
            setattr(character, name, value)
    for name, offset in offsets.items():
        if change := offset - character.stat_offsets.get(name, 0):
            setattr(character, name, getattr(character, name) + change)
    character.stat_offsets = {name: offset for name, offset in offsets.items() if offset}
    for meter in system.meters:
        meter.set_value(character, getattr(character, meter.field))


def wrap_settle(settle: Method) -> Method:
    def settle_with_modifiers(system: Any, table: Table, state: Any, character: Any) -> None:
        refresh_stats(system, state, character)
        settle(system, table, state, character)

    return settle_with_modifiers


def wrap_close_fight(close_fight: Method) -> Method:
    def close_fight_with_modifiers(system: Any, table: Table, state: Any) -> None:
        close_fight(system, table, state)  # which may clear effects
        for character in state.characters:
            refresh_stats(system, state, character)

    return close_fight_with_modifiers


# Menus and display


def find_own_block(
    system: Any, character: Any, action_id: str, *, is_reaction: bool = False
) -> Refusal | None:
    """Return the refusal of an effect that blocks the system's own action `action_id`."""
    if action_id not in system.adapter.blockable_ids:
        return None
    return find_block(system.content, character, action_id, is_reaction=is_reaction)


def wrap_menu(menu: Method, *, is_reaction: bool = False) -> Method:
    def build_menu_with_blocks(system: Any, state: Any, character: Any) -> list[Move]:
        moves = menu(system, state, character)
        if not character.effects:
            return list(moves)
        return [
            (
                action,
                target,
                find_own_block(system, character, action.id, is_reaction=is_reaction) or refusal,
            )
            for action, target, refusal in moves
        ]

    return build_menu_with_blocks


def wrap_turn_menu(menu: Method) -> Method:
    build_own_menu = wrap_menu(menu)

    def build_turn_menu(system: Any, state: Any, character: Any) -> list[Move]:
        moves: list[Move] = build_own_menu(system, state, character)
        if not (system.adapter.end_turn or any(move[2] is None for move in moves)):
            moves.append((SKIP_TURN, None, None))
        limit_refusal = TOO_MANY_USES if character.use_count >= MAX_USES_PER_TURN else None
        moves[-1:-1] = [  # the bundled bots expect the last move to stay last
            (
                action,
                target,
                refusal
                or limit_refusal
                or system.get_ability_refusal(state, character, ability, target),
            )
            for ability in character.turn_abilities
            for action, target, refusal in list_ability_moves(system, state, character, ability)
        ]
        return moves

    return build_turn_menu


def wrap_preview(preview: Method) -> Method:
    def get_preview(system: Any, state: Any, character: Any, action: Action, target: Any) -> str:
        if ability := system.content.abilities_by_action.get(action):
            text = format_preview(system, state, character, ability, target)
            is_last = ability.ends_turn and not ability.trigger and system.adapter.end_turn
            return " · ".join(filter(None, (text, "ends the turn" if is_last else "")))
        if action is DECLINE or action is SKIP_TURN:
            return ""
        return str(preview(system, state, character, action, target))

    return get_preview


def wrap_why_not(why_not: Method) -> Method:
    def find_refusal(system: Any, state: Any, character: Any, action: str) -> Any:
        if action in system.content.abilities:
            return find_off_menu_refusal(system, character, action)
        return find_own_block(system, character, action) or why_not(
            system, state, character, action
        )

    return find_refusal
