"""Notes and branches."""

import pytest

import kit
from kit.play.notes import group_notes_by_rule
from tests.support import play_inputs, take_snapshot


@pytest.fixture
def duel():
    return play_inputs(kit.Game("alternating/duel", dice="typed", seed=1), "attack:Birch", 20, 1)


def test_note_defaults_to_the_last_step_of_a_person():
    game = play_inputs(
        kit.Game("alternating/duel", seed=1, bots={"foes": "tactical"}), "attack:Birch"
    )
    note = game.note(tags="Rules_Question")
    assert (note.step, note.event) == (game.steps[0], game.steps[0].first_event)
    assert note.tags == ("rules question",)


def test_note_attaches_to_the_cursor_event_and_keeps_the_state(duel):
    cursor_values, before = [], (take_snapshot(duel), duel.revision)
    duel.look(3)
    duel.listeners.append(lambda: cursor_values.append(duel.cursor))
    note = duel.note("A long wait")
    assert (note.event, note.rule, cursor_values) == (3, duel.log[3].rule, [3])
    assert (take_snapshot(duel), duel.revision) == before


def test_notes_can_be_edited_deleted_and_grouped(duel):
    playtest_note = duel.note("Good night", step=None)
    first, second, third = (duel.note(text, step=duel.steps[1]) for text in "abc")
    edited = duel.edit_note(first.id, tags=["fun", "Fun", "our own"], author=" Sam ")
    assert (edited.text, edited.tags, edited.author) == ("a", ("fun", "our own"), "Sam")
    duel.delete_note(third)
    assert list(group_notes_by_rule(duel.notes).items()) == [
        (first.rule, [edited, second]),
        (None, [playtest_note]),
    ]
    assert duel.note("d").id != third.id
    with pytest.raises(kit.Refused, match="no note 4"):
        duel.edit_note(third, "gone")


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        ({"text": " "}, "needs some words or a tag"),
        ({"text": "x" * 10_001}, "at most 10000 characters"),
        ({"tags": list(map(str, range(21)))}, "at most 20 items"),
        ({"text": "a", "author": "x" * 81}, "at most 80"),
        ({"text": "half an emoji \ud83d"}, "text"),
        ({"text": "a", "event": 99}, "no event 99"),
        ({"text": "a", "step": 1, "event": 0}, "not one of step 1"),
    ],
)
def test_invalid_note_is_refused(duel, note, cause):
    with pytest.raises(kit.Refused, match=cause):
        duel.note(**note)
    assert duel.notes == []


def test_branches_can_be_listed_renamed_and_switched(duel):
    note, low = duel.note("Only 1?"), take_snapshot(duel)
    duel.undo()
    assert [(branch.name, branch.current) for branch in duel.branches] == [("Main", True)]
    play_inputs(duel, 8).name_branch("High roll")
    main, high = duel.branches
    assert (main.fork, high.fork, high.current) == (None, duel.steps[1], True)
    assert (duel.notes, duel.find_event_index(note)) == ([note], None)
    duel.show_note(note)
    assert (duel.viewed_line.log, duel.cursor, main.current) == (low[1], note.event, False)
    duel.switch(main)
    assert take_snapshot(duel) == low
    duel.switch("high  roll")
    assert duel.meters("Birch") == {"Health": 10}
    with pytest.raises(kit.Refused, match="Another branch"):
        duel.name_branch("main")


def test_undo_before_the_fork_keeps_the_current_branch(duel):
    duel.undo()
    play_inputs(duel, 8).restart()
    assert [branch.current for branch in duel.branches] == [False, True]


def test_undo_at_the_start_leaves_the_redo_stack_empty():
    game = kit.Game("alternating/duel")
    game.undo()
    game.restart()
    game.goto(0)
    assert not game.can_redo


def test_undo_works_after_changing_dice_and_bots(duel):
    play_inputs(duel, "attack:Ash").set_dice("rolled")
    assert (duel.round, duel.pending.who) == (2, "Ash")
    duel.set_bots({"foes": "Random"})
    assert duel.bot_names == {"foes": "random"}
    duel.undo()  # past Birch's choice and Ash's dice, which are no longer asked
    assert (duel.steps, len(duel.branches)) == ([], 1)
    duel.redo()
    assert duel.round == 2


def test_rerun_duplicates_no_move_or_note(tmp_path):
    for _ in range(2):
        game = kit.Game("alternating/duel", dice="typed", file=tmp_path / "friday.json")
        game.restart()
        play_inputs(game, "attack:Birch", 20, 1)
        game.note("Low", tags="slow, balance", author="Sam")
        game.note(tags="fun")
        game.note(tags="fun")  # each tap counts
    assert len(game.tree.steps) == 4
    assert [note.tags for note in game.notes] == [("slow", "balance"), ("fun",), ("fun",)]
    assert game.note("Low", tags="slow, balance", author="Kim").id == 4
