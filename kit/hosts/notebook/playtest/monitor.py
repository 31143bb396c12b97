"""Repairs built-in widgets in a page, since their own protocol assumes that no message is lost."""

from collections.abc import Iterator
from typing import Annotated, Literal

from anywidget import AnyWidget
from ipywidgets import Layout, Widget, __protocol_version__
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from traitlets import Unicode

from kit.hosts.channel import Channel, Update, bundle_scripts
from kit.hosts.notebook.playtest.containers import get_shared_widget

AUDITED_TRAITS = ("children", "layout", "style", "description", "value", "index", "listing")

ModelIds = Annotated[frozenset[str], Field(max_length=10_000)]


class Audit(BaseModel):
    """A request for the manifest, with the faults that the page found by the previous one."""

    model_config = ConfigDict(extra="forbid")

    do: Literal["audit"]
    missing: ModelIds
    stale: ModelIds


class Monitor(AnyWidget):
    """An invisible widget with which a page compares its models under `root` with the kernel's."""

    _esm = bundle_scripts("monitor")
    root_id = Unicode().tag(sync=True)

    def __init__(self, root: Widget) -> None:
        self.root = root
        self._channel = Channel(self._handle_request, self._build_manifest)
        super().__init__(
            root_id=root.model_id, layout=get_shared_widget(Layout), _dom_classes=["tk-monitor"]
        )
        self.on_msg(self._receive_message)

    def _receive_message(self, _widget: object, content: object, buffers: list[bytes]) -> None:
        if reply := self._channel.receive_message(content, buffers):
            self.send(reply)

    def _handle_request(self, content: object, _buffers: list[bytes]) -> Update:
        try:
            audit = Audit.model_validate(content)
        except ValidationError:
            return {}
        for widget in self._list_widgets():
            if widget.model_id in audit.missing:
                data = {"state": widget.get_state(), "buffer_paths": []}
                widget.comm.open(data, {"version": __protocol_version__})
            elif widget.model_id in audit.stale:
                widget.send_state(list_audited_traits(widget))
        return self._build_manifest()

    def _build_manifest(self) -> Update:
        return {
            "manifest": [
                (widget.model_id, widget.get_state(list_audited_traits(widget)))
                for widget in self._list_widgets()
            ]
        }

    def _list_widgets(self) -> list[Widget]:
        return list(dict.fromkeys(iter_widgets(self.root)))

    def set_state(self, sync_data: object) -> None:
        """A page may send messages, never state."""


def list_audited_traits(widget: Widget) -> list[str]:
    return [name for name in AUDITED_TRAITS if name in widget.keys]


def iter_widgets(widget: Widget) -> Iterator[Widget]:
    """Yield the open widgets that `widget` refers to, recursively, and then `widget`."""
    for name in ("layout", "style", "children"):
        value = getattr(widget, name, ())
        for child in value if isinstance(value, tuple) else [value]:
            yield from iter_widgets(child)
    if widget.comm:
        yield widget
