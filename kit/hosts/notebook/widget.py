"""The widget that hosts a controller: HTML goes to the page, and messages come back."""

from typing import Any

from anywidget import AnyWidget
from traitlets import Dict

from kit.controllers.base import Controller
from kit.hosts.channel import SAVE_VERSIONS, Channel, Update, bundle_scripts
from kit.hosts.notebook.static_fallback import add_static_fallback
from kit.views.markup import frame, load_stylesheet, styled


@add_static_fallback
class ControllerWidget[C: Controller](AnyWidget):
    """Displays `controller`, and passes it the messages of every page that shows the widget."""

    _esm = bundle_scripts(
        "connection", "morph", "board", "panels", "playback", "progress", "client"
    )
    _css = load_stylesheet()
    view = Dict().tag(sync=True)

    def __init__(self, controller: C, **traits: Any) -> None:
        self.controller = controller
        self._channel = Channel(self._handle_request, lambda: self.view)
        super().__init__(
            view=self._render_view(0), **{"layout": {"width": "100%", "margin": "0"}} | traits
        )
        self.on_msg(self._receive_message)
        controller.attach_host(self)

    def __repr__(self) -> str:
        return repr(self.controller)

    def refresh_view(self) -> None:
        view = self._render_view(self._channel.version + 1)
        if any(view[key] != self.view[key] for key in ("lines", "revision")):
            self.view = view
            self._channel.version += 1

    def send_progress(self) -> None:
        self.send(self._channel.wrap_delta(self._update_view()))

    def _render_view(self, version: int) -> Update:
        return {
            "lines": str(frame(self.controller.render_html(live=True))).split("\n"),
            "revision": self.controller.revision,
            "version": version,
            "saves": dict(SAVE_VERSIONS),
        }

    def _receive_message(self, _widget: object, content: object, buffers: list[bytes]) -> None:
        if reply := self._channel.receive_message(content, buffers):
            self.send(reply)

    def _handle_request(self, content: object, _buffers: list[bytes]) -> Update:
        self.controller.handle_message(content)
        return self._update_view()

    def _update_view(self) -> Update:
        """Return the next view as a delta, and keep the trait current for any page that joins."""
        indexes = {line: index for index, line in enumerate(self.view["lines"])}
        self.view.update(self._render_view(self._channel.version + 1))
        return self.view | {"lines": [indexes.get(line, line) for line in self.view["lines"]]}

    def set_state(self, sync_data: object) -> None:
        """Ignore `sync_data`: a page may send messages, never state."""

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]] | None:
        bundle: tuple[dict[str, Any], dict[str, Any]] | None = super()._repr_mimebundle_(**kwargs)
        if bundle:
            bundle[0]["text/html"] = str(styled(frame(self.controller.render_html(live=False))))
        return bundle

    def close(self) -> None:
        if hasattr(self, "controller"):  # __del__ also calls this after a failed constructor
            self.controller.detach_host()
        super().close()
