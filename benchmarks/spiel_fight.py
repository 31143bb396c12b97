"""`alternating/reference` as an OpenSpiel game, with two loops that play it."""

from random import Random

import pyspiel

SIDE_SIZE, HEALTH, MIN_HIT_ROLL, DAMAGE_BONUS = 4, 20, 13 - 4, 2
DIE_OUTCOMES = {sides: [(face, 1 / sides) for face in range(1, sides + 1)] for sides in (20, 8)}
CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


class Melee(pyspiel.State):
    """Even indexes are the party. `die` is the next die's side count, or 0 at a decision."""

    def __init__(self, game):
        super().__init__(game)
        self.health = [HEALTH] * 2 * SIDE_SIZE
        self.standing = [list(range(side, 2 * SIDE_SIZE, 2)) for side in (0, 1)]
        self.actor_index = self.target_index = self.die = 0
        self.winner = None

    def current_player(self):
        if self.winner is not None:
            return TERMINAL
        return CHANCE if self.die else self.actor_index % 2

    def is_terminal(self):
        return self.winner is not None

    def chance_outcomes(self):
        return DIE_OUTCOMES[self.die]

    def _legal_actions(self, player):
        return self.standing[1 - player]

    def _apply_action(self, action):
        if not self.die:
            self.target_index, self.die = action, 20
        elif self.die == 20 and action >= MIN_HIT_ROLL:
            self.die = 8
        else:
            if self.die == 8:
                self.apply_damage(action + DAMAGE_BONUS)
            actor_index = (self.actor_index + 1) % (2 * SIDE_SIZE)
            while self.health[actor_index] <= 0:
                actor_index = (actor_index + 1) % (2 * SIDE_SIZE)
            self.actor_index, self.die = actor_index, 0

    def apply_damage(self, damage):
        self.health[self.target_index] -= damage
        if self.health[self.target_index] <= 0:
            allies = self.standing[self.target_index % 2]
            allies.remove(self.target_index)
            if not allies:
                self.winner = self.actor_index % 2

    def returns(self):
        return {0: [1, -1], 1: [-1, 1], None: [0, 0]}[self.winner]


class MeleeGame(pyspiel.Game):
    def __init__(self):
        enums = pyspiel.GameType
        game_type = enums(
            "melee", "Melee", enums.Dynamics.SEQUENTIAL, enums.ChanceMode.EXPLICIT_STOCHASTIC,
            enums.Information.PERFECT_INFORMATION, enums.Utility.ZERO_SUM,
            enums.RewardModel.TERMINAL, 2, 2, False, False, False, False,
        )  # fmt: skip
        super().__init__(game_type, pyspiel.GameInfo(2 * SIDE_SIZE, 20, 2, -1, 1, 0, 1000), {})

    def new_initial_state(self):
        return Melee(self)


def play_fights(fight_count, seed=1):
    """Run the standard OpenSpiel loop. Return the party's win rate and the attack count."""
    game, get_random = MeleeGame(), Random(seed).random
    win_count = attack_count = 0
    for _ in range(fight_count):
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                moves = state.chance_outcomes()
                move, _ = moves[int(get_random() * len(moves))]
            else:
                moves, attack_count = state.legal_actions(), attack_count + 1
                move = moves[int(get_random() * len(moves))]
            state.apply_action(move)
        win_count += state.returns()[0] == 1
    return win_count / fight_count, attack_count


def play_fights_tuned(fight_count, seed=1):
    """Like `play_fights`, but call the Python `current_player` directly, bypassing C++."""
    game, get_random = MeleeGame(), Random(seed).random
    win_count = attack_count = 0
    for _ in range(fight_count):
        state = game.new_initial_state()
        while (player := state.current_player()) != TERMINAL:
            if player == CHANCE:
                moves = state.chance_outcomes()
                move, _ = moves[int(get_random() * len(moves))]
            else:
                moves, attack_count = state.legal_actions(), attack_count + 1
                move = moves[int(get_random() * len(moves))]
            state.apply_action(move)
        win_count += state.returns()[0] == 1
    return win_count / fight_count, attack_count
