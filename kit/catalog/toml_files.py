"""Parsing a user's TOML within limits, and `BadFile`, which names the file at fault."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kit.catalog.typography import describe_typographic_error
from kit.engine.model import format_validation_error

MAX_ENCOUNTER_BYTES = 1_000_000
RECORD_PREFIX_PATTERN = re.compile(rb"(\xef\xbb\xbf)?\s*[{<]")  # never valid TOML
# A key with hundreds of dots. tomllib's time and memory grow with their square.
DEEP_KEY_PATTERN = re.compile(
    r"""(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"(?:\\.|[^"\n])*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){200}""",
    re.MULTILINE,
)


class BadFile(ValueError):  # noqa: N818
    """An encounter or a record is invalid. The message gives the file, location and cause.

    >>> import kit
    >>> try:
    ...     kit.encounter("alternating/duel", party=[{"name": "Ash", "helth": 9}])
    ... except kit.BadFile as error:
    ...     print(error)
    alternating/duel: party > #1: There is no key “helth”. Did you mean “health”?
    """

    def __init__(self, message: str) -> None:  # a builtin's constructor has no signature
        super().__init__(message)


@contextmanager
def wrap_file_errors(source_name: str) -> Iterator[None]:
    """Re-raise any ValueError as a `BadFile` prefixed with `source_name`."""
    try:
        yield
    except ValueError as error:
        raise BadFile(f"{source_name}: {format_validation_error(error)}") from None


def parse_encounter_toml(content: bytes, source_name: str) -> dict[str, Any]:
    """Return the data in the TOML `content`, or raise `BadFile`."""
    if RECORD_PREFIX_PATTERN.match(content):
        raise BadFile(
            f"{source_name}: an encounter is TOML, and this is JSON or HTML. "
            "If it is a playtest, open it with kit.load, or under Open in the app."
        )
    if len(content) > MAX_ENCOUNTER_BYTES:
        raise BadFile(
            f"{source_name}: an encounter file holds at most {MAX_ENCOUNTER_BYTES:,} bytes."
        )
    text = decode_utf8(content, source_name)
    try:
        return load_toml(text)
    except RecursionError:
        raise BadFile(f"{source_name}: it is nested too deeply to be an encounter.") from None
    except ValueError as error:
        cause = describe_typographic_error(text, load_toml) or f"this is not valid TOML. {error}"
        raise BadFile(f"{source_name}: {cause}") from None


def load_toml(text: str) -> dict[str, Any]:
    """Parse `text`. Raise RecursionError if a key or a value is nested too deeply."""
    if DEEP_KEY_PATTERN.search(text):
        raise RecursionError
    return tomllib.loads(text)


def decode_utf8(content: str | bytes, source_name: str) -> str:
    try:
        return (content.encode() if isinstance(content, str) else content).decode("utf-8-sig")
    except UnicodeError as error:
        if "unexpected end" in str(error):
            raise BadFile(
                f"{source_name}: the file is cut off in the middle of a letter."
            ) from None
        raise BadFile(f"{source_name}: this is not UTF-8 text. Save it again as UTF-8.") from None
