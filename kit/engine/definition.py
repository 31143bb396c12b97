"""`GameDefinition`: the rule system that an encounter uses."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class GameDefinition:
    """A playable game: a bundled system, or a user-defined `System` subclass."""

    id: str
    system_type: type[Any]  # a subclass of System
    variant_name: str | None  # the name of `system_type`, unless it is bundled
