"""The playtest app. Only the displayed page has widgets, so hidden pages add no latency."""

from collections.abc import Callable
from typing import Any

from ipywidgets import Widget
from markupsafe import Markup

from kit.catalog.discovery import SystemType
from kit.catalog.toml_files import RECORD_PREFIX_PATTERN
from kit.controllers.basic import TabsController
from kit.controllers.game import GameClient
from kit.controllers.history import CorrectionsController
from kit.engine import Encounter
from kit.hosts.notebook.games import Board, Branches, Notes
from kit.hosts.notebook.playtest.containers import (
    Stack,
    create_box,
    create_text_panel,
    replace_children,
)
from kit.hosts.notebook.playtest.form import EncounterForm
from kit.hosts.notebook.playtest.gm import GMTools
from kit.hosts.notebook.playtest.monitor import Monitor
from kit.hosts.notebook.playtest.panels import (
    DownloadsController,
    NewGameController,
    NextFightController,
    PlayerSettingsController,
)
from kit.hosts.notebook.playtest.store import Store
from kit.hosts.notebook.playtest.whatif import WhatIf
from kit.hosts.notebook.widget import ControllerWidget
from kit.play import encounters, serialization
from kit.play.game import Game
from kit.views.forms import render_panel

PAGES = SET_UP, PLAY, NOTES, WHAT_IF, SHARE, OPEN = [
    "Set up",
    "Play",
    "Notes",
    "What if",
    "Share",
    "Open",
]


class Playtest(Stack):
    """The playtest app: set up a fight, log it, correct it, annotate it and share it.

    The form is initialized from `source`. Every change is saved in the browser, and restored on the
    next visit. `system` is a variant to play by. `game` is the open playtest, or None.

    >>> app = Playtest("alternating/duel")
    >>> app
    <Playtest: setting up A duel>
    >>> app.play(Game("conflict-time/roxy"))
    >>> app.game.characters
    ['Roxy', 'Scarecrow']
    """

    def __init__(
        self,
        source: encounters.EncounterSource = "conflict-time/skirmish",
        *,
        system: SystemType | None = None,
    ) -> None:
        self.game: Game | None = None
        self.form = EncounterForm(source, system=system)
        self.new_game_widget = ControllerWidget(NewGameController(self.form, self.play))
        self.store = Store(
            self._open_file, self._show_game, self.form.restore_draft, self._load_record
        )
        self.form.watchers.append(lambda: self.store.save_draft(self.form.dump_draft()))
        self.tabs = TabsController(PAGES, self.show_page, "tk-pages")
        self.form.below.children = [self.new_game_widget]
        self.page = create_box("")
        self.what_if_draft = ""  # the draft of the form under What if
        super().__init__()
        self.children = [ControllerWidget(self.tabs), self.store, self.page, Monitor(self)]
        self.show_page(SET_UP)

    def __repr__(self) -> str:
        description = (
            self.game.encounter.title if self.game else f"setting up {self.form.last_valid.title}"
        )
        return f"<Playtest: {description}>"

    def render_static_html(self) -> Markup:
        return render_panel("Playtest", "Run the notebook to set up a fight and log it.", "")

    def play(self, game: Game, *, downloaded: bool = False) -> None:
        """Open `game` as a new playtest. The previous one remains in the browser's storage."""
        self.store.track_game(game, downloaded=downloaded)
        self._show_game(game)

    def show_page(self, page: str) -> None:
        replace_children(self.page, self._create_page_widgets(page), keep=self.form)
        self.store.listing = page == OPEN
        self.tabs.select_tab(page)

    def _create_page_widgets(self, page: str) -> list[Widget]:
        game = self.game
        if page in {SET_UP, OPEN}:
            return [self.form] if page == SET_UP else []
        if game is None:
            return [create_text_panel("No fight yet.", "Start one under Set up, or open a file.")]
        if page == PLAY:
            return self._create_play_page(game)
        if page == NOTES:
            return [Notes(game), Board(game)]  # clicking a note shows its position
        if page == SHARE:
            return [ControllerWidget(DownloadsController(game, self.store))]
        if game.read_only:
            return [create_text_panel("This playtest cannot be replayed.", game.read_only)]
        return [self._create_what_if(game)]

    def _create_what_if(self, game: Game) -> WhatIf:
        what_if = WhatIf(game)
        what_if.form.restore_draft(self.what_if_draft)
        what_if.form.watchers.append(
            lambda: setattr(self, "what_if_draft", what_if.form.dump_draft())
        )
        return what_if

    def _create_play_page(self, game: Game) -> list[Widget]:
        """Return the board under a row of tool tabs, of which at most one is open."""
        tools: dict[str, Callable[[], Widget]] = {
            "GM tools": lambda: GMTools(game),
            "Fix a step": lambda: ControllerWidget(CorrectionsController(GameClient(game))),
            "Branches": lambda: Branches(game),
            "Dice and bots": lambda: ControllerWidget(PlayerSettingsController(GameClient(game))),
            "Next fight": lambda: ControllerWidget(
                NextFightController(GameClient(game), self.form, self._edit_encounter)
            ),
        }

        def toggle_tool(name: str) -> None:
            tool_tabs.select_tab("" if name == tool_tabs.selected_name else name)
            replace_children(tool_box, [tools[name]()] if tool_tabs.selected_name else [])

        tool_tabs = TabsController(
            ["Branches"] if game.read_only else list(tools), toggle_tool, "tk-tools"
        )
        tool_box = create_box("")
        return [ControllerWidget(tool_tabs), tool_box, Board(game)]

    def _show_game(self, game: Game) -> None:
        self.game, self.what_if_draft = game, ""
        self.show_page(PLAY)

    def _edit_encounter(self, encounter: Encounter[Any, Any]) -> None:
        self.form.load(encounter)
        self.show_page(SET_UP)

    def _load_record(self, content: bytes, name: str) -> Game:
        return serialization.deserialize_game(content, name, known_variant=self.form.variant)

    def _open_file(self, content: bytes, name: str) -> list[str]:
        if RECORD_PREFIX_PATTERN.match(content) or name.lower().endswith((".json", ".html")):
            self.play(self._load_record(content, name), downloaded=True)
            return []
        notices = self.form.load_upload(content, name)
        self.show_page(SET_UP)
        return notices
