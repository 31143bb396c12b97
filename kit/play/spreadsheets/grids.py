"""Decode a CSV, xlsx or ods file into grids of text cells."""

import csv
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from io import BytesIO, StringIO
from typing import NamedTuple

from kit.play.encounters import BadFile, decode_utf8, wrap_file_errors
from kit.play.spreadsheets.archives import MAX_CELLS, scan_archive

MAX_FILE_BYTES = 5_000_000
MAX_TITLE_ROWS = 50
DELIMITERS = ",;\t|"
ZIP_PREFIX = b"PK\x03\x04"
OLE_PREFIX = b"\xd0\xcf\x11\xe0"  # an xls file, or an encrypted xlsx file


class Grid(NamedTuple):
    """The cells of a worksheet from A1 on. A CSV file is one grid with an empty `title`."""

    title: str
    cells: list[list[str]]
    is_hidden: bool = False


def decode_grids(
    content: bytes, file_name: str, is_header: Callable[[Sequence[str]], bool]
) -> list[Grid]:
    """Return the worksheets in `content`. `is_header` selects the delimiter of a CSV file."""
    if len(content) > MAX_FILE_BYTES:
        raise BadFile(f"{file_name}: a spreadsheet holds at most {MAX_FILE_BYTES:,} bytes.")
    if content.startswith(OLE_PREFIX):
        raise BadFile(
            f"{file_name}: this is an xls or password-protected file. "
            "Save it as xlsx, ods or CSV, with no password."
        )
    text = None if content.startswith(ZIP_PREFIX) else decode_utf8(content, file_name)
    with wrap_file_errors(file_name):
        return decode_workbook(content) if text is None else [parse_csv(text, is_header)]


def parse_csv(text: str, is_header: Callable[[Sequence[str]], bool]) -> Grid:
    def count_header_columns(delimiter: str) -> int:
        reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            for _, cells in zip(range(MAX_TITLE_ROWS + 1), reader, strict=False):
                if len(cells) <= MAX_CELLS and is_header(cells):
                    return len(cells)
        return 0

    delimiter = max(DELIMITERS, key=count_header_columns)
    rows: list[list[str]] = []
    cell_count = 0
    try:
        for cells in csv.reader(
            StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
        ):
            if (cell_count := cell_count + max(len(cells), 1)) > MAX_CELLS:
                raise ValueError(f"a spreadsheet holds at most {MAX_CELLS:,} cells.")
            rows.append([cell.strip() for cell in cells])
    except csv.Error as error:
        raise ValueError(
            f"row {len(rows) + 1} is not valid CSV ({error}). Check its quotation marks."
        ) from None
    return Grid("", rows)


def decode_workbook(content: bytes) -> list[Grid]:
    import python_calamine as calamine  # noqa: PLC0415 - only workbooks need it

    ods_merged_ranges = scan_archive(content)
    grids = []
    try:
        workbook = calamine.load_workbook(BytesIO(content))
        for metadata in workbook.sheets_metadata:
            if metadata.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            is_ods = metadata.name in ods_merged_ranges
            worksheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=not is_ods)
            cells = [
                [
                    format_value(value.value if type(value) is calamine.CellError else value)
                    for value in values
                ]
                for values in worksheet.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            ranges = ods_merged_ranges[metadata.name] if is_ods else worksheet.merged_cell_ranges
            fill_merged_cells(cells, ranges)
            is_hidden = metadata.visible != calamine.SheetVisibleEnum.Visible
            grids.append(Grid(metadata.name, cells, is_hidden))
    except calamine.CalamineError as error:
        raise ValueError(f"this is not a valid xlsx or ods file ({error}).") from None
    return grids


def fill_merged_cells(
    cells: list[list[str]], ranges: Sequence[tuple[tuple[int, int], tuple[int, int]]]
) -> None:
    """Copy the value of each merged range to every non-empty row that it spans."""
    if sum(len(cells[top : bottom + 1]) for (top, _), (bottom, _) in ranges) > MAX_CELLS:
        raise ValueError(f"its merged ranges cover more than {MAX_CELLS:,} cells.")
    for (top, left), (bottom, _) in ranges:
        for row in cells[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = cells[top][left]


def format_value(value: object) -> str:
    """Return a typed cell as the text that a CSV file would hold."""
    if isinstance(value, float):
        return f"{value:.15g}"  # the precision that spreadsheet programs display
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, time | timedelta):
        return str(value).rpartition(", ")[2][:8]
    return str(value).strip()
