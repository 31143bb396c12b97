"""Free play, and the link that holds its position."""

import html
import random
import re

import pytest

import kit
from tests.support import get_html, list_allowed_options, send_click


def get_link(widget):
    return html.unescape(re.search(r'data-link="([^"]*)"', get_html(widget))[1])


def open_link(link):
    widget = kit.FreePlay()
    send_click(widget, "recall", fields={"link": link})
    return widget


@pytest.mark.parametrize("side", ["party", "foes"])
@pytest.mark.parametrize("scenario", kit.scenarios())
def test_link_opens_the_same_position(scenario, side):
    widget, rng = open_link(f"fight={scenario}&side={side}&seed=5"), random.Random(scenario)
    game = widget.controller.fight.game
    for _ in range(12):
        if not game.pending:
            break
        assert game.pending.side == side
        if game.pending.kind == "text":
            send_click(widget, "enter", fields={"typed": rng.choice(["a & b=c #1 100% ✓", "skip"])})
        elif rng.random() < 0.2:
            send_click(widget, rng.choice(["undo", "finish_turn"]))
        else:
            send_click(widget, "choose", rng.choice(list_allowed_options(game)))
        assert widget.controller.error is None
    other = open_link(get_link(widget))
    assert other.controller.error is None
    assert other.controller.fight.game.log == game.log
    assert other.controller.fight.game.pending == game.pending


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ("fight=clash/skirmsh", "clash/skirmish"),
        ("fight=pyproject.toml", "no fight"),
        ("fight=clash/skirmish&seed=x", "seed"),
        ("fight=clash/skirmish&bot=clever", "no bot"),
        ("fight=alternating/duel&m=attack:Birch&m=att", "as far as it could be played"),
    ],
)
def test_bad_link_names_the_cause(link, message):
    assert message in get_html(open_link(link))


def test_finished_fight_is_reviewed_and_can_be_played_again():
    widget = kit.FreePlay()
    send_click(widget, "set_game", "alternating")
    send_click(widget, "start", "alternating/duel")
    game = widget.controller.fight.game
    while game.pending:
        send_click(widget, "finish_round")
    assert ("You win" if game.winner == "party" else "The bot wins") in get_html(widget)
    assert "The turning point" in get_html(widget)
    send_click(widget, "rematch")
    assert widget.controller.fight.game.round == 1


def test_link_cut_off_anywhere_opens_no_fight():
    widget = open_link("fight=alternating/duel&seed=123&m=attack:Birch")
    link = get_link(widget)
    for length in range(len("v=1&"), len(link)):
        assert "cut off" in get_html(open_link(link[:length]))
