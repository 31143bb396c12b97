"""Validates a table against a model, and collects every error instead of raising the first."""

from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from kit.engine import Model, normalize_key, require_match
from kit.engine.model import format_validation_error


class FieldError(NamedTuple):
    key: str
    cause: str


def correct_keys(
    table: Mapping[str, Any], model_type: type[Model]
) -> tuple[dict[str, Any], list[FieldError]]:
    """Return `table` with canonical keys, and an error for each unknown or duplicate key.

    A misspelt key is replaced by the closest unused field, so that its value is checked too.
    """
    corrected, unknown_keys, errors = {}, [], []
    for key, value in table.items():
        try:
            name = require_match(key, model_type.model_fields, "key")
        except ValueError as error:
            unknown_keys.append(key)
            errors.append(FieldError(key, str(error)))
            continue
        if name in corrected:
            errors.append(FieldError(key, f"“{name}” is given twice."))
        corrected[name] = value
    for key in unknown_keys:
        for name in get_close_matches(normalize_key(key)[:100], model_type.model_fields, n=1):
            corrected.setdefault(name, table[key])
    return corrected, errors


def correct_nested_keys(
    table: Mapping[str, Any], model_type: type[Model], location: str = ""
) -> tuple[dict[str, Any], list[str]]:
    """Apply `correct_keys` to `table` and its nested models. Each cause starts with its path."""
    corrected, errors = correct_keys(table, model_type)
    causes = [f"{location}{error.cause}" for error in errors]

    def correct_item(item: Any, item_type: type[Model], item_location: str) -> Any:
        if isinstance(item, dict):
            item, item_causes = correct_nested_keys(item, item_type, item_location)
            causes.extend(item_causes)
        return item

    for key, value in corrected.items():
        annotation: Any = model_type.model_fields[key].annotation
        item_type = get_args(annotation)[0] if get_origin(annotation) is tuple else annotation
        if not (isinstance(item_type, type) and issubclass(item_type, Model)):
            continue
        if isinstance(value, list):
            corrected[key] = [
                correct_item(item, item_type, f"{location}{key} > #{number}: ")
                for number, item in enumerate(value, 1)
            ]
        else:
            corrected[key] = correct_item(value, item_type, f"{location}{key}: ")
    return corrected, causes


@cache
def get_field_adapter(model_type: type[Model], key: str) -> TypeAdapter[Any]:
    model_type.model_rebuild()
    annotation = model_type.model_fields[key].rebuild_annotation()
    return TypeAdapter(annotation, config=model_type.model_config)


def validate_fields(
    table: Mapping[str, Any], model_type: type[Model]
) -> tuple[dict[str, Any], list[FieldError]]:
    """Return the valid values of `table`, whose keys are canonical, and an error for each other.

    A list keeps its valid items.
    """
    values, errors = {}, []
    for key, value in table.items():
        adapter = get_field_adapter(model_type, key)
        try:
            values[key] = adapter.validate_python(value)
        except ValidationError as error:
            errors += [FieldError(key, cause) for cause in list_causes(error)]
            if isinstance(value, list):
                invalid_indexes = {index for item in error.errors() for index in item["loc"][:1]}
                items = [item for index, item in enumerate(value) if index not in invalid_indexes]
                with suppress(ValidationError):
                    values[key] = adapter.validate_python(items)
    return values, errors


def list_causes(error: ValueError) -> list[str]:
    return format_validation_error(error).splitlines()
