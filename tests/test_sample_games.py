"""The sample games, and the manual and notebook that teach how to write one."""

import re
import tomllib

import nbformat
import pytest

import kit
from docs import key_reference
from kit.catalog.registry import get_game, list_games
from kit.lessons.attempt import Attempt
from kit.lessons.course_check import iter_course_mistakes
from tests.browser.harness import ROOT

SAMPLE_IDS = ["barrow-light", "dented-plate", "rooftop-crew"]
MAX_LINE_COUNT = 99
MANUAL = key_reference.PAGE_PATH.read_text(encoding="utf-8")

each_sample = pytest.mark.parametrize("game_id", SAMPLE_IDS)


def test_every_sample_loads():
    assert [game.id for game in list_games().values() if game.origin == "sample"] == SAMPLE_IDS


@each_sample
def test_sample_is_short_and_labelled(game_id):
    game = get_game(game_id)
    paths = [game.directory / "game.toml", *game.list_scenario_files().values()]
    assert sum(len(path.read_bytes().splitlines()) for path in paths) <= MAX_LINE_COUNT
    assert "sample" in game.about


@each_sample
def test_sample_rules_have_their_own_text(game_id):
    encounter = kit.encounter(f"{game_id}/skirmish")
    assert all(item.text for item in [*encounter.abilities.values(), *encounter.effects.values()])
    rules = {rule.id: rule.text for rule in kit.Game(encounter).system.rules}
    assert rules["turns"] == get_game(game_id).inherited_keys["rules"]["turns"]


@each_sample
def test_tactical_bot_uses_every_ability_and_usually_wins(game_id):
    encounter = kit.encounter(f"{game_id}/skirmish")
    run = kit.simulate(encounter, fights=200, seed=1, workers=1, progress=False)
    assert 0.5 <= run.win_rate <= 0.8
    assert set(encounter.abilities) <= {usage.option for usage in run.options if usage.per_fight}


@each_sample
def test_sample_course_has_no_mistakes(game_id):
    path = get_game(game_id).course_file
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    assert list(iter_course_mistakes(data, path.parent)) == []
    assert [lesson.get("win") == "party wins" for lesson in data["lessons"]] == [False] * 3 + [True]


def test_ability_that_a_habit_avoids_is_not_reported_as_unused():
    bots = {"party": kit.habit(never="hammer")}
    run = kit.simulate("dented-plate/skirmish", fights=5, bots=bots, workers=1, progress=False)
    assert "hammer" not in {usage.option for usage in run.options if usage.per_fight}
    assert [warning for warning in run.warnings if "hammer" in warning] == []


def test_key_reference_is_current():
    assert key_reference.generate_page() == MANUAL, "Run docs/regenerate.py."


def create_recipe_game(ability_ids, foe_sheet=None):
    """Return a duel with typed dice, under the manual's recipes and its first example's stats."""
    example = tomllib.loads(re.search(r'write_text\("""(.*?)"""', MANUAL, re.S)[1])
    recipes = tomllib.loads(re.search(r"^```toml\n(.*?)^```", MANUAL, re.M | re.S)[1])
    party = [{"name": "Ash", "abilities": ability_ids}]
    foes = [{"name": "Imp", "health": 40} | (foe_sheet or {})]
    return kit.Game(example | recipes | {"party": party, "foes": foes}, dice="typed")


@pytest.mark.parametrize(
    ("ability_id", "foe_sheet", "rolls", "expected_health"),
    [
        ("chop", {}, [[8]], (12, 39)),
        ("chop", {"armor": 2, "meters": {"Ward": 4}}, [[8]], (12, 38)),
        ("chop", {"effects": {"thorns": 1}}, [[8]], (11, 39)),
        ("duel", {}, [[6, 5], [3, 4]], (12, 36)),
        ("duel", {}, [[3, 4], [3, 4]], (12, 40)),
        ("snipe", {}, [[5], [3]], (12, 34)),
        ("snipe", {}, [[50], [3]], (12, 37)),
        ("snipe", {}, [[51]], (12, 40)),
        ("clash", {}, [[4, 4], [3]], (12, 37)),
        ("clash", {}, [[2, 3], [3]], (10, 37)),
        ("clash", {}, [[2, 2]], (12, 40)),
        ("volley", {}, [[8, 10, 7, 1]], (12, 38)),
        ("blast", {}, [[10], [1, 2, 4]], (12, 33)),
        ("blast", {}, [[11], [1, 2, 4]], (12, 37)),
        ("finish", {"meters": {"Health": 20}}, [[1, 2, 4]], (12, 13)),
    ],
)
def test_recipe_deals_expected_damage(ability_id, foe_sheet, rolls, expected_health):
    game = create_recipe_game([ability_id], foe_sheet)
    game.choose(ability_id if ability_id == "blast" else f"{ability_id}:Imp")
    for faces in rolls:
        game.enter(*faces)
    assert game.pending.kind == "choice"
    assert (game.meters("Ash")["Health"], game.meters("Imp")["Health"]) == expected_health


def test_cooldown_recipe_blocks_two_turns():
    game = create_recipe_game(["smash"])
    game.choose("smash:Imp")
    game.enter(1, 1)
    refusals = []
    while len(refusals) < 3:
        if game.pending.who == "Ash":
            refusals.append(bool(game.pending.options[0].refusal))
        game.choose("end-turn")
    assert refusals == [True, True, False]


def test_notebook_lesson_is_solvable_and_every_turn_order_is_compared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for cell in nbformat.read(ROOT / "notebooks" / "your-own-game.ipynb", as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
    attempt = Attempt(namespace["lesson"])
    attempt.game.choose("ignite:Imp")
    assert attempt.verdict.passed
    settings = {item.name: item for item in namespace["gate"].rulings.list_settings()}
    assert set(namespace["turn_orders"].values()) == set(settings["turn_order"].choices)
    assert list(tmp_path.iterdir()) == []
    namespace["output_directory"].cleanup()
