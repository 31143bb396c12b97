"""`GameEntry`: one game of the catalog, with its rules class and its files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from kit.engine import System

type SystemType = type[System[Any, Any]]
type Origin = Literal["system", "sample", "registered"]


@dataclass(frozen=True, slots=True)
class GameEntry:
    id: str
    origin: Origin
    load_system_type: Callable[[], SystemType]  # deferred, since importing a system is slow
    directory: Path | None = None
    metadata: dict[str, str] = field(default_factory=dict)  # overrides title, about and credit
    inherited_keys: dict[str, Any] = field(default_factory=dict)  # encounter keys in game.toml

    @property
    def system_type(self) -> SystemType:
        """The game's own rules class, or that of its base system if it is data only."""
        return self.load_system_type()

    @property
    def title(self) -> str:
        return self.metadata.get("title") or self.system_type.title

    @property
    def about(self) -> str:
        return self.metadata["about"] if self.metadata else self.system_type.about

    @property
    def course_file(self) -> Path | None:
        path = self.directory and self.directory / "course.toml"
        return path if path and path.is_file() else None

    def list_scenario_files(self) -> dict[str, Path]:
        """Return the scenarios by name, such as "clash/ambush", without hidden and lock files."""
        paths = (
            self.directory.glob("scenarios/[!.~]*.toml", case_sensitive=False)
            if self.directory
            else []
        )
        return {f"{self.id}/{path.stem}": path for path in sorted(paths)}
