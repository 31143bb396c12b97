"""Generate playtests with overrides, notes and branches, for property tests."""

import kit
from tests.support import apply_random_override, iter_random_play


def generate_playtest(system, seed, max_steps=120, variant=None, **settings):
    """Return a randomly played game. An odd `seed` selects typed dice."""
    dice = "typed" if seed % 2 else "rolled"
    game = kit.Game(f"{system}/skirmish", seed=seed, dice=dice, system=variant, **settings)
    game.note("On the whole", step=None)
    for rng in iter_random_play(game, seed, max_steps):
        sample = rng.random()
        if sample < 0.06:
            apply_random_override(game, rng)
        elif sample < 0.12:
            game.undo()
        elif sample < 0.25:
            game.note("Hm", tags=["slow"], event=rng.randrange(len(game.log)))
    return game
