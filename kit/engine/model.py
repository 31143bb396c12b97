"""Name matching, and the base model for user-written data: lenient in spelling, strict in keys."""

import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

# Replacements for pydantic's messages that name Python types, by error type.
TYPE_ERROR_MESSAGES = {
    "tuple_type": "This should be a list: [a, b], or in TOML a [[heading]] in double brackets",
    "model_type": "This should be a table of keys and values",
}
# Keyboards and autocorrect produce any of these for an apostrophe, a quotation mark or a hyphen.
PUNCTUATION_TABLE = str.maketrans(
    dict.fromkeys("‘’‛ʼʻ′`´", "'") | dict.fromkeys("“”„″", '"') | dict.fromkeys("‐‑‒–—−", " ")
)


def normalize_name(name: str) -> str:
    """Return `name` in Unicode NFC form, with whitespace collapsed and stripped."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def normalize_key(value: object) -> str:
    """Return the comparison key of `value`: equal for "End Turn", "end_turn" and "end-turn"."""
    text = unicodedata.normalize("NFKC", str(value).translate(PUNCTUATION_TABLE)).casefold()
    text = text.replace("_", " ").replace("-", " ")  # NFKC maps the full-width forms to these
    return ":".join("-".join(part.split()) for part in text.split(":"))


def find_match(name: object, candidates: Iterable[str]) -> str | None:
    """Return the candidate equal to `name` after normalization, or None."""
    candidates, expected_key = list(candidates), normalize_key(name)
    if name in candidates:
        return str(name)
    return next(
        (candidate for candidate in candidates if normalize_key(candidate) == expected_key), None
    )


def require_match(name: object, candidates: Iterable[str], category: str) -> str:
    """Return the candidate equal to `name` after normalization.

    Otherwise raise ValueError, naming `category` and the closest candidate.
    """
    candidates = list(candidates)
    if (match := find_match(name, candidates)) is not None:
        return match
    close_matches = get_close_matches(
        normalize_key(name)[:100], map(normalize_key, candidates), n=1
    )
    if close_matches:
        suggestion = f"Did you mean “{find_match(close_matches[0], candidates)}”?"
    else:
        suggestion = (
            f"Choose from: {', '.join(candidates)}." if candidates else "There are none here."
        )
    raise ValueError(f"There is no {category} “{str(name)[:100]}”. {suggestion}")


def get_matching_value[V](name: object, candidates: Mapping[str, V], category: str) -> V:
    """Return the value whose key matches `name`. Raise ValueError as `require_match` does."""
    if isinstance(name, str) and name in candidates:
        return candidates[name]
    return candidates[require_match(name, candidates, category)]


def canonicalize_keys[V](
    data: dict[Any, V], candidates: Iterable[str], category: str
) -> dict[str, V]:
    """Return `data` with each key replaced by its candidate. Raise ValueError for a duplicate."""
    candidates, canonical = list(candidates), {}
    for key, value in data.items():
        name = require_match(key, candidates, category)
        if name in canonical:
            raise ValueError(f"“{name}” is given twice.")
        canonical[name] = value
    return canonical


def index_rows_by_id(rows: list[Any]) -> Any:
    """Return `rows` as a dict keyed by id, or else name. If a row has neither, return `rows`."""
    rows_by_id = {}
    for row in rows:
        id_column = isinstance(row, dict) and (find_match("id", row) or find_match("name", row))
        if not id_column:
            return rows
        if (key := str(row[id_column])) in rows_by_id:
            raise ValueError(f"“{key}” is given twice.")
        rows_by_id[key] = {name: cell for name, cell in row.items() if normalize_key(name) != "id"}
    return rows_by_id


def format_validation_error(error: ValueError) -> str:
    """Format `error` with one line per failure: its location (1-based) and its message."""
    if not isinstance(error, ValidationError):
        return str(error)
    lines = []
    for detail in error.errors()[:10]:
        if detail["type"] == "too_short" and detail["input"]:
            continue  # caused by errors in its items, which are reported separately
        location = " > ".join(
            f"#{part + 1}" if isinstance(part, int) else part for part in detail["loc"]
        )
        message = TYPE_ERROR_MESSAGES.get(
            detail["type"], detail["msg"].removeprefix("Value error, ")
        )
        if detail["type"] not in {"value_error", "missing"}:
            message += f" (got {str(detail['input'])[:60]})"
        lines.append(f"{location}: {message}" if location else message)
    return "\n".join(lines)


Name = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(normalize_name)]
Count = Annotated[int, Field(ge=0, le=9999)]
Positive = Annotated[int, Field(ge=1, le=9999)]
Bonus = Annotated[int, Field(ge=-999, le=999)]


class Model(BaseModel):
    """An immutable model that rejects unknown keys."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _canonicalize_input(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        canonical = canonicalize_keys(data, cls.model_fields, "key")
        for name, value in canonical.items():
            annotation = cls.model_fields[name].annotation
            annotation = getattr(annotation, "__value__", annotation)
            if get_origin(annotation) is Literal and isinstance(value, str):
                canonical[name] = find_match(value, map(str, get_args(annotation))) or value
            elif get_origin(annotation) is dict and isinstance(value, list):
                canonical[name] = index_rows_by_id(value)
        return canonical

    def dump_set_fields(self) -> dict[str, Any]:
        """Return the explicitly set fields as JSON-compatible data."""
        return self.model_dump(mode="json", exclude_unset=True)
