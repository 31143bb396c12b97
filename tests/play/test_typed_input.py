"""Names and dice as people type them, and rule code that does not replay."""

from itertools import count

import pytest

import kit
from kit.engine import Dice
from kit.play.serialization import deserialize_game, serialize_game
from kit.systems.alternating import Alternating
from tests.support import play_inputs


def start_roll(attack):
    encounter = kit.encounter("alternating/duel", party=[{"name": "Ash", "attack": attack}])
    return play_inputs(kit.Game(encounter, dice="typed", seed=1), "attack:Birch")


@pytest.mark.parametrize(
    ("name", "typed"),
    [("Ka’el", "Ka'el"), ("Ka'el", "ka’el"), ("“Red” Jo", '"red" jo'), ("Jo–Ann", "Jo-Ann")],
)
def test_punctuation_in_a_name_matches_its_keyboard_form(name, typed):
    game = kit.Game(kit.encounter("alternating/duel", foes=[{"name": name}]), dice="typed")
    game.choose(f"attack:{typed}")
    game.override(typed, "Health", 3)
    assert (game.steps[0].input.value, game.meters(typed)) == (f"attack:{name}", {"Health": 3})


@pytest.mark.parametrize(
    ("dice", "typed", "expected"),
    [
        ("d10", "0", "10"),
        ("d100", "00", "100"),
        ("2d10", "0 3", "10 + 3 = 13"),
        ("2d6", "3 and 4", "3 + 4 = 7"),
        ("2d6", "3/4", "3 + 4 = 7"),
        ("2d6", "(3,4)", "3 + 4 = 7"),
        ("2d6", "7", "7"),
        ("2d6+1", "12", "12 + 1 = 13"),
        ("2d20 (highest)", "17", "17"),
    ],
)
def test_typed_dice_are_read(dice, typed, expected):
    game = start_roll(dice)
    game.enter(typed)
    assert game.steps[1].events[0].text == f"Ash rolls {dice} to hit: {expected}."
    assert deserialize_game(serialize_game(game)).log == game.log


@pytest.mark.parametrize("typed", ["1", "13", "34", "3-4", "0 3", "3 4 5", "3.4"])
def test_an_impossible_roll_is_refused(typed):
    with pytest.raises(kit.Refused, match="from 1 to 6, or their total, from 2 to 12"):
        start_roll("2d6").enter(typed)


@pytest.mark.parametrize(("keep", "total"), [("highest", 19), ("lowest", 7)])
def test_dice_that_keep_one_die_survive_a_save(keep, total):
    game = deserialize_game(serialize_game(start_roll(Dice(2, 20, 4, keep))))
    game.enter(3, 15)
    assert game.steps[1].events[0].text.endswith(f"for {total}.")


def test_dice_that_a_record_cannot_hold_are_refused():
    with pytest.raises(ValueError, match='keep must be "highest", "lowest" or None, not 3'):
        Dice(4, 6, 0, 3)
    with pytest.raises(kit.BadFile, match="out of range"):
        start_roll(Dice(500, 6))


@pytest.mark.parametrize("effect", ["meter", "question"])
def test_rules_that_do_not_replay_raise_at_the_first_difference(effect):
    counter = count()

    class Erratic(Alternating):
        def take_turn(self, table, state, character):
            if effect == "meter":
                character.health -= next(counter)
            elif next(counter) > 1:
                table.roll(character, Dice(1, 6), self.down_rule)
            super().take_turn(table, state, character)

    game = kit.Game("alternating/duel", system=Erratic, dice="typed")
    if effect == "question":
        game.choose("attack:Birch")
    before = serialize_game(game)
    with pytest.raises(RuntimeError, match=r"Erratic gave another result.*not from `random`"):
        game.choose("roll" if effect == "question" else "attack:Birch")
    assert serialize_game(game) == before
