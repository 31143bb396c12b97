"""Loading and validating encounter files."""

import pytest

import kit
from tests.support import play_inputs

DUEL = """system = "alternating"
[[party]]
name = "Zoë"
health = 12
[[foes]]
name = "Birch"
"""


@pytest.fixture
def load_encounter(tmp_path):
    def load_encounter(content):
        file = tmp_path / "my fight.toml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return kit.encounter(file)

    return load_encounter


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DUEL,
        DUEL.replace("\n", "\r\n"),
        DUEL.replace("system", "System").replace("alternating", " Alternating "),
        DUEL.replace("alternating", "ａｌｔｅｒｎａｔｉｎｇ"),
        DUEL.replace("party", "PARTY").replace("health", '" Health "'),
        DUEL.replace("12", '" 12 "'),
        DUEL.replace("12", "12.0"),
        DUEL.replace("Zoë", "  Zoe\u0308 "),
        'format = "1"\n' + DUEL,
    ],
)
def test_equivalent_formatting_loads_the_same_encounter(load_encounter, text):
    assert load_encounter(text) == load_encounter(DUEL)


def test_rulings_and_bots_are_case_insensitive(load_encounter):
    encounter = load_encounter(
        'Rulings = { First = " Foes" }\nbots = { Party = "Random" }\n' + DUEL
    )
    game = kit.Game(encounter, bots=encounter.bots)
    assert (game.pending.who, list(game.bots)) == ("Birch", ["party"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "names no system"),
        (DUEL.replace("alternating", "alternatng"), "Did you mean “alternating”"),
        (DUEL.replace("health", "helth"), "party > #1: .*Did you mean “health”"),
        (DUEL.replace("foes", "fose"), "Did you mean “foes”"),
        (DUEL.replace("12", "12\nHealth = 3"), "“health” is given twice"),
        ('System = "clash"\n' + DUEL, "“system” is given twice"),
        (DUEL.replace("12", '"lots"'), "party > #1 > health: .*got lots"),
        (DUEL.replace("12", "0"), "health: .*greater than or equal to 1"),
        (DUEL.replace("12", "nan"), "health: .*finite"),
        (DUEL.replace("Birch", " "), "foes > #1 > name"),
        (DUEL.split("[[foes]]")[0], "foes: Field required"),
        (DUEL + 'damage = "2d"', "foes > #1 > damage: Cannot read the dice"),
        (DUEL + "meters = { Health = 21 }", "Birch: Health cannot start above 20"),
        (DUEL + "count = 200", "201 characters are too many"),
        (DUEL + "count = 1_000_000_000", "count: .*200"),
        (DUEL + "health =", "not valid TOML.*line 7|not valid TOML.*end of document"),
        ('bots = { foes = "clever" }\n' + DUEL, "no bot “clever”"),
        ("format = 2\n" + DUEL, "reads format 1"),
        (DUEL.encode("utf-16"), "not UTF-8"),
        pytest.param(DUEL + "#" * 1_000_000, "at most 1,000,000 bytes", id="long"),
        pytest.param("a = " + "[" * 5000 + "]" * 5000, "nested", id="deep"),
    ],
)
def test_validation_error_gives_file_name_and_cause(load_encounter, content, cause):
    with pytest.raises(kit.BadFile, match=rf"my fight\.toml: .*({cause})"):
        load_encounter(content)


def test_missing_file_or_scenario_raises_bad_file(tmp_path):
    with pytest.raises(kit.BadFile, match=r"lost\.toml: No such file"):
        kit.encounter(tmp_path / "lost.toml")
    with pytest.raises(kit.BadFile, match="Did you mean “alternating/duel”"):
        kit.encounter("alternating/dual")


@pytest.mark.parametrize("name", kit.scenarios())
def test_encounter_round_trips_through_model_dump(name):
    encounter = kit.encounter(name)
    assert kit.encounter(encounter.model_dump(mode="json")) == encounter
    assert kit.encounter(encounter, title=encounter.title) == encounter


def test_duplicate_names_become_distinct_characters():
    foes = [{"name": "Goblin"}, {"name": "Goblin", "count": 2}]
    encounter = kit.encounter("alternating/duel", foes=foes)
    game = kit.Game(encounter.model_dump(mode="json"), dice="typed")
    play_inputs(game, "attack:Goblin 2", 20, 3)
    health = {name: game.meters(name)["Health"] for name in game.characters[1:]}
    assert health == {"Goblin 1": 20, "Goblin 2": 15, "Goblin 3": 20}


def test_numbering_skips_a_used_name():
    foes = [{"name": "Goblin", "count": 2}, {"name": "goblin 1"}]
    game = kit.Game(kit.encounter("alternating/duel", foes=foes))
    assert game.characters == ["Ash", "Goblin 2", "Goblin 3", "goblin 1"]


def test_encounter_constructor_error_names_the_factory_function():
    keys = {"system": "clash", "party": [{"name": "Ira"}], "foes": [{"name": "Imp"}]}
    with pytest.raises(TypeError, match=r"kit\.encounter"):
        kit.Encounter(**keys)
    assert kit.Game(kit.encounter(**keys)).characters == ["Ira", "Imp"]
