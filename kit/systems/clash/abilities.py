"""How abilities and effects written as data fit this system."""

from kit.engine import Refusal
from kit.engine.content.adapter import Adapter, AttackOdds
from kit.engine.content.compiled import Ability
from kit.systems.clash import flow, options  # `flow` is circular: use it only in annotations
from kit.systems.clash.calculations import compute_win_chance, subtract_armor
from kit.systems.clash.content import CONDITIONS
from kit.systems.clash.menus import RESPONSE_IDS, TURN_ACTION_IDS
from kit.systems.clash.pieces import ACTIONS, HIT_POINTS, RESPONSE, Fight, Fighter

ENEMY_TARGETS = {"enemy", "all-enemies"}


def get_ability_refusal(
    system: flow.Clash, state: Fight, character: Fighter, ability: Ability, target: object
) -> Refusal | None:
    """Apply the rules of Responses, Surprised, Pinned, Fleeing and Hidden to `ability`."""
    if any(meter is RESPONSE for meter, _, _ in ability.costs) and ability.trigger:
        return system.get_response_refusal(state, character)
    if ability.trigger and "surprised" in character.effects:
        return options.SURPRISED
    if ability.target == "zone":
        return system.get_move_refusal(character)
    if ability.target in ENEMY_TARGETS and system.refuses_to_fight(state, character):
        return options.FLEEING
    if ability.target == "enemy" and not ability.trigger:
        is_visible = target in system.list_targets(state, character, len(state.zones))
        return None if is_visible else options.NOT_A_TARGET
    return None


def list_attack_odds(
    system: flow.Clash, state: Fight, attacker: Fighter, target: Fighter
) -> AttackOdds:
    """Ignore Degrees, and the risk of a Clash, which roughly cancel out."""
    attack_advantage = system.get_attack_advantage(state, attacker)
    defense_advantage = system.get_defense_advantage(state, target, target.zone)
    prowess = system.build_test_dice(attacker.sheet.prowess, attack_advantage)
    defense = system.build_test_dice(target.sheet.defense, defense_advantage)
    return [(compute_win_chance(prowess, defense), attacker.sheet.damage)]


ADAPTER: Adapter = Adapter(
    end_turn=options.END_TURN,
    blockable_ids=tuple(sorted({*TURN_ACTION_IDS, *RESPONSE_IDS, "escape"} - {"propose"})),
    other_turn_menus=("opening_menu",),
    reaction_menus=("clash_menu", "step_in_menu", "opportunity_menu", "gift_menu"),
    attack_steps=("resolve_threat",),
    healed_meter=HIT_POINTS,
    has_zones=True,
    builtin_effects=CONDITIONS,
    max_builtin_stacks=1,
    list_attack_odds=list_attack_odds,
    get_attack_cost=lambda state, attacker: (ACTIONS, 1),
    apply_armor=lambda system, state, target, damage: subtract_armor(damage, target.sheet.armor),
)
