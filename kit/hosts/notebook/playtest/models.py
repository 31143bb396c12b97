"""Introspection of pydantic models, and of the unvalidated data that a form edits."""

from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from kit.play.field_types import is_model as is_model
from kit.play.field_types import unwrap_type as unwrap_type

type Data = dict[str, Any]


def is_dict_field(model: type[BaseModel], name: str) -> bool:
    return get_origin(unwrap_type(model.model_fields[name].annotation)) is dict


def get_field_title(model: type[BaseModel], name: str) -> str:
    return model.model_fields[name].title or name.replace("_", " ").capitalize()


def relabel_error(error_line: str, model: type[BaseModel], data: Data) -> str:
    """Return `error_line` with its path written as form labels: "Party › Ash › Damage"."""
    path, separator, cause = error_line.partition(": ")
    labels: list[str] = []
    annotation: Any = model
    node: Any = data
    for key in path.split(" > ") if separator else ():
        if is_model(annotation) and key in annotation.model_fields:
            labels.append(get_field_title(annotation, key))
            annotation = unwrap_type(annotation.model_fields[key].annotation)
        else:
            labels.append(key)
            annotation = next(filter(is_model, map(unwrap_type, get_args(annotation))), None)
        if isinstance(node, list) and key[1:].isdecimal():
            node = dict(enumerate(node, 1)).get(int(key[1:]))
            labels[-1] = str(node.get("name", key)) if isinstance(node, dict) else key
        else:
            node = node.get(key) if isinstance(node, dict) else None
    cause = cause.replace("Input should", "This should").replace("Field required", "Fill this in")
    return f"{' › '.join(labels)}: {cause}" if separator else error_line


def create_default_data(model: type[BaseModel]) -> Data:
    """Return new data for `model`: 1 for a required int, the first value for a required Literal."""
    required_types = {
        name: unwrap_type(field.annotation)
        for name, field in model.model_fields.items()
        if field.is_required()
    }
    choices = {
        name: get_args(annotation)[0]
        for name, annotation in required_types.items()
        if get_origin(annotation) is Literal
    }
    return choices | {name: 1 for name, annotation in required_types.items() if annotation is int}


def ensure_container[T](data: Data, name: str, container_type: type[T]) -> T:
    """Return `data[name]`, first replacing it with an empty `container_type` if it is not one."""
    if not isinstance(data.get(name), container_type):
        data[name] = container_type()
    container: T = data[name]
    return container
