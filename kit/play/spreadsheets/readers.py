"""Read rosters, abilities, cards and effects from spreadsheet files."""

from os import PathLike
from pathlib import Path
from typing import Any

from kit.engine.encounter import Side
from kit.engine.model import normalize_key, require_match
from kit.play.encounters import BadFile, wrap_file_errors
from kit.play.notices import emit_warning
from kit.play.spreadsheets.cells import parse_cell
from kit.play.spreadsheets.grids import MAX_FILE_BYTES, Grid, decode_grids
from kit.play.spreadsheets.rows import TABLE_KEYS, Row, remove_column
from kit.play.spreadsheets.worksheets import SIDES_BY_NAME, find_header_index, is_header, read_rows

ROSTER = "roster"
# The headers that can identify a row, in order of priority.
ID_KEYS = {
    ROSTER: ("name", "character"),
    "abilities": ("id", "name", "ability"),
    "cards": ("id", "name", "card"),
    "effects": ("id", "name", "effect"),
}
# The kind of table that a worksheet holds, by its normalized title.
KINDS_BY_TITLE = dict.fromkeys([ROSTER, "characters", *SIDES_BY_NAME], ROSTER) | {
    key: key for key in TABLE_KEYS
}


def read_roster(
    path: str | PathLike[str], *, side: str | None = None, worksheet: str | None = None
) -> list[dict[str, Any]]:
    r"""Return the characters in a CSV, xlsx or ods file, as `party=` and `foes=` take them.

    Columns and cells are validated when the rows are passed to an encounter. If the file gives
    sides, `party=` and `foes=` each take their own rows. `side` returns only that side's rows, for
    use on either side. `worksheet` is the title of the worksheet to read.

    >>> import kit, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "party.csv")
    ...     _ = path.write_text("Name;Health;Damage\nAsh;12;2d6\n")
    ...     party = kit.read_roster(path)
    >>> party
    [{'name': 'Ash', 'health': 12, 'damage': '2d6'}]
    >>> kit.encounter("alternating/duel", party=party).party[0].health
    12
    """
    rows = parse_roster(load_grids(path, ROSTER), str(path), worksheet)
    if side is None:
        return list(rows)
    with wrap_file_errors(str(path)):
        selected_side = parse_side(side)
        if not (rows := [row for row in rows if row.side == selected_side]):
            raise ValueError(f"no row has the side “{selected_side}”.")
    for row in rows:
        row.side = None
    return list(rows)


def read_abilities(
    path: str | PathLike[str], *, worksheet: str | None = None
) -> dict[str, dict[str, Any]]:
    r"""Return the abilities in a CSV, xlsx or ods file by id, as `abilities=` takes them.

    >>> import kit, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "abilities.csv")
    ...     _ = path.write_text("Name,Cost,On success\nIgnite,Actions 2,damage 2d6\n")
    ...     list(kit.read_abilities(path))
    ['ignite']
    """
    return parse_table(load_grids(path, "abilities"), str(path), "abilities", worksheet)


def read_cards(
    path: str | PathLike[str], *, worksheet: str | None = None
) -> dict[str, dict[str, Any]]:
    r"""Return the cards in a CSV, xlsx or ods file by id, as `cards=` takes them.

    >>> import kit, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "cards.csv")
    ...     _ = path.write_text("Name,Skill,Burn\nFire Bolt,damage 3; ranged,might 1\n")
    ...     cards = kit.read_cards(path)
    >>> kit.encounter("card-activations/skirmish", cards=cards).cards["fire-bolt"].skill.damage
    3
    """
    return parse_table(load_grids(path, "cards"), str(path), "cards", worksheet)


def read_effects(
    path: str | PathLike[str], *, worksheet: str | None = None
) -> dict[str, dict[str, Any]]:
    r"""Return the effects in a CSV, xlsx or ods file by id, as `effects=` takes them.

    >>> import kit, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "effects.csv")
    ...     _ = path.write_text("Name,Lasts,Modifiers\nGuarded,1,armor +3\n")
    ...     list(kit.read_effects(path))
    ['guarded']
    """
    return parse_table(load_grids(path, "effects"), str(path), "effects", worksheet)


def load_grids(path: str | PathLike[str], kind: str) -> list[Grid]:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadFile(f"{path}: {error.strerror}.") from None
    return decode_grids(content, str(path), lambda cells: is_header(cells, ID_KEYS[kind]))


def get_grid_kind(grid: Grid) -> str | None:
    """Return the kind of table that the title of `grid` names, unless it is hidden."""
    return None if grid.is_hidden else KINDS_BY_TITLE.get(normalize_key(grid.title))


def list_untitled_tables(grids: list[Grid], kind: str) -> list[Grid]:
    """Return the visible grids that have a header for `kind` and a title that names no kind."""
    return [
        grid
        for grid in grids
        if not (grid.is_hidden or get_grid_kind(grid))
        and find_header_index(grid, ID_KEYS[kind]) is not None
    ]


def select_grids(grids: list[Grid], file_name: str, kind: str, worksheet: str | None) -> list[Grid]:
    """Return `worksheet`, or else the grids whose title names `kind`, or else the only table."""
    titles = [grid.title for grid in grids if grid.title]
    if worksheet is not None:
        with wrap_file_errors(file_name):
            return [grids[titles.index(require_match(worksheet, titles, "worksheet"))]]
    untitled_tables = list_untitled_tables(grids, kind)
    if selected := [grid for grid in grids if get_grid_kind(grid) == kind]:
        if kind == ROSTER and untitled_tables:
            names = ", ".join(f"“{grid.title}”" for grid in untitled_tables)
            emit_warning(f"{file_name}: ignored the worksheets {names}.")
        return selected
    if len(untitled_tables) == 1 or (len(grids) == 1 and not get_grid_kind(grids[0])):
        return untitled_tables or grids
    expected_title = "“Party” or “Foes”" if kind == ROSTER else f"“{kind.title()}”"
    raise BadFile(
        f"{file_name}: cannot tell which worksheet holds the {kind}: {', '.join(titles[:20])}. "
        f"Rename it to {expected_title}, or pass worksheet=."
    )


def parse_side(text: str) -> Side:
    side = SIDES_BY_NAME.get(normalize_key(text))
    if side is None:
        raise ValueError(f"The side should be “party” or “foes” (got “{text[:60]}”).")
    return side


def parse_roster(grids: list[Grid], file_name: str, worksheet: str | None = None) -> list[Row]:
    rows = []
    for grid in select_grids(grids, file_name, ROSTER, worksheet):
        grid_rows = read_rows(grid, file_name, ID_KEYS[ROSTER])
        default_side = None if worksheet else SIDES_BY_NAME.get(normalize_key(grid.title))
        for row in grid_rows:
            row.side = default_side
            if "side" in row or ("side" in row.headers and not default_side):
                with wrap_file_errors(row.format_location("side")):
                    row.side = parse_side(str(row.get("side", "")))
        remove_column(grid_rows, "side")
        rows += grid_rows
    if not rows:
        raise BadFile(f"{file_name}: there are no rows under the header.")
    return rows


def parse_table(
    grids: list[Grid], file_name: str, kind: str, worksheet: str | None = None
) -> dict[str, Any]:
    """Return the rows of the table `kind` by id: the Id column, or else the normalized name."""
    table: dict[str, Row] = {}
    for grid in select_grids(grids, file_name, kind, worksheet):
        rows = read_rows(grid, file_name, ID_KEYS[kind])
        for row in rows:
            id_key = next(key for key in ID_KEYS[kind] if key in row)
            with wrap_file_errors(row.format_location(id_key)):
                row_id = normalize_key(parse_cell(row.cells[id_key].text, str))
                if row_id in table:
                    raise ValueError(f"“{row_id}” is also in row {table[row_id].number}.")
            table[row_id] = row
        remove_column(rows, "id")
    if not table:
        raise BadFile(f"{file_name}: there are no rows under the header.")
    return table
