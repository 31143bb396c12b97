"""Playing a Game: answers, undo and bots."""

import pytest

import kit
from kit.play.deadline import DeadlineExceededError, activate_deadline
from tests.support import list_allowed_options, play_inputs, take_snapshot


@pytest.fixture
def duel():
    """Ash against Birch: 20 Health, Armor 13, d20+4 to hit and d8+2 damage."""
    return kit.Game("alternating/duel", dice="typed", seed=1)


def get_health(game, who="Birch"):
    return game.meters(who)["Health"]


# Answers


def test_options_and_names_ignore_case_and_whitespace(duel):
    duel.choose(" Attack : birch ", who="ASH")
    assert duel.pending.kind == "dice"
    assert duel.meters(" birch") == {"Health": 20}


@pytest.mark.parametrize("typed", [(4, 2), ("4 2",), ("4, 2",), (" 4+2 ",), ("4", "2")])
def test_bonus_is_added_to_typed_faces(typed):
    encounter = kit.encounter("alternating/duel", party=[{"name": "Ash", "damage": "2d6+1"}])
    assert (
        get_health(play_inputs(kit.Game(encounter, dice="typed"), "attack:Birch", 20, typed)) == 13
    )


@pytest.mark.parametrize("typed", [(), (0,), (21,), (-1,), (1.5,), (3, 4), ("six",), ("9" * 9000,)])
def test_invalid_faces_are_refused(duel, typed):
    before = take_snapshot(play_inputs(duel, "attack:Birch"))
    with pytest.raises(kit.Refused, match="one number from 1 to 20"):
        duel.enter(*typed)
    assert take_snapshot(duel) == before


def test_typed_roll_can_use_the_seeded_rng(duel):
    rolled = play_inputs(kit.Game("alternating/duel", seed=1), "attack:Birch")
    assert play_inputs(duel, "attack:Birch", "roll").steps[1].input == rolled.steps[1].input


def test_wrong_answer_type_is_refused(duel):
    with pytest.raises(kit.Refused, match="Nothing is to be typed"):
        duel.enter(4)
    with pytest.raises(kit.Refused, match="not an option now"):
        play_inputs(duel, "attack:Birch", "attack:Birch")


def test_repeated_answer_is_refused_for_the_next_character(duel):
    play_inputs(duel, "improvise", "skip")
    with pytest.raises(kit.Refused, match="Ash must wait"):
        duel.choose("improvise", who="Ash")


def test_text_over_the_length_limit_is_refused(duel):
    with pytest.raises(kit.Refused, match="limit is 2000"):
        play_inputs(duel, "improvise", ("x" * 2001,))


def test_moves_are_refused_after_the_fight():
    game = kit.Game("alternating/duel", bots="tactical", seed=1)
    for move in lambda: game.choose("improvise"), game.enter, game.finish_turn, game.finish_round:
        with pytest.raises(kit.Refused, match="The fight is over"):
            move()


# Undo and branches


def test_undo_restores_the_previous_state():
    game = kit.Game("alternating/duel", seed=1, bots={"foes": "tactical"})
    start = take_snapshot(game)
    assert not game.can_undo
    play_inputs(game, "attack:Birch").undo()
    assert take_snapshot(game) == start
    game.undo()
    assert take_snapshot(game) == start


def test_different_answer_creates_a_branch(duel):
    low = play_inputs(duel, "attack:Birch", 20, 1).steps[-1]
    duel.undo()
    high = play_inputs(duel, 8).steps[-1]
    assert low.parent.children == [low, high]
    assert not duel.can_redo
    duel.goto(low)
    assert get_health(duel) == 17
    duel.goto(high.id)
    assert get_health(duel) == 10


def test_same_answer_reuses_existing_steps(duel):
    steps = play_inputs(duel, "attack:Birch", 20, 1).steps
    duel.restart()
    assert play_inputs(duel, "attack:Birch", 20, 1).steps == steps


def test_goto_a_bot_step_advances_to_the_next_pause():
    game = play_inputs(
        kit.Game("alternating/duel", seed=1, bots={"foes": "random"}), "attack:Birch"
    )
    before = take_snapshot(game)
    game.goto(next(step for step in game.steps if step.input.by == "bot"))
    assert take_snapshot(game) == before


def test_goto_rejects_an_unknown_step(duel):
    other = play_inputs(kit.Game("alternating/duel"), "attack:Birch")
    play_inputs(duel, "attack:Birch")
    for step in -1, 99, other.steps[0]:
        with pytest.raises(ValueError, match="no step"):
            duel.goto(step)


def test_redo_reverses_restart(duel):
    start = take_snapshot(duel)
    later = take_snapshot(play_inputs(duel, "attack:Birch", 20, 1))
    duel.restart()
    assert take_snapshot(duel) == start
    duel.redo()
    assert take_snapshot(duel) == later


def test_look_notifies_listeners_and_keeps_the_state(duel):
    cursor_values = []
    duel.listeners.append(lambda: cursor_values.append(duel.cursor))
    before = take_snapshot(play_inputs(duel, "attack:Birch"))
    duel.look(-5)
    duel.look(999)
    assert cursor_values == [len(duel.log) - 1, 0, len(duel.log) - 1]
    assert take_snapshot(duel) == before


# Bots


@pytest.mark.parametrize("dice", ["rolled", "typed"])
def test_finish_round_is_a_single_undo_step(dice):
    game = kit.Game("alternating/skirmish", seed=1, dice=dice)
    game.finish_turn()
    assert (game.round, game.pending.who) == (1, "Bandit 1")
    before = take_snapshot(game)
    game.finish_round()
    assert (game.round, game.pending.who, game.board.acted) == (2, "Ash", ())
    game.undo()
    assert take_snapshot(game) == before


def test_finish_turn_from_mid_turn_stops_at_the_next_turn(duel):
    play_inputs(duel, "attack:Birch", 20).finish_turn()
    assert get_health(duel) < 20
    assert list_allowed_options(duel) == ["attack:Ash", "improvise"]


@pytest.mark.parametrize(
    ("bot", "target"),
    [
        (lambda choice: "Attack:rowan", "Rowan"),
        (lambda choice: choice.moves[0], "Ash"),
        (lambda choice: None, "Wren"),  # as the tactical bot would
    ],
)
def test_function_can_be_a_bot(bot, target):
    game = play_inputs(kit.Game("alternating/skirmish", seed=1, bots={"Foes": bot}), "attack:Troll")
    assert [step.input.value for step in game.steps if step.input.by == "bot"] == [
        f"attack:{target}"
    ]


def test_illegal_bot_choice_raises_and_changes_nothing():
    game = kit.Game("alternating/skirmish", bots={"foes": lambda choice: "flee"})
    before = take_snapshot(game)
    with pytest.raises(ValueError, match="chose 'flee' for Bandit 1, who may only: attack:Ash"):
        game.choose("attack:Troll")
    assert take_snapshot(game) == before


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bots": "tacticl"}, "Did you mean “tactical”"),
        ({"bots": {"enemies": "random"}}, "no side “enemies”"),
        ({"dice": "real"}, "Choose from: rolled, typed"),
        ({"rulings": {"frist": "foes"}}, "Did you mean “first”"),
    ],
)
def test_invalid_setting_raises_value_error(settings, cause):
    with pytest.raises(ValueError, match=cause):
        kit.Game("alternating/duel", **settings)


def test_deadline_stops_autoplay_and_leaves_the_game_unchanged(duel):
    def raise_timeout():
        raise DeadlineExceededError

    expected = take_snapshot(duel)
    with activate_deadline(raise_timeout), pytest.raises(DeadlineExceededError):
        duel.finish_round()
    assert take_snapshot(duel) == expected
    duel.finish_round()
    assert duel.round == 2
