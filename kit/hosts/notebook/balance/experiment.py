"""The experiment form: its changes, the Run button and the result."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from kit.catalog.discovery import SystemType
from kit.controllers.base import Controller, Message
from kit.engine import Encounter, require_match
from kit.hosts.notebook.balance import time_limit
from kit.hosts.notebook.balance.changes import (
    EDITOR_TYPES,
    Change,
    Editor,
    build_variant,
    validate_last_change,
)
from kit.hosts.notebook.balance.report import BASELINE, MODIFIED, ExperimentReport
from kit.play.game import Game
from kit.sim import Comparison, Run, compare, simulate
from kit.views.forms import render_error_notice, render_select
from kit.views.markup import html

# The choices for the number of fights per variant.
FIGHT_COUNT_LABELS = {str(count): f"{count:,}" for count in (200, 1000, 3000, 10_000)}
MAX_CHANGES = 20
MAX_TURNS = 1000  # of a fight opened on a board, which stores every position
OUTCOME_PHRASES = {
    "party": "the party wins",
    "foes": "the foes win",
    "stalemate": "a stalemate is called",
}


class ExperimentController(Controller):
    """Simulates an encounter with and without the changes entered in its form.

    `show_game` is called with the fight that the user opens, or with None to close it.
    """

    revision_independent_actions = frozenset({"who", "what"})

    def __init__(
        self,
        encounter: Encounter[Any, Any],
        system: SystemType,
        show_game: Callable[[Game | None], None],
    ) -> None:
        self.show_game = show_game
        self.form_version = 0  # incremented to reset the form's fields
        self.request_count = 0  # "run" and "open" messages, including those that fail
        self.run_count = self.opened_count = 0
        self.report: ExperimentReport | None = None
        self.progress: tuple[int, int] | None = None
        self.caption, self.is_open_request = "", False
        self._reset_editors(encounter, system)

    def load_encounter(self, encounter: Encounter[Any, Any], system: SystemType) -> None:
        self._reset_editors(encounter, system)
        self.refresh_view()

    def _reset_editors(self, encounter: Encounter[Any, Any], system: SystemType) -> None:
        self.encounter, self.system = encounter, system
        self.editors = {
            name: editor_type(encounter, self.system) for name, editor_type in EDITOR_TYPES.items()
        }
        self.editor_name = next(iter(EDITOR_TYPES))
        self.saved_changes: dict[str, Change] = {}
        self.form_version += 1

    @property
    def editor(self) -> Editor:
        return self.editors[self.editor_name]

    @property
    def revision(self) -> int:
        """Changes with each run, so that clicks queued during a run are rejected as stale."""
        return self.form_version + self.request_count

    # Rendering

    def render_html(self, *, live: bool) -> Markup:
        editor_tabs = [
            t'<button class="tk-button" name="keep" value="{name}" '
            t'aria-pressed="{"true" if name == self.editor_name else "false"}">{name}</button>'
            for name in EDITOR_TYPES
        ]
        change_rows = [
            t'<li><p>{change.description}</p><button type="button" class="tk-link" data-do="drop" '
            t'data-value="{key}" aria-label="Remove {change.description}">Remove</button></li>'
            for key, change in self.saved_changes.items()
        ]
        report_html = self.report and (
            t'<div class="tk-panel" data-key="run {self.run_count}" data-arrive="top" '
            t'tabindex="-1">{self.report.rendered_html}</div>'
        )
        caption = self.caption and (
            t'<p class="tk-box tk-banner" data-key="fight {self.opened_count}" data-arrive="top" '
            t'tabindex="-1">{self.caption}</p>'
        )
        error_html = self.error and (
            t'<div data-key="problem {self.request_count}" data-arrive="look">'
            t"{render_error_notice(self.error)}</div>"
        )
        # Enter activates a form's first button, so a hidden Run button precedes the tabs.
        return html(
            t'<div class="tk-panel tk-balance"><form class="tk-box tk-panel" data-do="run">'
            t'<button class="unseen" tabindex="-1" aria-hidden="true"></button>'
            t'<p><b>2. Change something</b></p><ul class="tk-rows">{change_rows}</ul>\n'
            t'<div class="tk-tabs tk-tools">{editor_tabs}</div>\n'
            t'<div class="tk-form tk-fields" data-key="{self.editor_name} {self.form_version}">'
            t"{self.editor.render_fields()}</div>\n"
            t'<div class="tk-form tk-run" data-key="run">'
            t"{render_select('Fights', 'fights', FIGHT_COUNT_LABELS, '1000')}"
            t'<button class="tk-button primary">Run</button>'
            t'<button class="tk-button" name="keep" value="">Add another change</button></div>\n'
            t"{self._render_status()}\n{not self.is_open_request and error_html}</form>\n"
            t"{report_html}\n{self.is_open_request and error_html}{caption}</div>"
        )

    def _render_status(self) -> Markup:
        if not self.progress:
            return html(
                t'<p class="tk-quiet" data-key="limit">Bots play it as written and as changed, on '
                t"the same dice. A run stops after {time_limit.TIMEOUT_SECONDS} seconds.</p>"
            )
        completed_count, total_count = self.progress
        return html(
            t'<label class="tk-quiet" data-key="progress" data-arrive="look">'
            t"{completed_count:,} of {total_count:,} fights"
            t'<progress max="{total_count}" value="{completed_count}"></progress></label>'
        )

    def _send_progress(self) -> None:
        if self.host:
            self.host.send_progress()

    # Message handlers

    def run_handler(self, message: Message) -> None:
        self.is_open_request = message.do == "open"
        super().run_handler(message)
        self.request_count += message.do in {"run", "open"}

    def do_who(self, message: Message) -> None:
        self.editor.set_selection("who", message.value)

    def do_what(self, message: Message) -> None:
        self.editor.set_selection("what", message.value)

    def do_drop(self, message: Message) -> None:
        self.saved_changes.pop(message.value, None)

    def do_run(self, message: Message) -> None:
        """Handle every submit button of the form, so that each preserves the typed values."""
        change = self.editor.parse_change(message.fields)
        changes = dict(self.saved_changes)
        if change:
            changes.pop(change.key, None)
            changes[change.key] = change
            if isinstance(change.value, str):
                validate_last_change(list(changes.values()), self.encounter, self.system)
        if len(changes) > MAX_CHANGES:
            raise ValueError(f"The limit is {MAX_CHANGES} changes. Remove one first.")
        if "keep" not in message.fields:
            fight_count = require_match(
                message.fields.get("fights"), FIGHT_COUNT_LABELS, "number of fights"
            )
            self._run_experiment(list(changes.values()), int(fight_count))
        elif change or message.fields["keep"]:
            self._select_editor(
                require_match(
                    message.fields["keep"] or self.editor_name, EDITOR_TYPES, "kind of change"
                )
            )
            self.saved_changes = changes
        else:
            raise ValueError("Fill in this change first.")

    def _select_editor(self, editor_name: str) -> None:
        with time_limit.enforce_time_limit(self._send_progress):
            self.editors[editor_name].render_fields()  # may simulate, to list the habits
        self.editor_name = editor_name
        self.form_version += 1

    def _run_experiment(self, changes: list[Change], fight_count: int) -> None:
        def record_progress(completed_count: int, total_count: int) -> None:
            self.progress = completed_count, total_count

        result: Run | Comparison
        options: dict[str, Any] = {"system": self.system, "workers": 1, "progress": record_progress}
        variants = {BASELINE: {}, MODIFIED: build_variant(changes, self.encounter)}
        record_progress(0, fight_count * (2 if changes else 1))
        try:
            with time_limit.enforce_time_limit(self._send_progress):
                if changes:
                    result = compare(self.encounter, variants, fight_count, **options)
                else:
                    result = simulate(self.encounter, fight_count, **options)
            self._send_progress()
            notes = [
                f"The run stopped at the limit of {time_limit.TIMEOUT_SECONDS} seconds."
            ] * result.interrupted
            self.report = ExperimentReport(
                result, [change.description for change in changes], notes
            )
        finally:
            self.progress = None
        self.run_count += 1
        self.caption = ""
        self.show_game(None)

    def do_open(self, message: Message) -> None:
        if not self.report:
            return
        runs = self.report.runs
        version = require_match(message.fields.get("version", list(runs)[-1]), runs, "version")
        run, index_text = runs[version], message.fields.get("fight", message.value).strip()
        if not (
            index_text.isdecimal()
            and len(index_text) < 10
            and (fight_index := int(index_text)) < run.fights
        ):
            raise ValueError(f"Give a fight’s number, from 0 to {run.fights - 1:,}.")
        if self.report.frames[version]["turns"][fight_index] > MAX_TURNS:
            raise ValueError(
                f"Fight {fight_index} is too long to open: the limit is {MAX_TURNS:,} turns."
            )
        with time_limit.enforce_time_limit(self._send_progress):
            game = run.game(fight_index)
        self.opened_count += 1
        game.look(0)
        self.caption = (
            f"Fight {fight_index}, {version.lower()}: {OUTCOME_PHRASES[str(game.winner)]} "
            f"in round {game.round}. Step through it with Next or the timeline."
        )
        self.show_game(game)
