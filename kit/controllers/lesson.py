"""One attempt at a part of a lesson, on the board."""

from markupsafe import Markup

from kit.access.player_view import EventRange, PlayerView, build_player_view, get_event_range
from kit.controllers.base import Message
from kit.controllers.board import LogController
from kit.controllers.controls import ControlsController
from kit.controllers.debrief import DebriefCache
from kit.controllers.game import GameClient, GameController
from kit.lessons.attempt import Attempt
from kit.lessons.lesson import GlossaryEntry, Lesson
from kit.lessons.view_filter import filter_view
from kit.views import board, controls, events, lesson, log
from kit.views.forms import render_button, render_panel_button
from kit.views.glossary import Glossary
from kit.views.markup import EMPTY_MARKUP, html

PLAY_ACTIONS = frozenset({"choose", "enter", "finish_turn", "finish_round"})


class LessonController(GameController):
    """The board of `part`, filtered to what it teaches, with its task and verdict."""

    def __init__(self, part: Lesson, words: dict[str, GlossaryEntry]) -> None:
        self.part, self.attempt = part, Attempt(part)
        super().__init__(GameClient(self.attempt.game, view_builder=self._build_view))
        self.controls = ControlsController(self.client, allows_notes=False)
        self.children = self.controls, LogController(self.client)
        self.glossary = Glossary(words, self.game.system)
        self.words_panel = self.glossary.render_all_entries() if words else EMPTY_MARKUP
        self.debrief = DebriefCache()
        self.hint_count = 0
        self.defined_term: str | None = None

    @property
    def is_fight(self) -> bool:
        """Whether the part is a complete fight, which has all of the controls."""
        return self.part.win == ("party wins",) and not (self.part.until or self.part.moves)

    def accepts_action(self, action: str) -> bool:
        """Return False for a move after the verdict, or in a prediction."""
        return action not in PLAY_ACTIONS or not (self.part.predict or self.attempt.verdict)

    def _build_view(self, live: bool) -> PlayerView:
        attempt, verdict = self.attempt, self.attempt.verdict
        current, first_recent, last = get_event_range(self.game)
        last = verdict.event_index if verdict else last
        first_recent = first_recent if attempt.move_count else last + 1
        if verdict and self.part.predict:
            first_recent = attempt.first_event_index
        event_range = EventRange(min(current, last), min(first_recent, last + 1), last)
        view = build_player_view(
            self.game,
            self.client.viewer,
            is_live=live,
            event_limit=self.client.event_limit,
            event_range=event_range,
        )
        return filter_view(view, attempt, is_frozen=bool(verdict or self.part.predict))

    def render_board(
        self, title: Markup, key: str, next_label: str, error: Exception | None, *, live: bool
    ) -> Markup:
        """Render the board under `title`. `next_label` is that of the button that moves on."""
        view, verdict = self.client.build_view(live=live), self.attempt.verdict
        has_moved = self.attempt.move_count > 0 and not self.part.predict
        task = lesson.render_lesson_task(
            self.part,
            self.glossary,
            is_intro_optional=bool(verdict),
            live=live,
        )
        hints = not verdict and lesson.render_lesson_hints(
            self.part, self.hint_count, self.glossary
        )
        definition = self.glossary.render_definition(self.defined_term)
        panel = controls.render_control_panel(
            view,
            html(t"{definition}{hints}{self.controls.render_notices(view, error)}"),
            self._render_prompt(view, next_label),
            self._render_toolbar(view, has_moved=has_moved, can_skip=bool(next_label)),
        )
        column = events.render_new_events(view, has_timeline=False) + panel
        header = title + board.render_brief(task, is_optional=self.is_fight and has_moved)
        return board.render_board(view, header, column, log.render_log(view), key)

    def _render_prompt(self, view: PlayerView, next_label: str) -> Markup:
        attempt, live = self.attempt, view.is_live
        if verdict := attempt.verdict:
            debrief = EMPTY_MARKUP
            if self.is_fight:
                first_index = attempt.first_event_index
                debrief = self.debrief.render_html(self.game, "party", first_index, live=live)
            prompt = lesson.render_lesson_verdict(
                attempt, verdict, view, self.glossary, next_label, debrief
            )
        elif self.part.predict:
            prompt = lesson.render_prediction_options(attempt, view)
        else:
            prompt = self.controls.render_decision(view)
        return html(t"{prompt}{live and [self.words_panel, controls.RESTART_CONFIRMATION]}")

    def _render_toolbar(self, view: PlayerView, *, has_moved: bool, can_skip: bool) -> Markup:
        is_settled = self.attempt.verdict is not None
        has_hint = not is_settled and (self.is_fight or self.hint_count < len(self.part.hints))
        buttons = [
            controls.render_undo_button(is_enabled=has_moved),
            render_button("hint", "Hint", is_enabled=has_hint),
            render_panel_button("log", "Log"),
        ]
        menu_items = controls.render_skip_buttons(view) if self.is_fight else []
        if has_moved:
            menu_items.append(render_panel_button("restart", "Restart"))
        if self.words_panel:
            menu_items.append(render_panel_button("words", "What the words mean"))
        if can_skip and not is_settled:
            menu_items.append(render_button("onward", "Skip for now"))
        return controls.render_toolbar(buttons, menu_items)

    def do_define(self, message: Message) -> None:
        self.defined_term = None if message.value == self.defined_term else message.value

    def do_guess(self, message: Message) -> None:
        self.attempt.submit_guess(message.value)

    def do_hint(self, message: Message) -> None:
        if self.hint_count < len(self.part.hints):
            self.hint_count += 1
        elif self.is_fight:
            self.controls.do_hint(message)

    def do_undo(self, message: Message) -> None:
        if self.attempt.move_count and not self.part.predict:
            self.controls.do_undo(message)

    def do_restart(self, _: Message) -> None:
        self.attempt.reset_to_start()

    def do_branch(self, message: Message) -> None:
        if self.game.cursor >= self.attempt.first_event_index and not self.part.predict:
            self.controls.do_branch(message)
        else:
            self.attempt.reset_to_start()
