"""Amending a step, and replaying under other rules."""

import random

import pytest

import kit
from kit.engine.overrides import Override
from kit.play.serialization import deserialize_game, serialize_game
from kit.systems.alternating import Alternating
from tests.play.sessions import generate_playtest
from tests.support import SYSTEMS, list_allowed_options, play_inputs, take_snapshot

pytestmark = pytest.mark.filterwarnings("ignore::kit.play.notices.PlaytestWarning")


@pytest.fixture
def duel():
    """Ash hits for 1 + 2, Birch for 4 + 2, then Ash for 6 + 2. Each has 20 Health."""
    game = kit.Game("alternating/duel", dice="typed", seed=1)
    return play_inputs(game, "attack:Birch", 20, 1, "attack:Ash", 15, 4, "attack:Birch", 12, 6)


def list_health_values(game):
    return [game.meters(who)["Health"] for who in game.characters]


def test_amending_a_roll_reuses_later_steps(duel):
    note = duel.note("Ouch", step=duel.steps[5])
    assert len(duel.amend(duel.steps[2], 8).reused) == 6
    assert list_health_values(duel) == [14, 2]
    assert duel.log[duel.find_event_index(note)].text == note.step.events[0].text
    duel.undo()
    assert list_health_values(duel) == [14, 10]
    duel.switch("Main")
    assert list_health_values(duel) == [14, 9]


def test_note_on_a_dropped_step_is_still_listed(duel):
    damage = duel.steps[2]
    note = duel.note("So little", step=damage)
    assert duel.amend(duel.steps[1], 2).dropped == [damage]
    assert (list_health_values(duel), duel.notes, duel.find_event_index(note)) == (
        [14, 12],
        [note],
        None,
    )


def test_new_question_pauses_amendment_and_waiting_steps_survive_a_save(duel):
    duel.amend(duel.steps[0], "improvise")
    assert (duel.pending.kind, len(duel.amendment.waiting)) == ("text", 8)
    game = deserialize_game(serialize_game(duel))
    game.enter("Parleys")
    assert (list_health_values(game), game.amendment.waiting) == ([14, 12], [])


def test_refused_answer_pauses_amendment():
    game = kit.Game(
        kit.encounter("alternating/duel", foes=[{"name": "Imp", "count": 2}]), dice="typed"
    )
    game.override("Imp 1", "Health", 5)
    play_inputs(game, "attack:Imp 1", 20, 1, *["improvise", "skip"] * 2, "attack:Imp 1", 15, 3)
    game.amend(game.steps[3], 8)
    assert (game.round, list_allowed_options(game)) == (2, ["attack:Imp 2", "improvise"])
    assert list_health_values(play_inputs(game, "attack:Imp 2")) == [20, 0, 15]


def test_dice_of_a_dropped_attack_are_not_reused_by_the_next():
    sides = {"party": [{"name": "Ash", "initiative": 9}], "foes": [{"name": "Imp", "health": 30}]}
    game = kit.Game({"system": "turn-effects"} | sides, dice="typed")
    play_inputs(game, "strike:Imp", 1, "strike:Imp", 6)
    game.amend(game.steps[0], "improvise")
    game.enter("Shouts")
    assert [step.input.value for step in game.steps if step.signature.kind == "dice"] == [(6,)]


def test_roll_with_different_dice_is_not_reused():
    game = kit.Game("conflict-time/roxy", dice="typed")
    while not (
        attacks := [option for option in list_allowed_options(game) if option.startswith("attack")]
    ):
        game.choose(list_allowed_options(game)[0])
    play_inputs(game, attacks[0], (3, 4))
    stronger_party = [sheet.model_dump() | {"power": 6} for sheet in game.encounter.party]
    variant = game.replay(encounter=kit.encounter(game.encounter, party=stronger_party)).variant
    rolls = [step for step in variant.steps if step.signature.kind == "dice"]
    assert [(step.signature.dice, step.input.by) for step in rolls] == [((2, 8), "dice")]


def test_overrides_can_be_reused_amended_or_removed(duel):
    duel.override("Ash", "Health", 3, reason="a trap")
    play_inputs(duel, "improvise", "skip").amend(duel.steps[2], 2)
    assert list_health_values(duel) == [3, 8]
    duel.amend(duel.steps[9], 7)
    assert (list_health_values(duel), duel.steps[9].input.value.reason) == ([7, 8], "a trap")
    duel.amend(duel.steps[9])
    assert (list_health_values(duel), duel.round) == ([14, 8], 3)


def test_invalid_override_is_dropped(duel):
    duel.add({"name": "Imp"})
    duel.remove("Imp")
    removal = duel.steps[-1]
    assert play_inputs(duel, "improvise", "skip").amend(duel.steps[9]).dropped == [removal]
    assert (duel.characters, duel.round) == (["Ash", "Birch"], 3)


def test_removing_an_override_keeps_later_steps_after_a_refused_answer(duel):
    duel.add({"name": "Pup"}, "party")
    play_inputs(duel, "attack:Pup", 20, 1, "attack:Birch", 20, 2).amend(duel.steps[9])
    assert duel.pending.who == "Birch"
    assert list_health_values(play_inputs(duel, "attack:Ash")) == [11, 5]


@pytest.mark.parametrize(("index", "value"), [(0, "attack:Ash"), (1, 21)])
def test_refused_amendment_changes_nothing(duel, index, value):
    before = serialize_game(duel)
    with pytest.raises(kit.Refused):
        duel.amend(duel.steps[index], value)
    assert serialize_game(duel) == before


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("system", SYSTEMS)
def test_amendment_keeps_notes_and_matches_inputs_to_their_questions(system, seed):
    game, rng = generate_playtest(system, seed, max_steps=60), random.Random(seed)
    notes = game.notes

    def get_question_signature(step):
        decision, board = game.decision_at(step), step.parent.events[-1].board
        dice = (
            decision.prompt.split()[1].split("+")[0].split("-")[0]
            if decision.kind == "dice"
            else ""
        )
        return board.round, decision.who, decision.kind, decision.rule, dice

    for _ in range(8):
        answers = [step for step in game.steps if not isinstance(step.input.value, Override)]
        step, before = rng.choice(answers), set(game.tree.steps)
        event_indexes = {note: game.find_event_index(note) for note in notes}
        options = [option.id for option in game.decision_at(step).options if not option.refusal]
        outcome = game.amend(step, rng.choice(options))
        for old in outcome.reused:
            (new,) = [
                candidate for candidate in [old, *old.copies] if game.tree.is_on_line(candidate)
            ]
            assert new.input.value == old.input.value
            assert isinstance(old.input.value, Override) or get_question_signature(
                new
            ) == get_question_signature(old)
        assert game.notes == notes
        assert before <= set(game.tree.steps)
        for note, index in event_indexes.items():
            if index is not None and note.step in outcome.reused:
                assert game.find_event_index(note) is not None
    assert serialize_game(deserialize_game(serialize_game(game))) == serialize_game(game)


# Replays


@pytest.mark.parametrize("system", SYSTEMS)
def test_replay_without_changes_is_identical(system):
    game = generate_playtest(system, 1)
    before, replay = serialize_game(game), game.replay()
    assert (replay.first_difference, replay.stop_reason, replay.unused_steps) == (None, "", [])
    assert (replay.variant.log, replay.variant.pending) == (game.log, game.pending)
    assert serialize_game(game) == before


def test_replay_reports_the_first_difference(duel):
    before = take_snapshot(duel)
    replay = duel.replay(
        encounter=kit.encounter(duel.encounter, foes=[{"name": "Birch", "armor": 17}])
    )
    assert replay.changes == "Birch’s armor: 13 → 17"
    assert replay.variant.log[replay.first_difference].text == "Ash misses Birch."  # 12 + 4
    assert (list_health_values(replay.variant), take_snapshot(duel)) == ([14, 17], before)
    assert "choices were held fixed" in repr(replay)


def test_replay_keeps_bot_choices_and_reports_where_it_stops():
    game = kit.Game("alternating/skirmish", seed=1, bots="tactical")
    stronger_foes = [sheet.model_dump() | {"health": 999} for sheet in game.encounter.foes]
    replay = game.replay(encounter=kit.encounter(game.encounter, foes=stronger_foes))
    assert "stop fitting" in replay.stop_reason
    assert replay.variant.pending.prompt in replay.stop_reason
    played = {(step.input.key, step.input.value) for step in game.steps}
    assert {step.input[:2] for step in replay.variant.steps} <= played


def test_replay_with_a_variant_matches_inputs_by_character(duel):
    class Backwards(Alternating):
        def who_is_next(self, table, state):
            return state.waiting[-1]

    replay = duel.replay(system=Backwards)
    assert (replay.changes, list_health_values(replay.variant)) == (
        "the rules of Backwards",
        [14, 17],
    )
    assert "round 2, at “Birch, what do you do?”" in replay.stop_reason
