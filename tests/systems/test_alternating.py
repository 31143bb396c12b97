"""Alternating Turns, and the turn-order bugs that any system could have."""

import pytest

import kit
from kit.systems.alternating import Alternating
from tests.support import find_uncited_rules, play_inputs

SKIP_TURN = "improvise", "skip"


def create_game(party, foes, *, system=None, **encounter_fields):
    """Return a game. Sheets default to 20 Health, Armor 13, d20+4 to hit and d8+2 damage."""
    sides = {
        side: [{"name": sheet} if isinstance(sheet, str) else sheet for sheet in sheets]
        for side, sheets in {"party": party, "foes": foes}.items()
    }
    return kit.Game(
        {"system": "alternating"} | sides | encounter_fields, dice="typed", system=system
    )


def skip_turns(game, turn_count):
    """Skip `turn_count` turns, and return the concatenated names of their characters."""
    names = []
    for _ in range(turn_count):
        names.append(game.pending.who)
        play_inputs(game, *SKIP_TURN)
    return "".join(names)


@pytest.mark.parametrize(("first", "expected"), [("party", "AXBCAXBC"), ("foes", "XABCXABC")])
def test_the_sides_alternate(first, expected):
    assert skip_turns(create_game("ABC", "X", rulings={"first": first}), 8) == expected


def test_an_attack_hits_when_it_meets_the_armor():
    game = create_game("A", "X")
    assert game.pending.options[0].detail == "60% to hit · d20+4 · d8+2 damage on a hit"  # 9 to 20
    play_inputs(game, "attack:X", 9, 5, "attack:A", 8)
    assert (game.meters("X"), game.meters("A"), game.round) == ({"Health": 13}, {"Health": 20}, 2)


def test_damage_below_zero_does_not_heal():
    game = create_game(
        [{"name": "A", "damage": "1d6 + -3"}], [{"name": "X", "meters": {"Health": 5}}]
    )
    assert play_inputs(game, "attack:X", 20, 1).meters("X") == {"Health": 5}


def test_downing_the_last_enemy_wins_immediately():
    game = play_inputs(create_game("AB", [{"name": "X", "health": 2}]), "attack:X", 20, 8)
    assert (game.winner, game.pending, game.meters("X")) == ("party", None, {"Health": 0})


@pytest.mark.parametrize(("target", "expected"), [("A", "CXC"), ("C", "AXA")])
def test_downing_a_character_skips_no_other_turn(target, expected):
    game = create_game([{"name": name, "health": 1} for name in "AC"], "X")
    play_inputs(game, *SKIP_TURN, f"attack:{target}", 20, 1)
    assert skip_turns(game, 3) == expected


def test_the_round_ends_once_when_its_last_actor_goes_down_on_their_own_turn():
    class DownAfterTurn(Alternating):
        def take_turn(self, table, state, character):
            super().take_turn(table, state, character)
            if character.name == "C":
                character.health = 0
                self.settle(table, state, character)

    game = create_game("AC", "X", system=DownAfterTurn)
    assert skip_turns(game, 4) == "AXCA"
    texts = [event.text for event in game.log if "Round" in event.text]
    assert texts == ["Round 1 begins.", "Round 2 begins."]


def test_a_character_who_is_down_at_the_start_gets_no_turn():
    assert skip_turns(create_game([{"name": "A", "meters": {"Health": 0}}, "B"], "X"), 4) == "XBXB"


def test_the_round_cap_counts_from_the_first_round():
    game = create_game("A", "X", round=7, round_cap=2)
    skip_turns(game, 4)
    assert (game.winner, game.round) == ("stalemate", 8)


def test_play_cites_every_rule():
    assert find_uncited_rules("alternating", range(1)) == set()
