"""Replay of a game's decisions and dice under different rulings or numbers."""

from markupsafe import Markup

from kit.controllers.base import Message
from kit.controllers.game import GameClient, GameController
from kit.export.replay_diff import what_if
from kit.hosts.notebook.playtest.containers import Stack, create_text_panel
from kit.hosts.notebook.playtest.form import EncounterForm
from kit.hosts.notebook.widget import ControllerWidget
from kit.play.game import Game
from kit.play.replay import Replay
from kit.views.forms import render_button, render_error_notice, render_panel
from kit.views.markup import html

HELP_TEXT = (
    "Change a ruling or a number, then replay the same choices. Your playtest stays as it is."
)


class ReplayController(GameController):
    """Replays the game on request, and hides the result when the game's revision changes."""

    def __init__(self, client: GameClient, form: EncounterForm) -> None:
        self.form = form
        self.replay: Replay | None = None
        self.replay_revision = -1  # the game's revision when `replay` was computed
        super().__init__(client)
        form.watchers.append(self.refresh_view)

    def render_html(self, *, live: bool) -> Markup:
        replay = self.replay if self.replay_revision == self.game.revision else None
        return html(
            t'<div class="tk-panel"><div class="tk-buttons">'
            t"{render_button('replay', 'Replay with these changes', primary=True)}</div>"
            t"{render_error_notice(self.error)}{replay and what_if(replay)}</div>"
        )

    def do_replay(self, _: Message) -> None:
        self.form.require_valid()
        self.replay = self.game.replay(encounter=self.form.value)
        self.replay_revision = self.game.revision


class WhatIf(Stack):
    """A form of the game's rulings and numbers, and its replay under them, side by side.

    >>> WhatIf(Game("conflict-time/roxy"))
    <What if: Roxy heals>
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.form = EncounterForm(game.encounter, files=False)
        self.form.below.children = [ControllerWidget(ReplayController(GameClient(game), self.form))]
        super().__init__(create_text_panel("What if", HELP_TEXT), self.form)

    def __repr__(self) -> str:
        return f"<What if: {self.game.encounter.title}>"

    def render_static_html(self) -> Markup:
        return render_panel(
            "What if", "Run the notebook to replay this fight under other rulings.", ""
        )
