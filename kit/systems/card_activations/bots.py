"""The tactical bot. It reads only its own Hand and public information."""

from functools import lru_cache

from kit.engine import Choice, Move
from kit.systems.card_activations import options
from kit.systems.card_activations.content import Card, Skill
from kit.systems.card_activations.pieces import Fight, Trigger, Unit

PRIORITY_BONUS = 100.0  # added to the score of moves that must precede attacks


def choose_tactical_move(choice: Choice[Fight, Unit]) -> Move:
    """Move into range, Burn spare cards, attack the weakest enemy, and keep Reactions."""
    question, moves = choice.question, choice.moves
    if question is options.TURN_QUESTION:
        return choose_activation_move(choice.state, choice.me, moves)
    if question is options.PAYMENT_QUESTION:
        return min(moves, key=estimate_move_value)
    if question.kind == "reaction":
        assert choice.state.trigger
        return choose_reaction(choice.state.trigger, choice.me, moves)
    if question is options.NEXT_CHARACTER_QUESTION or question is options.SPOTLIGHT_QUESTION:
        return moves[0]
    return min(moves, key=get_target_health)


def get_target_health(move: Move) -> int:
    health: int = move[1].health
    return health


def estimate_move_value(move: Move) -> float:
    return estimate_card_value(move[1])


@lru_cache(maxsize=1024)
def estimate_card_value(card: Card) -> float:
    """Return the approximate value of `card`, in points of damage."""
    burn_value = max(card.might, card.agility)
    if not (skill := card.skill):
        return burn_value
    damage = skill.damage * 0.6 if skill.challenge != "none" else skill.damage and skill.damage + 2
    gain = damage + skill.block + skill.counter + skill.heal + skill.bonus + skill.burns / 2
    return max(
        burn_value, (gain + 3 * (skill.shove + skill.thorns + skill.draw)) / (1 + skill.cost)
    )


def choose_activation_move(state: Fight, character: Unit, moves: list[Move]) -> Move:
    card_budget = hand_size = len(character.cards.hand)
    if character.side == "foes":  # reserve a card for each foe yet to activate
        for other in state.waiting:
            card_budget -= other.side == "foes"
        if card_budget <= 0:
            return moves[-1]
    sheet = character.sheet
    ranged, cost = sheet.ranged, sheet.cost
    attack_count, attack_score = 0, 0.0
    if moves[0][0] is options.ATTACK:
        attack_count = card_budget // cost
        if uses := sheet.uses:
            attack_count = min(attack_count, uses - state.used_actions.count(options.ATTACK))
        attack_score = (sheet.damage + (character.agility if ranged else character.might)) / cost
    has_spare_card = card_budget > attack_count * cost
    best_move, best_score = None, 0.0
    for move in moves:
        action, target, _ = move
        if action is options.DISCARD or action is options.END_TURN:
            continue
        if action is options.BURN:
            gain = has_spare_card and (target.agility if ranged else target.might) * attack_count
            score = PRIORITY_BONUS + gain if gain and gain >= estimate_card_value(target) else 0
        elif action is options.ATTACK:
            score = attack_score - target.health / 1e6
        elif action is options.ENGAGE:
            score = PRIORITY_BONUS if not ranged and card_budget > 1 else 0
        elif action is options.DISENGAGE:
            is_blocked = ranged and not attack_score and card_budget > 2 and not state.used_actions
            score = (
                PRIORITY_BONUS
                if is_blocked and character.health > 3 * state.rulings.parting_damage
                else 0
            )
        else:
            score = score_skill(state, character, target, target.skill)
        if score > best_score:
            best_move, best_score = move, score
    return best_move or (choose_discard(moves) if card_budget == hand_size else moves[-1])


def choose_discard(moves: list[Move]) -> Move:
    """Discard or Burn a low-value card to free a Hand slot, or else end the activation."""
    for move in moves:
        action, card, _ = move
        is_recoverable = action is options.DISCARD or (
            action is options.BURN and not card.burn.exhaust
        )
        if is_recoverable and estimate_card_value(card) < 2.5:
            return move
    return moves[-1]


def score_skill(state: Fight, character: Unit, card: Card, skill: Skill) -> float:
    if damage := skill.damage:
        if skill.challenge != "none":
            return estimate_card_value(card)
        return (damage + (character.agility if skill.ranged else character.might)) / (1 + card.cost)
    if skill.safe:
        return (
            PRIORITY_BONUS + 1
            if character.sheet.ranged and state.list_engaged_foes(character)
            else 0
        )
    if skill.shove:  # last, since it puts the target out of reach
        return (
            PRIORITY_BONUS + 1
            if character.sheet.ranged and len(state.list_engaged_foes(character)) == 1
            else 1
        )
    if card in state.used_actions or character.health + skill.heal > character.sheet.health:
        return 0
    return estimate_card_value(card)


def choose_reaction(trigger: Trigger, character: Unit, moves: list[Move]) -> Move:
    """Return the first move that improves the outcome of `trigger`, or else decline."""
    can_fail = False
    if trigger.attribute:
        required_roll = (
            trigger.amount - getattr(character, trigger.attribute) - trigger.reaction_bonus
        )
        can_fail = required_roll > (trigger.rolled or 1)
    for move in moves:
        action, card, _ = move
        if action is options.BURN:
            is_useful = can_fail and getattr(card, trigger.attribute) > 0
        elif action is options.PLAY or action is options.USE:
            skill = card.skill
            if skill.block:
                is_useful = trigger.amount - trigger.reaction_bonus > character.sheet.armor
            elif skill.burns:
                is_useful = can_fail and any(
                    getattr(held_card, trigger.attribute) > 0 for held_card in character.cards.hand
                )
            else:
                is_useful = can_fail if skill.bonus else not trigger.safe
        else:
            is_useful = False
        if is_useful:
            return move
    return moves[-1]


def explain_move(choice: Choice[Fight, Unit], move: Move, detail: str) -> str:
    """Return the template of the coach's reason for `move`, or "" for the generic wording."""
    (action, target, _), character = move, choice.me
    if action is options.ATTACK and "damage" in detail:
        sheet, system = character.sheet, choice.system
        damage = system.calculate_damage(character, sheet.damage, sheet.ranged)
        if (loss := system.calculate_health_loss(target, damage)) >= target.health:
            return "this Hit takes {target} down, unless they react"
        return f"{{me}} deals {loss} damage with no roll, unless they react"
    if action is options.PAY and estimate_move_value(move) == min(
        map(estimate_move_value, choice.moves)
    ):
        return "any card can pay, and this one is the easiest to spare"
    if action is options.DISENGAGE and character.sheet.ranged:
        return "{me} cannot shoot while an enemy is Engaged with them ({detail})"
    if action is options.DECLINE:
        return "{me} keeps every card for later" + " ({detail})" * bool(detail)
    if choice.state.trigger and action in {options.PLAY, options.USE} and target.skill.block:
        return "it takes {target.skill.block} damage off this Hit ({detail})"
    if action is options.BURN and choice.question is options.TURN_QUESTION:
        if target.agility > 0 and (character.sheet.ranged or target.might <= 0):
            return "it gives {detail}, and Agility adds to ranged Hits"
        return "it gives {detail}, and Might adds to melee Hits"
    return REASONS.get(action, "")


REASONS = {
    options.NEXT: "everyone activates once a Round, in the order that you like",
    options.PLAY: "its Skill takes effect now ({detail})",
    options.USE: "its Skill takes effect now ({detail})",
    options.PAY: "any card can pay, and the rest of the Hand stays for later",
    options.DISCARD: "it makes room to draw another card at the next refill",
    options.ENGAGE: "melee attacks reach only the enemies Engaged with {me}",
    options.ENGAGE_FOE: "it brings them within reach of {me}’s melee attacks",
    options.DISENGAGE: "it takes {me} out of reach of melee attacks ({detail})",
    options.END_TURN: "unused cards stay in Hand, for Reactions or the next Round",
}
