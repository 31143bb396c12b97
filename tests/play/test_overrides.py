"""The GM's overrides, at any pause."""

import pytest

import kit
from tests.support import (
    SYSTEMS,
    apply_random_override,
    iter_random_play,
    list_allowed_options,
    play_inputs,
    take_snapshot,
)

PASS = "improvise", "skip"


@pytest.fixture
def game():
    """The order is Ash, Bandit 1, Rowan, Bandit 2, Wren, Troll."""
    return kit.Game("alternating/skirmish", dice="typed", seed=1)


def test_override_is_logged_with_its_reason_and_can_be_undone(game):
    before = take_snapshot(game)
    game.override("troll", "health", 5, reason="a {falling} rock")
    assert game.log[-1].text == "The GM sets Troll’s Health 38 → 5 (a {falling} rock)."
    assert (game.steps[-1].input.by, game.pending.who) == ("gm", "Ash")
    game.undo()
    assert take_snapshot(game) == before


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        (lambda game: game.override("Trol", "Health", 1), "Did you mean “Troll”"),
        (lambda game: game.override("Troll", "Mana", 1), "no meter “Mana”"),
        (lambda game: game.override("Troll", "Health", 39), "cannot go above 38"),
        (lambda game: game.override("Troll", "Health", -1), "greater than or equal to 0"),
        (lambda game: game.set_effect("Troll", "Rage"), "no effect “Rage”"),
        (lambda game: game.place("Troll", "Bridge"), "no zone “Bridge”"),
        (lambda game: game.move_card("Troll", "Ace", "Hand", "Deck"), "no holder"),
        (lambda game: game.add({"name": "Imp", "helth": 3}), "Did you mean “health”"),
        (lambda game: game.add({"name": "Imp", "count": 195}), "at most 200"),
        (lambda game: game.add({"name": "Imp", "meters": {"Health": 0}}), "down already"),
        (lambda game: game.end("nobody"), "stalemate"),
    ],
)
def test_invalid_override_is_refused(game, override, cause):
    before = take_snapshot(game)
    with pytest.raises(kit.Refused, match=cause):
        override(game)
    assert take_snapshot(game) == before


def test_override_rebuilds_the_menu(game):
    game.override("Troll", "Health", 0)
    assert list_allowed_options(game) == ["attack:Bandit 1", "attack:Bandit 2", "improvise"]


@pytest.mark.parametrize("who", ["Ash", "Troll"])
def test_removing_attacker_or_target_cancels_the_attack(game, who):
    play_inputs(game, "attack:Troll", 20).remove(who)
    assert (game.pending.who, game.pending.kind) == ("Bandit 1", "choice")
    assert game.meters("Troll") == {"Health": 38}


def test_removing_another_character_keeps_the_attack(game):
    play_inputs(game, "attack:Troll", 20).remove("Bandit 1")
    assert play_inputs(game, 8).meters("Troll") == {"Health": 28}
    assert game.pending.who == "Rowan"


def test_added_character_gets_a_unique_name_and_acts_next_round():
    game = kit.Game("alternating/duel")
    game.add({"name": "birch"})
    assert game.characters == ["Ash", "Birch", "birch 2"]
    assert play_inputs(game, *PASS * 2).round == 2
    assert play_inputs(game, *PASS * 2).pending.who == "birch 2"


def test_revival_reopens_a_finished_fight():
    game = kit.Game("alternating/duel")
    game.override("Birch", "Health", 0)
    assert (game.winner, game.pending) == ("party", None)
    game.override("Ash", "Health", 3)
    assert game.winner == "party"
    game.override("Birch", "Health", 5)
    assert (game.winner, game.round, game.pending.who) == (None, 1, "Ash")
    assert game.meters("Ash") == {"Health": 3}
    game.undo()
    assert game.winner == "party"


def test_fight_finished_at_setup_reopens_in_round_1():
    downed_foes = [{"name": "Birch", "meters": {"Health": 0}}]
    game = kit.Game(kit.encounter("alternating/duel", foes=downed_foes, round_cap=1))
    assert game.winner == "party"
    game.override("Birch", "Health", 5)
    assert (game.winner, game.round) == (None, 1)


def test_gm_can_end_the_fight_during_a_roll(game):
    play_inputs(game, "attack:Troll").end("foes", reason="they surrender")
    assert (game.winner, game.pending) == ("foes", None)
    with pytest.raises(kit.Refused, match="over already"):
        game.end()


def test_side_names_are_case_insensitive(game):
    game.add({"name": "Dog"}, "Party")
    game.end("Foes")
    assert (game.board.panels[-1].side, game.winner) == ("party", "foes")


def test_numbered_name_of_maximum_length_can_be_overridden():
    game = kit.Game(kit.encounter("alternating/duel", foes=[{"name": "x" * 80, "count": 2}]))
    game.override(game.characters[-1], "Health", 1)
    assert game.meters(game.characters[-1]) == {"Health": 1}


@pytest.mark.parametrize("system", SYSTEMS)
def test_round_opening_resumes_after_the_fight_reopens(system):
    game = kit.Game(f"{system}/skirmish", dice="typed", seed=1)
    for _ in iter_random_play(game, 1, most=80):
        decision = game.pending
        if game.board.active or not any("Round" in event.text for event in game.log):
            continue
        game.end()
        assert (game.winner, game.pending) == ("stalemate", None)
        game.add(game.encounter.foes[0].model_dump(exclude_unset=True) | {"count": 1})
        assert (game.pending.prompt, game.pending.kind) == (decision.prompt, decision.kind)
        game.undo()
        game.undo()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("system", SYSTEMS)
def test_eliminated_characters_never_act_after_the_fight_reopens(system, seed):
    game = kit.Game(f"{system}/skirmish", dice="typed", seed=seed)
    for rng in iter_random_play(game, seed, most=150):
        if rng.random() < 0.25:
            game.end()
            for _ in range(3):
                apply_random_override(game, rng)
            game.add({"name": "Help"}, rng.choice(["party", "foes"]))
        if game.pending and game.pending.kind == "choice":
            assert game.pending.who not in {
                character.name for character in game.board.panels if character.out
            }
        assert all(
            gauge.value >= 0 for character in game.board.panels for gauge in character.gauges
        )
