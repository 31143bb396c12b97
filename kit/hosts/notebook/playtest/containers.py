"""Helpers for built-in ipywidgets. Each is created when displayed, and closed when hidden."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from ipywidgets import Box, Button, Layout, Widget
from markupsafe import Markup

from kit.controllers.basic import HtmlController
from kit.hosts.notebook.widget import ControllerWidget
from kit.views.forms import render_panel
from kit.views.markup import frame, styled


@cache
def get_shared_widget(widget_type: type[Widget]) -> Widget:
    """Return the single instance of a layout or style type, each of which is itself a widget."""
    return widget_type()


def create_widget(widget_type: type[Widget], css_classes: str = "", **traits: Any) -> Any:
    """Return a `widget_type` with the shared layout and style. The stylesheet formats it."""
    if hasattr(widget_type, "style"):
        traits["style"] = get_shared_widget(widget_type.style.klass)
    return widget_type(layout=get_shared_widget(Layout), _dom_classes=css_classes.split(), **traits)


def create_box(css_classes: str, *children: Widget) -> Any:
    return create_widget(Box, f"tk-stack {css_classes}", children=children)


def create_button(label: str, on_click: Callable[[], object], css_classes: str = "") -> Any:
    button = create_widget(Button, f"tk-button {css_classes}", description=label)
    button.on_click(lambda _: on_click())
    return button


def create_text_panel(title: str, text: str) -> Widget:
    return ControllerWidget(HtmlController(render_panel(title, text, "")))


def close_recursively(widget: Widget) -> None:
    """Close `widget` and its descendants, which unsubscribes them from their game."""
    for child in getattr(widget, "children", ()):
        close_recursively(child)
    widget.close()
    if widget.layout is not get_shared_widget(Layout):
        widget.layout.close()


def replace_children(
    container: Box, children: Iterable[Widget], keep: Widget | None = None
) -> None:
    """Set the children of `container`, and close each removed child other than `keep`."""
    old_children, container.children = container.children, tuple(children)
    for child in old_children:
        if child not in container.children and child is not keep:
            close_recursively(child)


class Stack(Box):  # type: ignore[misc]
    """A vertical container with a static HTML representation for pages without a kernel."""

    def __init__(self, *children: Widget) -> None:
        css_classes = ["tk", "tk-stack", "tex2jax_ignore", "mathjax_ignore"]
        super().__init__(children, layout=get_shared_widget(Layout), _dom_classes=css_classes)

    def render_static_html(self) -> Markup:
        raise NotImplementedError

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        bundle: dict[str, Any] = super()._repr_mimebundle_(**kwargs)
        return bundle | {
            "text/plain": repr(self),
            "text/html": str(styled(frame(self.render_static_html()))),
        }


class Collapsible(Box):  # type: ignore[misc]
    """A section under a toggle button. Its child widgets exist only while it is expanded."""

    def __init__(
        self,
        get_title: Callable[[], str],
        build_children: Callable[[], Iterable[Widget]],
        *,
        expanded: bool = False,
    ) -> None:
        self.get_title, self.build_children, self.expanded = get_title, build_children, False
        self.heading = create_button(f"▸ {get_title()}", self.toggle_expanded, "tk-heading")
        css_classes = ["tk-stack", "tk-fold"]
        super().__init__([self.heading], layout=get_shared_widget(Layout), _dom_classes=css_classes)
        if expanded:
            self.toggle_expanded()

    def toggle_expanded(self) -> None:
        self.expanded = not self.expanded
        self.rebuild_children()

    def rebuild_children(self) -> None:
        replace_children(
            self,
            [self.heading, create_box("tk-fields", *self.build_children())]
            if self.expanded
            else [self.heading],
        )
        self.update_heading()

    def update_heading(self) -> None:
        self.heading.description = f"{'▾' if self.expanded else '▸'} {self.get_title()}"


def update_headings(widget: Widget) -> None:
    """Update the heading of every `Collapsible` in the tree under `widget`."""
    if isinstance(widget, Collapsible):
        widget.update_heading()
    for child in getattr(widget, "children", ()):
        update_headings(child)
