"""How abilities and effects written as data fit this system."""

from kit.engine import compute_success_probability
from kit.engine.content.adapter import Adapter, AttackOdds
from kit.systems.action_points import flow, options  # flow: in annotations only
from kit.systems.action_points.content import CONSEQUENCES
from kit.systems.action_points.pieces import AP, DEFENSE, HEALTH, WILLPOWER, Combatant, Fight


def list_attack_odds(
    system: flow.ActionPoints, state: Fight, attacker: Combatant, target: Combatant
) -> AttackOdds:
    """Assume an average Defense test, so that a modifier of the sheet changes the result."""
    bonus = target.sheet.willpower if attacker.sheet.mental else target.sheet.defense
    required_roll = bonus + (state.rulings.defense_die + 1) // 2
    dice = system.get_attack_dice(state, attacker, target)
    damage = system.calculate_damage(state, attacker, target)
    return [(compute_success_probability(dice, required_roll), damage)]


ADAPTER: Adapter = Adapter(
    end_turn=options.END_TURN,
    blockable_ids=("attack", "treat", "potion", "improvise", "dodge", "resist", "block", "counter"),
    reaction_menus=("hit_menu", "miss_menu"),
    attack_steps=("resolve_attack",),
    healed_meter=HEALTH,
    stat_meters=(DEFENSE, WILLPOWER),
    builtin_effects={key: CONSEQUENCES[key] for key in ("bleeding", "stunned")},
    list_attack_odds=list_attack_odds,
    get_attack_cost=lambda state, attacker: (AP, state.rulings.cost),
)
