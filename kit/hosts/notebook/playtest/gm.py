"""The GM's overrides."""

import json
from typing import Any

from markupsafe import Markup

from kit.access.commands import ApplyOverride
from kit.controllers.base import Message
from kit.controllers.game import GameClient, GameController
from kit.engine import SIDES, overrides
from kit.engine.overrides import find_character, format_stat
from kit.engine.questions import Refused
from kit.engine.stats import list_editable_fields
from kit.hosts.notebook.playtest.containers import Collapsible, Stack, create_box, replace_children
from kit.hosts.notebook.playtest.fields import InputFactory
from kit.hosts.notebook.playtest.form import list_known_keys
from kit.hosts.notebook.playtest.models import Data, create_default_data
from kit.hosts.notebook.widget import ControllerWidget
from kit.play.answers import validate_fields
from kit.play.game import Game
from kit.views.forms import (
    render_error_notice,
    render_input,
    render_panel,
    render_select,
    render_submit_button,
)

NUMBER_ATTRIBUTES = Markup('type="number" inputmode="numeric" min="0" max="9999" required')
OVERRIDE_TYPES: dict[str, type[overrides.Override]] = {
    "meter": overrides.SetMeter,
    "stat": overrides.SetStat,
    "effect": overrides.SetEffect,
    "place": overrides.Place,
    "card": overrides.MoveCard,
    "add": overrides.Add,
    "remove": overrides.Remove,
    "restore": overrides.Restore,
    "rename": overrides.Rename,
    "end": overrides.End,
}
OUTCOME_LABELS = {"party": "The party wins", "foes": "The foes win", "stalemate": "Nobody wins"}


class OverridesController(GameController):
    """The form for the selected override type."""

    revision_independent_actions = frozenset({"tool", "who", "like"})

    def __init__(self, client: GameClient, tools: GMTools) -> None:
        self.owner, self.tool, self.character_name, self.template_name = tools, "meter", "", ""
        self.status_text = ""  # the event text of the last override
        self.applied_count = 0
        super().__init__(client)

    def list_available_tools(self) -> dict[str, str]:
        """Return the label of each override that applies to the current position, by tool id."""
        board = self.game.board
        if self.game.read_only:
            return {}
        tools = {
            "meter": "Set a meter",
            "stat": "Change a stat",
            "effect": self.game.encounter.get_effect_kinds() and "Give or remove an effect",
            "place": board.zones and "Move a character",
            "card": board.piles and "Move a card",
            "add": "Add a character",
            "remove": "Remove a character",
            "restore": bool(self.list_restorable_names()) and "Bring a character back",
            "rename": "Rename a character",
            "end": not board.winner and "End the fight",
        }
        return {tool: label for tool, label in tools.items() if isinstance(label, str) and label}

    def list_restorable_names(self) -> list[str]:
        return [panel.name for panel in self.game.board.panels if panel.out not in {"", "down"}]

    def __repr__(self) -> str:
        labels = ", ".join(self.list_available_tools().values())
        return f"GM tools: {labels or 'none, as the game is read-only'}"

    def render_html(self, *, live: bool) -> Markup:
        available_tools = self.list_available_tools()
        if not live or not available_tools:
            return render_panel(
                "GM tools", ", ".join(available_tools.values()) or "This game is read-only.", ""
            )
        tool = self.tool if self.tool in available_tools else "meter"
        reason = render_input("Reason", "reason", Markup('maxlength="2000"'))
        form = (
            t'<form class="tk-form tk-fields" data-do="apply" data-key="{self.applied_count}">'
            t"{render_select('Change', 'tool', available_tools, tool, do='tool')}"
            t"{self.render_inputs(tool)}{reason}"
            t"{render_submit_button('Apply', 'go')}</form>"
            t"{render_error_notice(self.error)}"
            t'<p data-key="done" role="status">{self.status_text}</p>'
        )
        return render_panel(
            "GM tools", "Change anything. The log flags it, and Undo takes it back.", form
        )

    def render_inputs(self, tool: str) -> list[Markup]:
        board = self.game.board
        if tool == "end":
            return [render_select("Outcome", "winner", OUTCOME_LABELS)]
        if tool == "add":
            sheets = {name: name for name in self.game.characters}
            return [
                render_select("Side", "side", {side: side.title() for side in reversed(SIDES)}),
                render_select(
                    "Numbers from",
                    "like",
                    {"": "The usual"} | sheets,
                    self.template_name,
                    do="like",
                ),
                render_input("Name", "name", Markup('maxlength="80" required')),
            ]
        if tool == "restore":
            return [
                render_select(
                    "Character", "who", {name: name for name in self.list_restorable_names()}
                )
            ]
        if tool == "card":
            return self.render_card_inputs()
        panels = {snapshot.name: snapshot for snapshot in board.panels if snapshot.out != "removed"}
        character = panels.get(self.character_name) or next(iter(panels.values()), board.panels[0])
        character_menu = render_select(
            "Character", "who", {name: name for name in panels}, character.name, do="who"
        )
        if tool == "meter":
            meters = {
                name: f"{name} (now {value}{'' if maximum is None else f' of {maximum}'})"
                for name, value, maximum, *_ in character.gauges
            }
            return [
                character_menu,
                render_select("Meter", "meter", meters),
                render_input("New value", "value", NUMBER_ATTRIBUTES),
            ]
        if tool == "stat":
            return [character_menu, *self.render_stat_inputs(character.name)]
        if tool == "rename":
            return [
                character_menu,
                render_input("New name", "name", Markup('maxlength="80" required')),
            ]
        if tool == "effect":
            effect_names = {
                key: effect_type.name
                for key, effect_type in self.game.encounter.get_effect_kinds().items()
            }
            stacks = render_input(
                "Stacks (0 removes it)", "stacks", NUMBER_ATTRIBUTES + Markup(' value="1"')
            )
            return [character_menu, render_select("Effect", "effect", effect_names), stacks]
        if tool == "place":
            return [
                character_menu,
                render_select("To", "zone", {zone: zone for zone in board.zones}),
            ]
        return [character_menu]

    def render_stat_inputs(self, character_name: str) -> list[Markup]:
        sheet = find_character(self.game.state, character_name).sheet
        fields = {
            name: f"{title} (sheet: {format_stat(getattr(sheet, name))})"
            for name, title in list_editable_fields(type(sheet)).items()
        }
        value = render_input(
            "New value", "value", Markup('maxlength="200" placeholder="The default"')
        )
        return [render_select("Stat", "field", fields), value]

    def render_card_inputs(self) -> list[Markup]:
        owners = {pile.owner: pile.owner for pile in self.game.board.piles}
        owner = owners.get(self.character_name) or next(iter(owners))
        piles = [pile for pile in self.game.board.piles if pile.owner == owner]
        cards = {  # sorted by name, so that the deck order stays hidden
            json.dumps([pile.name, face.id]): f"{pile.name}: {face.name}"
            for pile in piles
            for face in sorted(pile.cards, key=lambda face: face.name)
        }
        return [
            render_select("Whose card", "who", owners, owner, do="who"),
            render_select("Card", "card", cards),
            render_select("To", "to", {pile.name: pile.name for pile in piles}),
        ]

    def refresh_view(self) -> None:
        self.status_text = ""
        super().refresh_view()

    def do_tool(self, message: Message) -> None:
        self.tool, self.status_text = message.value, ""
        self.owner.show_sheet(self.template_name if self.tool == "add" else None)

    def do_who(self, message: Message) -> None:
        self.character_name = message.value

    def do_like(self, message: Message) -> None:
        self.template_name = message.value
        self.owner.show_sheet(self.template_name)

    def do_apply(self, message: Message) -> None:
        game, previous_head = self.game, self.game.tree.head
        fields: dict[str, Any] = dict(message.fields)  # the override checks each value
        if (override_type := OVERRIDE_TYPES.get(fields.pop("tool", ""))) is None:
            raise Refused("Fill in every part of the form first.")
        if override_type is overrides.MoveCard:
            fields["source"], fields["card"] = json.loads(fields.get("card", '["", ""]'))
        elif override_type is overrides.Add:
            fields["sheet"] = self.owner.sheet | {"name": fields.get("name", "")}
        override_fields = {
            name: value for name, value in fields.items() if name in override_type.model_fields
        }
        self.client.dispatch_command(
            ApplyOverride(validate_fields(override_type, **override_fields))
        )
        self.applied_count += 1
        self.status_text = game.tree.line[previous_head.depth + 1].events[0].text


class GMTools(Stack):
    """The GM's overrides that apply to this game, each with a reason for the log.

    >>> GMTools(Game("alternating/duel"))  # doctest: +ELLIPSIS
    GM tools: Set a meter, Change a stat, Add a character, ..., End the fight
    """

    def __init__(self, game: Game) -> None:
        self.overrides, self.sheet_box = OverridesController(GameClient(game), self), create_box("")
        self.sheet: Data = {}  # of the character about to be added
        super().__init__(ControllerWidget(self.overrides), self.sheet_box)

    def __repr__(self) -> str:
        return repr(self.overrides)

    def render_static_html(self) -> Markup:
        return self.overrides.render_html(live=False)

    def show_sheet(self, template_name: str | None) -> None:
        """Show inputs for a new character's sheet, copied from the character `template_name`.

        An unknown name gives the default sheet, and None hides the inputs.
        """
        game = self.overrides.game
        if template_name is None or game.read_only:
            replace_children(self.sheet_box, [])
            return
        model = type(game.encounter.party[0])
        matching_sheets = [
            character.sheet.dump_set_fields()
            for character in game.state.characters
            if character.name == template_name
        ]
        template = matching_sheets[0] if matching_sheets else create_default_data(model)
        self.sheet = template | {"count": 1}
        input_factory = InputFactory(
            lambda: section.update_heading(),
            lambda field_name: list_known_keys(
                type(game.system), game.encounter.get_effect_kinds(), field_name
            ),
        )
        section = Collapsible(
            lambda: "The new character’s numbers",
            lambda: input_factory.create_inputs(model, self.sheet, ["name"]),
        )
        replace_children(self.sheet_box, [section])
