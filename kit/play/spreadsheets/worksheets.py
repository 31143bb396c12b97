"""Find the header and the data rows of a grid."""

from collections.abc import Sequence

from kit.engine.encounter import Side
from kit.engine.model import normalize_key
from kit.play.encounters import BadFile
from kit.play.notices import emit_warning
from kit.play.spreadsheets.archives import format_column
from kit.play.spreadsheets.cells import TOTAL_PATTERN, infer_value, split_items, unescape_text
from kit.play.spreadsheets.columns import compact_name
from kit.play.spreadsheets.grids import MAX_TITLE_ROWS, Grid
from kit.play.spreadsheets.rows import Cell, Row

MAX_ROWS = 2_000
MAX_COLUMNS = 200
MAX_HEADER_LENGTH = 200
EMPTY_TEXTS = ("", "-", "–", "—")
PARTY_NAMES = ("party", "player", "players", "pc", "pcs", "hero", "heroes", "ally", "allies")
FOE_NAMES = ("foes", "foe", "enemy", "enemies", "monster", "monsters", "adversaries")
SIDES_BY_NAME: dict[str, Side] = {
    **dict.fromkeys(PARTY_NAMES, "party"),
    **dict.fromkeys(FOE_NAMES, "foes"),
}


def is_header(cells: Sequence[str], id_keys: Sequence[str]) -> bool:
    """Return whether one of `cells` is in `id_keys`, the headers that can identify a row."""
    return any(cell.strip(" \t\xa0\ufeff\u200b*:").lower() in id_keys for cell in cells)


def find_header_index(grid: Grid, id_keys: Sequence[str]) -> int | None:
    rows = enumerate(grid.cells[: MAX_TITLE_ROWS + 1])
    return next((index for index, cells in rows if is_header(cells, id_keys)), None)


def read_rows(grid: Grid, file_name: str, id_keys: Sequence[str]) -> list[Row]:
    """Return the rows under the header of `grid`, except empty rows, comments and totals."""
    source_name = f"{file_name}, worksheet “{grid.title}”" if grid.title else file_name
    if (header_index := find_header_index(grid, id_keys)) is None:
        raise BadFile(
            f"{source_name}: there is no header row. One of the first {MAX_TITLE_ROWS + 1} rows "
            "must have a column called “Name”."
        )
    header_cells = grid.cells[header_index]
    indexes = index_headers(header_cells, source_name, id_keys)
    headers = {key: header_cells[index] for key, index in indexes.items()}
    rows: list[Row] = []
    unnamed_indexes: set[int] = set()
    total_numbers = []
    for number, cells in enumerate(grid.cells[header_index + 1 :], header_index + 2):
        first_text = next(filter(None, cells), "")
        if not first_text or first_text.startswith("# ") or cells == header_cells:
            continue
        row = create_row(cells, indexes, headers, source_name, number)
        id_texts = [row.cells[key].text for key in id_keys if key in row]
        if TOTAL_PATTERN.fullmatch(id_texts[0] if id_texts else first_text):
            total_numbers.append(str(number))
            continue
        if len(cells) > len(header_cells) and any(cells[max(indexes.values()) + 1 :]):
            raise BadFile(
                f"{row.format_location()}: it has {len(cells)} cells, and the header has "
                f"{len(header_cells)}. Put quotation marks around a cell that holds the separator."
            )
        unnamed_indexes.update(
            index
            for index, header in enumerate(header_cells[: len(cells)])
            if cells[index] and not header
        )
        if not row:
            continue
        if not id_texts:
            id_key = next(key for key in id_keys if key in headers)
            raise BadFile(f"{row.format_location(id_key)}: the cell is empty.")
        if is_header(id_texts, ("id", "name")):
            raise BadFile(
                f"{row.format_location()}: this is a second header. Use one table in a worksheet."
            )
        if len(row) == 1 < len(headers):
            check_name_only_row(row, id_texts[0], bool(rows) and not any(grid.cells[number - 2]))
        rows.append(row)
        if len(rows) > MAX_ROWS:
            raise BadFile(f"{source_name}: a worksheet holds at most {MAX_ROWS:,} rows.")
    if total_numbers:
        emit_warning(f"{source_name}: ignored the totals in row {', '.join(total_numbers[:20])}.")
    if unnamed_indexes:
        letters = ", ".join(map(format_column, sorted(unnamed_indexes)[:20]))
        emit_warning(f"{source_name}: ignored the columns that have no header: {letters}.")
    return rows


def index_headers(cells: list[str], source_name: str, id_keys: Sequence[str]) -> dict[str, int]:
    """Return the index of each column by key, except empty headers and those that start with #."""
    indexes: dict[str, int] = {}
    for index, header in enumerate(cells):
        if not header or header.startswith("# "):
            continue
        if len(indexes) == MAX_COLUMNS or len(header) > MAX_HEADER_LENGTH:
            raise BadFile(
                f"{source_name}: a header holds at most {MAX_COLUMNS} columns, "
                f"of {MAX_HEADER_LENGTH} characters each."
            )
        key = normalize_key(header).replace("-", "_")
        key = compact_name(key) if compact_name(key) in id_keys else key
        if indexes.setdefault(key, index) != index:
            raise BadFile(
                f"{source_name}: columns {format_column(indexes[key])} and {format_column(index)} "
                f"are both called “{header}”. Rename or delete one."
            )
    # A column such as "Ability" holds the names, unless there is a Name column too.
    alias = None if "name" in indexes else id_keys[-1]
    return {"name" if key == alias else key: index for key, index in indexes.items()}


def create_row(
    cells: list[str],
    indexes: dict[str, int],
    headers: dict[str, str],
    source_name: str,
    number: int,
) -> Row:
    row = Row()
    row.source_name, row.number, row.headers, row.cells = source_name, number, headers, {}
    for key, index in indexes.items():
        if index < len(cells) and (text := cells[index]) not in EMPTY_TEXTS:
            row[key] = infer_column_value(key, text)
            row.cells[key] = Cell(text, infer_column_value(key, text))  # a list is not shared
    return row


def infer_column_value(key: str, text: str) -> object:
    if key in {"name", "id"}:
        return unescape_text(text)
    return split_items(text) if key == "abilities" else infer_value(text)


def check_name_only_row(row: Row, name: str, follows_empty_row: bool) -> None:
    """Raise BadFile if `row` is likely a heading or a footnote. Warn if it may be one."""
    if follows_empty_row or ":" in name or normalize_key(name) in SIDES_BY_NAME:
        raise BadFile(
            f"{row.format_location()}: “{name[:60]}” is alone in its row. If it is a heading or "
            "a note, start it with “# ”. Otherwise fill in another cell."
        )
    if len(row.headers) > 2:
        emit_warning(f"{row.format_location()}: “{name[:60]}” has only a name, so defaults apply.")
