"""Editors for the three types of change. Each renders form fields and parses a `Change`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from markupsafe import Markup

from kit.catalog.discovery import SystemType
from kit.engine import SIDES, Encounter, Side, require_match
from kit.engine.rulings import Setting
from kit.hosts.notebook.playtest.models import get_field_title
from kit.play.encounters import BadFile
from kit.sim import Habit, habit, habit_menu, numbers_of
from kit.sim.numbers import apply_numbers, get_table_numbers
from kit.sim.option_sampling import HabitMenu
from kit.views.forms import render_input, render_select
from kit.views.markup import html

type FormFields = Mapping[str, str]

SIDE_LABELS: dict[str, str] = {"party": "The party", "foes": "The foes"}


class Change(NamedTuple):
    key: str  # a later change with the same key replaces it
    title: str
    detail: str
    value: str | Habit
    side: Side = "party"  # whose habit it is

    @property
    def description(self) -> str:
        return f"{self.title}: {self.detail}"


def build_variant(changes: Sequence[Change], encounter: Encounter[Any, Any]) -> dict[str, Any]:
    """Return `changes` as a `kit.compare` variant. Later habits take precedence."""
    numbers: dict[str, str] = {}
    bots: dict[Side, str | Habit] = {}
    for key, _, _, value, side in changes:
        if isinstance(value, Habit):
            fallback_bot = bots.get(side) or encounter.bots.get(side, "tactical")
            bots[side] = replace(value, otherwise=fallback_bot)
        else:
            numbers[key] = value
    return {"numbers": numbers, "bots": bots}


def validate_last_change(
    changes: Sequence[Change], encounter: Encounter[Any, Any], system: SystemType
) -> None:
    """Raise ValueError, naming the last change, if `changes` make `encounter` invalid."""
    try:
        apply_numbers([encounter], system, build_variant(changes, encounter)["numbers"])
    except BadFile as error:
        cause = str(error).splitlines()[0].removeprefix(f"{encounter.title}: ")
        cause = (cause.partition(": ")[2] or cause).replace("Input should", "This should")
        raise ValueError(f"{changes[-1].title}: {cause}") from None


class Editor:
    """The base class of editors. `selections` holds the menu values that other fields depend on."""

    def __init__(self, encounter: Encounter[Any, Any], system: SystemType) -> None:
        self.encounter, self.system = encounter, system
        self.sheets = {side: getattr(encounter, side) for side in SIDES}
        self.subject_labels = SIDE_LABELS | {
            sheet.name: sheet.name for side in SIDES for sheet in self.sheets[side]
        }
        self.selections = {"who": "party", "what": ""}

    def list_choices(self) -> dict[str, str]:
        """Return the label of each editable item, by name."""
        raise NotImplementedError

    def render_fields(self) -> Markup:
        raise NotImplementedError

    def parse_change(self, fields: FormFields) -> Change | None:
        """Return the change that `fields` describe, or None if they describe none."""
        raise NotImplementedError

    @property
    def selected_choice(self) -> str:
        choices, selection = self.list_choices(), self.selections["what"]
        return selection if selection in choices else next(iter(choices), "")

    def set_selection(self, name: str, value: str) -> None:
        self.selections[name] = require_match(
            value, self.subject_labels if name == "who" else self.list_choices(), "choice"
        )


def render_keyed(key: str, field: Markup) -> Markup:
    """Wrap `field` so that the page resets it whenever `key` changes."""
    return html(t'<div data-key="{key}">{field}</div>')


def render_value_input(key: str, current_value: str) -> Markup:
    return render_keyed(
        key, render_input(f"New value (now {current_value})", "value", html(t'maxlength="40"'))
    )


class NumberEditor(Editor):
    @cached_property
    def numbers(self) -> dict[str, int | str]:
        numbers = numbers_of(self.encounter, system=self.system)
        rules = self.system()
        for character in rules.create_state(
            self.encounter, self.encounter.iter_characters()
        ).characters:
            for meter in rules.meters:
                if not meter.budget:
                    numbers[f"{character.sheet.name}.{meter.name}"] = getattr(
                        character, meter.field
                    )
        return numbers

    def list_current_values(self, field_name: str) -> list[str]:
        """Return the value of `field_name` for each selected character that has it."""
        subject = self.selections["who"]
        names = [sheet.name for sheet in self.sheets[subject]] if subject in SIDES else [subject]
        return [
            str(self.numbers[key])
            for name in names
            if (key := f"{name}.{field_name}") in self.numbers
        ]

    def list_choices(self) -> dict[str, str]:
        sheet_type = type(self.encounter.party[0])
        names = sorted(sheet_type.model_fields, key=lambda name: name == "count")
        labels = {name: get_field_title(sheet_type, name) for name in names} | {
            "count": "How many of each"
        }
        labels |= {meter.name: f"{meter.name} at the start" for meter in self.system.meters}
        return {name: label for name, label in labels.items() if self.list_current_values(name)}

    def format_current_value(self) -> str:
        values = list(dict.fromkeys(self.list_current_values(self.selected_choice)))
        return "varied" if values[3:] else " or ".join(values)

    def render_fields(self) -> Markup:
        subject = self.selections["who"]
        field_menu = render_select(
            "Number", "what", self.list_choices(), self.selected_choice, "what"
        )
        input_key = f"{subject}.{self.selected_choice}"
        return html(
            t"{render_select('Whose', 'who', self.subject_labels, subject, 'who')}"
            t"{render_keyed(subject, field_menu)}"
            t"{render_value_input(input_key, self.format_current_value())}"
        )

    def parse_change(self, fields: FormFields) -> Change | None:
        if not (value := fields.get("value", "").strip()):
            return None
        subject = self.selections["who"]
        title = f"{self.subject_labels[subject]}, {self.list_choices()[self.selected_choice]}"
        return Change(
            f"{subject}.{self.selected_choice}",
            title,
            f"{self.format_current_value()} → {value}",
            value,
        )


class RulingEditor(Editor):
    @cached_property
    def settings(self) -> dict[str, Setting]:
        """The rulings, then the numbers of the encounter's own stats, abilities and effects."""
        settings = {setting.name: setting for setting in self.encounter.rulings.list_settings()}
        return settings | {
            name: Setting(name, name.replace(".", " > "), "", value, value, {}, undecided=False)
            for name, value in get_table_numbers(self.encounter).items()
        }

    def list_choices(self) -> dict[str, str]:
        return {name: setting.title for name, setting in self.settings.items()}

    @property
    def setting(self) -> Any:
        return self.settings.get(self.selected_choice)

    def render_fields(self) -> Markup:
        if not (setting := self.setting):
            return html(t"<p>This system has no rulings.</p>")
        radio_buttons = [
            t'<label class="tk-reading"><input type="radio" name="value" value="{name}" '
            t"{name == setting.value and 'checked'}>"
            t"<span>{label}{name == setting.value and ' (As written.)'}</span></label>"
            for name, label in setting.choices.items()
        ]
        value_input = render_value_input(self.selected_choice, setting.text)
        if radio_buttons:
            value_input = html(
                t'<div class="tk-readings" role="radiogroup" aria-label="{setting.title}" '
                t'data-key="{self.selected_choice}">{radio_buttons}</div>'
            )
        return html(
            t"{render_select('Ruling', 'what', self.list_choices(), self.selected_choice, 'what')}"
            t"{value_input}"
        )

    def parse_change(self, fields: FormFields) -> Change | None:
        setting, value = self.setting, fields.get("value", "").strip()
        if not setting or value in {"", str(setting.value)}:
            return None
        label = setting.choices.get(value, f"{setting.value} → {value}")
        return Change(setting.name, setting.title, label, value)


class HabitEditor(Editor):
    MODE_LABELS = {"take": "Whenever allowed", "never": "Never"}
    OPERATOR_LABELS = {">=": "at least", "<=": "at most"}

    @cached_property
    def menu(self) -> HabitMenu:
        return habit_menu(self.encounter, system=self.system)

    @property
    def side(self) -> Side:
        subject = self.selections["who"]
        return "party" if subject == "party" or subject in self.menu.characters["party"] else "foes"

    def list_choices(self) -> dict[str, str]:
        """Return the label of each condition, by its meter and operator."""
        return {"": "At any time"} | {
            f"{meter} {operator}": f"{meter} is {label}"
            for meter in self.menu.meters
            for operator, label in self.OPERATOR_LABELS.items()
        }

    def render_fields(self) -> Markup:
        subject_menu = render_select(
            "Who", "who", self.subject_labels, self.selections["who"], "who"
        )
        if not (options := self.menu.options[self.side]):
            return html(
                t"{subject_menu}<p>They have only targets to choose, so no habit applies.</p>"
            )
        option_menu = render_select("Option", "option", {"": "Pick one…"} | options)
        amount = render_input("Amount, as 4 or 50%", "amount", html(t'maxlength="5"'))
        return html(
            t"{subject_menu}"
            t"{render_keyed(self.side, option_menu)}"
            t"{render_select('Take it', 'how', self.MODE_LABELS)}"
            t"{render_select('When', 'what', self.list_choices(), self.selected_choice, 'what')}"
            t"{self.selected_choice and amount}"
        )

    def parse_change(self, fields: FormFields) -> Change | None:
        if not fields.get("option"):
            return None
        options, subject = self.menu.options[self.side], self.selections["who"]
        option, amount = (
            require_match(fields["option"], options, "option"),
            fields.get("amount", "").strip(),
        )
        never = require_match(fields.get("how"), self.MODE_LABELS, "choice") == "never"
        try:
            new_habit = habit(
                *[option] * (not never),
                never=[option] * never,
                when=f"{self.selected_choice} {amount}" if self.selected_choice else None,
                who=() if subject in SIDES else subject,
            )
        except ValueError:
            raise ValueError("Give the amount as a number or a share, like 4 or 50%.") from None
        when = (
            self.selected_choice and f" when {self.list_choices()[self.selected_choice]} {amount}"
        )
        frequency = "never " if never else "" if when else "always "
        key = f"habit {subject} {option} {self.selected_choice}"
        return Change(
            key,
            self.subject_labels[subject],
            f"{frequency}“{options[option]}”{when}",
            new_habit,
            self.side,
        )


EDITOR_TYPES = {"A number": NumberEditor, "A ruling": RulingEditor, "A habit": HabitEditor}
