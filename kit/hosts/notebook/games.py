"""The public widgets that display a game. Any number of them stay in step with it.

In each, `viewer` says whose hidden cards are shown and who may act: "party", "foes" or "all".
"""

from typing import Any

from kit.access.viewer import ViewerName
from kit.controllers.board import (
    BoardController,
    LogController,
    MetersController,
    TurnOrderController,
)
from kit.controllers.controls import ControlsController
from kit.controllers.game import GameClient, GameController
from kit.controllers.history import BranchesController
from kit.controllers.notes import NotesController
from kit.hosts.notebook.widget import ControllerWidget
from kit.play.game import Game


class GameWidget[C: GameController](ControllerWidget[C]):
    @property
    def game(self) -> Game:
        return self.controller.game

    @classmethod
    def _create_client(cls, game: object, viewer: ViewerName | None) -> GameClient:
        if not isinstance(game, Game):
            raise TypeError(f"{cls.__name__} takes a game: try kit.Game({game!r:.60}).")
        return GameClient(game, viewer)


class TurnOrder(GameWidget[TurnOrderController]):
    """The round, its phases, and who has acted.

    >>> TurnOrder(Game("alternating/duel"))
    Round 1 | Turn order: Ash, Birch
    """

    def __init__(self, game: Game, *, viewer: ViewerName | None = None, **traits: Any) -> None:
        client = self._create_client(game, viewer)
        super().__init__(TurnOrderController(client), **traits)


class Meters(GameWidget[MetersController]):
    """The meters, effects and cards of everyone, or of the characters named.

    >>> Meters(Game("alternating/duel"), "Birch")
    Birch: Health 20/20
    """

    def __init__(
        self, game: Game, *who: str, viewer: ViewerName | None = None, **traits: Any
    ) -> None:
        client = self._create_client(game, viewer)
        super().__init__(MetersController(client, who), **traits)


class Log(GameWidget[LogController]):
    """What has happened, with each event's rule one tap away.

    >>> Log(Game("alternating/duel"))
    The fight begins. [Winning]
    Round 1 begins. [Alternating turns]
    """

    def __init__(self, game: Game, *, viewer: ViewerName | None = None, **traits: Any) -> None:
        client = self._create_client(game, viewer)
        super().__init__(LogController(client), **traits)


class RoundControls(GameWidget[ControlsController]):
    """The question and its options, and the buttons that step, undo and skip ahead.

    `notes=False` leaves out the Note button.

    >>> RoundControls(Game("alternating/duel"))
    Ash, what do you do?
      attack:Birch: Attack Birch
      improvise: Something else…
    """

    def __init__(
        self, game: Game, *, notes: bool = True, viewer: ViewerName | None = None, **traits: Any
    ) -> None:
        client = self._create_client(game, viewer)
        super().__init__(ControlsController(client, allows_notes=notes), **traits)


class Board(GameWidget[BoardController]):
    """Everything: turn order, controls, meters and log.

    `caption` replaces the encounter's title and description, and "" leaves them out.

    >>> Board(Game("alternating/duel"))
    A duel
    Round 1 | Turn order: Ash, Birch
    Ash (acting): Health 20/20
    Birch: Health 20/20
    Ash, what do you do?
      attack:Birch: Attack Birch
      improvise: Something else…
    """

    def __init__(
        self,
        game: Game,
        *,
        caption: str | None = None,
        notes: bool = True,
        viewer: ViewerName | None = None,
        **traits: Any,
    ) -> None:
        client = self._create_client(game, viewer)
        super().__init__(BoardController(client, caption=caption, allows_notes=notes), **traits)


class Notes(GameWidget[NotesController]):
    """A playtest's notes: add, edit, filter and total them, and tap one to see its moment.

    >>> game = Game("alternating/duel")
    >>> note = game.note("Who starts?", tags=["confusing"])
    >>> Notes(game)
    Round 1 · Round 1 begins. [confusing] Who starts?
    """

    def __init__(self, game: Game, *, viewer: ViewerName | None = None, **traits: Any) -> None:
        client = self._create_client(game, viewer)
        super().__init__(NotesController(client), **traits)


class Branches(GameWidget[BranchesController]):
    """Every line of play that has been tried, to name or to switch to.

    >>> game = Game("alternating/duel", seed=1)
    >>> game.name_branch("As played")
    >>> Branches(game)
    As played (in play)
    """

    def __init__(self, game: Game, *, viewer: ViewerName | None = None, **traits: Any) -> None:
        client = self._create_client(game, viewer)
        super().__init__(BranchesController(client), **traits)
