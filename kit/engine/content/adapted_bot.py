"""Extends a system's own bot: it uses an ability that is worth more than its cost could buy."""

from dataclasses import dataclass
from functools import wraps
from typing import Any

from kit.engine.bots import Bot, Choice
from kit.engine.content.adapted_flow import SKIP_TURN
from kit.engine.content.checks import get_distribution
from kit.engine.content.compiled import Ability, BoundOutcome, DataEffect
from kit.engine.content.estimates import Estimator
from kit.engine.content.formulas import Amount, Scope
from kit.engine.content.interpreter import DECLINE
from kit.engine.questions import Move
from kit.engine.state import State
from kit.engine.vitality import get_vitality

MIN_GAIN = 0.05  # in points of damage, as are the other values here
OTHER_METER_VALUE = 0.5  # of one point of a meter that does not pay for attacks
DEFERRED_ATTACK_FACTOR = 0.5  # of an attack that is not on the current menu


def list_damage_odds(
    system: Any, state: State[Any], target: Any, amount: Amount
) -> list[tuple[float, int]]:
    """Return (probability, damage) for each total of `amount`, after the Armor of `target`."""
    apply_armor = system.adapter.apply_armor
    return [
        (probability, max(0, apply_armor(system, state, target, total) if apply_armor else total))
        for total, probability in get_distribution(amount).items()
    ]


def estimate_own_attack(system: Any, state: State[Any], attacker: Any, target: Any) -> float:
    return float(
        sum(
            hit_probability * probability * damage
            for hit_probability, amount in system.adapter.list_attack_odds(
                system, state, attacker, target
            )
            for probability, damage in list_damage_odds(system, state, target, amount)
        )
    )


@dataclass(frozen=True, slots=True)
class AdaptedEstimator(Estimator):
    """Counts the system's Armor, and its own effects."""

    def estimate_hit(self, target: Any, amount: Amount) -> float:
        remaining, total = get_vitality(self.system, target)
        return sum(
            probability * self.estimate_damage(damage, remaining, total)
            for probability, damage in list_damage_odds(self.system, self.state, target, amount)
        )

    def estimate_outcome(self, outcome: BoundOutcome, scope: Scope, depth: int) -> float:
        if outcome.kind != "damage" or (outcome.condition and not outcome.condition(scope)):
            return super().estimate_outcome(outcome, scope, depth)
        recipient, amount = getattr(scope, outcome.recipient), outcome.get_amount(scope)
        if depth:
            odds = list_damage_odds(self.system, self.state, recipient, amount)
            value = -sum(probability * damage for probability, damage in odds)
        else:
            value = self.estimate_hit(recipient, amount)
        return value if recipient.side == scope.user.side else -value

    def estimate_effect(self, bearer: Any, effect: DataEffect, stacks: int) -> float:
        kind, held = (
            self.state.encounter.get_effect_kinds()[effect.id],
            bearer.effects.get(effect.id),
        )
        change = (stacks - (held.stacks if held else 0)) * (-1 if kind.harmful else 1)
        value: float = change * self.system.adapter.estimate_effect_stack(kind)
        return value + super().estimate_effect(bearer, effect, stacks)

    def estimate_best_attack(self, attacker: Any, moves: list[Move]) -> float:
        """Return the benefit of the system's own attack, on the scale of `estimate_ability`."""
        adapter = self.system.adapter
        targets = [target for action, target, _ in moves if action.id == adapter.attack_id]
        value = max(
            -sum(
                probability * self.estimate_hit(target, amount)
                for probability, amount in adapter.list_attack_odds(
                    self.system, self.state, attacker, target
                )
            )
            for target in targets or self.list_enemies(attacker)
        )
        return float(value if targets else value * DEFERRED_ATTACK_FACTOR)

    def estimate_cost(self, user: Any, ability: Ability, attack_value: float) -> float:
        """Return the benefit that `user` gives up to pay for `ability`."""
        get_attack_cost = self.system.adapter.get_attack_cost
        attack_meter, attack_cost = (
            get_attack_cost(self.state, user) if get_attack_cost else (None, 1)
        )
        return sum(
            amount * (attack_value / attack_cost if meter is attack_meter else OTHER_METER_VALUE)
            for meter, amount, _ in ability.costs
        )


def choose_own_move(choice: Choice[Any, Any], bot: Bot, own_moves: list[Move]) -> Move:
    """Return the move that `bot` chooses when it is offered only `own_moves`."""
    if len(own_moves) == 1:
        return own_moves[0]
    moves, choice.moves = choice.moves, own_moves
    try:
        return bot(choice)
    finally:
        choice.moves = moves


def wrap_bot(bot: Bot) -> Bot:
    @wraps(bot)  # the coach finds `explain_move` through `__module__`
    def choose_move(choice: Choice[Any, Any]) -> Move:
        system, character, moves = choice.system, choice.me, choice.moves
        abilities = system.content.abilities_by_action
        own_moves = [move for move in moves if move[0] not in abilities]
        if len(own_moves) == len(moves):
            return bot(choice)
        best_move = choose_own_move(choice, bot, own_moves)
        usual_action, end_turn = best_move[0], system.adapter.end_turn
        estimator = AdaptedEstimator(system, choice.state)
        attack_value, best_gain = estimator.estimate_best_attack(character, own_moves), MIN_GAIN
        for move in moves:
            if not (ability := abilities.get(move[0])):
                continue
            cost = estimator.estimate_cost(character, ability, attack_value)
            if ability.ends_turn and usual_action not in {end_turn, SKIP_TURN, DECLINE}:
                if end_turn:  # it is still available once the budgets are spent
                    continue
                cost += attack_value
            score = estimator.score_move(character, ability, move[1])
            if (gain := score * (ability.budget_cost or 1) - cost) > best_gain:
                best_move, best_gain = move, gain
        return best_move

    return choose_move
