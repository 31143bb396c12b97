"""Reports, Markdown, DataFrames, charts and replay diffs."""

import csv
import io
import json
import re
import subprocess
import sys
import zlib
from base64 import b64decode
from html import unescape
from pathlib import Path

import matplotlib
import mistune
import pandas as pd
import pytest

import kit
from kit.access.player_view import build_player_view
from kit.access.viewer import resolve_viewer
from kit.catalog.discovery import (
    load_system_type,
)
from kit.export.report import render_report
from kit.play.notices import PlaytestWarning
from kit.play.serialization import serialize_game
from kit.views import board, charts, meter_charts
from kit.views.order import render_turn_order
from kit.views.tables import csv_text
from tests.support import SYSTEMS, play_inputs

SPECIAL_CHARACTER_TEXTS = [
    "</script><b>x</b> <!-- &amp;",
    "**a** _b_ `c` [d](e) | ~~f~~ \\",
    r"$5 or $\frac{6$ {me}",
    "=1+1",
    "# 1. - http://example.com",
    "1. 龍 تنين ड्रैगन 🐉",
]


def create_duel(**options):
    """Return a duel in which Ash has hit Birch for 6 + 2, and Birch has missed."""
    game = kit.Game("alternating/duel", dice="typed", seed=1, **options)
    return play_inputs(game, "attack:Birch", 15, 6, "attack:Ash", 1)


def create_game_with_text(text):
    source = kit.encounter("alternating/duel", title=text, about=text, party=[{"name": text}])
    game = kit.Game(source, seed=1)
    game.override(text, "Health", 3, reason=text)
    game.note(text, tags=[text], author=text)
    game.name_branch(text)
    return game


def test_exports_flag_changed_and_undecided_rulings():
    game = kit.Game("conflict-time/roxy", rulings={"healing_boxes": 3})
    assert "- Boxes on the Healing Meter: 3 **(changed from 4)**" in kit.markdown(game)
    assert render_report(game).count(">changed from 4<") == 1
    games = [kit.Game(f"{system}/skirmish") for system in SYSTEMS]
    counts = [
        sum(setting.undecided for setting in game.encounter.rulings.list_settings())
        for game in games
    ]
    assert any(counts)
    assert [kit.markdown(game).count("undecided in the text") for game in games] == counts


@pytest.mark.parametrize("system", SYSTEMS)
def test_report_round_trips_and_frames_match_live_board(system, tmp_path):
    game = kit.Game(f"{system}/skirmish", seed=2)
    game.finish_round()
    game.note("Hm")
    kit.report(game, tmp_path / "a b.html")
    assert serialize_game(kit.load(tmp_path / "a b.html")) == serialize_game(game)

    page = (tmp_path / "a b.html").read_text(encoding="utf-8")
    replay_data = json.loads(
        zlib.decompress(b64decode(re.search(r'turnkit-replay">([^<]+)', page)[1]))
    )
    assert len(replay_data["frames"]) == len(game.log)
    for event_index, (_, _, _, order, *table) in enumerate(replay_data["frames"][:-1]):
        game.look(event_index)
        view = build_player_view(game, resolve_viewer(game, "all"))
        actual = "\n".join(replay_data["pieces"][fragment_index] for fragment_index in table)
        expected = board.render_character_area(view).partition('tabindex="0">')[2]
        assert re.sub(" ", "", f"{actual}</div>\n") == re.sub("watched| ", "", str(expected))
        assert replay_data["pieces"][order] == render_turn_order(view.position)


def test_read_only_game_exports_completely(tmp_path):
    class Variant(load_system_type("alternating")):
        pass

    game = create_duel(system=Variant)
    game.note("Ouch")
    game.save(tmp_path / "a.json")
    read_only_game = kit.load(tmp_path / "a.json")
    kit.report(read_only_game, tmp_path / "a.html")
    assert "which is missing here" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "Ouch" in kit.markdown(read_only_game)
    assert kit.events_frame(read_only_game).equals(kit.events_frame(game))
    assert kit.load(tmp_path / "a.html", Variant).pending == game.pending


def test_report_is_deterministic_and_has_no_side_effects():
    game = create_duel()
    game.look(2)
    before = serialize_game(game), game.cursor, game.revision
    expected = render_report(game)
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "pink"}):
        assert render_report(game) == expected
    assert (serialize_game(game), game.cursor, game.revision) == before
    assert matplotlib.rcParams["svg.fonttype"] == "path"


def test_exports_exclude_undone_steps_but_include_their_notes():
    game = play_inputs(kit.Game("alternating/duel", dice="typed"), "attack:Birch", 15, 6)
    game.note("Too much")
    for _ in range(3):
        game.undo()
    assert list(kit.events_frame(game).text) == ["The fight begins.", "Round 1 begins."]
    assert "**Steps:** 0," in kit.markdown(game)
    assert "20 → 12" not in kit.markdown(game)
    assert meter_charts.render_meter_charts(game.log) == []
    assert kit.notes_frame(game)[["text", "in_play"]].values.tolist() == [["Too much", False]]
    assert "Too much" in kit.markdown(game)


def test_summary_counts_steps_rolls_and_overrides():
    game = create_duel()
    game.override("Ash", "Health", 5)
    text = kit.markdown(game)
    for line in "**Steps:** 6,", "3 typed in, 0 by the kit", "**GM overrides:** 1", "Health 12/20":
        assert line in text


def test_meter_trace_records_change_within_its_round():
    [(start_time, initial_health), (change_time, final_health)] = meter_charts.build_meter_traces(
        create_duel().log
    )["Health", "foes"]["Birch"]
    assert (start_time, initial_health, final_health) == (0.5, 20, 12)
    assert 0.5 < change_time < 1.5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", SPECIAL_CHARACTER_TEXTS)
def test_chart_escapes_user_text(text):
    chart = charts.render_chart(lambda axes: axes.set_title(text), text)
    assert text in map(unescape, re.findall(r"<text[^>]*>([^<]*)</text>", chart))


@pytest.mark.parametrize("text", SPECIAL_CHARACTER_TEXTS)
def test_markdown_escapes_user_text(text):
    render = mistune.create_markdown(escape=False, plugins=["table", "strikethrough", "url"])
    page, baseline = (
        render(kit.markdown(create_game_with_text(value))) for value in (text, "Plain")
    )
    assert re.findall(r"<[^>]+>", page) == re.findall(r"<[^>]+>", baseline)
    assert unescape(page) == unescape(baseline).replace("Plain", text)
    assert not re.search(r"(?<!\\)\$", kit.markdown(create_game_with_text(text)))


@pytest.mark.parametrize("text", SPECIAL_CHARACTER_TEXTS)
def test_tables_and_reports_escape_user_text(text, tmp_path):
    game = create_game_with_text(text)
    notes = kit.notes_frame(game)
    assert list(notes.loc[0, ["text", "tags", "author", "branch"]]) == [text] * 4
    [row] = csv.DictReader(io.StringIO(csv_text(notes).encode().decode("utf-8-sig")))
    assert row["playtest"] == row["text"] == ("'=1+1" if text == "=1+1" else text)
    kit.report(game, tmp_path / "a.html")
    assert kit.load(tmp_path / "a.html").notes[0].text == text
    assert "<b>x" not in kit.what_if(game.replay({"first": "foes"}))


def test_csv_escapes_formulas_in_cells_and_headers():
    cells = ["=A1", "+1", "-1", "@A1", " =A1", "\t1", "a\r=b"]
    table = pd.DataFrame({"=x": cells, "n": -1, "kind": pd.Categorical(["=k"] * 7)})
    rows = list(csv.reader(io.StringIO(csv_text(table)[1:], newline="")))
    assert [row[0] for row in rows] == ["'=x", *(f"'{cell}" for cell in cells[:-1]), "a\r=b"]
    assert rows[1][1:] == ["-1", "'=k"]
    assert list(table["=x"]) == cells


def test_directory_export_deduplicates_playtests_and_reports_bad_files(tmp_path):
    game = create_duel()
    game.save(tmp_path / "a.json")
    kit.report(game, tmp_path / "a.html")
    kit.report(game, tmp_path / "b.html")
    counts = kit.events_frame(tmp_path).playtest.value_counts().to_dict()
    assert counts == {"a.json": len(game.log), "b.html": len(game.log)}
    assert csv_text(kit.notes_frame(tmp_path)).count("\n") == 1
    (tmp_path / "cut.json").write_text(serialize_game(game)[:99])
    (tmp_path / "other.json").write_text("{}")
    with pytest.raises(kit.BadFile, match=r"(?s)cut\.json.*cut off.*other\.json"):
        kit.events_frame(tmp_path)


def test_report_refuses_to_overwrite_other_files(tmp_path):
    game = create_duel()
    game.save(tmp_path / "own.json")
    create_duel().save(tmp_path / "other.json")
    (tmp_path / "page.html").write_text("<p>Mine</p>")
    kit.report(game, tmp_path / "sent.html")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name in "own.json", "other.json", "page.html":
        with pytest.raises(kit.BadFile, match="left alone"):
            kit.report(game, tmp_path / name)
    with pytest.raises(kit.BadFile, match="own file"):
        kit.report(kit.load(tmp_path / "sent.html"), tmp_path / "sent.html")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_report_backs_up_existing_report_only_if_notes_would_be_lost(tmp_path):
    game, other_game = create_duel(), create_duel()
    kit.report(other_game, tmp_path / "a.html")
    other_game.note("From my co-designer")
    kit.report(other_game, tmp_path / "a.html")
    assert [path.name for path in tmp_path.iterdir()] == ["a.html"]
    with pytest.warns(PlaytestWarning, match="a.html.1.bak"):
        kit.report(game, tmp_path / "a.html")
    assert kit.load(tmp_path / "a.html.1.bak").notes[0].text == "From my co-designer"


def test_replay_diff_shows_first_difference_for_changed_ruling():
    game = kit.Game("conflict-time/roxy", seed=1, bots={"foes": "tactical"})
    play_inputs(game, *["slow", "heal", "end-turn"] * 4)
    view = kit.what_if(game.replay({"healing_boxes": 3}))
    assert "held fixed" in view
    assert f"first differ in round {game.encounter.round + 2}" in view
    rows = re.findall(r'unlike"><div>(.*?)</div><div>(.*?)</div>', view)
    assert "6 → 2" in rows[0][1]
    assert rows[0][0] == ""
    assert "Nothing goes differently" in kit.what_if(game.replay())


def test_pandas_and_matplotlib_are_imported_lazily(tmp_path):
    code = (
        "import sys, kit; kit.report, kit.events_frame; "
        "assert not {'pandas', 'matplotlib'} & set(sys.modules); "
        "kit.report(kit.Game('alternating/duel', bots='tactical'), sys.argv[1]); "
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.html"], check=True)


def test_playtesting_manual_examples_run(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[1] / "docs" / "playtesting.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert len(kit.load("friday.html").notes) == 2


def test_save_and_report_reject_mismatched_extensions(tmp_path):
    game = create_duel()
    with pytest.raises(kit.BadFile, match="a record is JSON"):
        game.save(tmp_path / "friday.html")
    with pytest.raises(kit.BadFile, match="web page"):
        kit.report(game, tmp_path / "friday.md")
    assert list(tmp_path.iterdir()) == []


def test_markdown_omits_bookkeeping_events():
    game = kit.Game("card-activations/skirmish", seed=1, bots="tactical")
    draw_count = sum(event.rule.id == "bookkeeping" for event in game.log)
    log_section = kit.markdown(game).partition("## What happened")[2]
    assert draw_count > 0
    assert log_section.count("\n- ") == len(game.log) - draw_count


def test_exports_accept_record_path_and_reject_other_types(tmp_path):
    (game := create_duel()).save(file := tmp_path / "friday.json")
    assert kit.markdown(str(file)) == kit.markdown(game)
    kit.report(file, page := tmp_path / "friday.html")
    assert kit.load(page).log == game.log
    with pytest.raises(kit.BadFile, match="own file"):
        kit.report(file, file)
    for export in kit.markdown, lambda source: kit.report(source, page):
        with pytest.raises(kit.BadFile, match=r"monday\.json: No such file"):
            export(tmp_path / "monday.json")
        for invalid_source in None, game.encounter, game.replay():
            with pytest.raises(TypeError, match=r"Give a kit\.Game"):
                export(invalid_source)
    with pytest.raises(TypeError, match=r"game\.replay"):
        kit.what_if(game)
