"""The balance app without a browser, and the claims that the simulation notebooks make."""

import subprocess
import sys
from itertools import count

import nbformat
import pytest

import kit
from kit.hosts.notebook.balance import time_limit
from kit.hosts.notebook.balance.changes import validate_last_change
from kit.hosts.server import NOTEBOOK_DIRECTORY
from kit.systems.alternating import Alternating
from tests.support import SYSTEMS, get_html, send_action

SKIRMISH = "conflict-time/skirmish"


def send_balance_action(app, action, value="", /, **fields):
    """Return the text of the error that the click causes, or None."""
    error = send_action(app, action, value, **fields)
    return error and str(error)


def run_experiment(app, fights="200", **fields):
    return send_balance_action(app, "run", fights=fights, **fields)


def test_combined_changes_match_simulate():
    app = kit.Balance()
    send_balance_action(app, "who", "Ogre")
    send_balance_action(app, "what", "damage")
    assert not run_experiment(app, value=" 5", keep="A ruling")
    send_balance_action(app, "what", "healing_boxes")
    assert not run_experiment(app, value="2", keep="A habit")
    assert not run_experiment(app, option="slow", how="take", keep="")
    send_balance_action(app, "who", "Roxy")
    send_balance_action(app, "what", "Stress >=")
    assert not run_experiment(app, option="heal", how="never", amount="50%")

    habit = kit.habit(never="heal", who="Roxy", when="Stress >= 50%", otherwise=kit.habit("slow"))
    numbers = {"Ogre.damage": 5, "healing_boxes": 2}
    expected_run = kit.simulate(SKIRMISH, 200, numbers=numbers, bots={"party": habit})
    assert app.result["Changed"].to_frame().equals(expected_run.to_frame())
    assert repr(app.result["As written"]) == repr(kit.simulate(SKIRMISH, 200))
    assert "Ogre, Stress that a hit deals: 3 → 5" in get_html(app)

    assert not send_balance_action(app, "open", fight="7", version="Changed")
    assert app.game.log == expected_run.game(7).log
    fight = app.experiment.report.find_notable_fights()["Lost only when changed"]
    assert app.result["As written"].game(fight).winner == "party" != expected_run.game(fight).winner


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_editor_renders_and_accepts_current_values(system):
    app = kit.Balance()
    assert not send_balance_action(app, "pick", f"{system}/skirmish")
    for editor_name, editor in app.experiment.editors.items():
        assert not run_experiment(app, keep=editor_name)
        for choice in editor.list_choices():
            assert not send_balance_action(app, "what", choice)
    number_editor = app.experiment.editors["A number"]
    number_editor.set_selection("who", app.picker.encounter.foes[0].name)
    for choice in number_editor.list_choices():
        number_editor.set_selection("what", choice)
        validate_last_change(
            [number_editor.parse_change({"value": number_editor.format_current_value()})],
            number_editor.encounter,
            number_editor.system,
        )


def test_change_is_validated_with_earlier_changes_applied():
    """Roxy starts with two boxes marked, so they must be cleared before there can be just one."""
    app = kit.Balance()
    assert not run_experiment(app, keep="A ruling")
    send_balance_action(app, "what", "healing_boxes")
    assert "Healing Meter cannot start above 1" in run_experiment(app, value="1")
    assert not run_experiment(app, keep="A number")
    send_balance_action(app, "what", "Healing Meter")
    assert not run_experiment(app, value="0", keep="A ruling")
    assert not run_experiment(app, value="1")
    assert app.result["Changed"].encounter.rulings.healing_boxes == 1


def test_invalid_input_reports_error_and_preserves_state():
    app = kit.Balance("alternating/duel")
    assert not run_experiment(app, value="30", keep="")
    assert not run_experiment(app)
    previous_result = app.result
    assert run_experiment(app, value="lots").startswith(
        "The party, Health: This should be a valid integer"
    )
    assert "number of fights" in run_experiment(app, fights="10000000")
    assert "from 0 to 199" in send_balance_action(app, "open", fight="200")
    assert (app.result, list(app.experiment.saved_changes)) == (previous_result, ["party.health"])


def test_encounter_picker_rejects_paths(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(kit.play.encounters.to_toml(kit.encounter("alternating/duel")))
    app = kit.Balance()
    assert "There is no encounter" in send_balance_action(app, "pick", str(path))
    assert app.experiment.encounter.system == "conflict-time"


def test_uploaded_encounter_is_escaped_and_stays_selectable():
    app = kit.Balance()
    toml = b'system="alternating"\ntitle="<i>{0}"\n[[party]]\nname="<i>A."\n[[foes]]\nname="B"'
    app.upload.open_file(toml, "mine.toml")
    send_balance_action(app, "pick", SKIRMISH)
    send_balance_action(app, "pick", "own")
    send_balance_action(app, "who", "<i>A.")
    assert not run_experiment(app, value="40")
    assert app.result["Changed"].encounter.party[0].health == 40
    assert "<i>" not in get_html(app) + get_html(app)


def test_timeout_interrupts_run_even_within_one_fight(monkeypatch):
    ticks = count()
    monkeypatch.setattr(time_limit, "PROGRESS_INTERVAL_SECONDS", 5)
    monkeypatch.setattr(time_limit, "monotonic", lambda: next(ticks) / 500)  # one tick per step
    app = kit.Balance("alternating/duel")
    assert not run_experiment(app, fights="10000", value="30")
    assert 16 <= app.result["Changed"].fights < 10_000
    assert "stopped at the limit of 10 seconds" in get_html(app)

    large_side = [{"name": "Wall", "count": 100, "health": 9999}]
    app = kit.Balance(
        kit.encounter("alternating/duel", party=large_side, foes=large_side, round_cap=1000)
    )
    start_tick = next(ticks)
    assert "too long to play in 10 seconds" in run_experiment(app)
    assert next(ticks) - start_tick < 5010


def test_queued_run_requests_start_only_one_run():
    app = kit.Balance("alternating/duel")
    message = {"do": "run", "fields": {"fights": "200"}, "revision": app.experiment.revision}
    for _ in range(3):
        app.experiment.handle_message(message)
    assert app.experiment.run_count == 1


def test_system_variant_is_simulated_and_named():
    class Harmless(Alternating):
        def resolve_attack(self, table, state, character, foe):
            pass

    app = kit.Balance("alternating/duel", system=Harmless)
    assert not run_experiment(app)
    assert app.result.stalemates.value == 1
    assert "the rules of Harmless" in get_html(app)


def test_constructor_does_not_import_slow_libraries():
    code = (
        "import kit, sys; kit.Balance(); print({'matplotlib', 'pandas', 'joblib'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def execute_notebook(notebook):
    namespace = {"__name__": "__main__"}
    for cell in nbformat.read(NOTEBOOK_DIRECTORY / f"{notebook}.ipynb", as_version=4).cells:
        if cell.cell_type == "code" and "getsource" not in cell.source:
            exec(cell.source, namespace)
    return namespace


def test_design_questions_notebook_claims_match_results():
    namespace = execute_notebook("design-questions")
    assert set(namespace["usual"].contenders) == {"Always Slow", "Tactical"}
    assert namespace["usual"].difference().high < -0.3
    assert namespace["deadly"].difference().low > 0.3
    assert (namespace["hurt"].best, namespace["primed"].best) == ("Never Heal", "Last box")
    assert [namespace["boxes"][box_count].best for box_count in (1, 2, 4)] == [
        "Heal",
        "Guard",
        "Guard",
    ]
    lost, won = namespace["surprise"].differences.values()
    assert (-0.15 in lost, 0.15 in won, lost.clear, won.clear) == (True,) * 4


def test_five_systems_notebook_claims_match_results():
    runs = execute_notebook("five-systems")["runs"]

    def rank_systems(measure, get_divisor=lambda run: run.rounds.mean):
        return sorted(
            runs, key=lambda title: runs[title].measures()[measure] / get_divisor(runs[title])
        )

    assert all(4 < run.rounds.mean < 7 for run in runs.values())
    assert (
        rank_systems("longest_wait", lambda run: 1)[0]
        == rank_systems("reactions_offered")[-1]
        == "Clash and Initiative"
    )
    assert rank_systems("party_decisions")[::4] == ["Turn Effects", "Card Activations"]
    assert (
        runs["Turn Effects"].reactions["party"]
        == runs["Conflict Time"].reactions["party"]
        == (0, 0)
    )


def test_variant_notebook_claims_match_results():
    namespace = execute_notebook("write-a-variant")
    assert (namespace["breath"].best, namespace["popcorn"].best) == (
        "Deep breath",
        "The party first",
    )
