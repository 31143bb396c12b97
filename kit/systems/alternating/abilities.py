"""How abilities and effects written as data fit this system."""

from kit.engine import compute_success_probability
from kit.engine.content.adapter import Adapter, AttackOdds
from kit.systems.alternating import flow  # in annotations only
from kit.systems.alternating.pieces import HEALTH, Fight, Fighter


def list_attack_odds(
    system: flow.Alternating, state: Fight, attacker: Fighter, target: Fighter
) -> AttackOdds:
    attack_dice, required_roll, damage_dice = system.get_attack_numbers(state, attacker, target)
    return [(compute_success_probability(attack_dice, required_roll), damage_dice)]


ADAPTER: Adapter = Adapter(
    end_turn=None,
    blockable_ids=("attack", "improvise"),
    attack_steps=("resolve_attack",),
    healed_meter=HEALTH,
    list_attack_odds=list_attack_odds,
)
