"""Rulings: configuration fields for a game's ambiguous rules and numeric parameters."""

from typing import Any, NamedTuple, cast

from pydantic import Field

from kit.engine.model import Model
from kit.engine.rules import Rule


class Setting(NamedTuple):
    """One ruling's metadata and its value in a game."""

    name: str
    title: str
    rule: str
    value: str | int
    default: str | int
    choices: dict[str, str]  # the description of each value; empty for a number
    undecided: bool  # the game's text explicitly leaves the point open

    @property
    def text(self) -> str:
        return self.choices.get(str(self.value), str(self.value))


def define_ruling(
    rule: Rule, title: str, choices: dict[str, str], *, undecided: bool = False
) -> Any:
    """Create a field with several `choices`.

    The first is the default, and is displayed as the kit's interpretation, not the book's.
    """
    metadata: dict[str, Any] = {"rule": rule.id, "choices": choices, "undecided": undecided}
    return Field(next(iter(choices)), title=title, json_schema_extra=metadata)


def number(rule: Rule, title: str, default: int, *, least: int = 0, most: int = 99) -> Any:
    """Create an integer field for a parameter of `rule`, from `least` to `most` inclusive."""
    return Field(default, title=title, ge=least, le=most, json_schema_extra={"rule": rule.id})


class Rulings(Model):
    """A system's configuration. Create each field with `define_ruling` or `number`."""

    def list_settings(self) -> tuple[Setting, ...]:
        settings = []
        for name, field in type(self).model_fields.items():
            metadata = cast("dict[str, Any]", field.json_schema_extra or {})
            settings.append(
                Setting(
                    name,
                    field.title or name,
                    metadata.get("rule", ""),
                    getattr(self, name),
                    field.default,
                    metadata.get("choices", {}),
                    metadata.get("undecided", False),
                )
            )
        return tuple(settings)
