"""The tactical bot for any game: it takes the ability with the best expected result."""

from kit.engine import Choice, Move
from kit.engine.content.estimates import Estimator
from kit.engine.vitality import get_vitality
from kit.systems.generic.calculations import get_fast_loss
from kit.systems.generic.pieces import Combatant, Fight

MIN_SCORE = 1e-9
LIKELY_FRACTION = 0.8  # of what someone has left: expected damage above this may take them down


def should_go_fast(estimator: Estimator, state: Fight, character: Combatant) -> bool:
    """Return whether Fast is free, may finish an enemy first, or is the character's last chance."""
    system, enemies = estimator.system, state.against[character.side]
    budget = system.game.options.main_budget
    full_budget = (budget and budget.get_maximum(character)) or 1
    fast_fraction = 1 - get_fast_loss(state, full_budget) / full_budget
    weakest = min(enemies, key=lambda enemy: get_vitality(system, enemy))
    damage = fast_fraction * estimator.estimate_attack(character, weakest, is_per_turn=True)
    danger = max(
        estimator.estimate_attack(enemy, character, is_per_turn=True)
        for enemy in estimator.list_enemies(character)
    )
    return (
        fast_fraction == 1
        or damage >= LIKELY_FRACTION * get_vitality(system, weakest)[0]
        or danger >= LIKELY_FRACTION * get_vitality(system, character)[0]
    )


def choose_tactical_move(choice: Choice[Fight, Combatant]) -> Move:
    system, state, character, moves = choice.system, choice.state, choice.me, choice.moves
    options, estimator = system.game.options, Estimator(system, state)
    if choice.question is options.speed_question:
        return moves[0 if should_go_fast(estimator, state, character) else 1]
    if choice.question is options.next_question:  # the strongest ally, or else the weakest enemy
        return max(
            moves,
            key=lambda move: (
                (1 if move[1].side == character.side else -1)
                * (1 + estimator.estimate_threat(move[1]))
            ),
        )
    abilities = system.content.abilities_by_action

    def score_move(move: Move) -> float:
        ability = abilities.get(move[0])
        return estimator.score_move(character, ability, move[1]) if ability else MIN_SCORE

    return max(moves, key=score_move)
