"""Widgets next to each other."""

from typing import Any

from ipywidgets import GridBox, Widget
from markupsafe import Markup

from kit.hosts.notebook.static_fallback import add_static_fallback
from kit.hosts.notebook.widget import ControllerWidget
from kit.views.markup import frame, html, styled


@add_static_fallback
class SideBySide(GridBox):  # type: ignore[misc]
    """Widgets in columns that stack on a phone. Unlike a stock box, it shows without a kernel too.

    >>> import kit
    >>> game = kit.Game("alternating/duel")
    >>> SideBySide(kit.Meters(game, "Ash"), kit.Meters(game, "Birch"))
    Ash (acting): Health 20/20
    <BLANKLINE>
    Birch: Health 20/20
    """

    def __init__(self, *widgets: Widget) -> None:
        columns = "repeat(auto-fit, minmax(min(330px, 100%), 1fr))"
        layout = {"grid_template_columns": columns, "grid_gap": "10px", "width": "100%"}
        super().__init__(widgets, layout=layout | {"margin": "0"})

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.children))

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        child_html: list[Markup] = [
            frame(child.controller.render_html(live=False))
            for child in self.children
            if isinstance(child, ControllerWidget)
        ]
        static_html = styled(frame(html(t'<div class="tk-spread">{child_html}</div>')))
        bundle: dict[str, Any] = super()._repr_mimebundle_(**kwargs)
        return bundle | {"text/plain": repr(self), "text/html": str(static_html)}
