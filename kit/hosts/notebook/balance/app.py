"""The balance app: an encounter menu, the experiment form, and a board for the open fight."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from kit.catalog.discovery import (
    SystemType,
    get_system_type,
)
from kit.controllers.base import Controller, Message
from kit.engine import Encounter, require_match
from kit.hosts.notebook.balance.experiment import ExperimentController
from kit.hosts.notebook.games import Board
from kit.hosts.notebook.playtest.browser import Upload, make_file_name
from kit.hosts.notebook.playtest.containers import (
    Stack,
    create_box,
    create_button,
    replace_children,
)
from kit.hosts.notebook.playtest.form import load_scenario_titles
from kit.hosts.notebook.widget import ControllerWidget
from kit.play import encounters
from kit.play.encounters import EncounterSource
from kit.play.game import Game
from kit.play.spreadsheets.grids import MAX_FILE_BYTES
from kit.play.spreadsheets.templates import ROSTER_SUFFIX, format_roster
from kit.play.spreadsheets.uploads import apply_spreadsheet, is_spreadsheet
from kit.sim import Comparison, Run
from kit.views.forms import render_error_notice, render_panel, render_select
from kit.views.markup import html

CUSTOM_KEY = "own"  # the menu key of an encounter that is not bundled


class EncounterPickerController(Controller):
    """A menu of encounters. A page can select only a listed name, never a path."""

    def __init__(
        self, source: EncounterSource, variant: SystemType | None, on_select: Callable[[], None]
    ) -> None:
        self.encounter = self.custom_encounter = encounters.encounter(source, variant=variant)
        self.variant, self.on_select = get_system_type(self.custom_encounter), on_select
        # The skirmishes come first: the rest are small scenes for lessons.
        titles = load_scenario_titles()
        self.titles = dict(
            sorted(titles.items(), key=lambda item: not item[0].endswith("/skirmish"))
        )
        self.selected_name = source if isinstance(source, str) and source in titles else CUSTOM_KEY
        if self.selected_name == CUSTOM_KEY:
            self.titles = {CUSTOM_KEY: f"Yours: {self.custom_encounter.title}"} | self.titles
        self.upload_count = 0

    @property
    def system(self) -> SystemType:
        """The class that plays the selection: `variant`, with its content, if their ids match."""
        variant = self.variant if self.variant.id == self.encounter.system else None
        return get_system_type(encounters.encounter(self.encounter, variant=variant))

    def render_html(self, *, live: bool) -> Markup:
        party, foes = (
            ", ".join(sheet.name + f" ×{sheet.count}" * (sheet.count > 1) for sheet in sheets)
            for sheets in (self.encounter.party, self.encounter.foes)
        )
        return html(
            t'<div class="tk-panel"><p><b>1. Pick a fight</b></p>'
            t'<div class="tk-form" data-key="menu {self.upload_count}">'
            t"{render_select('Encounter', 'encounter', self.titles, self.selected_name, 'pick')}"
            t"</div>"
            t'<p>{party} against {foes}. <span class="tk-quiet">{self.encounter.about}</span></p>'
            t"{render_error_notice(self.error)}</div>"
        )

    def do_pick(self, message: Message) -> None:
        name = require_match(message.value, self.titles, "encounter")
        self._select_encounter(
            name, self.custom_encounter if name == CUSTOM_KEY else encounters.encounter(name)
        )

    def load_upload(self, content: bytes, name: str) -> list[str]:
        """Select a TOML encounter, or apply a spreadsheet to the current one. Return notices."""
        notices: list[str] = []
        if is_spreadsheet(content, name):
            data = self.encounter.dump_set_fields()
            self.custom_encounter, notices = apply_spreadsheet(content, name, data, self.system)
        else:
            self._load_toml(content, name)
        self.titles = (
            {CUSTOM_KEY: ""} | self.titles | {CUSTOM_KEY: f"Yours: {self.custom_encounter.title}"}
        )
        self.upload_count += 1
        self._select_encounter(CUSTOM_KEY, self.custom_encounter)
        self.refresh_view()
        return notices

    def _load_toml(self, content: bytes, name: str) -> None:
        data = encounters.parse_encounter_toml(content, name)
        is_variant_system = self.variant and data.get("system") == self.variant.id
        self.custom_encounter = encounters.from_toml(
            content, name, self.variant if is_variant_system else None
        )

    def _select_encounter(self, name: str, encounter: Encounter[Any, Any]) -> None:
        self.selected_name, self.encounter = name, encounter
        self.on_select()


class Balance(Stack):
    """The balance app: pick a fight, change a number, a ruling or a habit, and simulate it.

    The initial encounter is `source`, played under `system` if that is a variant of the encounter's
    system. A run is limited to one process, 10,000 fights of each version and 10 seconds. `result`
    is the last run or comparison, and `game` the open fight. Both are initially None.

    >>> Balance("alternating/duel")
    <Balance: A duel>
    """

    def __init__(
        self,
        source: EncounterSource = "conflict-time/skirmish",
        *,
        system: SystemType | None = None,
    ) -> None:
        self.game: Game | None = None
        self.picker = EncounterPickerController(source, system, self._load_selection)
        self.experiment = ExperimentController(
            self.picker.encounter, self.picker.system, self._show_game
        )
        self.upload = Upload(
            self.picker.load_upload,
            label="Upload your own (TOML or a spreadsheet)",
            max_bytes=MAX_FILE_BYTES,
        )
        self.board_box = create_box("")
        download_button = create_button("Download roster", self._download_roster)
        file_controls = create_box("tk-row", download_button, self.upload)
        header = create_box("tk-box tk-balance", ControllerWidget(self.picker), file_controls)
        super().__init__(header, ControllerWidget(self.experiment), self.board_box)

    def __repr__(self) -> str:
        return f"<Balance: {self.picker.encounter.title}>"

    def render_static_html(self) -> Markup:
        return render_panel("Balance", "Run the notebook to change a fight and simulate it.", "")

    @property
    def result(self) -> Run | Comparison | None:
        return self.experiment.report.result if self.experiment.report else None

    def _download_roster(self) -> None:
        encounter = self.picker.encounter
        file_name = make_file_name(encounter.title, ROSTER_SUFFIX)
        self.upload.send_download(file_name, format_roster(encounter))

    def _load_selection(self) -> None:
        self.experiment.load_encounter(self.picker.encounter, self.picker.system)

    def _show_game(self, game: Game | None) -> None:
        self.game = game
        replace_children(
            self.board_box, [Board(game, caption="", viewer="all", notes=False)] if game else []
        )
