"""One viewer's access to a game, and the base class of controllers that display it."""

from collections.abc import Callable
from dataclasses import dataclass
from warnings import catch_warnings

from markupsafe import Markup

from kit.access.commands import Command, dispatch_command
from kit.access.player_view import DEFAULT_EVENT_LIMIT, PlayerView, build_player_view
from kit.access.viewer import Viewer, ViewerName, connect_viewer, parse_viewer_name, resolve_viewer
from kit.controllers.base import Controller, Host, Message
from kit.engine.questions import Refused
from kit.play.game import Game
from kit.play.notices import PlaytestWarning
from kit.views.controls import render_alert
from kit.views.markup import EMPTY_MARKUP


@dataclass
class GameClient:
    """A viewer's connection to `game`, which a controller shares with its children.

    `viewer_name` is "party", "foes", "all", or None for a shared screen. `view_builder`, if given,
    replaces the usual view, and takes `live`.
    """

    game: Game
    viewer_name: ViewerName | None = None
    view_builder: Callable[[bool], PlayerView] | None = None
    event_limit: int = DEFAULT_EVENT_LIMIT

    def __post_init__(self) -> None:
        self.viewer_name = parse_viewer_name(self.viewer_name)
        connect_viewer(self.game, self.viewer_name)
        if self.game.session.rerun:
            self.game.session.rerun.leave_history()

    @property
    def viewer(self) -> Viewer:
        return resolve_viewer(self.game, self.viewer_name)

    def build_view(self, *, live: bool = False) -> PlayerView:
        if self.view_builder:
            return self.view_builder(live)
        return build_player_view(self.game, self.viewer, is_live=live, event_limit=self.event_limit)

    def dispatch_command(self, command: Command) -> None:
        dispatch_command(self.game, self.viewer, command)


class GameController(Controller):
    """Refreshes its host after every change to the game of `client`, whoever makes it."""

    revision_independent_actions = frozenset({"back", "next", "look", "earlier", "undo", "redo"})

    def __init__(self, client: GameClient) -> None:
        self.client = client

    @property
    def game(self) -> Game:
        return self.client.game

    @property
    def revision(self) -> int:
        return self.game.revision

    def attach_host(self, host: Host) -> None:
        super().attach_host(host)
        self.game.listeners.append(self.refresh_view)

    def detach_host(self) -> None:
        if self.host:
            self.game.listeners.remove(self.refresh_view)
        super().detach_host()

    def replace_game(self, game: Game) -> None:
        if self.host:
            self.game.listeners.remove(self.refresh_view)
            game.listeners.append(self.refresh_view)
        self.client.game = game

    def run_handler(self, message: Message) -> None:
        # The board itself shows whatever a warning would say.
        with self.game.bypass_journal(), catch_warnings(action="ignore", category=PlaytestWarning):
            super().run_handler(message)


def render_error(view: PlayerView, error: Exception | None) -> Markup:
    """Return a notice of `error`, which cites the rule if it is a refusal."""
    if isinstance(error, Refused):
        return render_alert(view, error.text, error.rule)
    if error:
        return render_alert(view, f"Something went wrong: {type(error).__name__}: {error}")
    return EMPTY_MARKUP
