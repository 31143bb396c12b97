"""Autosave and explicit saves never lose a change or overwrite another file."""

import errno
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import kit
from kit.play import runner
from kit.play.notices import PlaytestWarning
from kit.play.records import encoder
from kit.play.resume import OPEN_SESSIONS
from kit.play.serialization import serialize_game
from tests.support import play_inputs

pytestmark = pytest.mark.filterwarnings("error::kit.play.notices.PlaytestWarning")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "friday night.json"


@pytest.fixture
def open_game(file):
    """A function that opens a game on `file`, as a notebook cell does."""
    return lambda source="alternating/duel", **options: kit.Game(source, file=file, **options)


def open_in_another_kernel(open_game):
    game = open_game()
    OPEN_SESSIONS.discard(game.session)
    return game


def load_note_texts(file):
    return [note.text for note in kit.load(file).notes]


def test_every_change_is_saved_and_can_be_resumed(open_game, file):
    game = open_game(dice="typed")
    for change in [
        lambda: play_inputs(game, "attack:Birch", 20),
        lambda: game.note("Hm"),
        lambda: game.edit_note(1, "Aha"),
        lambda: game.name_branch("Ours"),
        game.undo,
        lambda: game.set_bots({"foes": "random"}),
    ]:
        before = serialize_game(game)
        change()
        assert before != serialize_game(game) == file.read_bytes().decode()
        assert (
            serialize_game(open_game(dice="typed"))
            == serialize_game(kit.Game(file=file))
            == serialize_game(game)
        )
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 2}, "seed: 1 → 2"),
        ({"rulings": {"first": "foes"}}, "party → foes"),
        ({"source": "alternating/skirmish"}, "title: "),
        ({"source": "clash/skirmish"}, "system: alternating → clash"),
    ],
)
def test_opening_with_different_options_raises_and_keeps_the_file(
    open_game, file, options, message
):
    play_inputs(open_game(seed=1), "attack:Birch")
    before = file.read_bytes()
    with pytest.raises(kit.BadFile, match=f"another fight.*{message}.*left alone"):
        open_game(**options)
    assert file.read_bytes() == before


def test_unplayed_record_is_replaced(open_game, file):
    open_game(seed=1)
    assert open_game(seed=2).seed == kit.load(file).seed == 2


def test_read_only_record_warns_and_is_never_written(open_game, file):
    class Mine(type(open_game().system)):
        pass

    play_inputs(open_game(system=Mine, seed=-1), "attack:Birch")
    before = file.read_bytes()
    with pytest.warns(PlaytestWarning, match="read-only.*Mine"):
        open_game().goto(0)
    assert file.read_bytes() == before


def test_conflicting_kernels_save_to_separate_files(open_game, file):
    old, new = open_in_another_kernel(open_game), open_game()
    new.note("New")
    with pytest.warns(PlaytestWarning, match="now being saved as friday night-2.json"):
        old.note("Old")
    old.note("Older")
    new.note("Newer")
    assert (load_note_texts(file), load_note_texts(old.file)) == (
        ["New", "Newer"],
        ["Old", "Older"],
    )
    assert (new.save_problem, "was changed" in old.save_problem) == (None, True)


def test_concurrent_saves_lose_no_note(open_game, file):
    games = [open_in_another_kernel(open_game) for _ in range(6)]
    with pytest.warns(PlaytestWarning), ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: games[number].note(str(number)), range(6)))
    assert sorted(map(load_note_texts, file.parent.iterdir())) == [
        [str(number)] for number in range(6)
    ]


def test_saving_over_another_playtest_creates_a_backup(file):
    first, second = kit.Game("alternating/duel"), kit.Game("alternating/duel")
    first.save(file)
    first.note("First")
    first.save(file)
    with pytest.warns(PlaytestWarning, match=r"kept as friday night\.json\.1\.bak"):
        second.save(file)
    assert (load_note_texts(file), load_note_texts(f"{file}.1.bak")) == ([], ["First"])
    loaded = kit.load(file)
    loaded.note("Loaded")
    loaded.save(file)
    assert len(list(file.parent.iterdir())) == 2


@pytest.mark.parametrize("content", ['{"cells": []}', '{"turnkit":"playtest","form'])
def test_invalid_record_is_not_overwritten(open_game, file, content):
    file.write_text(content)
    with pytest.raises(kit.BadFile):
        open_game()
    assert file.read_text() == content


def test_unrelated_file_is_not_overwritten(file):
    file.write_text("My novel")
    with pytest.raises(kit.BadFile, match="not a playtest"):
        kit.Game("alternating/duel").save(file)
    assert file.read_text() == "My novel"


def test_missing_directory_raises_on_construction(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"lost.game\.json"):
        kit.Game("alternating/duel", file=tmp_path / "lost" / "game.json")


def test_full_disk_is_reported_and_the_move_is_kept(open_game, file, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    game, save_problems = open_game(dice="typed"), []
    game.listeners.append(lambda: save_problems.append(game.save_problem))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", raise_disk_full)
        with pytest.warns(PlaytestWarning, match="No space left"):
            game.choose("attack:Birch")
        with pytest.raises(OSError, match="No space left"):
            game.save(file)
    assert (len(game.steps), kit.load(file).steps, list(file.parent.iterdir())) == (1, [], [file])
    game.enter(20)
    assert "No space left" in save_problems[0]
    assert (save_problems[1], len(kit.load(file).steps)) == (None, 2)


def test_bots_stop_at_the_step_limit_and_the_record_loads(open_game, file, monkeypatch):
    monkeypatch.setattr(runner, "MAX_STEPS", 9)
    with pytest.warns(PlaytestWarning, match="at most 9 steps"):
        game = open_game("alternating/skirmish", bots="tactical")
    assert "at most 9 steps" in "".join(kit.Board(game).view["lines"])
    with pytest.raises(kit.Refused, match="at most 9 steps"):
        game.end()
    assert (len(kit.load(file).tree.steps), kit.load(file).log) == (9, game.log)


def test_oversized_record_does_not_replace_a_valid_one(open_game, file, monkeypatch):
    game = play_inputs(open_game(dice="typed"), "attack:Birch")
    monkeypatch.setattr(encoder, "MAX_RECORD_BYTES", file.stat().st_size)
    with pytest.warns(PlaytestWarning, match="at most .* bytes"):
        game.enter(20)
    assert len(kit.load(file).steps) == 1


def test_reopening_keeps_an_unsaved_move(open_game, file, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    game = open_game(dice="typed")
    with monkeypatch.context() as patch, pytest.warns(PlaytestWarning, match="No space left"):
        patch.setattr(os, "fsync", raise_disk_full)
        game.choose("attack:Birch")
        resumed = open_game(dice="typed")
    assert "No space left" in resumed.save_problem
    assert len(play_inputs(resumed, "attack:Birch", 20).steps) == len(kit.load(file).steps) == 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_sigkill_during_save_loses_no_saved_step(open_game, file):
    rng, temporary_file_count = random.Random(1), 0
    for _ in range(100):
        file.unlink(missing_ok=True)
        game, (read_descriptor, write_descriptor) = open_game(seed=1), os.pipe()
        if not (child_pid := os.fork()):
            try:
                while True:
                    game.override("Ash", "Health", 5)
                    os.write(write_descriptor, b"!" if game.save_problem else b".")
            finally:
                os._exit(1)
        os.close(write_descriptor)
        with os.fdopen(read_descriptor, "rb") as pipe:
            reported = pipe.read(1)
            time.sleep(rng.random() / 200)
            os.kill(child_pid, signal.SIGKILL)
            os.waitpid(child_pid, 0)
            reported += pipe.read()
        temporary_file_count += len(list(file.parent.iterdir())) - 1
        assert set(reported) == set(b".")
        assert len(open_game(seed=1).steps) - len(reported) in {0, 1}
    assert temporary_file_count  # some kills interrupted a save


def test_each_file_resumes_its_own_line_after_a_conflict(tmp_path):
    def open_game():
        return kit.Game("conflict-time/roxy", seed=1, file=tmp_path / "friday.json")

    first, second = open_in_another_kernel(open_game), open_game()
    first.choose("fast")
    with pytest.warns(UserWarning, match=r"friday-2\.json"):
        second.choose("slow")
    assert open_game().log == first.log != second.log
    assert kit.Game(file=tmp_path / "friday-2.json").log == second.log
