"""The board layout, composed of the other views."""

from collections.abc import Collection

from markupsafe import Markup

from kit.access.player_view import PlayerView
from kit.engine.position import Position
from kit.views.characters import render_character_panels, render_zones
from kit.views.markup import html, join_flags
from kit.views.order import render_turn_order

MAX_UNCROWDED_PANELS = 4  # with more, a narrow board names the zones only on the panels
MAX_SIDE_DIFFERENCE = 2  # with more, the sides share both columns


def render_title_bar(title: str, label: object, back_button: object = None) -> Markup:
    return html(
        t'\n<div class="tk-title" data-key="title">{back_button}<h2>{title}</h2>{label}</div>\n'
    )


def render_brief(content: object, *, is_optional: bool = False) -> Markup:
    """Render the text under the title. A narrow board omits it if `is_optional`."""
    return html(
        t'\n<div class="tk-brief {join_flags(optional=is_optional)}" data-key="brief">'
        t"{content}</div>\n"
    )


def get_table_classes(position: Position) -> str:
    """Return the CSS classes that arrange all of the panels by side."""
    count = len(position.panels)
    foe_count = [panel.side for panel in position.panels].count("foes")
    return join_flags(
        sided=True,
        duel=count == 2,
        crowded=count > MAX_UNCROWDED_PANELS,
        uneven=abs(count - 2 * foe_count) > MAX_SIDE_DIFFERENCE,
    )


def render_character_area(
    view: PlayerView, name_filter: Collection[str] = (), *, is_expandable: bool = False
) -> Markup:
    """Render the zones and all character panels, or only the panels in `name_filter`."""
    position = view.position
    watched = *view.watched, view.decision.who if view.decision else None
    panels = render_character_panels(
        position, view.previous_position, name_filter, watched, is_expandable=is_expandable
    )
    flags = "" if name_filter else get_table_classes(position)
    return html(
        t'\n<div class="tk-table {flags}" data-key=" table" role="group" aria-label="Characters" '
        t'tabindex="0">{not name_filter and render_zones(position)}{panels}</div>\n'
    )


def render_board(
    view: PlayerView, header: Markup, controls: Markup, log: Markup, key: str = "board"
) -> Markup:
    """Render the whole board on one screen. A change of `key` means another fight.

    `controls` come first in the document, so that the Tab key reaches them before the log.
    """
    table = render_character_area(view, is_expandable=view.is_live)
    return html(
        t'<div class="tk-board {join_flags(live=view.is_live)}" data-key="{key}">'
        t'{header}{render_turn_order(view.position)}<div class="tk-columns" data-key="columns">'
        t'<div class="tk-column">{controls}</div><div class="tk-column tk-scene">{table}{log}</div>'
        t"</div></div>"
    )


def render_page(key: str, content: object) -> Markup:
    """Render a page that is not a fight, in the board's frame. It is scrolled to when new."""
    return html(
        t'<div class="tk-board" data-key="{key}" data-arrive="top" tabindex="-1">{content}</div>'
    )
