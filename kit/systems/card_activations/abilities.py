"""How abilities and effects written as data fit this system."""

from kit.engine import Meter, Refusal
from kit.engine.content.adapter import Adapter, AttackOdds
from kit.engine.content.compiled import Ability
from kit.systems.card_activations import flow, options  # flow: in annotations only
from kit.systems.card_activations.content import THORNS
from kit.systems.card_activations.pieces import HEALTH, Fight, Unit

CARDS = Meter("Cards", "hand_size", budget=True)  # a cost that Discards from the Hand


def get_ability_refusal(
    system: flow.CardActivations, state: Fight, character: Unit, ability: Ability, target: object
) -> Refusal | None:
    """Apply the rulings on repeats and on paying. A reaction's cost permits paying off-turn."""
    if not ability.trigger:
        is_repeat = state.rulings.repeats == "once" and ability.action in state.used_actions
        return options.NO_REPEATS if is_repeat else None
    is_forbidden = state.rulings.pay_off_turn == "never" and not state.relaxed
    return options.CANNOT_PAY_NOW if is_forbidden and ability.budget_cost else None


def list_attack_odds(
    system: flow.CardActivations, state: Fight, attacker: Unit, target: Unit
) -> AttackOdds:
    return [(1, system.calculate_damage(attacker, attacker.sheet.damage, attacker.sheet.ranged))]


ADAPTER: Adapter = Adapter(
    end_turn=options.END_TURN,
    blockable_ids=("attack", "play", "use", "burn", "engage", "disengage", "improvise"),
    reaction_menus=("reaction_menu",),
    attack_steps=("resolve_weapon_hit", "resolve_targeted_skill"),
    healed_meter=HEALTH,
    cost_only_meters=(CARDS,),
    builtin_effects={"thorns": THORNS},
    list_attack_odds=list_attack_odds,
    get_attack_cost=lambda state, attacker: (CARDS, attacker.sheet.cost),
    apply_armor=lambda system, state, target, damage: system.calculate_health_loss(target, damage),
)
