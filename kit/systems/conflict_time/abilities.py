"""How abilities and effects written as data fit this system."""

from kit.engine import Refusal
from kit.engine.content.adapter import Adapter, AttackOdds
from kit.engine.content.checks import get_distribution
from kit.engine.content.compiled import Ability
from kit.systems.conflict_time import flow, options  # flow: in annotations only
from kit.systems.conflict_time.calculations import get_power_dice
from kit.systems.conflict_time.content import DANGER_EFFECTS
from kit.systems.conflict_time.pieces import ACTIONS, FOCUS, MINORS, STRESS, Conflict, Fighter


def get_ability_refusal(
    system: flow.ConflictTime, state: Conflict, character: Fighter, ability: Ability, target: object
) -> Refusal | None:
    is_focus_action = any(meter is FOCUS for meter, _, _ in ability.costs)
    return system.get_focus_refusal(state, character) if is_focus_action else None


def list_attack_odds(
    system: flow.ConflictTime, state: Conflict, attacker: Fighter, target: Fighter
) -> AttackOdds:
    wounds, danger_class = attacker.sheet.wounding, target.danger_class
    return [
        (probability, system.calculate_damage(state, attacker, target, level) + wounds)
        for total, probability in get_distribution(get_power_dice(attacker.power)).items()
        if (level := system.get_success_level(state, total - danger_class))
    ]


ADAPTER: Adapter = Adapter(
    end_turn=options.END_TURN,
    blockable_ids=(
        "attack", "fall-back", "improvise", "asset", "tag", "cover", "heal", "guard", "willpower",
        "resist",
    ),
    reaction_menus=("resist_menu",),
    attack_steps=("resolve_attack",),
    healed_meter=STRESS,
    turn_only_meters=(ACTIONS, MINORS, FOCUS),
    builtin_effects=DANGER_EFFECTS,
    max_builtin_stacks=1,
    list_attack_odds=list_attack_odds,
    get_attack_cost=lambda state, attacker: (ACTIONS, 1),
)  # fmt: skip
