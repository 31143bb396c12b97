"""The base class of controllers, and the interface between a controller and its host."""

import logging
from collections.abc import Callable, Sequence
from typing import Annotated, Protocol

from markupsafe import Markup
from pydantic import BaseModel, ConfigDict, Field, ValidationError

Text = Annotated[str, Field(max_length=10_000)]
LongText = Annotated[str, Field(max_length=500_000)]  # a course's stored progress fits


class Message(BaseModel):
    """What a click sends. `revision` is that of the view clicked, or None if it does not matter."""

    model_config = ConfigDict(extra="forbid", strict=True)

    do: Annotated[str, Field(pattern=r"^[a-z_]{1,40}$")]
    value: Text = ""
    fields: Annotated[dict[Text, LongText], Field(max_length=50)] = {}
    revision: int | None


class Host(Protocol):
    """Displays one controller. It renders the controller again after each message."""

    def refresh_view(self) -> None:
        """Render the controller after a change that no message to it caused."""

    def send_progress(self) -> None:
        """Render the controller while it is still handling a message."""


class Controller:
    """A subclass has `render_html`, and a `do_x` handler for each `data-do="x"` in its HTML.

    A message for which it has no handler goes to the first of `children` that has one.
    """

    revision_independent_actions: frozenset[str] = frozenset()  # accepted from an outdated view
    children: Sequence[Controller] = ()
    host: Host | None = None
    error: Exception | None = None  # raised by the handler of the latest message
    _is_handling_message = False

    @property
    def revision(self) -> int:
        """Increases whenever a click on an earlier view would no longer mean the same."""
        return 0

    def render_html(self, *, live: bool) -> Markup:
        """Return the HTML. `live` is False for a static copy, whose controls do nothing."""
        raise NotImplementedError

    def attach_host(self, host: Host) -> None:
        self.host = host

    def detach_host(self) -> None:
        self.host = None

    def refresh_view(self) -> None:
        """Tell the host that the state changed. During a message, the reply does that."""
        if not self._is_handling_message:
            self.error = None
            if self.host:
                self.host.refresh_view()

    def find_handler(self, action: str) -> Callable[[Message], None] | None:
        handler: Callable[[Message], None] | None = getattr(self, f"do_{action}", None)
        child_handlers = (child.find_handler(action) for child in self.children)
        return handler or next(filter(None, child_handlers), None)

    def handle_message(self, content: object) -> None:
        """Run the handler for `content`. A malformed or outdated message changes nothing."""
        self.error = None
        try:
            message = Message.model_validate(content)
        except ValidationError:
            return
        if message.revision == self.revision or message.do in self.revision_independent_actions:
            self._is_handling_message = True
            try:
                self.run_handler(message)
            finally:
                self._is_handling_message = False

    def run_handler(self, message: Message) -> None:
        """Call the handler of a valid `message`, and store any exception in `error`."""
        try:
            if handler := self.find_handler(message.do):
                handler(message)
        except Exception as error:
            self.error = error
            if not isinstance(error, ValueError):
                logging.getLogger("kit").exception("Handling action %r failed", message.do)
