"""Convert the spreadsheet rows in an encounter's data to the fields of its system."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_args

from pydantic import BaseModel

from kit.catalog.discovery import SystemType
from kit.engine.content.models import ContentTables
from kit.engine.encounter import SIDES
from kit.engine.model import format_validation_error, normalize_key
from kit.play.field_types import is_model, unwrap_type
from kit.play.notices import emit_warning
from kit.play.spreadsheets.cells import add_entry, parse_cell
from kit.play.spreadsheets.columns import Column, match_columns
from kit.play.spreadsheets.rows import TABLE_KEYS, Row, list_rows

ERROR_PATH_PATTERN = re.compile(r"(\w+) > (.+?)((?: > [^:]+)?): (.*)")


class RowBinder:
    """Converts the rows of one encounter, and locates its validation errors in their files."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = dict(data)
        self.ignored_headers: dict[str, dict[str, None]] = {}  # by source name
        self.columns: dict[tuple[int, str], dict[str, Column]] = {}  # by id(headers) and key
        for side in SIDES:
            if rows := [row for key, _, row in list_rows(data) if key == side]:
                self.data[side] = [
                    row for row in data[side] if getattr(row, "side", None) in {None, side}
                ]
                if not self.data[side]:
                    raise ValueError(f"{rows[0].source_name}: no row has the side “{side}”.")
        self.entries = list_rows(self.data)

    def convert_rows(self, key: str, system: SystemType) -> None:
        """Replace each `Row` under the encounter's `key` with input for the model of its items."""
        if not any(key == entry[0] for entry in self.entries):
            return
        tables_type = getattr(system, "tables_type", ContentTables)  # a system may add keys
        models = [get_item_model(owner, key) for owner in (system.encounter_type, tables_type)]
        if not any(models):
            raise ValueError(f"The system “{system.id}” has no {key}.")

        def convert_item(item: Any) -> Any:
            if not isinstance(item, Row):
                return item
            return self._convert_row(item, key, select_model(item, list(filter(None, models))))

        if isinstance(items := self.data[key], dict):
            self.data[key] = {item_id: convert_item(item) for item_id, item in items.items()}
        else:
            self.data[key] = list(map(convert_item, items))

    def _convert_row(self, row: Row, table_key: str, model: type[BaseModel]) -> dict[str, Any]:
        columns = self._match_columns(row, table_key, model)
        data = {key: value for key, value in row.items() if key not in row.headers}
        # A whole table comes before the columns that add a key to it.
        for key in sorted(filter(columns.__contains__, row), key=lambda k: len(columns[k].path)):
            (*parents, name), annotation = columns[key]
            cell, value, parent = row.cells.get(key), row[key], data
            try:
                if cell and cell.inferred_value == value:
                    value = parse_cell(cell.text, annotation)
                for parent_name in parents:
                    parent = parent.setdefault(parent_name, {})
                    if not isinstance(parent, dict):
                        raise ValueError(f"“{parent_name}” should be a table of keys and values.")
                add_entry(parent, name, value)
            except ValueError as error:
                raise ValueError(f"{row.format_location(key)}: {error}") from None
        return data

    def _match_columns(self, row: Row, table_key: str, model: type[BaseModel]) -> dict[str, Column]:
        if (cache_key := (id(row.headers), table_key)) not in self.columns:
            headers = row.headers
            try:
                columns = self.columns[cache_key] = match_columns(headers, model)
            except ValueError as error:
                raise ValueError(f"{row.source_name}: {error}") from None
            if ignored := [header for key, header in headers.items() if key not in columns]:
                self.ignored_headers.setdefault(row.source_name, {}).update(dict.fromkeys(ignored))
        return self.columns[cache_key]

    def warn_of_ignored_columns(self) -> None:
        for source_name, headers in self.ignored_headers.items():
            names = ", ".join(f"“{header}”" for header in headers)
            emit_warning(f"{source_name}: ignored the columns that match no field: {names}.")

    @contextmanager
    def locate_errors(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            lines = format_validation_error(error).splitlines()
            raise ValueError("\n".join(map(self._locate_error, lines))) from None

    def _locate_error(self, line: str) -> str:
        """Return the error `line` with its path, such as "party > #1 > health", as a cell."""
        entries, cause = self.entries, line
        path: list[str] = []
        if match := ERROR_PATH_PATTERN.fullmatch(line):
            cause, path = match[4], match[3].split(" > ")[1:]
            entries = [
                (key, row_id, row)
                for key, row_id, row in entries
                if key == match[1]
                and normalize_key(match[2]) in map(normalize_key, (row_id, row.get("name")))
            ]
        # Without a field in the path, the cell is the one that holds the value in the message.
        quoted = re.search(r"There is no [^“]*“(.+?)”", cause)
        value_pattern = quoted and rf"(?<!\w){re.escape(quoted[1])}(?!\w)"
        for table_key, _, row in entries:
            for key, column in self.columns.get((id(row.headers), table_key), {}).items():
                if path and tuple(path[: len(column.path)]) == column.path and key in row:
                    return ": ".join([row.format_location(key), *path[len(column.path) :], cause])
                if not path and value_pattern and re.search(value_pattern, str(row.get(key, ""))):
                    return f"{row.format_location(key)}: {cause}"
        if match and entries:
            return ": ".join([entries[0][2].format_location(), *path, cause])
        return line


def get_item_model(owner: type[BaseModel], key: str) -> type[BaseModel] | None:
    """Return the model of one item of the field `key` of `owner`, or None if there is none."""
    field = owner.model_fields.get(key)
    item_types = map(unwrap_type, get_args(unwrap_type(field.annotation)) if field else ())
    return next(filter(is_model, item_types), None)


def select_model(row: Row, models: list[type[BaseModel]]) -> type[BaseModel]:
    """Return the first of `models` that has the most fields among the columns of `row`."""
    return max(models, key=lambda model: len(model.model_fields.keys() & row.headers.keys()))


@contextmanager
def bind_rows(
    data: dict[str, Any], system: SystemType
) -> Iterator[tuple[dict[str, Any], SystemType]]:
    """Yield `data` with each `Row` converted, and `system` specialized for that data.

    A ValueError in the block is raised again with the file, row and column of its cause.
    """
    if not list_rows(data):
        yield data, system.specialize(data)
        return
    binder = RowBinder(data)
    for key in TABLE_KEYS:  # these come first, because they can add fields to a sheet
        binder.convert_rows(key, system)
    with binder.locate_errors():
        system = system.specialize(binder.data)
    for side in SIDES:
        binder.convert_rows(side, system)
    with binder.locate_errors():
        yield binder.data, system
    binder.warn_of_ignored_columns()
