"""Game directories: registering, inheritance, records, plug-ins, the commands and the apps."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kit
from kit.catalog import registry
from kit.cli import main
from kit.commands.games import export_games
from kit.hosts.notebook.playtest.containers import Collapsible
from kit.play.serialization import serialize_game
from kit.sim import jobs
from kit.systems import REGISTRY
from kit.systems.alternating import Alternating
from tests.support import get_html, iter_widgets, send_action, send_click

GAME = """
id = "tavern"
title = "Tavern Brawl"
about = "Fists and stools."
system = "alternating"
round_cap = 30

[rulings]
first = "foes"
"""
SCENARIO = '[[party]]\nname = "Ash"\n[[foes]]\nname = "Birch"\n'
COURSE = """
[[lessons]]
title = "First blood"
goal = "Hurt Birch."
win = "Birch: Health < 20"
encounter.system = "tavern"
encounter.party = [{ name = "Ash", attack = "d20+20" }]
encounter.foes = [{ name = "Birch" }]
"""
RULES = """
from kit.engine import Rule
from kit.systems.alternating import Alternating
from kit.systems.alternating.pieces import HEALTH

STOOL = Rule("stool", "Stool", "Each attack deals fixed damage first.")

class Brawl(Alternating):
    rules = (*Alternating.rules, STOOL)

    def resolve_attack(self, table, state, character, foe):
        table.change(foe, HEALTH, -%d, STOOL, "{} throws a stool", character)
        super().resolve_attack(table, state, character, foe)
        self.settle(table, state, foe)
"""


@pytest.fixture(autouse=True)
def isolate_registry(tmp_path, monkeypatch):
    """Give each test an empty working directory and its own registry."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(registry.GAMES_VARIABLE, "")
    monkeypatch.setattr(registry, "REGISTRY_STATE", registry.Registry())


def reset_registry():
    registry.REGISTRY_STATE = registry.Registry()


def write_game(name="tavern", game=GAME, stool_damage=None):
    directory = Path(name)
    (directory / "scenarios").mkdir(parents=True, exist_ok=True)
    (directory / "scenarios/bar-fight.toml").write_text(SCENARIO)
    (directory / "course.toml").write_text(COURSE)
    if stool_damage:
        (directory / "rules.py").write_text(RULES % stool_damage)
        game = 'rules_class = "Brawl"\n' + game
    (directory / "game.toml").write_text(game)
    return directory


def play_to_file(path="fight.json"):
    game = kit.Game("tavern/bar-fight", seed=1, bots={"foes": "tactical"}, file=path)
    game.choose(game.pending.options[0].id)
    return game


def recall_fragment(widget, fragment, **fields):
    send_click(widget, "recall", fields={"link": fragment} | fields)


def test_scenarios_inherit_and_are_flattened():
    assert kit.register_game(write_game()) == "tavern"
    assert "tavern/bar-fight" in kit.scenarios()
    inline = {"system": "Tavern", "party": [{"name": "A"}], "foes": [{"name": "B"}]}
    for source in "Tavern/Bar Fight", "tavern/scenarios/bar-fight.toml", inline:
        encounter = kit.encounter(source)
        assert (encounter.system, encounter.round_cap) == ("alternating", 30)
        assert (encounter.rulings.first, encounter.about) == ("foes", "")
    assert kit.encounter("tavern/bar-fight").title == "Bar fight"
    assert kit.encounter("alternating/duel", system="tavern").round_cap == 30
    assert kit.encounter("tavern/bar-fight", round_cap=4).round_cap == 4


def test_scenario_that_names_the_base_system_inherits():
    directory = write_game()
    (directory / "scenarios/short.toml").write_text(
        'System = "alternating"\n"Round Cap" = 3\n' + SCENARIO
    )
    for source in "tavern/scenarios/short.toml", "tavern/short":
        with pytest.raises(kit.BadFile, match=r"not registered\. Pass --game"):
            kit.encounter(source)
    kit.register_game(directory)
    encounter = kit.encounter("tavern/short")
    assert (encounter.round_cap, encounter.rulings.first) == (3, "foes")


def test_registering_again_loads_edits():
    for damage in 1, 3:
        kit.register_game(write_game(game=GAME.replace("30", f"{damage}0"), stool_damage=damage))
        game = kit.Game("tavern/bar-fight", dice="typed")
        game.choose(game.pending.options[0].id)
        assert game.encounter.round_cap == 10 * damage
        assert game.state.characters[0].health == 20 - damage
    kit.register_game(write_game(game=GAME.replace('"tavern"', '"inn"'), stool_damage=1))
    assert [name for name in kit.scenarios() if "bar-fight" in name] == ["inn/bar-fight"]


def test_data_only_record_plays_on_without_the_game():
    kit.register_game(write_game())
    expected = play_to_file().log
    reset_registry()
    game = kit.load("fight.json")
    assert (game.read_only, game.log) == (None, expected)


def test_record_with_rules_plays_on_only_where_registered():
    kit.register_game(directory := write_game(stool_damage=1))
    expected = play_to_file().log
    reset_registry()
    assert "register that game" in kit.load("fight.json").read_only
    kit.register_game(directory)
    game = kit.load("fight.json")
    assert (game.read_only, game.log) == (None, expected)


def test_only_registering_runs_rules(capsys):
    directory = write_game(stool_damage=1)
    (directory / "rules.py").write_text("open('executed', 'w').close()" + RULES % 1)
    for system in "tavern", "./tavern", str(directory.resolve()), "tavern.rules:Brawl":
        with pytest.raises(kit.BadFile, match="There is no system"):
            kit.encounter("alternating/duel", system=system)
    with pytest.raises(SystemExit):
        main(["check", "tavern"])
    assert "Pass --game" in capsys.readouterr().err
    assert not Path("executed").exists()
    main(["check", "--game", "tavern"])
    assert Path("executed").exists()


def test_system_subclass_registers_under_its_own_id():
    class Unnamed(Alternating):
        pass

    class Named(Alternating):
        id = "named"

    with pytest.raises(ValueError, match=r"Unnamed\.id: “alternating” is the id of a bundled"):
        kit.register_game(Unnamed)
    with pytest.raises(TypeError, match="directory or a System subclass"):
        kit.register_game(3)
    kit.register_game(Named)
    kit.Game(kit.encounter("alternating/duel", system="named"), file="fight.json")
    game = kit.load("fight.json")
    assert (type(game.system), game.read_only) == (Named, None)
    assert "Alternating Turns" in get_html(kit.Start())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"tavern"', '"clash"', "id: “clash” is the id of a bundled system"),
        ('"tavern"', '"a/b"', "id: An id has"),
        ('"alternating"', '"alternate"', "system: .* Did you mean “alternating”"),
        ("round_cap", "round_kap", "There is no key “round_kap”"),
        ('"foes"', '"nobody"', "rulings > first"),
        ("round_cap = 30", 'rules_class = "Brawl"', "rules_class: there is no rules.py"),
        ('"Tavern Brawl"', "“Tavern”", ".*curly quote"),
    ],
)
def test_invalid_game_file_is_named_and_keeps_the_previous_game(old, new, message):
    kit.register_game(write_game())
    with pytest.raises(kit.BadFile, match=rf"game\.toml: {message}"):
        kit.register_game(write_game(game=GAME.replace(old, new)))
    assert kit.encounter("tavern/bar-fight").round_cap == 30


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\n1 / 0", r"rules\.py: line 2: ZeroDivisionError"),
        ("def (", r"rules\.py: SyntaxError.*line 1"),
        (RULES.replace("Brawl", "Brawls") % 1, r"game\.toml: rules_class: .*Did you mean “Brawls”"),
        ("import kit\nclass Brawl(kit.System): ...", "Brawl does not define rules, meters"),
    ],
)
def test_invalid_rules_file_is_named(source, message):
    (write_game(stool_damage=1) / "rules.py").write_text(source)
    with pytest.raises(kit.BadFile, match=message):
        kit.register_game("tavern")


def test_invalid_scenario_and_course_leave_the_apps_working():
    directory = write_game()
    (directory / "scenarios/broken.toml").write_text("party = [")
    (directory / "course.toml").write_text("lessons = 3")
    with pytest.warns(UserWarning, match="tavern/broken: this is not valid TOML"):
        kit.register_game(directory)
    assert "course.toml: lessons" in get_html(kit.Start())
    recall_fragment(free_play := kit.FreePlay(), "game=tavern")
    assert "tavern/broken" in get_html(free_play)
    assert 'data-value="tavern/bar-fight"' in get_html(free_play)
    form = kit.EncounterForm()
    form.scenario_menu.value = "tavern/broken"
    assert "not valid TOML" in get_html(form)


def test_broken_entry_point_is_reported_and_others_load(tmp_path, monkeypatch):
    write_game("site/tavern_package")
    (metadata_directory := tmp_path / "site/games-1.dist-info").mkdir()
    (metadata_directory / "METADATA").write_text("Name: games\nVersion: 1\n")
    (metadata_directory / "entry_points.txt").write_text(
        "[turnkit.games]\nbroken = missing_package\ntavern = tavern_package\n"
    )
    monkeypatch.syspath_prepend(tmp_path / "site")
    with pytest.warns(UserWarning, match="“broken” .* ModuleNotFoundError"):
        assert kit.encounter("tavern/bar-fight").round_cap == 30
    assert "“broken” (missing_package) was not loaded" in get_html(kit.Start())


def test_exported_games_reach_a_child_process():
    export_games([write_game().resolve()])
    code = "import kit; print(kit.encounter('tavern/bar-fight').round_cap)"
    environment = os.environ | {"PYTHONPATH": str(Path(kit.__file__).parents[1])}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).strip() == b"30"


def test_game_option_works_before_and_after_each_command(capsys):
    write_game(stool_damage=1)
    write_game("inn", GAME.replace('"tavern"', '"inn"'))
    main(["--game", "inn", "simulate", "tavern/bar-fight", "--fights", "20", "--game", "tavern"])
    assert "Bar fight: 20 fights" in capsys.readouterr().out
    assert "inn/bar-fight" in kit.scenarios()
    play_to_file()
    reset_registry()
    main(["report", "fight.json", "--game", "tavern"])
    main(["check", "fight.json", "tavern", "--game", "tavern"])
    output = capsys.readouterr()
    assert output.err == ""
    for text in "replays as recorded", "valid game", "valid course", "valid tavern encounter":
        assert text in output.out
    shutil.copytree("tavern", "copy")
    with pytest.raises(SystemExit, match="both have the id “tavern”"):
        main(["check", "--game", "tavern", "--game", "copy"])


def test_start_page_lists_a_game_apart_from_the_main_courses():
    kit.register_game(write_game())
    start = kit.Start()
    recall_fragment(start, "", done="game:tavern/first-blood")
    main_courses, _, games = get_html(start).partition("Your games")
    assert "Start here" in main_courses
    for text in "Tavern Brawl", "1 of 1 done", "course.ipynb#tavern", "play.ipynb#game=tavern":
        assert text in games


def test_linked_course_opens_by_id_and_stores_progress():
    kit.register_game(write_game())
    widget = kit.LinkedCourse()
    recall_fragment(widget, "tavern%2Fcourse.toml")
    assert "There is no course" in get_html(widget)
    send_click(widget, "pick_course", "tavern")
    assert widget.controller.course.game.encounter.round_cap == 30
    send_click(widget, "choose", "attack:birch")
    assert 'data-done="game:tavern/first-blood"' in get_html(widget)
    assert 'data-link="tavern/lesson-first-blood"' in get_html(widget)
    entry = widget.controller.course.progress.lessons["first-blood"].model_dump_json()
    reopened = kit.LinkedCourse()
    entries = json.dumps({"game:tavern/first-blood": entry})
    recall_fragment(reopened, "tavern/lesson-first-blood", entries=entries)
    assert reopened.controller.course.progress.completed == {"first-blood"}
    assert reopened.controller.course.following_course is None


@pytest.mark.parametrize("stool_damage", [None, 1])
def test_game_works_in_free_play_playtest_and_balance(stool_damage):
    kit.register_game(write_game(stool_damage=stool_damage))
    free_play = kit.FreePlay()
    send_click(free_play, "start", "tavern/bar-fight")
    assert "Tavern Brawl" in get_html(free_play)
    assert free_play.controller.game_id == "tavern"
    form = kit.EncounterForm()
    assert ("Tavern Brawl: Bar fight", "tavern/bar-fight") in form.scenario_menu.options
    form.scenario_menu.value = "tavern/bar-fight"
    assert form.value == kit.encounter("tavern/bar-fight")
    balance = kit.Balance()
    assert send_action(balance, "pick", "tavern/bar-fight") is None
    balance.picker.load_upload(f'system = "tavern"\n{SCENARIO}'.encode(), "upload.toml")
    assert balance.picker.encounter.round_cap == 30


def assert_workers_match(monkeypatch, scenario, **options):
    monkeypatch.setattr(jobs, "MIN_PARALLEL_SECONDS", 0.0)
    expected = kit.simulate(scenario, 300, workers=1, **options)
    with monkeypatch.context() as patch:
        local_chunks, play_chunk = [], jobs.Job._play_chunk
        patch.setattr(
            jobs.Job, "_play_chunk", lambda *args: local_chunks.append(args[2]) or play_chunk(*args)
        )
        actual = kit.simulate(scenario, 300, workers=2, **options)
    assert (actual.warnings, local_chunks) == (expected.warnings, [range(jobs.TRIAL_FIGHTS)])
    assert actual.to_frame().equals(expected.to_frame())


def test_workers_run_the_registered_version_of_rules(monkeypatch):
    for damage in 1, 4:
        kit.register_game(write_game(stool_damage=damage))
        write_game(stool_damage=9)  # edited, but not registered again
        assert_workers_match(monkeypatch, "tavern/bar-fight", series=2)


@pytest.mark.parametrize("options", [[], ["--python"]])
@pytest.mark.parametrize("base", REGISTRY)
def test_new_game_is_valid_and_simulates(base, options, capsys):
    main(["new", "games/Ember Gate", "--base", base, *options])
    assert "simulate ember-gate/skirmish --game 'games/Ember Gate'" in capsys.readouterr().out
    main(["check", "--game", "games/Ember Gate"])
    run = kit.simulate("ember-gate/skirmish", 20)
    assert (run.fights, "battle-cry" in run.fired) == (20, bool(options))


def test_new_never_overwrites():
    write_game()
    for name, message in ("tavern", "exists already"), ("clash", "id of a bundled system"):
        with pytest.raises(SystemExit, match=message):
            main(["new", name, "--base", "clash"])
    assert (Path("tavern/game.toml").read_text(), Path("clash").exists()) == (GAME, False)


def create_embers(*options):
    main(["new", "embers", *options])
    Path("embers/scenarios/boss.toml").write_text("""
        stats = { Might = 4 }
        abilities.Strike.cost = { Actions = 2 }
        abilities.smash = { cost = { Actions = 1 }, on_success = [{ damage = 2 }] }
        party = [{ name = "Ash", abilities = ["strike"] }, { name = "Birch", abilities = "strike" }]
        foes = [{ name = "Ogre", abilities = ["smash"] }]
    """)
    kit.register_game("embers")


def test_tables_merge_by_id_and_entries_by_key():
    create_embers()
    encounter = kit.encounter("embers/boss")
    assert (encounter.party[0].might, encounter.party[0].armor) == (4, 12)
    assert list(encounter.abilities) == ["strike", "ignite", "smash"]
    strike = encounter.abilities["strike"]
    assert (strike.cost, strike.check) == ({"Actions": 2}, "d20 + might >= target.armor")
    assert "smash" not in kit.encounter("embers/skirmish").abilities


def test_generic_record_plays_on_without_the_game():
    create_embers()
    kit.Game("embers/skirmish", seed=1, file="fight.json").choose("ignite:Imp 1")
    reset_registry()
    game = kit.load("fight.json")
    assert (game.read_only, game.encounter.system) == (None, "generic")
    game.choose("strike:Imp 2")
    assert {"ignite", "strike"} <= {event.rule.id for event in game.log}


def test_rules_page_has_the_content_and_rulings_of_the_game():
    create_embers()
    page = kit.rules("embers").markdown()
    for text in "# Embers (`embers`)", "set them alight", "`sides` (default":
        assert text in page
    assert "## Smash" in kit.rules(kit.encounter("embers/boss")).markdown()


@pytest.mark.parametrize("options", [[], ["--python"]])
def test_workers_generate_the_same_classes(monkeypatch, options):
    create_embers(*options)
    assert_workers_match(monkeypatch, "embers/skirmish", numbers={"foes.weapon": "2d4kh1"})
    assert_workers_match(monkeypatch, ["embers/skirmish", "embers/boss"])


def test_workers_import_the_models_and_sibling_modules_of_rules(monkeypatch):
    directory = write_game(stool_damage=1)
    (directory / "sheets.py").write_text(
        "from kit.engine import Encounter\n"
        "from kit.systems.alternating.pieces import AlternatingRulings, FighterSheet\n"
        "class BrawlSheet(FighterSheet):\n    stools: int = 2\n"
        "class BrawlEncounter(Encounter[BrawlSheet, AlternatingRulings]): ...\n"
    )
    (directory / "rules.py").write_text(
        f"from . import sheets{RULES % 1}    encounter_type = sheets.BrawlEncounter\n"
    )
    kit.register_game(directory)
    assert_workers_match(monkeypatch, "tavern/bar-fight", numbers={"Ash.stools": 3})


def test_workers_run_a_local_variant_and_a_habit_of_a_generated_class(monkeypatch):
    create_embers("--python")

    class Reversed(type(kit.Game("embers/skirmish").system).get_declared_type()):
        def who_is_next(self, table, state):
            return state.waiting[-1]

    bots = {"party": kit.habit(never="ignite")}
    assert_workers_match(monkeypatch, "embers/skirmish", system=Reversed, bots=bots)


def test_state_on_a_generated_class_is_detected(monkeypatch):
    create_embers()

    class Counting(type(kit.Game("embers/skirmish").system).get_declared_type()):
        fight_count = 0

        def open_fight(self, table, state):
            type(self).fight_count += 1
            super().open_fight(table, state)

    monkeypatch.setattr(jobs, "MIN_PARALLEL_SECONDS", 0.0)
    run = kit.simulate("embers/skirmish", 300, workers=2, system=Counting)
    assert any("one process" in warning for warning in run.warnings)


def test_each_leg_of_a_series_plays_its_own_content():
    create_embers()
    run = kit.simulate(["embers/skirmish", "embers/boss"], 20, numbers={"Imp.health": 1})
    assert run.fired["smash"] > 0


def expand_sections(widget):
    for child in iter_widgets(widget):
        if isinstance(child, Collapsible) and not child.expanded:
            child.toggle_expanded()


def list_inputs(form, description):
    return [item for item in iter_widgets(form) if getattr(item, "description", "") == description]


def test_playtest_plays_and_reopens_a_game_with_rules():
    create_embers("--python")
    app = kit.Playtest()
    app.form.scenario_menu.value = "embers/skirmish"
    app.play(kit.Game(app.form.value, seed=1))
    app.game.choose("ignite:Imp 1")
    reopened = app._load_record(serialize_game(app.game).encode(), "fight.json")
    assert (reopened.read_only, reopened.system.id) == (None, "embers")
    assert reopened.log == app.game.log


def test_form_keeps_and_edits_content():
    create_embers()
    form, expected = kit.EncounterForm(), kit.encounter("embers/skirmish")
    form.scenario_menu.value = "embers/skirmish"
    expand_sections(form)
    for name in "Stats", "Meters", "Abilities", "Effects":
        list_inputs(form, f"{name}, as TOML")[0].value += "\n"
    expand_sections(form)
    assert form.value.model_dump() == expected.model_dump()
    list_inputs(form, "Might")[0].value = 7
    [stats_input] = list_inputs(form, "Stats, as TOML")
    valid_text = stats_input.value
    for text, message in ("[stats", "not valid TOML"), ("luck = 1", "under a"), ("", "health"):
        stats_input.value = text
        expand_sections(form)
        with pytest.raises(kit.BadFile, match=message):
            _ = form.value
    stats_input.value = valid_text + "luck = 5"
    expand_sections(form)
    list_inputs(form, "Luck")[1].value = 6
    restored_form = kit.EncounterForm()
    restored_form.restore_draft(form.dump_draft())
    ash, birch = restored_form.value.party
    assert (ash.might, ash.luck, birch.luck) == (7, 5, 6)
    assert restored_form.value.abilities == expected.abilities


def test_balance_changes_a_stat_of_a_generic_game():
    create_embers()
    balance = kit.Balance("generic/skirmish")
    assert send_action(balance, "pick", "embers/skirmish") is None
    assert issubclass(balance.picker.system, type(kit.Game("embers/skirmish").system))
    assert "Weapon" in get_html(balance)


def test_new_game_runs_from_a_wheel_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(kit.__file__).parents[1], check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), "site", "zip")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}

    def run_python(*arguments):
        return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)

    turnkit = "-c", "import kit.cli; assert 'site/kit' in kit.cli.__file__; kit.cli.main()"
    run_python(*turnkit, "new", "embers", "--python")
    assert "Party wins" in run_python(*turnkit, "simulate", "embers/skirmish", "--game", "embers")
    board = "import kit; kit.register_game('embers'); print(kit.Board(kit.Game('embers/skirmish')))"
    assert "Ignite" in run_python("-c", board)
    assert " passed" in run_python("-m", "pytest", "-q", "embers", "-k", "skirmish-0 or consistent")
