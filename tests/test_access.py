"""What a party viewer is sent, and what their messages can do."""

import random
from dataclasses import fields

import pytest

import kit
from kit.access.player_view import PlayerView
from kit.controllers.game import GameClient
from kit.controllers.history import CorrectionsController
from kit.hosts.notebook.widget import ControllerWidget
from kit.play.serialization import serialize_game
from tests.support import SYSTEMS, list_allowed_options, play_inputs, send_click


def get_output(board):
    """Return everything that the board's page is sent, and the view that it is drawn from."""
    view = board.controller.client.build_view(live=True)
    return (
        board.view["lines"],
        repr(board),
        [repr(getattr(view, field.name)) for field in fields(PlayerView)],
    )


def list_gm_steps(game):
    return [
        step
        for step in game.tree.steps
        if step.input and step.signature.side == "foes" and step.signature.kind == "choice"
    ]


def answer_for_gm(game, option_index):
    """Play the same public move in every world: no card is played, and no reaction made."""
    options = list_allowed_options(game)
    if game.pending.kind == "card":
        return game.choose("roll")
    if game.pending.kind == "dice":
        return game.enter(int(game.pending.prompt.split()[1].partition("d")[0] or 1))
    if "slow" in options:
        return game.choose(options[option_index])
    return game.choose(
        next((option for option in ("decline", "end-turn") if option in options), options[0])
    )


@pytest.mark.parametrize("first_side", ["party", "foes"])
@pytest.mark.parametrize("seed", range(6))
def test_party_output_is_independent_of_the_gms_cards_and_the_seed(seed, first_side):
    rng = random.Random(seed)
    gm_cards = list(dict.fromkeys(kit.encounter("card-activations/skirmish").gm_deck))
    boards = []
    for world in range(2):
        hidden = {"gm_hand": rng.choices(gm_cards, k=4), "gm_deck": rng.choices(gm_cards, k=9)}
        encounter = kit.encounter(
            "card-activations/skirmish", rulings={"first": first_side}, **hidden
        )
        game = kit.Game(encounter, seed=10 * seed + world, dice="typed")
        boards.append(kit.Board(game, viewer="party"))
    for _ in range(120):
        games = [board.game for board in boards]
        if not games[0].pending or games[0].pending.side != games[1].pending.side:
            break
        if games[0].pending.side == "foes":
            for board in boards:
                send_click(board, "choose", "no-such-option")
            assert get_output(boards[0]) == get_output(boards[1])
            for game in games:
                answer_for_gm(game, 0)
        elif games[0].pending.kind == "dice":
            for game in games:
                answer_for_gm(game, 0)
        else:
            option = rng.choice(
                [option_id for option_id in list_allowed_options(games[0]) if option_id != "roll"]
            )
            for board in boards:
                send_click(board, "choose", option)
        assert get_output(boards[0]) == get_output(boards[1])
    assert games[0].round > 1


def test_concealed_reactions_survive_a_save_an_undo_and_the_coach(tmp_path):
    encounter = kit.encounter("card-activations/sparring", gm_hand=["fury"], gm_deck=["fury"] * 9)
    game = kit.Game(encounter, seed=1)
    kit.Board(game, viewer="party")
    while "react" not in game.pending.prompt or game.pending.side != "foes":
        game.choose(
            kit.coach(game, rollouts=2).contenders[0]
            if game.pending.side == "party"
            else "end-turn"
        )
    assert list_allowed_options(game) == ["decline"]
    game.save(tmp_path / "record.json")
    loaded = kit.load(tmp_path / "record.json")
    assert loaded.pending == game.pending
    play_inputs(loaded, "decline").undo()
    assert loaded.pending == game.pending


@pytest.mark.parametrize("deck", [["head-start", "fury"], ["fury", "head-start"]])
def test_the_gm_is_asked_at_a_refill_whether_or_not_the_card_was_drawn(deck):
    rulings = {"gm_refill": "scales", "hand_size": 2}
    encounter = kit.encounter(
        "card-activations/sparring", gm_hand=["fury", "fury"], gm_deck=deck, rulings=rulings
    )
    game = kit.Game(encounter, dice="typed")
    kit.Board(game, viewer="party")
    while game.round == 1:
        options = list_allowed_options(game)
        is_first_discard = "discard:fury" in options and len(game.state.gm_piles.hand) == 2
        game.choose("discard:fury" if is_first_discard else options[-1])
    while game.pending.kind == "card":
        game.choose(deck[0] if game.pending.side == "foes" else "roll")
    assert (game.pending.side, "refill" in game.pending.prompt) == ("foes", True)


def test_party_output_is_independent_of_secret_declarations():
    outputs = []
    for declaration in "fast", "slow":
        encounter = kit.encounter("conflict-time/skirmish", rulings={"declarations": "secret"})
        game = kit.Game(encounter, seed=1)
        board = kit.Board(game, viewer="party")
        play_inputs(game, *["slow"] * len(encounter.party), declaration)
        outputs.append(get_output(board))
    assert outputs[0] == outputs[1]


def test_a_card_that_the_gm_moves_in_secret_is_not_named():
    game = kit.Game("card-activations/skirmish", seed=1, bots={"foes": "tactical"})
    card = game.state.gm_piles.deck[0].face
    game.move_card("The GM", card.id, "Deck", "Hand")
    assert card.name not in repr(kit.Log(game, viewer="party")).splitlines()[-1]
    assert card.name in repr(kit.Log(game, viewer="foes")).splitlines()[-1]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("system", SYSTEMS)
def test_no_message_from_a_party_viewer_acts_for_the_gm(system, seed):
    game, rng = kit.Game(f"{system}/skirmish", seed=seed), random.Random(seed)
    game.note("The GM’s own")
    widgets = [kit.Board(game, viewer="party"), kit.Notes(game, viewer="party")]
    handlers = [
        (widget, name[3:])
        for widget in widgets
        for name in dir(widget)
        if name.startswith("do_") and name != "do_hint"
    ]
    for _ in range(40):
        if not game.pending:
            break
        for widget, action in rng.sample(handlers, len(handlers)):
            head, gm_steps = game.tree.head, list_gm_steps(game)
            value = rng.choice([*list_allowed_options(game), "1"] if game.pending else ["1"])
            send_click(widget, action, value, fields={"typed": value, "text": "Hm"})
            assert game.tree.is_on_line(head), action
            assert list_gm_steps(game) == gm_steps, action
        if game.pending:
            game.choose(rng.choice(list_allowed_options(game)))
    assert game.notes[0].text == "The GM’s own"
    assert list_gm_steps(game)


def test_fix_a_step_keeps_a_bots_cards_hidden():
    def render(card):
        encounter = kit.encounter("card-activations/draw-later", gm_hand=[], gm_deck=[card] * 9)
        game = kit.Game(encounter, seed=2, bots={"foes": "tactical"})
        draw = next(step for step in game.steps if step.signature.side == "foes")
        corrections, before = (
            ControllerWidget(CorrectionsController(GameClient(game))),
            serialize_game(game),
        )
        send_click(corrections, "step", str(draw.id))
        assert serialize_game(game) == before
        return corrections.view["lines"], kit.Branches(game).view["lines"]

    assert render("fury") == render("block")


def test_a_shared_screen_asks_for_the_dice_of_a_bots_side():
    game = kit.Game("alternating/duel", dice="typed", bots={"foes": "tactical"})
    board = kit.Board(play_inputs(game, "attack:Birch", 1))
    assert "Roll d20+4 for Birch" in repr(board)
    send_click(board, "enter", fields={"typed": "1"})
    assert game.round == 2
