"""Values derived from the state: dice, exact odds, Advantage, targets and groups."""

from functools import lru_cache
from operator import attrgetter

from kit.engine import Dice, Roll, add_dice, compute_distribution
from kit.systems.clash import flow  # circular: use it only in annotations
from kit.systems.clash.pieces import ADVERSARIES, SURPRISE, Fight, Fighter

get_zone = attrgetter("zone")


@lru_cache(maxsize=1024)
def build_test_dice(bonus: int, advantage: int) -> Dice:
    """Return the dice for a Test. A negative `advantage` is Disadvantage."""
    if not advantage:
        return Dice(1, 20, bonus)
    return Dice(1 + abs(advantage), 20, bonus, "highest" if advantage > 0 else "lowest")


def get_damage_dice(attacker: Fighter, extra_dice: int) -> Roll:
    """Return the damage of a hit by `attacker`, with `extra_dice` from Degrees or Opportunities."""
    return add_dice(attacker.damage, extra_dice) if extra_dice else attacker.damage


def subtract_armor(damage: int, armor: int) -> int:
    """Return `damage` less `armor`, which stops at most half."""
    return max(damage - armor, (damage + 1) // 2)


def get_success_threshold(dice: Dice, difficulty: int) -> int:
    """Return the lowest total that succeeds, given that a 20 always does and a 1 never does."""
    return min(max(difficulty, dice.bonus + 2), dice.bonus + 20)


@lru_cache(maxsize=1024)
def compute_win_chance(dice: Dice, opposing_dice: Dice) -> float:
    """Return the probability that `dice` total more than `opposing_dice`, with ties rerolled."""
    margin = compute_distribution(dice) - compute_distribution(opposing_dice)
    return float(margin.probability(">", 0) / margin.probability("!=", 0))


def get_attack_advantage(system: flow.Clash, state: Fight, character: Fighter) -> int:
    is_unexpected = state.moment == SURPRISE or "hidden" in character.effects
    return is_unexpected + ("berserk" in character.effects)


def get_defense_advantage(system: flow.Clash, state: Fight, character: Fighter, zone: int) -> int:
    return state.zones[zone].cover - ("berserk" in character.effects)


def has_enemy_in_zone(state: Fight, character: Fighter, zone: int) -> bool:
    return zone in map(get_zone, state.against[character.side])


def list_targets(
    system: flow.Clash, state: Fight, character: Fighter, max_distance: int
) -> list[Fighter]:
    """Return the visible enemies at most `max_distance` zones from `character`."""
    origin = character.zone
    return [
        foe
        for foe in state.against[character.side]
        if foe.zone == origin
        or (abs(foe.zone - origin) <= max_distance and "hidden" not in foe.effects)
    ]


def get_step_in_zone(character: Fighter, ally: Fighter) -> int:
    """Return the zone of `character` after stepping in: unchanged if `ally` is within Reach."""
    return character.zone if abs(ally.zone - character.zone) <= character.reach else ally.zone


def list_current_group(system: flow.Clash, state: Fight) -> list[Fighter]:
    """Return the party's current group, without Followers whose leader is still waiting."""
    waiting = state.waiting
    current_group = waiting[0].round_group if waiting else ADVERSARIES
    if current_group == ADVERSARIES:
        return []
    return [
        character
        for character in waiting
        if character.round_group == current_group and character.follows not in waiting
    ]


def has_ambush(state: Fight) -> bool:
    return any(character.sheet.approach != "open" for character in state.characters)
