"""Migrations of a record's JSON, each from one released format to the next."""

from collections.abc import Callable
from typing import Any

type RecordData = dict[str, Any]  # with normalized top-level keys


def migrate_format_1(data: RecordData) -> RecordData:
    """Format 1 has no journal, and its `kept` holds only the waiting steps of an amendment."""
    kept = data.get("kept")
    amendments = (
        {step: [[], runs, []] for step, runs in kept.items()} if isinstance(kept, dict) else kept
    )
    unchanged = {key: value for key, value in data.items() if key != "kept"}
    return unchanged | {"format": 2, "amendments": amendments, "journal": None, "retired_notes": []}


MIGRATIONS: dict[str, Callable[[RecordData], RecordData]] = {"1": migrate_format_1}
