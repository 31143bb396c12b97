"""The kernel's end of the widget protocol, and the saves that the Store sends through it."""

from zlib import crc32

import pytest

import kit
from kit.play import serialization
from kit.play.records import encoder


class Client:
    """Stands in for a page, and collects in `messages` what the widget sends."""

    def __init__(self, widget):
        self.widget, self.messages = widget, []
        widget.send = self.messages.append

    def send_message(self, content, buffers=(), **header):
        self.widget._handle_custom_msg(content | {"channel": {"client": "a"} | header}, buffers)

    def send_note(self, text, **header):
        note = {"do": "note", "fields": {"text": text}, "revision": self.widget.controller.revision}
        self.send_message(note, **header)

    def fetch_snapshot(self, version=0):
        self.send_message({}, probe=1, snapshot=True, version=version)
        return self.messages[-1]["update"]

    def list_saves(self):
        updates = [message.get("update", {}) for message in self.messages]
        return [save for update in updates for save in update.get("saves", ())]


def join_pieces(saves):
    """Return the record of the last of `saves`, after verifying its checksum."""
    texts = {number: text for save in saves for number, text in save["texts"].items()}
    chunks = [texts[str(number)] for number in saves[-1]["order"]]
    checksums = ",".join(str(crc32(chunk.encode())) for chunk in chunks)
    assert crc32(checksums.encode()) == saves[-1]["checksum"]
    return "".join(chunks)


@pytest.fixture
def game():
    return kit.Game("conflict-time/skirmish", seed=1)


@pytest.fixture
def app():
    return kit.Playtest()


def test_requests_are_handled_once_and_in_order(game):
    client = Client(kit.Board(game))
    for sequence in (1, 1, 3, 2, 3, 1, 2):
        client.send_note(f"Note {sequence}", sequence=sequence)
    client.send_note("From another page", client="b", sequence=1)
    assert [note.text for note in game.notes] == ["Note 1", "Note 2", "Note 3", "From another page"]
    assert [message["acknowledged"] for message in client.messages] == [1, 2, 3, 1]


@pytest.mark.parametrize("header", [{"sequence": "1"}, {"sequence": 1, "path": "x"}, {}])
def test_request_with_malformed_header_is_ignored(game, header):
    client = Client(kit.Board(game))
    client.send_note("Ignored", **header)
    assert (len(game.notes), client.messages) == (0, [])


def test_snapshot_repeats_a_lost_reply_with_its_refusal(game):
    client = Client(board := kit.Board(game))
    client.send_message({"do": "choose", "value": "fly", "revision": game.revision}, sequence=1)
    assert board.controller.error is not None
    assert "tk-notice" in "".join(client.fetch_snapshot()["lines"])
    reply, snapshot = client.messages
    assert (snapshot["version"], snapshot["acknowledged"]) == (reply["version"], 1)


def test_view_version_increments_only_when_the_view_changes(game):
    board = kit.Board(game)
    board.controller.refresh_view()
    assert board.view["version"] == 0
    game.finish_turn()
    assert board.view["version"] == 1


def test_saves_hold_only_new_pieces_and_rebuild_the_record(app, game):
    client = Client(app.store)
    app.play(game)
    for change in [game.finish_round, lambda: game.note("Très"), game.undo, game.finish_round]:
        change()
        assert join_pieces(client.list_saves()) == serialization.serialize_game(game)
    saves = client.list_saves()
    assert len(saves[-1]["texts"]) < len(saves[-1]["order"])
    game.look(0)
    assert client.list_saves() == saves


def test_view_names_the_save_of_the_move_that_it_shows(app, game):
    client = Client(app.store)
    app.play(game)
    game.finish_turn()
    board = app.page.children[-1]
    assert board.view["saves"][app.store.store_id] == client.messages[-1]["version"] > 1


def test_earlier_playtest_and_download_stay_in_snapshots_until_confirmed(app, game):
    client = Client(app.store)
    app.play(game)
    game.note("The last change")
    app.store.send_download("a.txt", "text")
    app.play(kit.Game("alternating/duel"))
    snapshot = client.fetch_snapshot()
    assert join_pieces(snapshot["saves"][:1]) == serialization.serialize_game(game)
    assert [download["text"] for download in snapshot["downloads"]] == ["text"]
    client.send_message({}, probe=2, version=client.messages[-1]["version"])
    snapshot = client.fetch_snapshot()
    assert ([save["about"]["title"] for save in snapshot["saves"]], snapshot["downloads"]) == (
        ["A duel"],
        [],
    )


def test_oversized_record_reports_the_problem_and_keeps_the_last_version(app, game, monkeypatch):
    client = Client(app.store)
    app.play(game)
    expected = serialization.serialize_game(game)
    monkeypatch.setattr(encoder, "MAX_RECORD_BYTES", len(expected.encode()) + 100)
    note = game.note("x" * 1000)
    assert "holds at most" in client.list_saves()[-1]["problem"]
    assert join_pieces(client.fetch_snapshot()["saves"]) == expected
    game.delete_note(note.id)
    assert client.list_saves()[-1]["problem"] == ""


def test_late_hello_and_resume_do_not_replace_newer_work(app, game):
    client, old_draft = Client(app.store), app.form.dump_draft()
    app.form.load("alternating/duel")
    client.send_message({"do": "hello", "draft": old_draft}, sequence=1)
    app.play(game)
    content = serialization.serialize_game(kit.Game("clash/skirmish")).encode()
    part = {"do": "part", "offset": 0, "size": len(content), "name": "Old", "purpose": "resume"}
    client.send_message(part, [content], sequence=2)
    assert client.messages[-1]["acknowledged"] == 2
    assert (app.form.value.title, app.game) == ("A duel", game)
