"""Parse the text of a cell as the type of a field."""

import re
import tomllib
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from kit.engine.content.models import OUTCOME_KINDS, Outcome
from kit.engine.model import find_match, normalize_key, require_match
from kit.play.field_types import is_model, unwrap_type

MAX_CELL_LENGTH = 10_000
BOOLEANS = dict.fromkeys(["yes", "true", "y", "x", "✓", "✔", "1"], True) | dict.fromkeys(
    ["no", "false", "n", "0"], False
)
MINUS_TABLE = str.maketrans(dict.fromkeys("−–‐‑", "-"))
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
INTEGER_PATTERN = re.compile(r"([+-]?\d{1,15})(?:[.,]0{1,2})?")
TOTAL_PATTERN = re.compile(r"(?:(?:grand |sub-?)?totals?|sum|average|avg|mean):?", re.IGNORECASE)
# Text that a spreadsheet program or this reader would interpret, unless an apostrophe precedes it.
SPECIAL_TEXT_PATTERN = re.compile(
    rf"'*(?:[=+\-@＝＋－＠#–—].*|[\d$€£(.][\d\W]*(?:e[+-]?\d+|[ap]m?)?|(?:\d+\W*)?{MONTH}[a-z]*\W*\d.*"
    rf"|\d+\W*{MONTH}[a-z]*|true|false|name|id|{TOTAL_PATTERN.pattern})",
    re.IGNORECASE | re.DOTALL,
)
# The cause of the error for a cell that matches each pattern, whatever its field.
INVALID_TEXT_CAUSES = {
    r"#[A-Z/0_]+[!?]|#N/A|#{3,}|Err:\d+": "is a spreadsheet error. Correct the formula.",
    r"=.+": "is a formula with no value. Type its result.",
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{2,4}}(?:[ T][\d:]+)?|\d\d?-{MONTH}(?:-\d+)?|{MONTH}-\d\d"
    r"|\d\d?:\d\d:\d\d": "is a date or a time, which a spreadsheet program makes of entries such "
    "as 1-6. Format the column as text, and type the value again.",
}
PAIR_PATTERNS = (
    r"(?P<key>[^:=]+?) ?[:=] ?(?P<value>.+)",
    r"(?P<value>[+-]?\d+) (?P<key>\D.*)",
    r"(?P<key>\D+?) ?[x×]?(?<![^\W\dx])(?P<value>[+-]?\d+)",
    r"(?P<key>\S+) (?P<value>.+)",
)
# Each pattern separates a qualifier from its outcome, in this order.
OUTCOME_SHORTHANDS = {
    r"(?:^| )(?:only[ _])?if ": ", only_if ",
    r" to (self|target|attacker)\b": r", to \1",
    r"^(effect\b[^,]+?) (?:stacks |[x×] ?(?=\d))": r"\1, stacks ",
    r"^(meter\b[^,]+?) (?:change |\+ ?|(?=[-\d]))": r"\1, change ",
}


def unescape_text(text: str) -> str:
    """Return `text` without the apostrophe that marks it as literal text, if it has one."""
    return text[1:] if text.startswith("'") and SPECIAL_TEXT_PATTERN.fullmatch(text) else text


def infer_value(text: str) -> Any:
    """Return `text` as an int or a bool if it is one, for a column whose type is not yet known."""
    if match := INTEGER_PATTERN.fullmatch(text.translate(MINUS_TABLE)):
        return int(match[1])
    return BOOLEANS.get(text.lower(), text) if len(text) > 1 else text


def parse_cell(text: str, annotation: Any) -> Any:
    """Return `text` as input for a field of type `annotation`. Raise ValueError with the cause."""
    if len(text) > MAX_CELL_LENGTH:
        raise ValueError(f"A cell holds at most {MAX_CELL_LENGTH:,} characters.")
    for pattern, cause in INVALID_TEXT_CAUSES.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            raise ValueError(f"“{text[:60]}” {cause}")
    return parse_value(unescape_text(text), annotation)


def parse_value(text: str, annotation: Any) -> Any:
    field_type = unwrap_type(annotation)
    origin, arguments = get_origin(field_type), get_args(field_type)
    if field_type is str:
        return text
    if field_type is bool:
        if (key := str(infer_value(text)).lower()) not in BOOLEANS:
            raise ValueError(f"“{text[:60]}” should be yes or no.")
        return BOOLEANS[key]
    if origin is Literal:
        choices = {str(choice): choice for choice in arguments}
        return choices.get(find_match(text, choices) or "", text)
    if origin not in {tuple, list, dict} and not is_model(field_type):
        return parse_number(text, field_type)
    if text.startswith(("[", "{")):
        return parse_inline_toml(text)
    if is_model(field_type):
        return parse_model(text, field_type)
    if origin is dict:
        return parse_mapping(text, arguments[1])
    if arguments[0] is Outcome:
        return [parse_model(outcome, Outcome) for outcome in split_outcomes(text)]
    separators = ";\n" if is_model(unwrap_type(arguments[0])) else ",;\n"
    return [parse_value(item, arguments[0]) for item in split_items(text, separators)]


def split_outcomes(text: str) -> list[str]:
    """Return each outcome in `text` as comma-separated keys and values.

    >>> split_outcomes("meter Mana -1 to self, 2d6 damage if might > 2")
    ['meter Mana, change -1, to self', '2d6 damage, only_if might > 2']
    """
    outcomes: list[str] = []
    for item in split_items(text.translate(MINUS_TABLE)):
        for pattern, replacement in OUTCOME_SHORTHANDS.items():
            item = re.sub(pattern, replacement, item, count=1, flags=re.IGNORECASE)
        for part in split_items(item):
            if outcomes and split_field_name(part, Outcome)[0] not in OUTCOME_KINDS:
                outcomes[-1] += f", {part}"
            else:
                outcomes.append(part)
    return outcomes


def parse_number(text: str, field_type: Any) -> int | str:
    """Return an int, or the text of a decimal, dice or an expression for its model to validate."""
    text = text.translate(MINUS_TABLE)
    if match := INTEGER_PATTERN.fullmatch(text):
        return int(match[1])
    if re.fullmatch(r"[+-]?\d(?:\.\d+)?[eE]\+\d\d?", text) and float(text).is_integer():
        return int(float(text))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", text):
        raise ValueError(f"“{text}” is ambiguous. Write it with no thousands separator.")
    if re.fullmatch(r"[+-]?\d*[.,]\d+", text):
        if field_type is not float:
            raise ValueError(f"“{text[:60]}” is not a whole number.")
        return text.replace(",", ".")
    if re.fullmatch(r"\d+ ?[-/] ?\d+", text):
        raise ValueError(f"“{text[:60]}” is a range or a fraction. Write a number, or dice.")
    return text


def parse_inline_toml(text: str) -> Any:
    try:
        [value] = tomllib.loads(f"value = {text}").values()
    except ValueError, RecursionError:
        raise ValueError(f"“{text[:60]}” is not a valid TOML array or inline table.") from None
    return value


def split_items(text: str, separators: str = ",;\n") -> list[str]:
    """Split `text` at each of `separators` that is outside brackets. "none" has no items."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character in separators and depth <= 0:
            items.append("")
        else:
            items[-1] += character
    return [] if text.lower() == "none" else [" ".join(i.split()) for i in items if i.strip()]


def parse_mapping(text: str, value_type: Any) -> dict[str, Any]:
    """Parse entries such as "Actions 2", "2 Actions" or "Actions: 2". A key alone has value 1."""
    mapping: dict[str, Any] = {}
    for item in split_items(text.translate(MINUS_TABLE)):
        if INTEGER_PATTERN.fullmatch(item):
            raise ValueError(f"“{item}” needs a name beside it, as in “Actions {item}”.")
        match = next(filter(None, (re.fullmatch(p, item) for p in PAIR_PATTERNS)), None)
        key, value = (match["key"], match["value"]) if match else (item, "1")
        add_entry(mapping, key, parse_value(value, value_type))
    return mapping


def parse_model(text: str, model: type[BaseModel]) -> dict[str, Any]:
    """Parse entries such as "damage 3, ranged": a field of `model`, then its value."""
    data: dict[str, Any] = {}
    for item in split_items(text):
        name, value = split_field_name(item, model)
        annotation = model.model_fields[name].annotation
        if not value and unwrap_type(annotation) is not bool:
            raise ValueError(f"“{item}” needs a value after it.")
        add_entry(data, name, parse_value(value or "yes", annotation))
    return data


def split_field_name(item: str, model: type[BaseModel]) -> tuple[str, str]:
    """Return the field of `model` that `item` starts or ends with, and the rest of `item`."""
    names = {normalize_key(name): name for name in model.model_fields}
    words = item.split()
    if (match := re.fullmatch(r"(.+?) ?[:=] ?(.*)", item)) and normalize_key(match[1]) in names:
        return names[normalize_key(match[1])], match[2]
    for count in range(min(len(words), 4), 0, -1):
        if name := names.get(normalize_key(" ".join(words[:count]))):
            return name, " ".join(words[count:])
    name = names.get(normalize_key(words[-1])) or require_match(words[0], model.model_fields, "key")
    return name, " ".join(words[:-1])


def add_entry(data: dict[str, Any], key: str, value: Any) -> None:
    if key in data:
        raise ValueError(f"“{key}” is given twice.")
    data[key] = value
