"""Uploads and downloads. A page sends bytes and receives text, and never names a path."""

import logging
import re
from collections import deque
from collections.abc import Callable
from typing import Annotated, Any, Literal

from anywidget import AnyWidget
from ipywidgets import Layout
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from traitlets import Int, Unicode

from kit.hosts.channel import Channel, Update, bundle_scripts
from kit.hosts.notebook.playtest.containers import get_shared_widget

MAX_UNCONFIRMED_DOWNLOADS = 8

type FileOpener = Callable[[bytes, str], list[str] | None]  # returns any notices to display

ShortText = Annotated[str, Field(max_length=400)]


class UploadPart(BaseModel):
    """The bytes of an upload from `offset` on. `name` is only displayed.

    A `purpose` other than "file" marks a playtest from the browser's storage, and `ticket`
    identifies the row to go on saving it to.
    """

    model_config = ConfigDict(extra="forbid", strict=True)

    do: Literal["part"]
    offset: int
    size: int
    name: ShortText
    upload_id: ShortText = ""
    purpose: Literal["file", "open", "resume", "recover"] = "file"
    ticket: ShortText = ""


def make_file_name(title: str, suffix: str) -> str:
    """Return `title` as a lowercase, hyphenated file name that ends with `suffix`.

    >>> make_file_name("../Friday’s fight", ".json")
    'friday-s-fight.json'
    """
    return (re.sub(r"[\s!-/:-@\[-`{-~’]+", "-", title.lower()).strip("-") or "playtest") + suffix


class Upload(AnyWidget):
    """A button that calls `open_file` with a file's bytes and name, and shows what it raises."""

    _esm = bundle_scripts("files", "upload")
    label = Unicode().tag(sync=True)
    max_bytes = Int().tag(sync=True)

    def __init__(self, open_file: FileOpener, **traits: Any) -> None:
        self.open_file, self.received = open_file, bytearray()
        self._channel = Channel(self._handle_request, self._build_snapshot)
        self._downloads: deque[Update] = deque(maxlen=MAX_UNCONFIRMED_DOWNLOADS)
        self._outcome: Update | None = None  # of the latest upload
        super().__init__(layout=get_shared_widget(Layout), **traits)
        self.on_msg(self._receive_message)

    def send_download(self, name: str, text: str, *, is_complete: bool = False) -> None:
        """Send `text` as the file `name`. `is_complete` means that it holds the whole playtest."""
        version = self._channel.version + 1
        self._downloads.append(
            {"version": version, "name": name, "text": text, "whole": is_complete}
        )
        self._send_update({"downloads": [self._downloads[-1]]})

    def _send_update(self, update: Update) -> None:
        self.send(self._channel.wrap_delta(update))

    def _receive_message(self, _widget: object, content: object, buffers: list[bytes]) -> None:
        if reply := self._channel.receive_message(content, buffers):
            self.send(reply)
        self._discard_confirmed(self._channel.confirmed_version)

    def _discard_confirmed(self, version: int) -> None:
        """Release what was kept only for a snapshot, now that a page has applied `version`."""
        while self._downloads and self._downloads[0]["version"] <= version:
            self._downloads.popleft()

    def _build_snapshot(self) -> Update:
        return {"downloads": list(self._downloads), "outcome": self._outcome}

    def _handle_request(self, content: object, buffers: list[bytes]) -> Update:
        try:
            part = UploadPart.model_validate(content)
        except ValidationError:
            return {}
        if (file_content := self._append_part(part, b"".join(buffers))) is None:
            return {}
        try:
            result = {"report": self._open_upload(file_content, part)}
        except Exception as error:
            if not isinstance(error, ValueError):
                logging.getLogger("kit").exception("Opening an upload failed")
            result = {"error": ["Nothing was opened.", *str(error).splitlines()]}
        self._outcome = {"upload_id": part.upload_id} | result
        return {"outcome": self._outcome}

    def _append_part(self, part: UploadPart, data: bytes) -> bytes | None:
        """Return the whole file if `part` is its last."""
        if part.offset == 0:
            self.received.clear()
        is_in_range = part.offset + len(data) <= part.size <= self.max_bytes
        if part.offset != len(self.received) or not is_in_range:
            return None
        self.received += data
        if len(self.received) < part.size:
            return None
        content, self.received = bytes(self.received), bytearray()
        return content

    def _open_upload(self, content: bytes, part: UploadPart) -> list[str]:
        """Return any sentences to show about the file that was opened."""
        return self.open_file(content, part.name) or []

    def set_state(self, sync_data: object) -> None:
        """A page may send messages, never state."""
