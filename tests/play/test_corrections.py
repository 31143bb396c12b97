"""What a correction reports, where its notes go, and getting back to the end of a line."""

import json

import pytest

import kit
from kit.play.notices import PlaytestWarning
from kit.play.serialization import deserialize_game, serialize_game
from tests.support import play_inputs, send_click


def get_html(widget):
    return "".join(widget.view["lines"])


@pytest.fixture
def game():
    """The order is Ana, Tam, Orc. Ana misses Tam, who has 5 Health, and two rounds are played."""
    foes = [{"name": "Tam", "health": 5}, {"name": "Orc"}]
    encounter = kit.encounter("alternating/duel", party=[{"name": "Ana", "health": 99}], foes=foes)
    game = play_inputs(kit.Game(encounter, dice="typed", seed=1), "attack:Tam", 1)
    play_inputs(game, "attack:Ana", 20, 1, "attack:Ana", 20, 2)
    return play_inputs(game, "attack:Tam", 2, "attack:Ana", 3, "attack:Ana", 4)


def test_the_steps_of_a_character_who_now_falls_are_reported_as_dropped(game):
    steps = game.steps
    amendment = game.amend(steps[1], 20)
    assert (amendment.waiting, amendment.dropped) == (steps[2:], [])
    assert "This question is new" in game.pending.recorded_answer
    with pytest.warns(PlaytestWarning, match="no longer happen:\n  Round 1. Tam: attack → Ana"):
        game.enter(8)
    tams_steps = [step for step in steps if step.input.key.who == "Tam"]
    assert game.amendment == (steps[5:8], steps[8:10] + steps[12:], tams_steps)
    for copy in game, deserialize_game(serialize_game(game)):
        html = get_html(kit.Board(copy))
        assert "Before the correction: Ana: attack → Tam. That no longer fits." in html
        assert "No longer happening (5)" in html
        assert "Waiting (4)" in html
    board = kit.Board(game)
    send_click(board, "choose", "attack:Orc")
    assert game.amendment == (steps[5:8] + steps[9:10] + steps[12:], [], [*tams_steps, steps[8]])
    send_click(board, "choose", "attack:Orc")
    assert game.amendment is None


def test_a_paused_amendment_of_format_1_goes_on(game):
    game.amend(game.steps[0], "improvise")
    record = json.loads(serialize_game(game))
    kept = {step: waiting for step, (_, waiting, _) in record.pop("amendments").items()}
    del record["journal"], record["retired_notes"]
    migrated = deserialize_game(json.dumps(record | {"format": 1, "kept": kept}))
    with pytest.warns(PlaytestWarning):
        migrated.enter("Parleys")
    assert migrated.round == 3


def test_a_note_never_moves_to_another_event_unmarked():
    encounter = kit.encounter(
        "alternating/duel", foes=[{"name": "Tam", "health": 5}, {"name": "Bo"}]
    )
    game = play_inputs(kit.Game(encounter, dice="typed"), "attack:Tam", 20, 8)
    texts = [event.text for event in game.log]
    game.note("On the fall", event=texts.index("Tam is down."))
    game.note("On the hit", event=texts.index("Ash hits Tam: Health 5 → 0."))
    game.amend(game.steps[2], 1)
    fall, hit = repr(kit.Notes(game)).splitlines()
    assert "from an earlier line, the branch “Main” · Tam is down." in fall
    assert "5 → 2. · From the earlier line, where it was on: Ash hits Tam: Health 5 → 0." in hit
    assert "From the earlier line" in get_html(kit.Log(game))
    frame = kit.notes_frame(game).fillna("")
    assert frame[["in_play", "event_text", "corrected_text"]].to_numpy().tolist() == [
        [False, "Tam is down.", ""],
        [True, "Ash hits Tam: Health 5 → 0.", "Ash hits Tam: Health 5 → 2."],
    ]


def test_looking_at_a_note_on_another_line_leaves_the_line_in_play(game):
    note = game.note("Tam’s blow", step=game.steps[4])
    game.amend(game.steps[0], "improvise")
    board, before = kit.Board(game), serialize_game(game)
    send_click(kit.Notes(game), "show_note", str(note.id))
    assert "“Main”, not in play" in get_html(board)
    assert "Tam’s blow" in get_html(board)
    send_click(board, "next")
    send_click(board, "now")
    assert (serialize_game(game), game.pending.kind) == (before, "text")
    game.show_note(note)
    send_click(board, "note", fields={"text": "Agreed"})
    assert game.notes[-1].marked_event == note.marked_event
    send_click(board, "branch")
    assert game.tree.branch.name == "Main"


@pytest.mark.parametrize("control", ["redo", "go_to_end", "switch"])
@pytest.mark.parametrize("start", ["branch", "restart"])
def test_the_end_of_a_line_can_be_reached_again(game, start, control):
    log, board = game.log, kit.Board(game)
    game.look(0)
    send_click(board, start)
    send_click(board, "choose", "attack:Tam")
    game = deserialize_game(serialize_game(game))
    assert "13 later steps of this branch" in kit.markdown(game)
    widget = kit.Branches(game) if control == "switch" else kit.Board(game)
    assert f'data-do="{control}"' in get_html(widget)
    send_click(widget, control, str(game.tree.branch.tip.id))
    assert game.log == log


def test_a_co_designers_report_adds_their_notes_once(game, tmp_path):
    game.note("Mine")
    game.note("Mistyped")
    kit.report(game, tmp_path / "friday.html")
    theirs = deserialize_game(serialize_game(game))
    theirs.note("Theirs", author="Kim")
    kit.report(theirs, tmp_path / "friday.html")
    theirs.save(tmp_path / "friday-2.json")
    game.edit_note(2, "Reworded")
    game.note("Mine, later")
    game.save(tmp_path / "friday.json")
    expected = ["Mine", "Mine, later", "Reworded", "Theirs"]
    assert sorted(kit.notes_frame(tmp_path).text) == expected
    (tmp_path / "friday-2.json").unlink()
    assert sorted(kit.notes_frame(tmp_path).text) == expected
    assert len(kit.events_frame(tmp_path)) == len(game.log)


def test_separate_playtests_with_one_seed_all_count(game, tmp_path):
    game.note(tags="fun", step=None)
    for name in "monday", "tuesday":
        game.save(tmp_path / f"{name}.json")
    assert len(kit.notes_frame(tmp_path)) == 2


def test_amending_back_to_the_first_answer_restores_the_dropped_steps(game):
    log = game.log
    game.set_dice("rolled")
    assert game.amend(game.steps[1], 20).dropped
    game.amend(game.steps[1], 1)
    assert game.log == log


def test_a_note_does_not_follow_its_rule_to_another_character():
    foes = [{"name": "Tam", "health": 5}, {"name": "Orc", "health": 40}]
    encounter = {"system": "turn-effects", "party": [{"name": "Ana"}], "foes": foes}
    game = play_inputs(kit.Game(encounter, dice="typed"), "strike:Tam", 1, "strike:Tam", 4)
    note = game.note("Too easy", event=[event.text for event in game.log].index("Tam is down."))
    game.amend(game.steps[1], 6)
    with pytest.warns(PlaytestWarning):
        game.choose("strike:Orc")
    assert game.find_event_index(note) is None


def test_undo_takes_back_an_answer_with_the_waiting_steps_that_it_set_going(game):
    game.amend(game.steps[0], "improvise")
    board = kit.Board(game)
    pending, amendment = game.pending, game.amendment
    with pytest.warns(PlaytestWarning):
        game.enter("Parleys")
    assert game.round == 3
    send_click(board, "undo")
    assert (game.pending, game.amendment) == (pending, amendment)
