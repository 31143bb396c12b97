"""The encounter form."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from ipywidgets import Dropdown, Widget
from markupsafe import Markup

from kit.catalog.discovery import (
    SystemType,
    define_game,
    get_system_type,
    load_system_type,
)
from kit.catalog.registry import list_games
from kit.controllers.basic import HtmlController
from kit.engine import SIDES, Encounter
from kit.engine.model import normalize_key
from kit.hosts.notebook.playtest.browser import Upload, make_file_name
from kit.hosts.notebook.playtest.containers import (
    Collapsible,
    Stack,
    create_box,
    create_button,
    create_widget,
    replace_children,
    update_headings,
)
from kit.hosts.notebook.playtest.fields import InputFactory
from kit.hosts.notebook.playtest.models import Data, is_dict_field, relabel_error
from kit.hosts.notebook.playtest.toml_section import create_toml_section, parse_table
from kit.hosts.notebook.widget import ControllerWidget
from kit.play import encounters
from kit.play.encounters import BadFile, EncounterSource
from kit.play.spreadsheets.grids import MAX_FILE_BYTES
from kit.play.spreadsheets.templates import ROSTER_SUFFIX, format_roster
from kit.play.spreadsheets.uploads import apply_spreadsheet, is_spreadsheet
from kit.views.forms import render_error_notice, render_panel
from kit.views.markup import EMPTY_MARKUP

HIDDEN_FIELDS = ("format", "system", "bots")  # preserved unchanged
CONTENT_FIELDS = ("stats", "meters", "abilities", "effects", "rules")  # edited as TOML


def load_scenario_titles() -> dict[str, str]:
    """Return the menu label of each scenario by name, without importing any bundled system."""
    labels = {}
    for game in list_games().values():
        prefix = game.id.replace("-", " ").title() if game.origin == "system" else game.title
        for name, path in game.list_scenario_files().items():
            title = path.stem
            with suppress(BadFile):  # selecting the scenario displays the error
                title = encounters.read_encounter_data(name).get("title", title)
            labels[name] = f"{prefix}: {title}"
    return labels


def list_known_keys(system: SystemType, effects: Iterable[str], field_name: str) -> list[str]:
    """Return the valid keys of a sheet's "meters" or "effects" field, and [] for any other."""
    meters = [meter.name for meter in system.meters]
    return {"meters": meters, "effects": list(effects)}.get(field_name, [])


class EncounterForm(Stack):
    """A form for an encounter's characters, effects, cards and rulings.

    `value` is the current encounter, and raises `kit.BadFile` while the form is invalid. Each of
    `watchers` is called after an edit. `files=False` omits the scenario menu, upload and download.
    Pass `system` if a subclass adds fields. The box `below` holds the caller's own widgets.

    >>> form = EncounterForm("alternating/duel")
    >>> form
    <Encounter form: A duel>
    >>> form.load("conflict-time/roxy")
    >>> form.value.party[0].name
    'Roxy'
    """

    def __init__(
        self,
        source: EncounterSource = "conflict-time/skirmish",
        *,
        files: bool = True,
        system: SystemType | None = None,
    ) -> None:
        self.last_valid = encounters.encounter(source, variant=system)  # updated by each valid edit
        self.variant = get_system_type(self.last_valid)  # used whenever the system id matches
        self.data = self.last_valid.dump_set_fields()
        self.is_edited = False
        self.watchers: list[Callable[[], None]] = []
        self.input_factory = InputFactory(self._handle_change, self._list_known_keys)
        self.body, self.undo_box, self.error_display = (
            create_box("tk-fields"),
            create_box(""),
            HtmlController(),
        )
        self.scenario_menu: Any = None
        header = [self._create_file_controls()] if files else []
        # Errors are last, so that showing or clearing one does not move any button.
        self.below = create_box("")
        error_widget = ControllerWidget(self.error_display)
        error_widget.add_class("tk-mistakes")
        super().__init__(
            create_box("tk-box", *header, self.undo_box, self.body), self.below, error_widget
        )
        self._rebuild_inputs()

    def __repr__(self) -> str:
        return f"<Encounter form: {self.last_valid.title}>"

    def render_static_html(self) -> Markup:
        return render_panel(
            self.last_valid.title, "Run the notebook to edit this encounter.", EMPTY_MARKUP
        )

    @property
    def system(self) -> SystemType:
        """The class for the form's content or, if that is invalid, its last valid content."""
        declared_type = self._resolve_system(self.data).get_declared_type()
        try:
            return declared_type.specialize(self.data)
        except ValueError:
            last_type = get_system_type(self.last_valid)
            return last_type if issubclass(last_type, declared_type) else declared_type

    @property
    def value(self) -> Encounter[Any, Any]:
        try:
            for name in CONTENT_FIELDS:
                if isinstance(self.data.get(name), str):
                    parse_table(self.data[name], name)  # raises the error that left it unparsed
            return encounters.validate_encounter(self.data, "", self._resolve_system(self.data))
        except BadFile as error:
            lines = str(error).removeprefix(": ").splitlines()
            labelled_lines = [
                relabel_error(line, self.system.encounter_type, self.data) for line in lines
            ]
            raise BadFile("\n".join(labelled_lines)) from None

    def require_valid(self) -> None:
        """Raise BadFile if the form displays an error. The message does not repeat that error."""
        if self.error_display.content:
            raise BadFile("Mend the mistake below first.")

    def load(self, source: EncounterSource) -> None:
        """Replace the form's data with `source`. If it had edits, add a button to restore them."""
        self.last_valid = encounters.encounter(source)
        if define_game(system_type := get_system_type(self.last_valid)).variant_name:
            self.variant = system_type
        self._replace_data(self.last_valid.dump_set_fields(), source)

    def load_upload(self, content: bytes, name: str) -> list[str]:
        """Load a TOML encounter, or apply a spreadsheet to the form. Return notices to display."""
        if not is_spreadsheet(content, name):
            self.load(encounters.from_toml(content, name))
            return []
        encounter, notices = apply_spreadsheet(content, name, self.data, self.system)
        self.load(encounter)
        self.is_edited = True
        return notices

    def dump_draft(self) -> str:
        """Return the form's data as JSON, including invalid values."""
        return json.dumps(self.data)

    def restore_draft(self, draft: str) -> None:
        """Load `draft`, a result of `dump_draft`. Ignore it if it is malformed."""
        with suppress(ValueError, RecursionError):
            data = json.loads(draft)
            if isinstance(data, dict) and data != self.data:
                self._resolve_system(data)
                self._replace_data(data)
                self.is_edited = True

    def _resolve_system(self, data: Data) -> SystemType:
        name = str(data.get("system"))
        return self.variant if name == self.variant.id else load_system_type(name)

    def _replace_data(self, data: Data, source: object = None) -> None:
        def undo_replacement(previous_data: Data = self.data) -> None:
            replace_children(self.undo_box, [])
            self._replace_data(previous_data)
            self.is_edited = True

        label = f"Bring back my changes to {self.data.get('title', 'the last encounter')}"
        if self.is_edited:
            replace_children(self.undo_box, [create_button(label, undo_replacement)])
        if self.scenario_menu and self.scenario_menu.value != source:
            self.scenario_menu.value = ""
        self.data = data
        self._rebuild_inputs()
        self._handle_change()
        self.is_edited = False

    def _create_file_controls(self) -> Widget:
        def handle_selection(_: object) -> None:
            if name := self.scenario_menu.value:
                try:
                    self.load(name)
                except BadFile as error:
                    self.error_display.set_content(render_error_notice(error))

        def download_file(suffix: str, serialize: Callable[[Encounter[Any, Any]], str]) -> None:
            with suppress(BadFile):  # the error is already displayed
                encounter = self.value
                upload.send_download(make_file_name(encounter.title, suffix), serialize(encounter))

        options = [("Pick a system and scenario…", "")]
        options += [(title, name) for name, title in load_scenario_titles().items()]
        self.scenario_menu = create_widget(
            Dropdown, "tk-wide", description="Start from", options=options
        )
        self.scenario_menu.observe(handle_selection, "value")
        upload = Upload(
            self.load_upload, label="Load TOML or a spreadsheet", max_bytes=MAX_FILE_BYTES
        )
        return create_box(
            "tk-row",
            self.scenario_menu,
            create_button("Download TOML", lambda: download_file(".toml", encounters.to_toml)),
            create_button("Download roster", lambda: download_file(ROSTER_SUFFIX, format_roster)),
            upload,
        )

    def _rebuild_inputs(self) -> None:
        model, data = self.system.encounter_type, self.data
        dict_fields = [name for name in model.model_fields if is_dict_field(model, name)]
        top_level_fields = ["title"] * bool(self.scenario_menu) + ["party", "foes", "rulings"]
        top_level_fields += [name for name in dict_fields if name not in HIDDEN_FIELDS]
        inputs = [
            create_toml_section(data, name, self._handle_content_change)
            if name in CONTENT_FIELDS and self.system.content
            else self.input_factory.create_input(model, data, name)
            for name in top_level_fields
        ]
        self.side_sections = {side: inputs[top_level_fields.index(side)] for side in SIDES}
        if self.scenario_menu:
            game_title = "" if self.system.content else f"{self.system.title} "
            inputs[0].description = f"Title of this {game_title}fight"
            inputs[0].add_class("tk-wide")
        scene_section = Collapsible(
            lambda: "The scene",
            lambda: self.input_factory.create_inputs(
                model, data, [*top_level_fields, *HIDDEN_FIELDS]
            ),
        )
        replace_children(self.body, [*inputs, scene_section])

    def _list_known_keys(self, field_name: str) -> Sequence[str]:
        is_same_system = self.last_valid.system == self.system.id
        custom_entries = self.data.get(field_name)  # offered even while the encounter is invalid
        custom_keys = map(normalize_key, custom_entries) if isinstance(custom_entries, dict) else ()
        return [
            *list_known_keys(
                self.system,
                self.last_valid.get_effect_kinds() if is_same_system else (),
                field_name,
            ),
            *custom_keys,
        ]

    def _handle_content_change(self) -> None:
        """Replace the sides' sections, since the content decides the fields of a sheet."""
        children, model = list(self.body.children), self.system.encounter_type
        for side, section in self.side_sections.items():
            self.side_sections[side] = self.input_factory.create_input(model, self.data, side)
            children[children.index(section)] = self.side_sections[side]
        replace_children(self.body, children)
        self._handle_change()

    def _handle_change(self) -> None:
        self.is_edited = True
        update_headings(self.body)
        try:
            self.last_valid = self.value
        except BadFile as error:
            self.error_display.set_content(render_error_notice(error))
        else:
            self.error_display.set_content(EMPTY_MARKUP)
        for listener in self.watchers[:]:
            listener()
