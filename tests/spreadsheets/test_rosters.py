"""A roster loads to the expected sheets, or raises an error that names its cell."""

import random
import subprocess
import sys
import warnings
from contextlib import suppress
from datetime import date

import pytest

import kit
from tests.spreadsheets.files import build_ods, build_xlsx, build_zip, replace_in_zip

pytestmark = pytest.mark.filterwarnings("error::kit.play.notices.PlaytestWarning")
each_workbook_format = pytest.mark.parametrize("build", [build_xlsx, build_ods])

SCENARIO = "action-points/skirmish"
CSV = "name,health,attack,mental\nÁsh,12,2d6-1,yes\nBo,9,d8,no\n"
ROWS = [
    ["Name", "Health", "Attack", "Mental"],
    ["Ásh", 12.0, "2d6-1", True],
    ["Bo", 9, "d8", False],
]
EXPECTED = [
    {"name": "Ásh", "health": 12, "attack": "2d6-1", "mental": True},
    {"name": "Bo", "health": 9, "attack": "d8", "mental": False},
]


def load_party(path, scenario=SCENARIO, **options):
    party = kit.encounter(scenario, party=kit.read_roster(path, **options)).party
    return [sheet.dump_set_fields() for sheet in party]


def get_error(path, scenario=SCENARIO):
    with pytest.raises(kit.BadFile) as caught:
        load_party(path, scenario)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",", ";").replace("12", "12,0"),
        "sep=;\n" + CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        CSV.replace(",", " , "),
        "Heroes, villains, and others\n\n" + CSV.replace(",", ";"),
        CSV.replace("name,health", "NAME,Health").replace("yes", "TRUE").replace("no\n", "N\n"),
        CSV.replace("\n", ",,\n,,,,,\n\n"),
        CSV.replace("12", "12.0").replace("-1", "−1").replace("9", "+9"),
        CSV.replace("attack", "Attack roll").replace("name", "Character").replace("12", "1.2E+01"),
        CSV.replace("Bo", "# a comment, with a comma\nname,health,attack,mental\nBo"),
        "# Page,name,health,attack,mental,shield\n7,Ásh,12,2d6-1,x,-\n8,Bo,9,d8,0,\n",
    ],
)
def test_csv_variants_load_the_same_sheets(write_file, text):
    assert load_party(write_file(text)) == EXPECTED


def test_rows_have_inferred_types_without_a_system(write_file):
    assert kit.read_roster(write_file(CSV)) == EXPECTED
    path = write_file('Name,Max Mana,Abilities\n007,3,"strike, parry"\n')
    assert kit.read_roster(path) == [
        {"name": "007", "max_mana": 3, "abilities": ["strike", "parry"]}
    ]


def test_edited_rows_keep_their_edits(write_file):
    rows = kit.read_roster(write_file(CSV))
    rows[0].update(health=30, shield=2)
    ash, _, cy = kit.encounter(SCENARIO, party=[*rows, {"name": "Cy"}]).party
    assert (ash.health, ash.shield, cy.name) == (30, 2, "Cy")


def test_list_and_mapping_cells(write_file):
    path = write_file("Name;Weapon;Hand;Effects;Meters.Health\nVi;No;Trip, Trip;thorns 2;5\n")
    assert load_party(path, "card-activations/skirmish") == [
        {
            "name": "Vi",
            "weapon": "No",
            "hand": ["Trip", "Trip"],
            "effects": {"thorns": 2},
            "meters": {"Health": 5},
        }
    ]


def test_unknown_columns_are_named_in_one_warning(write_file):
    path = write_file("Side,Name,Notes,Race,Armor\nparty,Ira,#REF!,Elf,2\nfoes,Captain,,Orc,1\n")
    rows = kit.read_roster(path)
    with pytest.warns(UserWarning) as caught:
        encounter = kit.encounter(system="clash", party=rows, foes=rows)
    assert [str(warning.message) for warning in caught] == [
        "roster.csv: ignored the columns that match no field: “Notes”, “Race”."
    ]
    assert [(s.name, s.armor) for s in encounter.party + encounter.foes] == [
        ("Ira", 2),
        ("Captain", 1),
    ]


@pytest.mark.parametrize(
    ("header", "field"),
    [("Helth", "health"), ("Defence", "defense"), ("Dmg", "damage"), ("Health (max)", "health")],
)
def test_misspelt_column_is_an_error(write_file, header, field):
    expected = f"roster.csv: column “{header}” is not a field. Did you mean “{field}”?"
    assert expected in get_error(write_file(f"Name,{header}\nAsh,3\n"))


@pytest.mark.parametrize(
    ("header", "cell", "cause"),
    [
        ("Health", "lots", "valid integer"),
        ("Health", "0", "greater than or equal to 1"),
        ("Health", "12,5", "not a whole number"),
        ("Health", "1.000", "ambiguous"),
        ("Health", "1,000", "ambiguous"),
        ("Health", "=B1+1", "formula"),
        ("Attack", "1-6", "range"),
        ("Attack", "06-Jan", "date"),
        ("Attack", "1/6/2027", "date"),
        ("Attack", "2d", "2d"),
        ("Group", "#N/A", "spreadsheet error"),
        ("Mental", "maybe", "yes or no"),
        ("Acts", "soon", "'first'"),
        ("Effects", "bleding 1", "Did you mean “bleeding”"),
        ("Side", "neutral", "“party” or “foes”"),
    ],
)
def test_bad_cell_names_file_row_and_column(write_file, header, cell, cause):
    message = get_error(write_file(f"Title\nName;{header}\n\nAsh;{cell}\n"))
    assert f"roster.csv, row 4, column “{header}”: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "no header row"),
        ("Nmae,Health\nAsh,3\n", "a column called “Name”"),
        ("Name,Health\n", "no rows under the header"),
        ("Name,Health,HEALTH\nAsh,3,4\n", "columns B and C are both called"),
        ("Name,Attack,Attack roll\nAsh,d4,d6\n", "are the same field"),
        ("Name,Health,Damage\nAsh,12,0,3\n", "row 2: it has 4 cells"),
        ("Name,Health\n,12\n", "row 2, column “Name”: the cell is empty"),
        ('Name,Health\n"Ash,12\nBo,9\n', "row 2 is not valid CSV"),
        (CSV + "Foes\nOrc,9,d8,no\n", "row 4: “Foes” is alone in its row"),
        (CSV + "\nExported on Friday\n", "row 5: “Exported on Friday” is alone"),
        (CSV + "Name,Damage\nOrc,3\n", "row 4: this is a second header"),
        ("Name,Side\nOrc,foes\n", "no row has the side “party”"),
        (CSV.encode("cp1252"), "Save it again as UTF-8"),
        (CSV.encode("utf-16"), "Save it again as UTF-8"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "Save it as xlsx"),
        (build_xlsx({"A": ROWS})[:900], "not a valid xlsx or ods file"),
        (build_zip({"a.txt": "a"}), "not a valid xlsx or ods file"),
        (b"a" * 5_000_001, "at most 5,000,000 bytes"),
        ("Name\n" + "Ash\n" * 2001, "at most 2,000 rows"),
        ("Name\n" + "," * 500_000, "at most 500,000 cells"),
        (build_zip({"a.xml": bytes(20_000_001)}), "20,000,000 bytes when uncompressed"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_bad_file_names_the_cause(write_file, content, expected):
    message = get_error(write_file(content))
    assert "roster.csv" in message and expected in message


def test_totals_row_is_ignored_with_a_warning(write_file):
    with pytest.warns(UserWarning, match="ignored the totals in row 4"):
        assert load_party(write_file(CSV + "Total,21,,\n")) == EXPECTED


@each_workbook_format
def test_workbook_with_title_offset_and_other_worksheets(write_file, build):
    rows = [["Our heroes"], [], *([None, *row] for row in ROWS)]
    assert load_party(write_file(build({"Read me": [["Hello"]], "Sheet2": rows}))) == EXPECTED


@each_workbook_format
def test_worksheet_titles_give_sides(write_file, build):
    path = write_file(build({"Monsters": [["Name"], ["Orc"]], "Party": ROWS}), "fight.xlsx")
    assert load_party(path) == EXPECTED
    assert (
        load_party(path, side="foes") == load_party(path, worksheet="monsters") == [{"name": "Orc"}]
    )


@each_workbook_format
def test_ambiguous_worksheets_are_an_error(write_file, build):
    assert "Old, New" in get_error(write_file(build({"Old": ROWS, "New": ROWS})))


@each_workbook_format
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (date(2027, 1, 6), "worksheet “A”, row 2, column “Health”: “2027-01-06” is a date"),
        (2.5, "column “Health”: “2.5” is not a whole number"),
        ("=1+2", "row 2, column B has a formula with no cached value"),
    ],
)
def test_bad_workbook_cell(write_file, build, value, expected):
    assert expected in get_error(write_file(build({"A": [["Name", "Health"], ["Ash", value]]})))


def test_cached_formula_value_is_used_unless_it_is_a_placeholder(write_file):
    content = replace_in_zip(
        build_xlsx({"A": [["Name", "Shield"], ["Ash", "=1+2"]]}), b"<v />", b"<v/>"
    )
    content = replace_in_zip(content, b"<v></v>", b"<v/>")
    assert load_party(write_file(replace_in_zip(content, b"<v/>", b"<v>3</v>")))[0]["shield"] == 3
    assert "no cached value" in get_error(write_file(replace_in_zip(content, b"<v/>", b"<v>0</v>")))


def test_merged_cell_applies_to_each_row(write_file):
    rows = [["Name", "Shield"], ["Ash", 2], ["Bo", "<table:covered-table-cell/>"]]
    xlsx = build_xlsx({"A": rows}, lambda workbook: workbook["A"].merge_cells("B2:B3"))
    rows[1][1] = (
        '<table:table-cell table:number-rows-spanned="2" office:value-type="float" '
        'office:value="2"/>'
    )
    for content in xlsx, build_ods({"A": rows}):
        assert [sheet["shield"] for sheet in load_party(write_file(content))] == [2, 2]


def test_small_workbook_with_a_huge_range_is_rejected(write_file):
    xlsx = build_xlsx({"A": ROWS}, lambda workbook: workbook["A"].cell(900_000, 27, 1))
    assert "a value in AA900000" in get_error(write_file(xlsx))
    repeated_cell = (
        '<table:table-cell table:number-columns-repeated="900000" office:value-type="float" '
        'office:value="2"/>'
    )
    assert "at most 500,000 cells" in get_error(write_file(build_ods({"A": [[repeated_cell]]})))


def test_mutated_files_raise_only_bad_file(write_file):
    rng = random.Random(1)
    for content in CSV.encode(), build_xlsx({"A": ROWS}), build_ods({"A": ROWS}):
        for _ in range(150):
            mutated = bytearray(content)
            mutated[rng.randrange(len(mutated))] = rng.choice(b'\0\n",;=[{-9a\xff')
            with suppress(kit.BadFile), warnings.catch_warnings(action="ignore"):
                assert load_party(write_file(bytes(mutated)))


def test_csv_imports_neither_calamine_nor_pandas(write_file, request):
    code = (
        f"import sys; sys.path.insert(0, {str(request.config.rootpath)!r}); import kit;"
        f"kit.encounter({SCENARIO!r}, party=kit.read_roster({write_file(CSV)!r}));"
        "print({'python_calamine', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
