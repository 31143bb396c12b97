"""The schema of a record file, and a parser that runs no rule code. See docs/formats.md."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from pydantic_core import from_json

from kit.engine import Face, Model, Name, Side, normalize_key
from kit.engine.inputs import InputOrigin, Key
from kit.engine.overrides import AnyOverride
from kit.engine.rules import Origin
from kit.engine.rulings import Setting
from kit.play.encounters import BadFile, decode_utf8, get_format_version, wrap_file_errors
from kit.play.input_settings import DiceMode
from kit.play.journal import Call
from kit.play.migrations import MIGRATIONS
from kit.play.notes import MAX_NOTES, NoteFields
from kit.play.runner import AskMode
from kit.play.steps import MAX_STEPS, AmendmentRanges

FORMAT = 2
MAX_RECORD_BYTES = 100_000_000
RECORD_SCRIPT_TAG = '<script type="application/json" id="turnkit-record">'

Index = Annotated[int, Field(ge=0)]
NormalizedSide = Annotated[Side, BeforeValidator(normalize_key)]


class SystemEntry(Model):
    id: str
    title: str
    about: str
    credit: str
    variant: str | None  # the name of a subclass. It is never imported.


class RuleEntry(Model):
    id: str
    title: str
    text: str
    origin: Origin


class StepEntry(Model):
    parent: Index | None = None
    key: Key | None = None
    value: str | tuple[int, ...] | None = None
    override: AnyOverride | None = None
    by: InputOrigin = "player"
    conceals_reactions: bool = False
    paused: bool = False
    copies: list[Index] = []
    # The text, the rule's id, the change to the position, and any side's secret text.
    events: list[tuple[str, str, Any] | tuple[str, str, Any, tuple[NormalizedSide, str]]] = Field(
        min_length=1
    )


class NoteEntry(NoteFields):
    id: Index
    step: Index | None
    event: Index | None  # an index into the step's events


class JournalEntry(Model):
    settings: str
    opening_cell: str
    calls: list[Call]


class Record(Model):
    turnkit: Literal["playtest"]
    format: int
    system: SystemEntry
    encounter: dict[str, Any]
    settings: list[Setting]
    seed: int
    fight: int
    ask: AskMode
    rules: list[RuleEntry]
    cards: list[Face]
    notes: list[NoteEntry]
    retired_notes: list[str]
    branches: list[Name]
    amendments: dict[Index, AmendmentRanges]
    journal: JournalEntry | None
    steps: list[StepEntry] = Field(min_length=1)
    dice: DiceMode
    bots: dict[NormalizedSide, str]
    head: Index
    branch: Index
    redo: list[Index]


def parse_record(content: str | bytes, source_name: str) -> Record:
    """Return the record in the `content` of a playtest file or a report, or raise `BadFile`."""
    if len(content) > MAX_RECORD_BYTES:
        raise BadFile(f"{source_name}: a playtest file holds at most {MAX_RECORD_BYTES:,} bytes.")
    text = decode_utf8(content, source_name).strip()
    if not text:
        raise BadFile(f"{source_name}: the file is empty.")
    if text.startswith("<"):
        if RECORD_SCRIPT_TAG not in text:
            raise BadFile(
                f"{source_name}: this page holds no Turnkit playtest, or is cut off before it."
            )
        text = text.partition(RECORD_SCRIPT_TAG)[2].partition("</script>")[0].strip()
    elif not text.startswith("{"):
        raise BadFile(
            f"{source_name}: this is not a Turnkit playtest, which is JSON, nor its report."
            + " An encounter is opened with kit.Game." * source_name.lower().endswith(".toml")
        )
    try:
        data = from_json(text.encode(), allow_inf_nan=False)
    except ValueError as error:
        cause = "the file is cut off" if "EOF" in str(error) else "this is not valid JSON"
        raise BadFile(f"{source_name}: {cause} ({error}).") from None
    normalized_data = (
        {normalize_key(key): value for key, value in data.items()} if isinstance(data, dict) else {}
    )
    if normalize_key(normalized_data.get("turnkit")) != "playtest":
        raise BadFile(f"{source_name}: this is JSON, but not a Turnkit playtest.")
    while migrate := MIGRATIONS.get(get_format_version(normalized_data)):
        data = normalized_data = migrate(normalized_data)
    if (version := get_format_version(normalized_data)) != str(FORMAT):
        raise BadFile(
            f"{source_name}: it has format {version}, and this Turnkit reads formats 1 to "
            f"{FORMAT}. If a newer Turnkit saved it, upgrade to open it."
        )
    for key, max_count in ("steps", MAX_STEPS), ("notes", MAX_NOTES):
        if isinstance(normalized_data.get(key), list) and len(normalized_data[key]) > max_count:
            raise BadFile(f"{source_name}: a playtest holds at most {max_count:,} {key}.")
    with wrap_file_errors(source_name):
        return Record.model_validate(data)
