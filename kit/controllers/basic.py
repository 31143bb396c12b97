"""Two small controllers that know no game."""

from collections.abc import Callable

from markupsafe import Markup

from kit.controllers.base import Controller, Message
from kit.views.forms import render_error_notice
from kit.views.markup import EMPTY_MARKUP, html


class HtmlController(Controller):
    """Displays `content`, which its owner can replace."""

    def __init__(self, content: Markup = EMPTY_MARKUP) -> None:
        self.content = content

    def render_html(self, *, live: bool) -> Markup:
        return self.content

    def set_content(self, content: Markup) -> None:
        self.content = content
        self.refresh_view()


class TabsController(Controller):
    """A row of buttons, of which at most one is selected. A click calls `on_click(name)`."""

    revision_independent_actions = frozenset({"pick"})

    def __init__(self, names: list[str], on_click: Callable[[str], object], css_class: str) -> None:
        self.names, self.on_click, self.css_class = names, on_click, css_class
        self.selected_name = ""

    def render_html(self, *, live: bool) -> Markup:
        buttons = [
            t'<button class="tk-button" data-do="pick" data-key="{name}" data-value="{name}" '
            t'aria-pressed="{"true" if name == self.selected_name else "false"}">{name}</button>'
            for name in self.names
        ]
        return html(
            t'<div class="tk-tabs {self.css_class}">{buttons}</div>'
            t"{render_error_notice(self.error)}"
        )

    def select_tab(self, name: str) -> None:
        self.selected_name = name
        self.refresh_view()

    def do_pick(self, message: Message) -> None:
        if message.value in self.names:
            self.on_click(message.value)
