"""Card Activations: the bundled scenarios and the bots."""

import pytest

import kit
from kit.engine.bot_table import BotTable
from kit.engine.rng import KeyedRng
from kit.systems.card_activations import CardActivations
from tests.support import find_uncited_rules, list_allowed_options, play_inputs, run_bot_fight


def create_example_game(name):
    return kit.Game(f"card-activations/{name}", seed=2, bots={"foes": "tactical"})


def get_vi_status(game):
    """Return Vi's `out` reason, zone name and Hand size."""
    board = game.board
    return board.panels[0].out, board.zones[board.panels[0].zone], len(board.piles[1].cards)


def test_cut_down_while_leaving():
    game = play_inputs(
        create_example_game("cut-down-leaving"), "disengage", "pay:quick-jab", "decline"
    )
    assert get_vi_status(game) == ("down", "Engaged", 4)
    game.undo()
    assert get_vi_status(play_inputs(game, "play:block")) == ("", "Not Engaged", 3)


def test_cut_down_while_shoved():
    game = create_example_game("cut-down-shoved")
    assert list_allowed_options(game) == ["play:block", "decline"]
    assert get_vi_status(play_inputs(game, "decline")) == ("down", "Not Engaged", 5)


def test_an_old_burn_counts_in_a_later_challenge():
    game = create_example_game("old-burn")
    play_inputs(game, "burn:quick-jab", "burn:throwing-knife", "end-turn", "play:steady")
    assert game.why_not("Vi", "burn:safely-disengage").rule.id == "no-burn-within"
    event_texts = [event.text for event in play_inputs(game, "decline").log]
    assert "Vi adds Agility 4, face-up Burns included, and 1 for reacting." in event_texts
    assert game.meters("Vi")["Health"] == 20
    game_without_burns = play_inputs(
        create_example_game("old-burn"), "end-turn", "play:steady", "decline"
    )
    assert game_without_burns.meters("Vi")["Health"] == 15


def test_discard_now_draw_later():
    game = create_example_game("draw-later")
    play_inputs(game, "discard:shove", "discard:steady", "attack:Bandit", "pay:light-feet")
    assert get_vi_status(game)[2] == 2
    play_inputs(game, "end-turn")
    assert game.why_not("Vi", "discard:heavy-blow").rule.id == "timing"
    assert play_inputs(game, "decline").round == 2
    assert "Vi draws 3, and holds 5." in [event.text for event in game.log]
    assert (get_vi_status(game)[2], len(game.board.piles[6].cards)) == (5, 5)


def test_a_granted_burn():
    game = play_inputs(
        create_example_game("granted-burn"), "play:dig-in", "burn:muscle", "burn:fury"
    )
    assert game.meters("Bram") == {"Health": 20, "Might": 7, "Agility": 1}


def test_a_freeform_scene():
    game = create_example_game("freeform")
    assert "burn:light-feet" in list_allowed_options(game)
    assert (
        play_inputs(game, "burn:light-feet", "burn:quick-jab", "decline").meters("Vi")["Health"]
        == 20
    )


def test_course_fight_starts_with_the_activation_order_question():
    course = kit.Course("card-activations")
    course.go_to("fight")
    assert list_allowed_options(course.game) == ["next:Vi", "next:Sela"]


def test_random_play_cites_every_rule():
    assert find_uncited_rules("card-activations", seeds=range(6)) == set()


def test_skirmish_win_counts_are_in_range_for_each_bot():
    skirmish = kit.encounter("card-activations/skirmish")

    def count_wins(bot):
        bots = {"party": bot, "foes": "tactical"}
        return sum(
            run_bot_fight(skirmish, bots, 1, fight_index).state.winner == "party"
            for fight_index in range(100)
        )

    assert count_wins("random") < 20
    assert 45 <= count_wins("tactical") <= 75


@pytest.mark.parametrize("name", CardActivations.bots)
def test_bots_never_read_a_deck_or_the_opposing_hand(name):
    def choose_with_masked_piles(choice):
        state = choice.state
        piles = {
            id(character.cards): (character.side, character.cards) for character in state.characters
        }.values()
        original_piles = [(cards, cards.deck, cards.hand) for _, cards in piles]
        for side, cards in piles:
            cards.deck = Ellipsis  # any use of it as a list is an error
            if side != choice.me.side:
                cards.hand = Ellipsis
        move = CardActivations.bots[name](choice)
        for cards, deck, hand in original_piles:
            cards.deck, cards.hand = deck, hand
        return move

    system, skirmish = CardActivations(), kit.encounter("card-activations/skirmish")
    table = BotTable({"party": choose_with_masked_piles, "foes": choose_with_masked_piles})
    for fight_index in range(20):
        state = system.create_state(skirmish, skirmish.iter_characters())
        table.bind_fight(state, KeyedRng(1, fight_index), fight_index, {})
        while state.stage != "over":
            system.advance_fight(table, state)
        unmasked_table = run_bot_fight(skirmish, {"party": name, "foes": name}, 1, fight_index)
        assert system.board(state) == system.board(unmasked_table.state)
