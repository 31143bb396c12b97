"""What an ability is expected to be worth to its user's side, in points of damage. For bots."""

from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from kit.engine.content.checks import NO_LIMITS, compute_degree_odds, get_distribution
from kit.engine.content.compiled import Ability, BoundOutcome, DataEffect
from kit.engine.content.formulas import Amount, Scope
from kit.engine.content.menus import find_block, list_recipients
from kit.engine.content.modifiers import refresh_sheet
from kit.engine.content.previews import get_degree_odds
from kit.engine.effects import Effect
from kit.engine.meters import Meter
from kit.engine.state import State
from kit.engine.vitality import get_vitality

HORIZON = 3  # turns for which a lasting effect is valued
DELAY_FACTOR = 0.85  # of a result that comes on a later turn
TAKEDOWN_BONUS = 0.5  # of the target's total vitality
SAMPLE_DAMAGE = 4  # stands for `damage_taken`, which a bot's choice does not show
MAX_SAMPLED_ENEMIES = 3
ATTACK_TARGETS = frozenset({"enemy", "all-enemies"})


@lru_cache(maxsize=16384)
def estimate_capped(amount: Amount, cap: int) -> tuple[float, float]:
    """Return the mean of `amount` clamped to 0..`cap`, and its probability of reaching `cap`."""
    items = get_distribution(amount).items()
    mean = sum(probability * max(0, min(value, cap)) for value, probability in items)
    return mean, sum(probability for value, probability in items if value >= cap)


def get_mean(amount: Amount) -> float:
    return amount if isinstance(amount, int) else amount.mean


@dataclass(frozen=True, slots=True)
class Estimator:
    """Each `estimate_*` of a change is its benefit to the side of the character who receives it."""

    system: Any
    state: State[Any]

    def estimate_ability(self, user: Any, ability: Ability, target: Any, depth: int = 0) -> float:
        """Return the benefit to the side of `user`. With `depth` above 0, only damage counts."""
        value = self.estimate_approach(user, target.zone) if ability.target == "zone" else 0.0
        attacker = target if target and ability.target == "enemy" else self.list_enemies(user)[0]
        recipients = list_recipients(self.system, self.state, user, ability, target)
        for recipient in recipients:
            scope = Scope(self.system, user, recipient, attacker, SAMPLE_DAMAGE)
            if recipient.out:  # a revival is worth the ally's turns
                value += HORIZON * self.estimate_turn(recipient)
            outcomes = ability.outcomes if recipient is recipients[0] else ability.target_outcomes
            for degree, odds in get_degree_odds(ability, scope).items():
                probability, scope.total, scope.margin = odds
                for outcome in outcomes[degree]:
                    if not depth or outcome.kind == "damage":
                        value += probability * self.estimate_outcome(outcome, scope, depth)
        return value

    def estimate_outcome(self, outcome: BoundOutcome, scope: Scope, depth: int) -> float:
        """Return the benefit to the side of `scope.user`."""
        if outcome.condition and not outcome.condition(scope):
            return 0
        recipient, amount = getattr(scope, outcome.recipient), outcome.get_amount(scope)
        remaining, total = get_vitality(self.system, recipient)
        value = 0.0
        if outcome.kind == "damage" and depth:
            value = -estimate_capped(amount, total)[0]
        elif outcome.kind == "damage":
            value = self.estimate_damage(amount, remaining, total)
        elif outcome.kind == "heal":
            missing = total - remaining
            value = estimate_capped(amount, missing)[0] * (0.25 + 1.5 * missing / max(total, 1))
        elif outcome.meter:
            value = self.estimate_meter_change(recipient, outcome, get_mean(amount))
        elif outcome.effect_id and not depth:
            effect, held = (
                self.system.content.effects[outcome.effect_id],
                recipient.effects.get(outcome.effect_id),
            )
            old_stacks = held.stacks if held else 0
            stacks = min(old_stacks + round(get_mean(amount)), effect.definition.max_stacks)
            stacks = max(stacks, old_stacks) if outcome.kind == "effect" else 0
            value = self.estimate_effect(recipient, effect, stacks) if stacks != old_stacks else 0
        elif outcome.kind == "leave":
            value = -remaining - TAKEDOWN_BONUS * total
        elif outcome.kind == "push":
            value = -0.25 * self.estimate_threat(recipient) * (get_mean(amount) > 0)
        elif outcome.definition.attack == "cancel":
            value = self.estimate_exposure(recipient)
        elif outcome.definition.attack == "redirect":
            allies = self.state.standing[recipient.side]
            weakest = min(get_vitality(self.system, ally)[0] for ally in allies)
            value = 0.25 * self.estimate_exposure(recipient) * (remaining > weakest)
        if check := outcome.rolled_condition:
            rolls = check.get_roll(scope), check.get_threshold(scope)
            odds = compute_degree_odds(check, *rolls, NO_LIMITS)
            value *= odds["success"].probability if "success" in odds else 0
        return value if recipient.side == scope.user.side else -value

    @staticmethod
    def estimate_damage(amount: Amount, remaining: int, total: int) -> float:
        """Damage counts for more on someone who is nearly down, so that bots finish them off."""
        mean, takedown_probability = estimate_capped(amount, max(remaining, 1))
        return -mean * (1 + 1 / (1 + remaining)) - takedown_probability * TAKEDOWN_BONUS * total

    def estimate_meter_change(self, character: Any, outcome: BoundOutcome, amount: float) -> float:
        meter = outcome.meter
        assert meter
        value, maximum = getattr(character, meter.field), meter.get_maximum(character)
        change = max(-value, amount if maximum is None else min(amount, maximum - value))
        if meter.budget:
            return float(0.8 * change * self.estimate_threat(character))
        if meter.tone == "plain" and change > 0:
            return float(change * self.estimate_resource(character, meter))
        benefit = float(change * {"harm": -1, "danger": -1, "plain": 0.5}.get(meter.tone, 0.9))
        changed = copy(character)
        setattr(changed, meter.field, value + round(change))
        is_fatal = benefit < 0 and self.system.is_down(changed)
        return benefit - is_fatal * (1 + TAKEDOWN_BONUS) * get_vitality(self.system, character)[1]

    def estimate_resource(self, character: Any, meter: Meter) -> float:
        """Return the worth of a point of `meter`, from the attacks that wait for more of it."""
        enemy, values = self.list_enemies(character)[0], [0.25]
        for ability in character.turn_abilities:
            amount = sum(amount for cost_meter, amount, _ in ability.costs if cost_meter is meter)
            if amount > getattr(character, meter.field) and ability.target in ATTACK_TARGETS:
                target = enemy if ability.target == "enemy" else None
                damage = self.estimate_ability(character, ability, target, depth=1)
                values.append(damage / (amount + 1))  # using it takes an action too
        return max(values)

    def estimate_effect(self, bearer: Any, effect: DataEffect, stacks: int) -> float:
        """Return the benefit of `bearer` having `stacks` of `effect`, not what they have now."""
        definition, held = effect.definition, bearer.effects.get(effect.id)
        turn_count = min(definition.lasts or HORIZON, 2 if effect.ending_check else HORIZON)
        changed = copy(bearer)
        changed.effects = {key: item for key, item in bearer.effects.items() if key != effect.id}
        if stacks:
            changed.effects[effect.id] = Effect(definition, stacks, definition.lasts)
        refresh_sheet(self.system, changed)
        value = 0.0
        for sign, count in (1, stacks), (-1, held.stacks if held else 0):
            scope = Scope(
                self.system, bearer, bearer, self.list_enemies(bearer)[0], SAMPLE_DAMAGE, count
            )
            for timing, outcomes in effect.outcomes.items() if count else ():
                repeats = turn_count if timing.startswith("on_turn") else 1
                value += (
                    sign * repeats * sum(self.estimate_outcome(item, scope, 1) for item in outcomes)
                )
        remaining, total = get_vitality(self.system, bearer)
        value = max(value, -remaining - TAKEDOWN_BONUS * total / 2)
        if (
            effect.modifiers
            or effect.blocked_ids
            or definition.advantage
            or definition.advantage_against
        ):
            offense = self.estimate_turn(changed) - self.estimate_turn(bearer)
            defense = self.estimate_exposure(bearer) - self.estimate_exposure(changed)
            standing = self.state.standing
            attack_count = len(self.state.against[bearer.side]) / len(standing[bearer.side])
            value += turn_count * (offense + defense * max(1, attack_count))
        # An effect whose use cannot be seen here, such as a mark, is worth a little.
        sign = (1 if stacks else -1) * (-1 if definition.harmful else 1)
        return DELAY_FACTOR * value + 0.1 * sign

    def list_enemies(self, character: Any) -> list[Any]:
        return self.state.against[character.side][:MAX_SAMPLED_ENEMIES]

    def estimate_attack(self, attacker: Any, target: Any, *, is_per_turn: bool = False) -> float:
        """Return the damage of the best ability of `attacker` on `target`, at any distance.

        With `is_per_turn`, as often as their budgets allow. The system's own attack counts too.
        """
        best = float(self.system.estimate_own_attack(self.state, attacker, target))
        for ability in attacker.turn_abilities:
            if ability.target != "enemy" or find_block(self.system.content, attacker, ability.id):
                continue
            value = self.estimate_ability(attacker, ability, target, depth=1)
            counts = [
                (meter.get_maximum(attacker) or amount) // amount
                for meter, amount, _ in ability.costs
                if meter.budget and is_per_turn
            ]
            best = max(best, value * min(counts, default=1))
        return best

    def estimate_threat(self, character: Any) -> float:
        """Return the damage of one attack by `character`."""
        return self.estimate_attack(character, self.list_enemies(character)[0])

    def estimate_turn(self, character: Any) -> float:
        return self.estimate_attack(character, self.list_enemies(character)[0], is_per_turn=True)

    def estimate_exposure(self, character: Any) -> float:
        """Return the damage of an average enemy's attack on `character`."""
        enemies = self.list_enemies(character)
        return sum(self.estimate_attack(enemy, character) for enemy in enemies) / len(enemies)

    def estimate_approach(self, character: Any, zone: int) -> float:
        """Return the benefit of moving to `zone`: of getting nearer to attacking anyone."""
        ranges = [
            99 if ability.range is None else ability.range
            for ability in character.turn_abilities
            if ability.target in ATTACK_TARGETS
        ]

        def get_shortfall(origin: int) -> int:
            enemies = self.state.against[character.side]
            distance: int = min(abs(enemy.zone - origin) for enemy in enemies)
            return max(0, distance - min(ranges, default=0))

        gain = get_shortfall(character.zone) - get_shortfall(zone)
        return 0.05 * gain * (1 + self.estimate_threat(character))

    def score_move(self, user: Any, ability: Ability, target: Any) -> float:
        """Return the benefit for each point of budget. Free abilities come before the rest."""
        value = self.estimate_ability(user, ability, target)
        for meter, amount, _ in ability.costs:
            if meter.tone == "life":
                is_fatal = amount >= getattr(user, meter.field)
                value -= float("inf") if is_fatal else amount
        return value * 100 if ability.definition.free else value / (ability.budget_cost or 1)
