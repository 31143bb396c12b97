"""Controllers for the playtest app's small panels: players, the next fight and downloads."""

from collections.abc import Callable, Mapping
from typing import Any

from markupsafe import Markup

from kit.access.commands import SetPlayers
from kit.controllers.base import Controller, Message
from kit.controllers.game import GameClient, GameController
from kit.engine import SIDES, Encounter, Side, require_match
from kit.export.frames import events_frame, notes_frame
from kit.export.report import render_report
from kit.export.summary import markdown
from kit.hosts.notebook.playtest.browser import Upload, make_file_name
from kit.hosts.notebook.playtest.form import EncounterForm, load_scenario_titles
from kit.play import serialization
from kit.play.game import Game
from kit.views.forms import render_error_notice, render_panel, render_select, render_submit_button
from kit.views.markup import html
from kit.views.tables import csv_text

DICE_LABELS = {"rolled": "The kit rolls and draws", "typed": "We type in real ones"}

# The description, file name suffix and serializer of each download, by label.
DOWNLOADS: dict[str, tuple[str, str, Callable[[Game], str]]] = {
    "Report": ("The one file to send. It opens in any browser, and here.", ".html", render_report),
    "Record": (
        "The playtest as data, for this app or a notebook.",
        ".json",
        serialization.serialize_game,
    ),
    "Markdown": ("A summary to paste into your own notes.", ".md", markdown),
    "Events CSV": (
        "A row for each event.",
        "-events.csv",
        lambda game: csv_text(events_frame(game)),
    ),
    "Notes CSV": ("A row for each note.", "-notes.csv", lambda game: csv_text(notes_frame(game))),
}
COMPLETE_FORMATS = {"Report", "Record"}  # these can be opened again


def render_player_menus(
    bots: list[str], selections: Mapping[str, str], *, send_on_change: bool = False
) -> Markup:
    """Return the menus for the dice mode and for each side's player.

    With `send_on_change`, each menu sends its value immediately instead of with a form.
    """
    players = {"": "People"} | {name: f"The {name} bot" for name in bots}
    menus = {"dice": ("Dice and cards", DICE_LABELS)}
    menus |= {side: (f"Who plays the {side}", players) for side in SIDES}
    rendered_menus = [
        render_select(label, name, options, selections.get(name, ""), name * send_on_change)
        for name, (label, options) in menus.items()
    ]
    return html(t"{rendered_menus}")


class NewGameController(Controller):
    """Creates a game from the encounter in `form`, and passes it to `on_start`."""

    def __init__(self, form: EncounterForm, on_start: Callable[[Game], None]) -> None:
        self.form, self.on_start = form, on_start
        self.selections: dict[str, str] = {}
        self.start_count = 0
        form.watchers.append(self.refresh_view)

    @property
    def revision(self) -> int:
        return self.start_count

    def render_html(self, *, live: bool) -> Markup:
        storage_hint = (
            self.start_count and t'<p class="tk-quiet">Your earlier playtests stay under Open.</p>'
        )
        return html(
            t'<div class="tk-box tk-panel"><form class="tk-form tk-fields" data-do="start">'
            t"{render_player_menus(list(self.form.system.bots), self.selections)}"
            t"{render_submit_button('Start the fight', 'go')}</form>"
            t"{render_error_notice(self.error)}{storage_hint or None}</div>"
        )

    def do_start(self, message: Message) -> None:
        self.form.require_valid()
        fields: Any = message.fields
        bots = {side: fields[side] for side in SIDES if fields.get(side)}
        game = Game(self.form.value, dice=fields.get("dice", "rolled"), bots=bots)
        self.selections, self.start_count = fields, self.start_count + 1
        self.on_start(game)


class PlayerSettingsController(GameController):
    """Changes the dice and the bots in the middle of a fight."""

    revision_independent_actions = frozenset({"dice", "party", "foes"})

    def render_html(self, *, live: bool) -> Markup:
        selections = {"dice": self.game.dice} | {
            str(side): name for side, name in self.game.bot_names.items()
        }
        menus = render_player_menus(list(self.game.system.bots), selections, send_on_change=True)
        body = t'<div class="tk-form tk-fields">{menus}</div>{render_error_notice(self.error)}'
        return render_panel("Dice and bots", "A change counts from the next question on.", body)

    def do_dice(self, message: Message) -> None:
        dice: Any = message.value
        self.client.dispatch_command(SetPlayers(dice=dice))

    def do_party(self, message: Message) -> None:
        self._assign_bot("party", message.value)

    def do_foes(self, message: Message) -> None:
        self._assign_bot("foes", message.value)

    def _assign_bot(self, side: Side, bot: str) -> None:
        self.client.dispatch_command(SetPlayers(bots={side: bot}))


class NextFightController(GameController):
    """Carries the party into the selected encounter, and passes the result to `on_encounter`."""

    def __init__(
        self,
        client: GameClient,
        form: EncounterForm,
        on_encounter: Callable[[Encounter[Any, Any]], None],
    ) -> None:
        self.form, self.on_encounter = form, on_encounter
        super().__init__(client)

    def list_encounter_options(self) -> dict[str, str]:
        system = self.game.encounter.system
        options = {"again": "The same foes again"}
        if self.form.system.id == system:
            options["form"] = "The encounter under Set up"
        return options | {
            name: title
            for name, title in load_scenario_titles().items()
            if name.startswith(f"{system}/")
        }

    def render_html(self, *, live: bool) -> Markup:
        description = "The party loses only what the rules say expires. You can edit it all first."
        body = (
            t'<form class="tk-form tk-fields" data-do="carry">'
            t"{render_select('Next they meet', 'place', self.list_encounter_options())}"
            t"{render_submit_button('Carry the party over')}</form>"
            t"{render_error_notice(self.error)}"
        )
        return render_panel("Next fight", description, body)

    def do_carry(self, message: Message) -> None:
        # Only a listed name is accepted, never a path.
        selected_name = require_match(
            message.fields.get("place", ""), self.list_encounter_options(), "encounter"
        )
        base_encounter = self.form.value if selected_name == "form" else self.game.encounter
        self.on_encounter(
            self.game.next_fight(
                base_encounter if selected_name in {"again", "form"} else selected_name
            )
        )


class DownloadsController(Controller):
    def __init__(self, game: Game, transfer_widget: Upload) -> None:
        self.game, self.transfer_widget = game, transfer_widget

    def render_html(self, *, live: bool) -> Markup:
        rows = [
            t'<li><p><b>{name}</b><br><span class="tk-quiet">{description}</span></p><button '
            t'class="tk-button" data-do="download" data-value="{name}" '
            t'aria-label="Download {name}">Download</button></li>'
            for name, (description, _, _) in DOWNLOADS.items()
        ]
        return render_panel(
            "Share", "", t'<ul class="tk-rows">{rows}</ul>{render_error_notice(self.error)}'
        )

    def do_download(self, message: Message) -> None:
        name = require_match(message.value, DOWNLOADS, "download")
        _, suffix, serialize = DOWNLOADS[name]
        file_name = make_file_name(self.game.encounter.title, suffix)
        self.transfer_widget.send_download(
            file_name, serialize(self.game), is_complete=name in COMPLETE_FORMATS
        )
