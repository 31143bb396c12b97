"""`coach` and `review`: accuracy, hidden information, and absence of side effects."""

import itertools

import pytest

import kit
from kit.engine.state import clone_state
from kit.sim import coaching, rollouts
from tests.support import (
    SYSTEMS,
    apply_random_override,
    iter_random_play,
    list_allowed_options,
    play_inputs,
    take_snapshot,
)


def test_coach_recommends_brace_before_lethal_bleeding():
    elaine = kit.encounter("turn-effects/elaine").party[0].model_dump(exclude_unset=True)
    elaine["meters"] |= {"Health": 3}
    game = kit.Game(kit.encounter("turn-effects/elaine", party=[elaine]), seed=1)
    advice = kit.coach(game, rollouts=300)
    assert advice.best == "brace"
    assert advice.chances["bleeding"].value == 0
    assert "Brace" in advice._repr_html_()


def test_coach_interval_contains_exact_probability():
    advice = kit.coach(kit.Game("alternating/duel"), rollouts=1500)
    assert list(advice.chances) == ["attack:Birch"]
    assert 0.56927 in advice.chances["attack:Birch"]


def test_equivalent_options_are_inconclusive():
    advice = kit.coach(kit.Game("alternating/reference"), rollouts=60)
    assert (advice.best, len(advice.chances)) == (None, 4)
    assert "too close to call" in repr(advice)


def test_coach_is_independent_of_game_seed():
    games = [kit.Game("conflict-time/skirmish", seed=seed) for seed in (0, 1, 2)]
    assert len({repr(kit.coach(game, rollouts=30)) for game in games}) == 1


@pytest.mark.parametrize(("declarations", "expected_count"), [("secret", 1), ("open", 2)])
def test_coach_is_independent_of_secret_declarations(declarations, expected_count):
    advice_texts = set()
    for turn in "fast", "slow":
        game = kit.Game("conflict-time/skirmish", seed=1, rulings={"declarations": declarations})
        while game.pending.side == "party":
            game.choose(turn)
        advice_texts.add(repr(kit.coach(game, rollouts=40)))
    assert len(advice_texts) == expected_count


def test_coach_depends_on_own_hand_but_not_gm_hand():
    def get_chances(owner, swap):
        game = kit.Game("card-activations/skirmish", seed=1)
        while game.pending.side != "party" or not game.board.active:
            game.choose(list_allowed_options(game)[-1])
        owner = owner or game.pending.who
        piles = {pile.name: pile.cards for pile in game.board.piles if pile.owner == owner}
        for hand_card, deck_card in zip(piles["Hand"], piles["Deck"], strict=False) if swap else ():
            game.move_card(owner, hand_card.id, "Hand", "Deck")
            game.move_card(owner, deck_card.id, "Deck", "Hand")
        return kit.coach(game, rollouts=5).chances

    assert get_chances("The GM", swap=True) == get_chances("The GM", swap=False)
    assert get_chances(None, swap=True) != get_chances(None, swap=False)


def test_resample_hidden_cards_preserves_cards_and_pile_sizes():
    game = play_inputs(kit.Game("card-activations/skirmish", seed=2, bots={"foes": "tactical"}))
    game.finish_round()
    hands = set()
    for rollout_index in range(5):
        state = clone_state(game.state)
        rollouts.resample_hidden_cards(game.system, state, "party", rollout_index)
        for expected, actual in zip(game.board.piles, game.system.board(state).piles, strict=True):
            assert len(actual.cards) == len(expected.cards)
            assert actual == expected or expected.seen_by not in {"all", "party"}
        original_gm = game.state.gm_piles
        assert sorted(map(str, state.gm_piles.hand + state.gm_piles.deck)) == sorted(
            map(str, original_gm.hand + original_gm.deck)
        )
        hands.add(tuple(state.gm_piles.hand))
    assert len(hands) == 5


@pytest.mark.parametrize("system", SYSTEMS)
def test_coach_handles_every_choice_without_mutating_game(system):
    game = kit.Game(f"{system}/skirmish", seed=4, dice="typed", ask="always")
    for rng in iter_random_play(game, 4, most=30):
        if rng.random() < 0.1:
            apply_random_override(game, rng)
        if game.pending and game.pending.kind == "choice":
            before = take_snapshot(game), game.revision, game.system.board(game.state)
            advice = kit.coach(game, rollouts=1)
            assert set() < set(advice.chances) <= set(list_allowed_options(game))
            assert (take_snapshot(game), game.revision, game.system.board(game.state)) == before
    control_game = kit.Game(f"{system}/skirmish", seed=4, dice="typed", ask="always")
    for rng in iter_random_play(control_game, 4, most=30):
        if rng.random() < 0.1:
            apply_random_override(control_game, rng)
    assert control_game.log == game.log


def test_coach_times_out_within_a_rollout(monkeypatch):
    ticks = itertools.count()
    for module in coaching, rollouts:
        monkeypatch.setattr(module, "perf_counter", lambda: next(ticks) / 100)
    advice = kit.coach(kit.Game("conflict-time/skirmish"), seconds=0.1)
    assert next(ticks) < 15
    assert (advice.best, advice.chances) == (None, {})
    assert "too big" in advice._repr_html_()


def test_coach_accepts_earlier_step_and_rejects_rolls():
    game = kit.Game("conflict-time/skirmish", seed=1)
    expected = kit.coach(game, rollouts=10)
    game.choose("fast")
    assert kit.coach(game, rollouts=10, at=game.steps[0]).chances == expected.chances
    with pytest.raises(kit.Refused, match="no choice"):
        kit.coach(play_inputs(kit.Game("alternating/duel", dice="typed"), "attack:Birch"))
    with pytest.raises(ValueError, match="at most 600"):
        kit.coach(game, seconds=10**6)


def test_review_finds_decisive_miss():
    """Each attack hits with probability 0.9 and is lethal, so Ash wins with probability 10/11."""
    sheet = {"attack": "d20", "armor": 3, "damage": 20}
    duel = kit.encounter(
        "alternating/duel", party=[{"name": "Ash", **sheet}], foes=[{"name": "Birch", **sheet}]
    )
    game = play_inputs(kit.Game(duel, dice="typed"), "attack:Birch", 1, "attack:Ash", 20)
    review = kit.review(game, rollouts=400, most=1)
    [point] = review.turning_points
    assert (point.who, point.texts[-1]) == ("Ash", "Ash misses Birch.")
    assert 10 / 11 in point.before
    assert 1 / 11 in point.after
    assert review.chances[-1].value == 0
    assert "Ash misses Birch" in review._repr_html_()


def test_review_of_unplayed_game_has_no_turning_points():
    review = kit.review(kit.Game("alternating/duel"), rollouts=5)
    assert "No single turn" in review._repr_html_()
