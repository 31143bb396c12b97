"""`turnkit report` and `turnkit check`."""

import json
from pathlib import Path

import pandas as pd
import pytest

import kit
from kit.cli import main
from kit.play.encounters import to_toml
from tests.support import play_inputs


@pytest.fixture
def run_cli(tmp_path, monkeypatch, capsys):
    """Return a function that runs a command next to `friday.json`, giving (succeeded, output)."""
    monkeypatch.chdir(tmp_path)
    game = play_inputs(kit.Game("alternating/duel", dice="typed", seed=1), "attack:Birch", 15, 6)
    game.note("=Ouch, 龍", tags=["balance"])
    game.save("friday.json")

    def run_command(command_line):
        exit_code = 0
        try:
            main(command_line.split())
        except SystemExit as system_exit:
            exit_code = system_exit.code
        return not exit_code, "".join(capsys.readouterr()) + str(exit_code)

    return run_command


def test_report_writes_each_format_next_to_the_record(run_cli):
    for option in "", "-f markdown", "-f events", "-f notes", "-o out/my-notes.csv", "-o b.md":
        assert run_cli(f"report friday.json {option}")[0]
    assert kit.load("friday.html").meters("Birch") == {"Health": 12}
    assert Path("friday.md").read_bytes() == Path("b.md").read_bytes()
    assert pd.read_csv("friday-events.csv").text[0] == "The fight begins."
    assert list(pd.read_csv("out/my-notes.csv").text) == ["'=Ouch, 龍"]


def test_report_overwrites_only_with_force_and_never_a_playtest(run_cli):
    Path("friday.md").write_text("My own words")
    assert run_cli("report friday.json")[0]
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments in [
        "friday.json -f markdown",
        "friday.json -f html -o friday.json --force",
        "friday.json -f notes -o friday.html --force",
        "friday.html --force",
    ]:
        succeeded, output = run_cli(f"report {arguments}")
        assert not succeeded
        assert "Choose another name" in output
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert run_cli("report friday.json -f markdown --force")[0]
    assert Path("friday.md").read_text(encoding="utf-8").startswith("# A duel")


def test_report_names_bad_file_and_exports_rest_of_directory(run_cli):
    Path("a-cut.json").write_bytes(Path("friday.json").read_bytes()[:200])
    kit.load("friday.json").save("monday.json")
    for option in "-o out", "-o notes.csv":
        succeeded, output = run_cli(f"report . {option}")
        assert not succeeded
        assert "a-cut.json: the file is cut off" in output
    assert sorted(path.name for path in Path("out").iterdir()) == ["friday.html", "monday.html"]
    assert list(pd.read_csv("notes.csv").playtest) == ["friday.json", "monday.json"]


def test_check_accepts_valid_files(run_cli):
    Path("duel.toml").write_text(to_toml(kit.encounter("alternating/duel")), encoding="utf-8")
    run_cli("report friday.json")
    assert run_cli("check duel.toml friday.json friday.html")[0]
    succeeded, output = run_cli("check .")
    assert succeeded
    assert output.count("\n") == 3


def test_check_reports_the_first_difference(run_cli):
    record = json.loads(Path("friday.json").read_bytes())
    record["steps"][3]["value"] = [5]  # the damage die, so the rules now deal 1 less than recorded
    Path("friday.json").write_text(json.dumps(record))
    succeeded, output = run_cli("check friday.json")
    assert not succeeded
    assert "Birch’s Health was 12 and is now 13" in output


@pytest.mark.parametrize("command", ["check", "report"])
@pytest.mark.parametrize(
    ("name", "content"),
    [("a.toml", b'system = "clsh"'), ("a.json", b"\xff\x00"), ("a.html", b"<p>"), ("a.json", None)],
)
def test_bad_file_is_reported_without_traceback(run_cli, command, name, content):
    if content:
        Path(name).write_bytes(content)
    succeeded, output = run_cli(f"{command} {name}")
    assert not succeeded
    assert output.startswith(f"{name}: ")
