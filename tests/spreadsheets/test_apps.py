"""The apps apply an uploaded spreadsheet, and their roster template reads back."""

import csv
from io import StringIO

import pytest
from ipywidgets import Button

import kit
from kit.play.spreadsheets.templates import format_roster
from tests.spreadsheets.files import build_xlsx
from tests.support import iter_widgets

pytestmark = pytest.mark.filterwarnings("error::kit.play.notices.PlaytestWarning")


@pytest.fixture(params=["Playtest", "Balance"])
def create_app(request):
    """Return a function from a scenario to (app, upload function, encounter getter)."""

    def create_handles(scenario):
        app = getattr(kit, request.param)(scenario)
        if request.param == "Playtest":
            return app, app.store.open_file, lambda: app.form.value
        return app, app.upload.open_file, lambda: app.picker.encounter

    return create_handles


def dump_sheets(encounter):
    return [[s.model_dump(mode="json") for s in side] for side in (encounter.party, encounter.foes)]


def reload_template(encounter, write_file):
    rows = kit.read_roster(write_file(format_roster(encounter)))
    return kit.encounter(encounter, party=rows, foes=rows)


@pytest.mark.parametrize("scenario", kit.scenarios())
def test_template_reads_back_to_the_same_sheets(scenario, write_file):
    encounter = kit.encounter(scenario)
    assert dump_sheets(reload_template(encounter, write_file)) == dump_sheets(encounter)


@pytest.mark.parametrize(
    "name",
    ["=1+1", "+A1", "-", "@SUM(A1)", "'=1", "007", "1-2", "May 5", "TRUE", "Total", "Name", "# 1"],
)
def test_template_escapes_text_that_would_be_interpreted(name, write_file):
    encounter = kit.encounter("alternating/duel", party=[{"name": name}])
    assert list(csv.reader(StringIO(format_roster(encounter))))[1][1] == f"'{name}"
    assert reload_template(encounter, write_file).party[0].name == name


def test_template_preserves_separators_and_empty_lists(write_file):
    encounter = kit.encounter(
        "card-activations/skirmish",
        cards={"Hit, run": {"skill": {"damage": 1}}, "none": {}},
        party=[
            {"name": '\'Tis "Vi"; a, b', "weapon": "none", "hand": ["Hit, run"], "deck": []},
            {"name": "Bo", "hand": ["none"]},
        ],
    )
    assert dump_sheets(reload_template(encounter, write_file)) == dump_sheets(encounter)


@pytest.mark.parametrize(
    ("text", "file_name", "side"),
    [
        ("Name,Side,Notes\nOrc,Foes,big\n", "party.csv", "foes"),
        ("Name,Health,Notes\nOrc,3,big\n", "cave-monsters.csv", "foes"),
        ("Name,Health,Notes\nOrc,3,big\n", "export.CSV", "party"),
    ],
)
def test_upload_replaces_only_its_side(create_app, text, file_name, side):
    _, upload, get_encounter = create_app("alternating/duel")
    other_side = "party" if side == "foes" else "foes"
    expected = getattr(get_encounter(), other_side)
    assert upload(text.encode(), file_name) == [
        f"Loaded the {side} from {file_name}.",
        f"{file_name}: ignored the columns that match no field: “Notes”.",
    ]
    assert [sheet.name for sheet in getattr(get_encounter(), side)] == ["Orc"]
    assert getattr(get_encounter(), other_side) == expected


def test_invalid_upload_preserves_the_encounter(create_app):
    _, upload, get_encounter = create_app("alternating/duel")
    expected = get_encounter()
    with pytest.raises(kit.BadFile, match=r"^a\.csv, row 2, column “Health”"):
        upload(b"Name,Health\nOrc,many\n", "a.csv")
    assert get_encounter() == expected


def test_workbook_upload_adds_cards(create_app):
    _, upload, get_encounter = create_app("card-activations/skirmish")
    worksheets = {
        "Party": [["Name", "Hand"], ["Vi", "Zap"]],
        "Cards": [["Name", "Damage"], ["Zap", 4]],
    }
    upload(build_xlsx(worksheets), "game.xlsx")
    assert get_encounter().party[0].hand == ("Zap",)
    assert get_encounter().cards["zap"].skill.damage == 4


def test_upload_clears_a_reference_to_a_replaced_character(create_app):
    sides = {"party": [{"name": "Ira"}], "foes": [{"name": "Captain"}]}
    _, upload, get_encounter = create_app({"system": "clash", "initiator": "Captain"} | sides)
    assert "Cleared initiator" in upload(b"Name\nOrc\n", "foes.csv")[1]
    assert get_encounter().initiator is None


def test_download_button_sends_the_template(create_app, monkeypatch):
    downloads = []
    monkeypatch.setattr(
        "kit.hosts.notebook.playtest.browser.Upload.send_download",
        lambda _, name, text: downloads.append((name, text)),
    )
    app, _, get_encounter = create_app("alternating/duel")
    buttons = {w.description: w for w in iter_widgets(app) if isinstance(w, Button)}
    buttons["Download roster"].click()
    assert downloads == [("a-duel-roster.csv", format_roster(get_encounter()))]
