"""Check the XML of an xlsx or ods archive for what calamine does not report.

calamine allocates a worksheet's whole bounding box, and reads a formula with no cached value as an
empty cell. It also omits the merged ranges of an ods file.
"""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from string import ascii_uppercase
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

MAX_UNCOMPRESSED_BYTES = 20_000_000
MAX_CELLS = 500_000
REFERENCE_PATTERN = re.compile(r"([A-Z]{1,3})([0-9]{1,9})")
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

type CellRange = tuple[tuple[int, int], tuple[int, int]]  # inclusive, zero-based (row, column)


@dataclass
class SizeCounter:
    """The total size of a workbook's bounding boxes and of its text."""

    cell_count: int = 0
    character_count: int = 0
    height: int = 0
    width: int = 0

    def start_worksheet(self) -> None:
        self.cell_count += self.height * self.width
        self.height = self.width = 0

    def add_cell(self, row_number: int, column_number: int, character_count: int) -> None:
        self.height, self.width = max(self.height, row_number), max(self.width, column_number)
        self.character_count += character_count
        if self.cell_count + self.height * self.width > MAX_CELLS:
            raise ValueError(
                f"a spreadsheet holds at most {MAX_CELLS:,} cells, counted from A1, and this has "
                f"a value in {format_column(column_number - 1)}{row_number}."
            )
        if self.character_count > MAX_UNCOMPRESSED_BYTES:
            raise ValueError(f"its cells hold more than {MAX_UNCOMPRESSED_BYTES:,} characters.")


def format_column(index: int) -> str:
    """Return the letters of the zero-based column `index`: "A" for 0, "AA" for 26."""
    return (format_column(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


def scan_archive(content: bytes) -> dict[str, list[CellRange]]:
    """Raise ValueError if `content` exceeds a limit or has a formula with no cached value.

    Return the merged ranges of an ods file by worksheet name, and {} for an xlsx file.
    """
    roots = list(iter_xml_roots(content))
    string_lengths = [
        len("".join(item.itertext())) for root in roots for item in root.iterfind("{*}si")
    ]
    # Libraries that write formulas cache 0 for each, and request a recalculation.
    is_uncalculated = any(root.find("{*}calcPr[@fullCalcOnLoad]") is not None for root in roots)
    counter, merged_ranges = SizeCounter(), {}
    for root in roots:
        for sheet_data in root.iterfind("{*}sheetData"):
            scan_xlsx_worksheet(sheet_data, counter, string_lengths, is_uncalculated)
        for table in root.iterfind(f"{{*}}body/{{*}}spreadsheet/{TABLE}table"):
            merged_ranges[table.get(f"{TABLE}name", "")] = scan_ods_worksheet(table, counter)
    return merged_ranges


def iter_xml_roots(content: bytes) -> Iterator[Element]:
    try:
        with ZipFile(BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNCOMPRESSED_BYTES:
                raise ValueError(
                    f"a workbook holds at most {MAX_UNCOMPRESSED_BYTES:,} bytes when uncompressed."
                )
            if "xl/workbook.bin" in archive.namelist():
                raise ValueError("this is an xlsb file. Save it as xlsx, ods or CSV.")
            for member in archive.infolist():
                with archive.open(member) as file:
                    data = file.read(member.file_size)
                try:
                    yield fromstring(data)
                except ParseError:  # expected of an image or an empty member
                    if data and member.filename.lower().endswith(".xml"):
                        raise
    except (BadZipFile, ParseError, zlib.error, EOFError, RuntimeError, LookupError) as error:
        raise ValueError(f"this is not a valid xlsx or ods file ({error}).") from None


def scan_xlsx_worksheet(
    sheet_data: Element, counter: SizeCounter, string_lengths: list[int], is_uncalculated: bool
) -> None:
    counter.start_worksheet()
    row_number = 0
    for row in sheet_data:
        row_number, column_number = int(row.get("r", row_number + 1)), 0
        for cell in row:
            column_number += 1
            if match := REFERENCE_PATTERN.fullmatch(cell.get("r", "").upper()):
                row_number, column_number = int(match[2]), 0
                for letter in match[1]:
                    column_number = column_number * 26 + ascii_uppercase.index(letter) + 1
            if not len(cell):
                continue
            children = {child.tag.rpartition("}")[2]: child.text or "" for child in cell}
            value = children.get("v", "")
            is_cached = bool(value) or ("v" in children and cell.get("t") == "str")
            if "f" in children and (not is_cached or (is_uncalculated and value == "0")):
                raise create_formula_error(row_number, column_number)
            is_shared = cell.get("t") == "s" and value.isdecimal()
            lengths = string_lengths[int(value) : int(value) + 1] if is_shared else []
            counter.add_cell(row_number, column_number, sum(lengths))


def scan_ods_worksheet(table: Element, counter: SizeCounter) -> list[CellRange]:
    def get_count(element: Element, name: str) -> int:
        return max(int(element.get(f"{TABLE}number-{name}", 1)), 1)

    counter.start_worksheet()
    row_number, merged_ranges = 0, []
    for row in table.iter(f"{TABLE}table-row"):
        row_count, column_number = get_count(row, "rows-repeated"), 0
        row_number += row_count
        for cell in row:
            column_count = get_count(cell, "columns-repeated")
            column_number += column_count
            if len(cell) or VALUE_TYPE in cell.attrib:
                length = len("".join(cell.itertext())) + sum(
                    abs(int(spaces.get(f"{TEXT}c", 1))) for spaces in cell.iter(f"{TEXT}s")
                )
                counter.add_cell(row_number, column_number, length * row_count * column_count)
            elif f"{TABLE}formula" in cell.attrib:
                raise create_formula_error(row_number, column_number)
            if (span := get_count(cell, "rows-spanned")) > 1:
                top, left = row_number - 1, column_number - 1
                merged_ranges.append(((top, left), (top + span - 1, left)))
    return merged_ranges


def create_formula_error(row_number: int, column_number: int) -> ValueError:
    return ValueError(
        f"row {row_number}, column {format_column(column_number - 1)} has a formula with no cached "
        "value. Recalculate the file in a spreadsheet program, and save it again."
    )
