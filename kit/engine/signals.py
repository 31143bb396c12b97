"""Exceptions with which the live table interrupts rule code."""

from kit.engine.overrides import AnySystem
from kit.engine.rewind import Batch, Checkpoint


class Pause(BaseException):
    """No input is available. Not an Exception, so that `except Exception` in rules lets it pass."""


class Unwind(BaseException):
    """An override has aborted the `Table.during` scope at `depth`; -1 is the whole beat."""

    def __init__(self, depth: int) -> None:
        self.depth = depth


class Rewind(BaseException):
    """An override has rewound play to `checkpoint`, to which it may have added `new_batch`."""

    def __init__(self, checkpoint: Checkpoint, new_batch: Batch | None = None) -> None:
        self.checkpoint, self.new_batch = checkpoint, new_batch


class NondeterministicRulesError(RuntimeError):
    """Replaying the same inputs gave another result."""

    def __init__(self, system: AnySystem, difference: str) -> None:
        super().__init__(
            f"{type(system).__name__} gave another result for the same inputs. {difference} "
            "Rule code must be deterministic: take chance from table.roll or table.draw, not from "
            "`random`, and use no clock, no set order and no state on `self` or in a global."
        )
