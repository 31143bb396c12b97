"""Running a notebook's cells again leaves its record as it was."""

import json
import re
import shutil
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

import kit
from kit.play.notices import PlaytestWarning
from tests.support import play_inputs, send_click

pytestmark = pytest.mark.filterwarnings("error::kit.play.notices.PlaytestWarning")

ROOT = Path(__file__).parents[2]
MANUAL_BLOCKS = re.findall(
    r"^```python\n(.*?)^```", (ROOT / "docs/playtesting.md").read_text("utf-8"), re.M | re.S
)
OPEN = 'game = kit.Game("conflict-time/roxy", seed=1, bots={"foes": "tactical"}, file="r.json")'
ROUND = 'for move in "slow", "heal", "end-turn":\n    game.choose(move)'


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "r.json"


def open_game():
    return kit.Game("conflict-time/roxy", seed=1, bots={"foes": "tactical"}, file="r.json")


def run_script(*moves):
    game = play_inputs(open_game(), "slow", "heal", "end-turn", *moves)
    game.note("Slow going", tags="slow")
    game.note(tags="fun")
    return game


def test_a_rerun_keeps_the_record_with_what_was_done_on_a_board(file):
    game = run_script()
    send_click(kit.Board(game), "choose", "slow")
    notes = kit.Notes(game)
    send_click(notes, "note", fields={"text": "From the board"})
    send_click(notes, "save_note", "1", fields={"text": "Reworded"})
    send_click(notes, "delete_note", "2")
    expected = file.read_bytes()
    for _ in range(2):
        reopened = run_script()
        assert (file.read_bytes(), len(reopened.steps)) == (expected, len(kit.load(file).steps))
    assert [note.text for note in reopened.notes] == ["Reworded", "From the board"]


def test_a_move_added_to_the_script_follows_the_moves_made_on_a_board(file):
    game = play_inputs(open_game(), "slow")
    send_click(kit.Board(game), "choose", "heal")
    for _ in range(2):
        game = play_inputs(open_game(), "slow", "end-turn")
        assert (game.round, game.meters("Roxy")["Healing Meter"], len(game.branches)) == (4, 1, 1)


def test_only_the_file_goes_on_from_the_end(file):
    run_script()
    assert play_inputs(kit.Game(file=file), "slow", "heal", "end-turn").round == 5


def test_a_second_script_goes_on_from_the_end_and_can_be_rerun_too(file):
    run_script()
    with pytest.warns(PlaytestWarning, match="follow the last step"):
        assert play_inputs(open_game(), "fast", "end-turn").round == 5
    assert play_inputs(open_game(), "fast", "end-turn").round == 5


def test_an_edited_move_starts_a_branch_and_takes_its_notes_along(file):
    run_script("slow", "guard")
    with pytest.warns(PlaytestWarning, match="goes on from here in “Branch 2”.*kept as “Main”"):
        game = run_script("slow", "willpower")
    assert (game.meters("Roxy")["Guard"], game.meters("Roxy")["Willpower"]) == (0, 1)
    assert kit.notes_frame(file).in_play.tolist() == [True, True]
    expected = file.read_bytes()
    run_script("slow", "willpower")
    assert file.read_bytes() == expected


def test_a_note_inserted_in_the_script_marks_its_own_moment(file):
    head = run_script().tree.head.id
    for _ in range(2):
        game = play_inputs(open_game(), "slow", "heal")
        note = game.note("Inserted")
        play_inputs(game, "end-turn")
    assert note.marked_event.text.startswith("Roxy Heals")
    assert (len(game.notes), kit.load(file).tree.head.id) == (3, head)


def test_code_that_reads_the_game_sees_what_the_first_run_saw(file):
    def run_cell():
        game = play_inputs(
            kit.Game("alternating/duel", seed=1, dice="typed", file=file), "attack:Birch"
        )
        play_inputs(game, 20, 1, "attack:Ash", 15, 4)
        observed = [repr(game.amend(game.steps[-4], 8)), game.meters("Birch")]
        game.name_branch("Corrected")
        game.undo()
        game.delete_note(game.note("Scratch"))
        game.set_dice("rolled")
        game.set_bots({"foes": lambda choice: None})
        while game.pending:
            game.finish_round()
            observed.append(game.round)
        return observed, game.bot_names, file.read_bytes()

    assert run_cell() == run_cell() == run_cell()


@pytest.mark.parametrize("origin", ["format 1", "save"])
def test_a_record_with_no_journal_is_matched_by_its_steps(file, origin):
    game = play_inputs(
        kit.Game("conflict-time/roxy", seed=1, bots={"foes": "tactical"}), "slow", "heal"
    )
    game.note("Hm")
    game.save(file)
    if origin == "format 1":
        record = json.loads(file.read_bytes())
        for key in "journal", "amendments", "retired_notes":
            del record[key]
        file.write_text(json.dumps(record | {"format": 1, "kept": {}}))
    reopened = play_inputs(open_game(), "slow", "heal")
    reopened.note("Hm")
    assert (reopened.log, len(reopened.notes)) == (game.log, 1)


def test_two_games_on_one_file_are_one_playtest(file):
    old_board = kit.Board(old := open_game())
    new = open_game()
    send_click(old_board, "choose", "slow")
    new.note("On the new game")
    new.choose("heal")
    assert (old.log, old.notes) == (new.log, new.notes)
    assert "Roxy Heals" in "".join(old_board.view["lines"])
    loaded = kit.load(file)
    loaded.note("On a loaded copy")
    loaded.save(file)
    old.choose("end-turn")
    assert list(file.parent.iterdir()) == [file]
    assert (kit.load(file).round, len(kit.load(file).notes)) == (4, 2)


def test_the_manual_runs_twice_in_one_directory(file):
    def run_manual():
        names = {}
        for block in MANUAL_BLOCKS:
            exec(block, names)
        return {path.name: path.read_bytes() for path in file.parent.iterdir()}, names["text"]

    assert run_manual() == run_manual()


class Notebook:
    """A real kernel, sent cells with ids as JupyterLab sends them."""

    def __init__(self, directory):
        self.manager, self.client = start_new_kernel(cwd=str(directory))
        self.run_cell("setup", "import kit")

    def run_cell(self, cell_id, code):
        """Return the cell's printed output and warnings."""
        return self.run_all({cell_id: code})

    def run_all(self, cells):
        """Queue every cell at once, as Run All does."""
        options = {"silent": False, "store_history": True, "user_expressions": {}}
        requests = [
            self.client.session.msg(
                "execute_request", options | {"code": code}, metadata={"cellId": cell_id}
            )
            for cell_id, code in cells.items()
        ]
        for request in requests:
            self.client.shell_channel.send(request)
        output, last_id = "", requests[-1]["header"]["msg_id"]
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            assert message["msg_type"] != "error", "\n".join(message["content"]["traceback"])
            output += message["content"].get("text", "")
            is_idle = message["content"].get("execution_state") == "idle"
            if is_idle and message["parent_header"].get("msg_id") == last_id:
                return output.strip()

    def restart(self):
        self.manager.restart_kernel(now=True)
        self.client.wait_for_ready(timeout=120)
        self.run_cell("setup", "import kit")


@pytest.fixture
def notebook(file):
    notebook = Notebook(file.parent)
    yield notebook
    notebook.client.stop_channels()
    notebook.manager.shutdown_kernel(now=True)


def test_each_block_of_the_manual_can_be_run_twice_and_after_a_restart(notebook, file):
    record = file.with_name("friday.json")
    for index, block in enumerate(MANUAL_BLOCKS):
        notebook.run_cell(str(index), block)
        expected = record.read_bytes()
        notebook.run_cell(str(index), block)
        assert record.read_bytes() == expected, block
    notebook.restart()
    for index, block in enumerate(MANUAL_BLOCKS):
        assert "Warning" not in notebook.run_cell(str(index), block)
    assert record.read_bytes() == expected
    assert sorted(path.name for path in file.parent.iterdir()) == ["friday.html", "friday.json"]


def get_choices(file):
    return [step.input.value for step in kit.load(file).steps if step.input.by == "player"]


def build_cell(moves):
    return "\n".join(f"game.choose({move!r})" for move in moves.split())


def test_cells_can_be_rerun_extended_and_reused(notebook, file):
    notebook.run_cell("open", OPEN)
    notebook.run_cell("first", ROUND)
    assert notebook.run_cell("second", f"{ROUND}\nprint(game.round)") == "5"
    assert "were not made again" in notebook.run_cell("first", ROUND)
    assert notebook.run_cell("second", f"{ROUND}\ngame.choose('fast')") == ""
    outputs = [
        notebook.run_cell("scratch", build_cell(move)) for move in ("end-turn", "slow", "guard")
    ]
    assert ["so does each new move" in output for output in outputs] == [False, True, False]
    assert notebook.run_cell("scratch", "print(game.round)") == "6"
    expected = ["slow", "heal", "end-turn"] * 2 + ["fast", "end-turn", "slow", "guard"]
    assert (get_choices(file), len(kit.load(file).branches)) == (expected, 1)


def test_a_new_cell_goes_on_from_the_end_after_only_the_opening_cell_is_rerun(notebook, file):
    for cell_id, code in ("open", OPEN), ("first", ROUND), ("open", OPEN):
        notebook.run_cell(cell_id, code)
    assert notebook.run_cell("status", "print(game.round)") == "4"
    assert notebook.run_cell("new", ROUND) == ""
    assert get_choices(file) == ["slow", "heal", "end-turn"] * 2


@pytest.mark.parametrize("has_ids", [True, False])
def test_cells_that_only_read_see_their_own_position_again(notebook, file, has_ids):
    cells = [
        OPEN,
        'stress = game.meters("Roxy")["Stress"]',
        'game.override("Roxy", "Stress", stress - 1)',
        ROUND,
        "step = game.steps[-1]; print(game.round)",
        'game.note("Here", step=step)',
        f"{ROUND}\n{ROUND}\n{ROUND}",
    ]
    runs = []
    for is_first_run in True, False:
        outputs = [
            notebook.run_cell(str(index) if is_first_run or has_ids else "", code)
            for index, code in enumerate(cells)
        ]
        runs.append((outputs, file.read_bytes()))
        notebook.restart()
    assert runs[0] == runs[1]


def test_editing_a_cell_corrects_its_moves_and_notes(notebook, file):
    notebook.run_cell("open", OPEN)
    notebook.run_cell("first", build_cell("slow heal end-turn") + "\ngame.note('teh heal')")
    notebook.run_cell("second", build_cell("slow guard"))
    output = notebook.run_cell(
        "first", build_cell("slow heal end-turn") + "\ngame.note('the heal')"
    )
    assert "It read: teh heal" in output
    assert "“Branch 2”" in notebook.run_cell("second", build_cell("fast end-turn"))
    assert "stay in the playtest: 1" in notebook.run_cell("second", build_cell("fast"))
    assert get_choices(file) == ["slow", "heal", "end-turn", "fast", "end-turn"]
    assert [note.text for note in kit.load(file).notes] == ["the heal"]


def test_run_all_follows_cells_that_were_merged_split_inserted_or_deleted(notebook, file):
    heal, guard, fast = map(
        build_cell, ["slow heal end-turn", "slow guard end-turn", "fast end-turn"]
    )
    notebook.run_all({"open": OPEN, "a": heal, "b": guard, "c": fast})
    expected = file.read_bytes()
    # JupyterLab gives a new id to a merged cell, and to the top half of a split one.
    split = {"top": build_cell("slow"), "a": build_cell("heal end-turn"), "b": guard}
    for cells in {"merged": f"{heal}\n{guard}"}, split:
        assert notebook.run_all({"open": OPEN, **cells, "c": fast}) == ""
        assert file.read_bytes() == expected
    assert "stay in the playtest: 3" in notebook.run_all({"open": OPEN, "a": heal, "c": fast})

    cells = {"open": OPEN, "a": heal, "note": "game.note('Heeling drags')", "b": guard, "c": fast}
    notebook.run_all(cells)
    notebook.run_cell("note", "game.note('Healing drags')")
    (note,) = kit.load(file).notes
    assert (note.text, note.marked_event.board.round) == ("Healing drags", 3)

    assert "“Branch 2”" in notebook.run_all(
        {"open": OPEN, "a": heal, "forgotten": fast, "b": guard}
    )
    assert get_choices(file) == [
        "slow",
        "heal",
        "end-turn",
        "fast",
        "end-turn",
        "slow",
        "guard",
        "end-turn",
    ]


def test_stepping_through_a_notebook_matches_a_record_with_no_journal(notebook, file):
    game = kit.Game("conflict-time/roxy", seed=1, bots={"foes": "tactical"})
    play_inputs(game, "slow", "heal", "end-turn").note("Hm")
    play_inputs(game, "slow", "heal").undo()
    play_inputs(game, "guard", "end-turn").save(file)
    cells = [
        OPEN,
        ROUND,
        "game.note('Hm')",
        build_cell("slow heal"),
        "game.undo()",
        build_cell("guard end-turn"),
    ]
    outputs = [notebook.run_cell(str(index), code) for index, code in enumerate(cells)]
    assert [bool(output) for output in outputs] == [False, True, False, False, False, False]
    saved = kit.load(file)
    assert (saved.log, len(saved.notes), len(saved.tree.steps)) == (
        game.log,
        1,
        len(game.tree.steps),
    )


def test_the_fixtures_of_format_1_play_on_and_save_as_format_2(file):
    for fixture in (ROOT / "tests/fixtures/v1").glob("*.json"):
        game = kit.Game(file=shutil.copy(fixture, file.with_name(fixture.name)))
        notes, step_count = game.notes, len(game.tree.steps)
        game.add({"name": "Imp"})
        game.finish_round()
        reopened = kit.load(game.file)
        assert json.loads(game.file.read_bytes())["format"] == 2
        assert (reopened.read_only, reopened.log) == (None, game.log)
        assert list(map(repr, reopened.notes)) == list(map(repr, notes))
        assert len(reopened.tree.steps) > step_count
