"""The kernel's end of a widget's protocol, which tolerates lost, repeated and late messages.

Requests from a page are numbered, and each is handled once, in order. Updates to the page are
versioned deltas. A page that waits, or has missed a version, sends a probe: the reply tells it
which requests to retransmit, and can hold a snapshot. `channel.js` is the other end.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

type Update = dict[str, Any]

# The channel version of each Store's latest save, by the Store's id. Every view carries a copy, so
# that a page which shows a move knows of that move's save even if the save message was lost.
SAVE_VERSIONS: dict[str, int] = {}


class Header(BaseModel):
    """The `channel` member of a page's message: a request has `sequence`, and a probe `probe`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    client: Annotated[str, Field(max_length=40)]
    sequence: int = 0
    probe: int = 0
    version: int = 0  # the latest that the page has applied
    snapshot: bool = False


@dataclass
class Channel:
    """`handle_request(content, buffers)` returns a delta, and `build_snapshot()` the full state."""

    handle_request: Callable[[object, list[bytes]], Update]
    build_snapshot: Callable[[], Update]
    version: int = 0
    confirmed_version: int = 0  # the latest that a page has reported as applied
    sequences: dict[str, int] = field(default_factory=dict)  # the last handled, by client

    def wrap_delta(self, update: Update) -> dict[str, Any]:
        """Advance the version, and return the message that carries `update`."""
        self.version += 1
        return {"version": self.version, "base": self.version - 1, "update": update}

    def receive_message(self, content: object, buffers: list[bytes]) -> dict[str, Any] | None:
        """Return the reply to a page's message, or None if it is a duplicate or out of order."""
        if not isinstance(content, dict) or "channel" not in content:
            return self.wrap_delta(self.handle_request(content, buffers))
        try:
            header = Header.model_validate(content["channel"])
        except ValidationError:
            return None
        sequence = self.sequences.get(header.client, 0)
        if header.probe:
            reply = self._answer_probe(header)
        elif header.sequence == sequence + 1:
            sequence = self.sequences[header.client] = header.sequence
            request = {key: value for key, value in content.items() if key != "channel"}
            reply = self.wrap_delta(self.handle_request(request, buffers))
        else:
            return None
        return reply | {"client": header.client, "acknowledged": sequence}

    def _answer_probe(self, header: Header) -> dict[str, Any]:
        self.confirmed_version = max(self.confirmed_version, min(header.version, self.version))
        reply: dict[str, Any] = {"version": self.version, "probe": header.probe}
        if header.snapshot:
            reply |= {"base": None, "update": self.build_snapshot()}
        return reply


def bundle_scripts(*names: str) -> str:
    """Return one ES module: `channel.js`, then `static/<name>.js` for each of `names`."""
    directory = files(__package__) / "static"
    return "\n".join((directory / f"{name}.js").read_text("utf-8") for name in ("channel", *names))
