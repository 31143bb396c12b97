"""A spreadsheet row that keeps its source, so that a later error can name the cell."""

from typing import Any, NamedTuple

from kit.engine.encounter import SIDES, Side

TABLE_KEYS = ("abilities", "cards", "effects")  # the encounter keys that map an id to a row


class Cell(NamedTuple):
    text: str
    inferred_value: Any


class Row(dict[str, Any]):
    """The non-empty cells of a row by column key, with types inferred from their text.

    `kit.encounter` parses the text again for the type of each field, unless the value was changed.
    `headers` holds every column of the worksheet by key, and `side` is None if the file gives none.
    """

    source_name: str
    number: int
    headers: dict[str, str]
    cells: dict[str, Cell]
    side: Side | None = None

    def __init__(self) -> None:  # a builtin's constructor has no signature
        super().__init__()

    def format_location(self, key: str | None = None) -> str:
        column = f", column “{self.headers.get(key, key)}”" if key else ""
        return f"{self.source_name}, row {self.number}{column}"


def remove_column(rows: list[Row], key: str) -> None:
    for row in rows:
        row.pop(key, None)
        row.headers.pop(key, None)


def list_rows(data: dict[str, Any]) -> list[tuple[str, str, Row]]:
    """Return (encounter key, row id, row) for each `Row` in the encounter `data`.

    A character's id is its index as a validation error writes it, such as "#1".
    """
    entries: list[tuple[str, str, Any]] = []
    for key, value in data.items():
        if key in SIDES and isinstance(value, list | tuple):
            entries += [(key, f"#{number}", row) for number, row in enumerate(value, 1)]
        elif key in TABLE_KEYS and isinstance(value, dict):
            entries += [(key, row_id, row) for row_id, row in value.items()]
    return [entry for entry in entries if isinstance(entry[2], Row)]
