"""Text for the board. None of it runs in a simulation."""

from kit.engine import Action, compute_success_probability, format_percentage
from kit.engine.previews import describes_steps
from kit.systems.alternating import flow  # circular: use it only in annotations
from kit.systems.alternating.options import ATTACK
from kit.systems.alternating.pieces import Fight, Fighter


@describes_steps({"attack": ("take_turn", "resolve_attack")})
def format_preview(
    system: flow.Alternating, state: Fight, character: Fighter, action: Action, target: Fighter
) -> str:
    if action is not ATTACK:
        return ""
    dice, required_roll, damage_dice = system.get_attack_numbers(state, character, target)
    if not (probability := compute_success_probability(dice, required_roll)):
        return f"Cannot hit · {dice} never reaches {required_roll}"
    return f"{format_percentage(probability)} to hit · {dice} · {damage_dice} damage on a hit"
