"""The conformance suite, over every game in the catalog."""

from kit.catalog.registry import list_games
from kit.testing.conformance import ConformanceSuite


class TestSystems(ConformanceSuite):
    game_ids = [game.id for game in list_games().values() if game.origin == "system"]
    min_distinct_positions = 51


class TestOtherGames(ConformanceSuite):
    game_ids = [
        game.id
        for game in list_games().values()
        if game.origin != "system" and game.list_scenario_files()
    ]
    min_distinct_positions = 2
