"""Seeded random moves, rulings and GM overrides, for tests of any game."""

import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from kit.catalog.discovery import get_system_type
from kit.engine import SIDES, Encounter, Side
from kit.engine.bot_table import BotTable
from kit.engine.questions import Decision, Refused
from kit.engine.rng import KeyedRng
from kit.engine.stats import list_editable_fields
from kit.play import encounters
from kit.play.game import Game

type OverridePair = tuple[Callable[[], object], Callable[[], object] | None]


def get_pending(game: Game) -> Decision:
    assert game.pending, "The fight is over."
    return game.pending


def list_allowed_options(game: Game) -> list[str]:
    """Return the ids of the pending options that have no refusal."""
    return [option.id for option in get_pending(game).options if not option.refusal]


def take_snapshot(game: Game) -> tuple[object, ...]:
    """Return the observable state of `game`, for equality comparisons."""
    return game.pending, game.log, game.steps, game.board, game.winner


def iter_random_play(game: Game, seed: int, most: int = 400) -> Iterator[random.Random]:
    """Choose random allowed options until `game` ends, yielding the RNG before each choice."""
    rng = random.Random(seed)
    for _ in range(most):
        if not game.pending:
            return
        yield rng
        if game.pending:
            game.choose(rng.choice(list_allowed_options(game)))


def generate_random_rulings(scenario: str, seed: int) -> dict[str, Any]:
    """Return random rulings valid for `scenario`. Numbers are within 1 of their defaults."""
    rng, rulings = random.Random(seed), dict[str, Any]()
    for setting in encounters.encounter(scenario).rulings.list_settings():
        candidates: list[str | int] = list(setting.choices) or [setting.value]
        if not setting.choices and isinstance(setting.default, int):
            candidates = [setting.default + offset for offset in (-1, 0, 1)]
        candidate_rulings = rulings | {setting.name: rng.choice(candidates)}
        with suppress(encounters.BadFile):
            encounters.encounter(scenario, rulings=candidate_rulings)
            rulings = candidate_rulings
    return rulings


def pick_override(game: Game, rng: random.Random) -> OverridePair:
    """Return a function that makes a random override, and one that reverses it or else None."""
    board = game.board
    index = rng.randrange(len(board.panels))
    if game.pending and game.pending.who in game.characters and rng.random() < 0.3:
        index = game.characters.index(game.pending.who)
    character_view, character = board.panels[index], game.state.characters[index]
    name, meter = character_view.name, rng.choice(character_view.gauges)
    maximum = 3 if meter.maximum is None else meter.maximum + meter.budget
    value = rng.choice([0, maximum, rng.randint(0, maximum)])
    side = rng.choice(SIDES)
    sheet = rng.choice(getattr(game.encounter, side)).dump_set_fields() | {"count": 1}
    field = rng.choice(list(list_editable_fields(type(character.sheet))))
    stat = getattr(character.sheet, field)
    other_stat = getattr(rng.choice(game.state.characters).sheet, field)
    new_stat = stat + rng.choice([-9, -1, 1, 4]) if type(stat) is int else other_stat
    new_name = rng.choice(["Zoë", "Ka’el: the 2nd", *game.state.original_names.values()])
    is_shared = meter.budget and getattr(character, "budget_owner", character) is not character

    def make_pair(
        method: Callable[[Any], object], old: object, new: object, is_reversible: bool = True
    ) -> OverridePair:
        return partial(method, new), partial(method, old) if is_reversible and old != new else None

    pairs = [
        make_pair(partial(game.override, name, meter.name), meter.value, value, not is_shared)
    ] * 5
    pairs += [
        make_pair(partial(game.set_stat, name, field), stat, new_stat),
        (
            partial(game.rename_character, name, new_name),
            partial(game.rename_character, new_name, name),
        ),
        (
            partial(game.remove, name),
            partial(game.restore_character, name) if character_view.out in {"", "down"} else None,
        ),
        (
            partial(game.restore_character, name),
            partial(game.remove, name) if character_view.out == "removed" else None,
        ),
        (partial(game.add, sheet, side), None),
    ]
    if effects := list(game.encounter.get_effect_kinds()):
        key = rng.choice(effects)
        stacks = character.effects[key].stacks if key in character.effects else 0
        pairs.append(make_pair(partial(game.set_effect, name, key), stacks, value % 3))
    if board.zones:
        pairs.append(
            make_pair(
                partial(game.place, name), board.zones[character_view.zone], rng.choice(board.zones)
            )
        )
    if nonempty_piles := [pile for pile in board.piles if pile.cards]:
        pile = rng.choice(nonempty_piles)
        destination = rng.choice(
            [other.name for other in board.piles if other.owner == pile.owner and other is not pile]
        )
        move = partial(game.move_card, pile.owner, rng.choice(pile.cards).id)
        pairs += [
            (partial(move, pile.name, destination), partial(move, destination, pile.name))
        ] * 2
    return rng.choice(pairs)


def apply_random_override(game: Game, rng: random.Random) -> None:
    """Apply a random GM override to `game`, ignoring `Refused`."""
    with suppress(Refused):
        pick_override(game, rng)[0]()


def run_bot_fight(
    encounter: Encounter[Any, Any], bots: Mapping[Side, str], seed: int, fight: int = 0
) -> BotTable:
    """Run one fight on a `BotTable`. Return the table, whose `state` is the final state."""
    system = get_system_type(encounter)()
    table = BotTable({side: system.bots[name] for side, name in bots.items()}, system)
    state = system.create_state(encounter, encounter.iter_characters())
    table.bind_fight(state, KeyedRng(seed, fight), fight, {})
    while state.stage != "over":
        system.advance_fight(table, state)
    return table
