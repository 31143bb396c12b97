"""The question, its options, and the buttons that step, undo and skip ahead."""

from markupsafe import Markup

from kit.access import commands
from kit.access.player_view import PlayerView
from kit.access.redaction import is_displayed_event
from kit.controllers.base import Message
from kit.controllers.game import GameClient, GameController, render_error
from kit.controllers.notes import NoteForm
from kit.views import controls, events, hint, text
from kit.views.forms import render_button, render_panel_button
from kit.views.markup import html, join_flags


def render_hint_button(view: PlayerView) -> Markup:
    is_choice = view.decision is not None and view.decision.kind == "choice"
    return render_button("hint", "Hint", is_enabled=is_choice)


class ControlsController(GameController):
    """`allows_notes=False` omits the Note button."""

    def __init__(self, client: GameClient, *, allows_notes: bool = True) -> None:
        super().__init__(client)
        self.allows_notes, self.is_note_form_open = allows_notes, False
        self.note_form = NoteForm(client)
        self.has_note_draft = False  # a closed form stays in the page, with what was typed
        self.latest_hint: tuple[int, hint.Hint] | None = None  # with its `revision`

    @property
    def current_hint(self) -> hint.Hint | None:
        revision, latest_hint = self.latest_hint or (None, None)
        return latest_hint if revision == self.revision else None

    def render_html(self, *, live: bool) -> Markup:
        content = self.render_controls(self.client.build_view(live=live), self.error)
        return html(t'<div class="tk-column tk-alone">{content}</div>')

    def render_controls(
        self, view: PlayerView, error: Exception | None, *, has_log: bool = False
    ) -> Markup:
        buttons, menu_items = [], []
        if not view.is_read_only:
            buttons = [
                controls.render_undo_button(is_enabled=view.can_undo),
                render_hint_button(view),
            ]
            menu_items = [
                render_button("redo", "Redo", is_enabled=view.can_redo, is_repeatable=True),
                *controls.render_skip_buttons(view),
                render_button("restart", "Restart", is_enabled=view.can_undo),
            ]
            if self.allows_notes:
                buttons.append(render_button("write", "Note", primary=self.is_note_form_open))
        if has_log:
            buttons.append(render_panel_button("log", "Log"))
        note_form = self.has_note_draft and (
            t'<div data-key="note" {join_flags(hidden=not self.is_note_form_open)}>'
            t"{self.note_form.render_html(view)}</div>"
        )
        steps_ahead = view.steps_ahead > 0 and controls.render_steps_ahead(view.steps_ahead)
        notices = html(t"{note_form}{self.render_notices(view, error)}{steps_ahead}")
        return events.render_new_events(view) + controls.render_control_panel(
            view, notices, self.render_decision(view), controls.render_toolbar(buttons, menu_items)
        )

    def render_decision(self, view: PlayerView) -> Markup:
        current_hint = self.current_hint
        return controls.render_decision(view, current_hint.suggestion if current_hint else "")

    def render_notices(self, view: PlayerView, error: Exception | None) -> Markup:
        notices = [controls.render_alert(view, text) for text in view.notices]
        current_hint, decision = self.current_hint, view.decision
        advice = current_hint and decision and hint.render_hint(decision, current_hint)
        correction = view.amendment and controls.render_amendment(view.amendment)
        return html(t"{notices}{render_error(view, error)}{advice}{correction}")

    def __repr__(self) -> str:
        return text.format_decision(self.client.build_view())

    def do_choose(self, message: Message) -> None:
        self.client.dispatch_command(commands.Choose(message.value))

    def do_enter(self, message: Message) -> None:
        self.client.dispatch_command(commands.Enter(message.fields.get("typed", "")))

    def do_hint(self, _: Message) -> None:
        from kit.sim import coach  # noqa: PLC0415 - not needed for the first board

        if self.client.build_view().decision and not self.current_hint:
            advice = coach(self.game)
            self.latest_hint = self.revision, hint.Hint(advice.suggestion, advice.reason)

    def do_write(self, _: Message) -> None:
        self.is_note_form_open = self.allows_notes and not self.is_note_form_open
        self.has_note_draft = self.allows_notes

    def do_note(self, message: Message) -> None:
        self.note_form.add_note(message.fields)
        self.is_note_form_open = self.has_note_draft = False

    def do_undo(self, _: Message) -> None:
        self.client.dispatch_command(commands.Navigate("undo"))

    def do_redo(self, _: Message) -> None:
        self.client.dispatch_command(commands.Navigate("redo"))

    def do_go_to_end(self, _: Message) -> None:
        self.client.dispatch_command(commands.SwitchBranch(self.game.tree.branch.tip.id))

    def do_restart(self, _: Message) -> None:
        self.client.dispatch_command(commands.Navigate("restart"))

    def do_finish_turn(self, _: Message) -> None:
        self.client.dispatch_command(commands.Autoplay("turn"))

    def do_finish_round(self, _: Message) -> None:
        self.client.dispatch_command(commands.Autoplay("round"))

    def _move_cursor(self, indexes: range) -> None:
        """Move to the first of `indexes` whose event is displayed, or else to the last."""
        if indexes:
            line = self.game.viewed_line
            displayed = (index for index in indexes if is_displayed_event(line.log[index]))
            self.game.look(next(displayed, indexes[-1]), line)

    def do_back(self, _: Message) -> None:
        self._move_cursor(range(self.client.build_view().event_range.current - 1, -1, -1))

    def do_next(self, _: Message) -> None:
        self._move_cursor(range(self.game.cursor + 1, len(self.game.viewed_line.log)))

    def do_look(self, message: Message) -> None:
        self.game.look(int(message.value), self.game.viewed_line)

    def do_now(self, _: Message) -> None:
        self.game.look(len(self.game.tree.log))

    def do_branch(self, _: Message) -> None:
        self.client.dispatch_command(
            commands.GoTo(self.game.viewed_line.find_step(self.game.cursor).id)
        )
