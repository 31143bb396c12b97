"""Widgets without a browser: messages, static output and hidden information."""

import re
import subprocess
import sys

import pytest

import kit
from tests.support import (
    SYSTEMS,
    get_html,
    iter_random_play,
    list_allowed_options,
    play_inputs,
    send_click,
    take_snapshot,
)

WIDGET_NAMES = ["Board", "RoundControls", "Meters", "TurnOrder", "Log"]


def create_roxy_game():
    return kit.Game("conflict-time/roxy", seed=1, bots={"foes": "tactical"})


def test_stale_click_is_ignored():
    board = kit.Board(game := kit.Game("alternating/duel", seed=1))
    send_click(board, "finish_turn")
    before = take_snapshot(game)
    send_click(board, "finish_turn", revision=game.revision - 1)
    send_click(board, "finish_turn", revision=None)
    assert take_snapshot(game) == before


@pytest.mark.parametrize(
    "message",
    [
        None,
        "choose",
        {"do": "choose", "value": "slow"},
        {"do": "choose", "value": ["slow"], "revision": 1},
        {"do": "choose", "value": "slow", "revision": 1, "path": "x"},
        {"do": "close", "revision": 1},
        {"do": "look", "value": "soon", "revision": None},
        {"do": "enter", "fields": {"typed": "4"}, "revision": 1},
    ],
)
def test_malformed_message_changes_nothing(message):
    board = kit.Board(game := create_roxy_game())
    before = take_snapshot(game), game.cursor
    board._handle_custom_msg(message, [])
    assert (take_snapshot(game), game.cursor) == before
    send_click(board, "choose", "slow")
    assert game.pending.prompt == "Roxy, what do you do?"


def test_reply_delta_reconstructs_the_view():
    board, sent_messages = kit.Board(create_roxy_game()), []
    board.send = sent_messages.append
    previous_lines = board.view["lines"]
    send_click(board, "choose", "slow")
    lines = [
        previous_lines[line] if isinstance(line, int) else line
        for line in sent_messages[0]["update"]["lines"]
    ]
    assert lines == kit.Board(board.game).view["lines"]


@pytest.mark.parametrize("widget_name", WIDGET_NAMES)
def test_static_output_is_deterministic_and_tracks_the_game(widget_name):
    def get_static_output(widget):
        data = widget._repr_mimebundle_()[0]
        return data["text/plain"], data["text/html"]

    widget = getattr(kit, widget_name)(game := create_roxy_game())
    before = get_static_output(widget)
    assert before == get_static_output(getattr(kit, widget_name)(create_roxy_game()))
    assert "<button" not in before[1]
    game.choose("slow")
    assert all(
        current != previous
        for current, previous in zip(get_static_output(widget), before, strict=True)
    )


def test_names_are_escaped():
    name = '<img src=x> "{me}" $x$'
    game = kit.Game(kit.encounter("alternating/duel", title=name, foes=[{"name": name}]), seed=1)
    board = kit.Board(game)
    send_click(board, "choose", f"attack:{name}")
    assert game.pending.who == name
    assert "<img" not in get_html(board)
    assert "&lt;img src=x&gt; &#34;{me}&#34; $x$" in get_html(board)


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_option_has_one_button(system):
    board = kit.Board(game := kit.Game(f"{system}/skirmish", seed=2))
    for _ in iter_random_play(game, 2, most=60):
        for option in game.pending.options:
            disabled_attribute = ' aria-disabled="true"' if option.refusal else ""
            assert get_html(board).count(f'data-option="{option.id}"{disabled_attribute}>') == 1


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_action_appears_once_and_a_single_target_needs_no_panel(system):
    board = kit.Board(game := kit.Game(f"{system}/skirmish", seed=3))
    for _ in iter_random_play(game, 3, most=60):
        page, allowed_ids = get_html(board), list_allowed_options(game)
        action_ids = re.findall(r'data-action="([^"]*)"', page)
        assert len(action_ids) == len(set(action_ids))
        for action_id in re.findall(r'data-open="action:([^"]*)"', page):
            assert [option.partition(":")[0] for option in allowed_ids].count(action_id) != 1


def test_dice_show_their_faces_unless_only_the_total_was_typed():
    def list_faces(*typed):
        party = [{"name": "Ash", "damage": "2d6"}]
        game = kit.Game(kit.encounter("alternating/duel", party=party), dice="typed")
        play_inputs(game, "attack:Birch", 20, typed)
        return re.findall(r'tk-die d6" data-face="(\d+)"', get_html(kit.Board(game)))

    assert list_faces(2, 5) == ["2", "5"]
    assert list_faces(7) == []


def test_changed_number_shows_its_old_and_new_values():
    board = kit.Meters(game := kit.Game("action-points/skirmish", seed=1), "Ana")
    old_value = game.meters("Ana")["Defense"]
    game.override("Ana", "Defense", old_value - 4)
    text = " ".join(re.sub("<[^>]*>", "", get_html(board)).split())
    assert f"Defense {old_value} → {old_value - 4}" in text


def test_playing_imports_no_widget_library():
    code = "import kit, sys; kit.Game('conflict-time/roxy'); sys.exit('ipywidgets' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_viewer_sees_only_their_own_hand():
    def create_board(card, **options):
        encounter = kit.encounter("card-activations/draw-later", gm_hand=[card] * 5)
        return kit.Board(kit.Game(encounter, seed=2, bots={"foes": "tactical"}), **options)

    for render in (get_html, repr):
        assert render(create_board("fury")) == render(create_board("block"))
        assert "Fury" not in render(create_board("fury"))
        assert "Fury" in render(create_board("fury", viewer="foes"))


def test_notes_are_added_filtered_edited_shown_and_deleted():
    game = create_roxy_game()
    board, notes = kit.Board(game), kit.Notes(game)
    game.choose("slow")
    send_click(board, "note", fields={"text": "Why <i>slow</i>?", "tag": "confusing"})
    game.choose("heal")
    send_click(notes, "note", fields={"tag": "fun", "author": "Sam"})
    send_click(notes, "note", fields={"text": "Short.", "whole": "on"})
    first, second, playtest_note = game.notes
    assert (first.rule.id, second.rule.id, playtest_note.step) == ("declare", "heal", None)
    assert "Why &lt;i&gt;slow&lt;/i&gt;?" in get_html(board)

    send_click(notes, "filter", "tag:fun")
    assert notes.controller.list_notes() == [second]
    send_click(notes, "save_note", str(second.id), fields={"text": "Ha", "tags": "fun, Slow"})
    assert (game.notes[1].text, game.notes[1].tags) == ("Ha", ("fun", "slow"))
    send_click(notes, "show_note", str(first.id))
    assert game.log[game.cursor].text == "Roxy declares a Slow Turn."
    send_click(notes, "delete_note", str(playtest_note.id))
    assert len(game.notes) == 2


def test_hint_is_cleared_by_the_next_input():
    board = kit.Board(game := create_roxy_game())
    send_click(board, "hint")
    assert board.controller.error is None
    assert "tk-advice" in get_html(board)
    game.choose("slow")
    assert "tk-advice" not in get_html(board)
