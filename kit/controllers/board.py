"""The board, and those of its parts that only display the game."""

from collections.abc import Sequence

from markupsafe import Markup

from kit.access.player_view import DEFAULT_EVENT_LIMIT, PlayerView
from kit.controllers.base import Message
from kit.controllers.controls import ControlsController
from kit.controllers.game import GameClient, GameController
from kit.engine import require_match
from kit.views import board, log, order, text
from kit.views.markup import EMPTY_MARKUP, html


class TurnOrderController(GameController):
    def render_html(self, *, live: bool) -> Markup:
        return order.render_turn_order(self.client.build_view().position)

    def __repr__(self) -> str:
        return text.format_turn_order(self.client.build_view().position)


class MetersController(GameController):
    """Displays the characters in `names`, or all of them if it is empty."""

    def __init__(self, client: GameClient, names: Sequence[str] = ()) -> None:
        super().__init__(client)
        known_names = self.game.characters
        self.indexes = [
            known_names.index(require_match(name, known_names, "character")) for name in names
        ]

    @property
    def names(self) -> tuple[str, ...]:
        """The characters' names at the event shown, since the GM can rename them."""
        panels = self.client.build_view().position.panels
        return tuple(panels[index].name if index < len(panels) else "" for index in self.indexes)

    def render_html(self, *, live: bool) -> Markup:
        return board.render_character_area(self.client.build_view(), self.names)

    def __repr__(self) -> str:
        return text.format_character_area(self.client.build_view(), self.names)


class LogController(GameController):
    def render_html(self, *, live: bool) -> Markup:
        return log.render_log(self.client.build_view(live=live))

    def __repr__(self) -> str:
        return text.format_log(self.client.build_view())

    def do_earlier(self, _: Message) -> None:
        self.client.event_limit += 4 * DEFAULT_EVENT_LIMIT


class BoardController(GameController):
    """Turn order, controls, meters and log, rendered from one view."""

    def __init__(
        self, client: GameClient, *, caption: str | None = None, allows_notes: bool = True
    ) -> None:
        super().__init__(client)
        self.caption = caption
        self.controls = ControlsController(client, allows_notes=allows_notes)
        self.children = self.controls, LogController(client)

    def _render_header(self, view: PlayerView) -> Markup:
        system, encounter = self.game.system, self.game.encounter
        if self.caption is not None:
            return board.render_brief(self.caption) if self.caption else EMPTY_MARKUP
        title = board.render_title_bar(encounter.title, t"<span>{system.title}</span>")
        has_begun = view.last_action is not None
        about = encounter.about and board.render_brief(encounter.about, is_optional=has_begun)
        return html(t"{title}{about}")

    def render_html(self, *, live: bool) -> Markup:
        view = self.client.build_view(live=live)
        controls = self.controls.render_controls(view, self.error, has_log=True)
        return board.render_board(view, self._render_header(view), controls, log.render_log(view))

    def __repr__(self) -> str:
        view = self.client.build_view()
        parts = (
            text.format_turn_order(view.position),
            text.format_character_area(view),
            text.format_decision(view),
        )
        return "\n".join([self.caption or self.game.encounter.title, *parts])
