"""DataFrames as CSV."""

import re

from kit.imports import DataFrame

FORMULA_PATTERN = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def csv_text(table: DataFrame) -> str:
    r"""Return `table` as spreadsheet-safe CSV. Write it as UTF-8, with `newline=""`.

    It starts with a byte-order mark. A cell that looks like a formula gets a leading apostrophe.

    >>> from pandas import DataFrame
    >>> csv_text(DataFrame({"text": ["=1+1"], "change": [-2]}))
    "\ufefftext,change\r\n'=1+1,-2\r\n"
    """
    escaped = table.rename(columns=escape_formula)
    text_columns = escaped.select_dtypes(exclude=["number", "bool"])
    escaped[text_columns.columns] = text_columns.map(escape_formula)
    return "\ufeff" + escaped.to_csv(index=False, lineterminator="\r\n")


def escape_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA_PATTERN.match(cell) else cell
