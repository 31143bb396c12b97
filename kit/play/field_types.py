"""Introspection of the annotations of pydantic fields."""

from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel


def unwrap_type(annotation: Any) -> Any:
    """Return `annotation` without its type alias, its constraints and its `| None`."""
    annotation = getattr(annotation, "__value__", annotation)
    if get_origin(annotation) in {Annotated, UnionType}:
        return unwrap_type(
            next(member for member in get_args(annotation) if member is not NoneType)
        )
    return annotation


def is_model(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)
