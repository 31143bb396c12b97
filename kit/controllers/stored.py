"""What a page keeps in its browser's storage and its URL. `progress.js` is the other end."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from markupsafe import Markup
from pydantic import TypeAdapter

from kit.controllers.base import Message
from kit.views.markup import html

ENTRIES_ADAPTER = TypeAdapter(dict[str, str])


class Stored(NamedTuple):
    """The content of the "recall" message, which a page sends as it opens or its URL changes."""

    completed_keys: set[str]  # "course/lesson"
    entries: dict[str, str]  # those whose keys start with the page's `scope`
    fragment: str  # of the URL, not decoded


def parse_recall(message: Message) -> Stored:
    fields = message.fields
    entries = ENTRIES_ADAPTER.validate_json(fields.get("entries", "{}"))
    return Stored(set(fields.get("done", "").split()), entries, fields.get("link", ""))


def render_stored(
    scope: str, fragment: str, entries: Mapping[str, str], completed_keys: Iterable[str] = ()
) -> Markup:
    """Render the values for the page to store. Each key of `entries` starts with `scope`."""
    items = [t'\n<i data-key="{key}" data-entry="{value}"></i>' for key, value in entries.items()]
    return html(
        t'\n<div hidden data-key="stored" data-scope="{scope}" data-link="{fragment}" '
        t'data-done="{" ".join(sorted(completed_keys))}">{items}\n</div>\n'
    )
