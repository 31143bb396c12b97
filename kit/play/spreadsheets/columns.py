"""Match column headers to the fields of a model."""

import re
from difflib import SequenceMatcher
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel

from kit.engine.model import normalize_key
from kit.play.field_types import is_model, unwrap_type

NOTE_KEYS = ("note", "notes", "comment", "comments")  # never reported as misspellings


class Column(NamedTuple):
    path: tuple[str, ...]  # a field's name, then a key inside it if the field is a table
    annotation: Any


def compact_name(name: str) -> str:
    """Return `name` without case, spaces or punctuation."""
    return re.sub(r"\W", "", normalize_key(name))


def index_columns(model: type[BaseModel]) -> dict[str, list[Column]]:
    """Return the columns that each compact header can mean: by name, path or title."""
    direct: dict[str, list[Column]] = {}
    indirect: dict[str, list[Column]] = {}
    for name, field in model.model_fields.items():
        column = Column((name,), field.annotation)
        direct[compact_name(name)] = [column]
        if field.title:
            indirect.setdefault(compact_name(field.title), []).append(column)
        if is_model(field_type := unwrap_type(field.annotation)):
            for inner_name, inner_field in field_type.model_fields.items():
                column = Column((name, inner_name), inner_field.annotation)
                for header in (inner_name, name + inner_name):
                    indirect.setdefault(compact_name(header), []).append(column)
    return indirect | direct


def match_columns(headers: dict[str, str], model: type[BaseModel]) -> dict[str, Column]:
    """Return the column of `model` for each key of `headers` that has one.

    Raise ValueError for a header that is ambiguous, a duplicate or a likely misspelling.
    """
    index = index_columns(model)
    columns: dict[str, Column] = {}
    headers_by_path: dict[tuple[str, ...], str] = {}
    for key, header in headers.items():
        candidates = index.get(compact_name(key)) or match_mapping_entry(header, index)
        if len(candidates) > 1:
            choices = " or ".join(f"“{'.'.join(column.path)}”" for column in candidates)
            raise ValueError(f"column “{header}” is ambiguous. Rename it to {choices}.")
        if candidates:
            column = columns[key] = candidates[0]
            if (other := headers_by_path.setdefault(column.path, header)) != header:
                raise ValueError(f"columns “{other}” and “{header}” are the same field.")
        elif likely_name := find_likely_field(header, index):
            raise ValueError(
                f"column “{header}” is not a field. Did you mean “{likely_name}”? "
                f"To ignore the column, rename it to “# {header}”."
            )
    return columns


def match_mapping_entry(header: str, index: dict[str, list[Column]]) -> list[Column]:
    """Return the column for a header such as "cost.Actions", or [] if `header` is not one."""
    if not (match := re.fullmatch(r"([^.:]+)[.:]\s*(.+)", header)):
        return []
    return [
        Column((*column.path, match[2]), get_args(field_type)[1])
        for column in index.get(compact_name(match[1]), [])
        if get_origin(field_type := unwrap_type(column.annotation)) is dict
    ]


def find_likely_field(header: str, index: dict[str, list[Column]]) -> str | None:
    """Return the field that `header` misspells or abbreviates, ignoring a suffix in brackets."""
    name = compact_name(re.sub(r"[(\[].*", "", header))
    if not name or name in NOTE_KEYS:
        return None
    for candidate in sorted(index, key=lambda other: -SequenceMatcher(None, name, other).ratio()):
        has_same_initial = name[:1] == candidate[:1]
        is_similar = SequenceMatcher(None, name, candidate).ratio() >= (
            0.75 if has_same_initial else 0.82
        )
        is_abbreviation = (
            has_same_initial
            and 3 <= len(name) <= 4
            and len(candidate) <= 10
            and re.match(".*".join(name), candidate)
        )
        if is_similar or is_abbreviation:
            return ".".join(index[candidate][0].path)
    return None
