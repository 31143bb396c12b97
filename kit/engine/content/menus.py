"""Which abilities a character can use now, on whom, and why not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kit.engine.content.compiled import Ability, Content
from kit.engine.content.formulas import Scope
from kit.engine.questions import Move, Refusal
from kit.engine.state import State

CHOSEN_TARGETS = frozenset({"enemy", "ally", "fallen-ally"})  # for which a move names a character


@dataclass(frozen=True, slots=True)
class Zone:
    """A zone as the target of an ability."""

    zone: int
    name: str

    def __str__(self) -> str:
        return self.name


def find_block(
    content: Content, character: Any, action_id: str, *, is_reaction: bool = False
) -> Refusal | None:
    """Return the refusal of an effect on `character` that blocks the option `action_id`."""
    names = {action_id, "all", "reactions"} if is_reaction else {action_id, "all"}
    for effect_id in character.effects:
        if (effect := content.effects.get(effect_id)) and not names.isdisjoint(effect.blocked_ids):
            return effect.refusal
    return None


def find_refusal(content: Content, character: Any, ability: Ability) -> Refusal | None:
    """Return why `character` cannot use `ability` on any target."""
    is_reaction = ability.trigger is not None
    if character.effects and (
        refusal := find_block(content, character, ability.id, is_reaction=is_reaction)
    ):
        return refusal
    if ability.is_counted:
        if character.used_abilities.count(ability.id) >= (ability.definition.uses or float("inf")):
            return ability.refusals["uses"]
        if ability.id in character.used_free_abilities:
            return ability.refusals["free"]
    for meter, amount, refusal in ability.costs:
        owner = meter.get_owner(character) if meter.get_owner else character
        if getattr(owner, meter.field) < amount:
            return refusal
    return None


def find_target_refusal(ability: Ability, scope: Scope) -> Refusal | None:
    if ability.range is not None and abs(scope.user.zone - scope.target.zone) > ability.range:
        return ability.refusals["range"]
    if ability.requirement and not ability.requirement(scope):
        return ability.refusals["requires"]
    return None


def list_candidates(state: State[Any], character: Any, ability: Ability) -> Sequence[Any]:
    """Return the characters that the `target` key of `ability` covers, in range or not."""
    if ability.target in {"enemy", "all-enemies"}:
        return state.against[character.side]
    if ability.target in {"ally", "all-allies"}:
        return state.standing[character.side]
    if ability.target == "fallen-ally":
        fallen = [other for other in state.characters if other.out == "down"]
        return [other for other in fallen if other.side == character.side]
    return (character,)


def list_recipients(
    system: Any, state: State[Any], user: Any, ability: Ability, target: Any
) -> list[Any]:
    """Return the characters that `ability` resolves on, when `target` is chosen."""
    if target and ability.has_many_targets:  # `splash`
        enemies, allies = state.against[user.side], state.standing[user.side]
        others = enemies + allies if ability.definition.splash == "everyone" else enemies
        return [other for other in others if other.zone == target.zone]
    if ability.target in CHOSEN_TARGETS:
        return [target]
    return [
        other
        for other in list_candidates(state, user, ability)
        if not find_target_refusal(ability, Scope(system, user, other))
    ]


def list_ability_moves(
    system: Any, state: State[Any], character: Any, ability: Ability
) -> list[Move]:
    """Return a move for each target, or one refused move that says why there is none."""
    action = ability.action
    if refusal := find_refusal(system.content, character, ability):
        return [(ability.untargeted_action, None, refusal)]
    if ability.target == "enemy" and ability.range is None and ability.requirement is None:
        return [(action, enemy, None) for enemy in state.against[character.side]]
    candidates = list_candidates(state, character, ability)
    refusals = [
        find_target_refusal(ability, Scope(system, character, other)) for other in candidates
    ]
    if all(refusals):
        is_range = all(refusal is ability.refusals["range"] for refusal in refusals)
        reason = ability.refusals["target" if is_range else "requires"]
        return [(ability.untargeted_action, None, reason)]
    if ability.target == "zone":
        distance = 99 if ability.range is None else ability.range
        return [
            (action, Zone(index, name), None)
            for index, name in enumerate(state.encounter.get_zone_names())
            if 0 < abs(index - character.zone) <= distance
        ]
    if ability.target in CHOSEN_TARGETS:
        return [(action, *item) for item in zip(candidates, refusals, strict=True)]
    return [(action, None, None)]


def list_turn_moves(system: Any, state: State[Any], character: Any) -> list[Move]:
    """Return the moves of every ability that `character` has for their turn."""
    moves: list[Move] = []
    for ability in character.turn_abilities:
        if ability.is_unrestricted and not character.effects:
            action = ability.action
            moves += [(action, enemy, None) for enemy in state.against[character.side]]
        else:
            moves += list_ability_moves(system, state, character, ability)
    return moves


def find_off_menu_refusal(system: Any, character: Any, action_id: str) -> Refusal | None:
    """Return why `character` cannot use the ability `action_id` at all, for `System.why_not`."""
    if (ability := system.content.abilities.get(action_id)) is None:
        return None
    if ability not in (*character.turn_abilities, *character.reactions):
        return Refusal(ability.rule, "{me} does not have this ability.")
    if refusal := find_refusal(system.content, character, ability):
        return refusal
    return Refusal(ability.rule, "This is a reaction.") if ability.trigger else None
