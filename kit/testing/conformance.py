"""The invariants of every game, under its default rulings and under random ones."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar, Literal, get_args, get_origin

import pytest

from kit.catalog.discovery import get_system_type
from kit.catalog.registry import get_game
from kit.engine import SIDES
from kit.engine.position import Position
from kit.engine.questions import Refused
from kit.engine.rules import BOOKKEEPING, KIT_RULES
from kit.play import encounters
from kit.play.game import Game
from kit.testing.random_play import (
    apply_random_override,
    generate_random_rulings,
    get_pending,
    iter_random_play,
    list_allowed_options,
    run_bot_fight,
    take_snapshot,
)

type GameFactory = Callable[..., Game]

RANDOM_RULING_SEEDS = range(1, 6)
UNFORMATTED_PATTERN = r"[{}]|<[A-Za-z_]"  # a template field or a repr, but not "5d6cs>=5"


def get_main_scenario(game_id: str) -> str:
    """Return the name of the game's skirmish, or else of its first scenario."""
    if not (names := get_game(game_id).list_scenario_files()):
        raise ValueError(f"The game “{game_id}” has no scenario to test.")
    return min(names, key=lambda name: not name.endswith("/skirmish"))


def count_cards(board: Position) -> Counter[str]:
    return Counter(face.id for pile in board.piles for face in pile.cards)


def assert_meters_in_bounds(game: Game, *, has_overrides: bool = False) -> None:
    for event in game.log:
        for character in event.board.panels:
            for meter in character.gauges:
                assert meter.value >= 0, (event, meter)
                if meter.maximum is not None and not (meter.budget and has_overrides):
                    assert meter.value <= meter.maximum, (event, meter)


def assert_actor_is_not_eliminated(game: Game) -> None:
    eliminated_names = {character.name for character in game.board.panels if character.out}
    assert get_pending(game).kind != "choice" or get_pending(game).who not in eliminated_names, (
        game.log[-5:]
    )


class ConformanceSuite:
    """Subclass this as `Test…`, and set `game_ids`. Set a test to None to omit it."""

    game_ids: ClassVar[Sequence[str]]
    min_distinct_positions: ClassVar[int] = 1  # among the final positions of 100 random fights

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        main_scenarios = [get_main_scenario(game_id) for game_id in self.game_ids]
        if "main_scenario" in metafunc.fixturenames:
            metafunc.parametrize("main_scenario", main_scenarios)
        if "create_game" in metafunc.fixturenames:
            cases = [
                (name, 0)
                for game_id in self.game_ids
                for name in get_game(game_id).list_scenario_files()
            ]
            cases += [(name, seed) for name in main_scenarios for seed in RANDOM_RULING_SEEDS]
            ids = [f"{name}-{seed}" for name, seed in cases]
            metafunc.parametrize("create_game", cases, indirect=True, ids=ids)

    @pytest.fixture
    def create_game(self, request: pytest.FixtureRequest) -> GameFactory:
        """Return a `Game` factory. Seed 0 uses the default rulings; other seeds use random ones."""
        name, seed = request.param
        rulings = generate_random_rulings(name, seed) if seed else None
        return partial(Game, name, seed=seed, rulings=rulings)

    def test_random_play_preserves_invariants(self, create_game: GameFactory) -> None:
        game = create_game()
        rules = {*game.system.rules, *KIT_RULES, BOOKKEEPING}
        for _ in iter_random_play(game, game.seed):
            ids = [option.id for option in get_pending(game).options]
            assert len(set(ids)) == len(ids)
            assert {option.rule for option in get_pending(game).options} <= rules
            assert not re.search(
                rf"{UNFORMATTED_PATTERN}|\bNone\b",
                "".join(
                    option.label + option.cost + option.detail
                    for option in get_pending(game).options
                ),
            )
            assert_actor_is_not_eliminated(game)
        assert_meters_in_bounds(game)
        for event in game.log:
            assert event.rule in rules
            assert not re.search(UNFORMATTED_PATTERN, event.text), event.text
            assert event.text.endswith((".", "!", "”")), event.text
            assert count_cards(event.board) == count_cards(game.log[0].board), event
            assert len(set(event.board.acted)) == len(event.board.acted)
        assert vars(game.system) == {}

    def test_each_standing_character_gets_one_turn_per_round(
        self, create_game: GameFactory
    ) -> None:
        game = create_game(bots="random")
        boards = [event.board for event in game.log]
        turn_counts = Counter(
            (current.round, current.active)
            for before, current in pairwise(boards)
            if current.active and (before.round, before.active) != (current.round, current.active)
        )
        assert set(turn_counts.values()) == {1}
        for previous, following in pairwise(boards):
            assert following.round - previous.round in {0, 1}
            if following.round > previous.round:
                assert all(
                    turn_counts[previous.round, character.name]
                    for character in previous.panels
                    if not character.out
                )

    def test_refusals_change_nothing(self, create_game: GameFactory) -> None:
        game = create_game()
        for _ in iter_random_play(game, game.seed, most=80):
            before = take_snapshot(game)
            for option in get_pending(game).options:
                assert game.why_not(get_pending(game).who, option.id) == option.refusal
                if option.refusal:
                    with pytest.raises(Refused, match=re.escape(option.refusal.text)):
                        game.choose(option.id)
            with pytest.raises(Refused):
                game.choose("no such thing")
            other_character = next(
                name for name in game.characters if name != get_pending(game).who
            )
            with pytest.raises(Refused):
                game.choose(list_allowed_options(game)[0], who=other_character)
            assert take_snapshot(game) == before

    def test_undo_and_redo_are_exact(self, create_game: GameFactory) -> None:
        game = create_game(bots={"foes": "tactical"})
        history = [take_snapshot(game) for _ in iter_random_play(game, game.seed, most=60)] + [
            take_snapshot(game)
        ]
        for earlier in reversed(history[:-1]):
            game.undo()
            assert take_snapshot(game) == earlier
        for later in history[1:]:
            game.redo()
            assert take_snapshot(game) == later

    @pytest.mark.parametrize("bot", ["random", "tactical"])
    def test_live_and_bot_tables_agree(self, create_game: GameFactory, bot: str) -> None:
        game = create_game(bots=bot, fight=130)
        table = run_bot_fight(game.encounter, dict.fromkeys(SIDES, bot), game.seed, fight=130)
        assert game.winner in {"party", "foes", "stalemate"}
        assert game.system.board(table.state) == game.board
        assert Counter(table.fired_counts) <= Counter(event.rule.id for event in game.log)

    def test_pausing_at_every_input_gives_the_same_fight(self, create_game: GameFactory) -> None:
        rolled_game = create_game()
        for _ in iter_random_play(rolled_game, rolled_game.seed, most=80):
            pass
        typed_game = create_game(dice="typed")
        for step in rolled_game.steps:
            assert step.input
            value: Any = step.input.value
            if get_pending(typed_game).kind == "choice":
                typed_game.choose(value)
            else:
                typed_game.enter(*(value if isinstance(value, tuple) else [value]))
        assert typed_game.log == rolled_game.log

    @pytest.mark.parametrize("dice", ["rolled", "typed"])
    def test_random_overrides_preserve_invariants(
        self, create_game: GameFactory, dice: str
    ) -> None:
        game = create_game(dice=dice)
        for rng in iter_random_play(game, game.seed, most=250):
            if rng.random() < 0.15:
                apply_random_override(game, rng)
            for _ in range(0 if game.pending else 10):
                apply_random_override(game, rng)
            if game.pending:
                assert_actor_is_not_eliminated(game)
        assert_meters_in_bounds(game, has_overrides=True)

    def test_rule_ids_and_rulings_are_consistent(self, main_scenario: str) -> None:
        encounter = encounters.encounter(main_scenario)
        system_type = get_system_type(encounter)
        rules = [*system_type.rules, *KIT_RULES]
        ids = {rule.id for rule in rules}
        assert len(ids) == len(rules)
        assert {"random", "tactical"} <= set(system_type.bots)
        settings, fields = encounter.rulings.list_settings(), type(encounter.rulings).model_fields
        for setting in settings:
            assert setting.rule in ids
            if setting.choices or get_origin(fields[setting.name].annotation) is Literal:
                assert tuple(setting.choices) == get_args(fields[setting.name].annotation)
        configurable_rule_ids = {setting.rule for setting in settings}
        assert {rule.id for rule in rules if rule.origin == "ruling"} <= configurable_rule_ids

    def test_improvised_action_accepts_free_text(self, main_scenario: str) -> None:
        game = Game(main_scenario, seed=1)
        for _ in iter_random_play(game, 1):
            if "improvise" in list_allowed_options(game):
                break
        game.choose("improvise")
        while get_pending(game).kind != "text":
            game.choose(list_allowed_options(game)[0])
        game.enter("Swings from the {chandelier}")
        assert any("Swings from the {chandelier}" in event.text for event in game.log)

    def test_fights_from_one_seed_are_distinct_independent_and_deterministic(
        self, main_scenario: str
    ) -> None:
        encounter = encounters.encounter(main_scenario)
        bots, board = dict.fromkeys(SIDES, "random"), get_system_type(encounter)().board

        def compute_final_positions(fight_indexes: Iterable[int]) -> dict[int, Position]:
            return {
                fight: board(run_bot_fight(encounter, bots, 1, fight).state)
                for fight in fight_indexes
            }

        expected = compute_final_positions(range(100))
        assert expected == compute_final_positions(reversed(range(100)))
        assert len(set(expected.values())) >= self.min_distinct_positions
