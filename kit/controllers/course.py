"""A course: which page is open, and the progress that the learner's browser keeps."""

from functools import cached_property
from os import PathLike
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from kit.catalog.discovery import list_course_files
from kit.controllers.base import Message
from kit.controllers.game import GameClient, GameController
from kit.controllers.lesson import LessonController
from kit.controllers.stored import parse_recall, render_stored
from kit.engine import require_match
from kit.lessons.attempt import Attempt
from kit.lessons.lesson import (
    GAME_SLUG_PREFIX,
    REFERENCE_CARD_SLUG,
    GameSyllabus,
    Lesson,
    Syllabus,
    load_syllabus,
)
from kit.lessons.progress import CourseProgress, Page
from kit.lessons.validation import validate_course
from kit.play.moves import list_moves, replay_moves
from kit.views import board, course, text
from kit.views.markup import html


class CourseController(GameController):
    """Holds a `LessonController` for the open part, and stores its position after each message."""

    revision_independent_actions = GameController.revision_independent_actions | {
        "recall",
        "define",
    }

    def __init__(self, source: str | PathLike[str] | Lesson, *more: Lesson) -> None:
        is_inline = isinstance(source, Lesson)
        if isinstance(source, list | tuple) or (more and not is_inline):
            raise TypeError("Give one course, or lessons one by one: kit.Course(first, second).")
        course_source: Any = {"lessons": [source, *more]} if is_inline else source
        self.course = load_syllabus(course_source)
        self.game_id = self.course.game_id if isinstance(self.course, GameSyllabus) else None
        if is_editable := is_inline or bool(self.game_id) or str(source).endswith(".toml"):
            validate_course(self.course, "The course" if is_inline else str(source))
        self.progress = CourseProgress(self.course, is_editable=is_editable)
        self.attempt_count = 0
        self._open_part(0, 0)
        super().__init__(GameClient(self.attempt.game))

    @property
    def attempt(self) -> Attempt:
        return self.board.attempt

    @property
    def lesson(self) -> Lesson:
        return self.course.lessons[self.lesson_index]

    @property
    def page_slug(self) -> str:
        return REFERENCE_CARD_SLUG if self.is_card_shown else self.lesson.slug

    @property
    def revision(self) -> int:
        return self.attempt_count * 1_000_000 + self.game.revision

    @property
    def _fragment_prefix(self) -> str:
        return f"{self.game_id}/lesson-" if self.game_id else "lesson-"

    @cached_property
    def following_course(self) -> Syllabus | None:
        """The bundled course after this one, if this one is bundled."""
        game_ids, game_id = list(list_course_files()), self.game.system.id
        if self.game_id or not self.course.notebook or game_id not in game_ids[:-1]:
            return None
        return load_syllabus(game_ids[game_ids.index(game_id) + 1])

    def _open_part(self, lesson_index: int, part: int | None) -> None:
        """Open a part at its stored position. If `part` is None, the stored part."""
        lesson = self.course.lessons[lesson_index]
        stored = self.progress.get_lesson(lesson)
        part = stored.part if part is None else part
        self.board = LessonController(lesson.parts[part], self.course.words)
        self.lesson_index, self.part_index, self.is_card_shown = lesson_index, part, False
        self.children, self.attempt_count = (self.board,), self.attempt_count + 1
        self.is_repeat = lesson.slug in self.progress.completed
        if part == stored.part and stored.guess in self.attempt.answer_options:
            self.attempt.submit_guess(stored.guess)
        elif part == stored.part and not self.attempt.lesson.predict:
            replay_moves(self.attempt.game, stored.moves)

    def go_to(self, lesson: str, part: int | None = None) -> None:
        """Go to a lesson by its id, where it was left unless `part` is given, or to "card"."""
        slugs = [entry.slug for entry in self.course.lessons]
        if lesson == REFERENCE_CARD_SLUG and self.course.card:
            self.is_card_shown = True
        else:
            self._open_part(slugs.index(require_match(lesson, slugs, "lesson")), part)
            self.replace_game(self.attempt.game)
        self.refresh_view()

    def _find_next_page(self) -> Page:
        return self.progress.find_next_page(
            self.lesson_index, self.part_index, is_repeat=self.is_repeat
        )

    def _format_progress(self) -> tuple[str, str]:
        parts = len(self.lesson.parts)
        part = f" · part {self.part_index + 1} of {parts}" if parts > 1 else ""
        return f"Lesson {self.lesson_index + 1} of {len(self.course.lessons)}", part

    def render_html(self, *, live: bool) -> Markup:
        progress, syllabus = self.progress, self.course
        stored = render_stored(
            GAME_SLUG_PREFIX if self.game_id else progress.get_key(""),  # one page opens them all
            f"{self._fragment_prefix}{self.page_slug}",
            {
                progress.get_key(slug): state.model_dump_json()
                for slug, state in progress.lessons.items()
            },
            map(progress.get_key, progress.completed),
        )
        contents = course.render_contents(syllabus, self.page_slug, progress.completed)
        if not self.is_card_shown:
            passed = progress.get_lesson(self.lesson).passed
            flags = [index in passed for index in range(len(self.lesson.parts))]
            label = course.render_progress(*self._format_progress(), self.part_index, flags)
            is_retry = progress.visit_counts[self.lesson.slug, self.part_index] > 0
            prefix = "Another try: " if is_retry and not self.is_repeat else ""
            title = course.render_course_title(
                syllabus, prefix + self.lesson.title, label, contents, live=live
            )
            key, next_label = f"attempt {self.attempt_count}", self._find_next_page().label
            page = self.board.render_board(title, key, next_label, self.error, live=live)
            return html(t"{stored}{page}")
        title = course.render_course_title(syllabus, syllabus.title, "Lessons", contents, live=live)
        ending = live and course.render_course_ending(
            syllabus, len(progress.completed), self.following_course
        )
        card = course.render_reference_card(syllabus, self.game.system)
        return stored + board.render_page("card", t"{title}{ending}{card}")

    def __repr__(self) -> str:
        lines = [
            f"{''.join(self._format_progress())}: {self.lesson.title}",
            self.attempt.lesson.goal,
        ]
        return "\n".join([*lines, text.format_character_area(self.board.client.build_view())])

    def run_handler(self, message: Message) -> None:
        if message.do != "define":
            self.board.defined_term = None
        if self.board.accepts_action(message.do):
            super().run_handler(message)
        if message.do != "recall" and not self.is_card_shown:
            self._store_position()

    def _store_position(self) -> None:
        attempt, lesson, part = self.attempt, self.lesson, self.part_index
        moves = [] if attempt.lesson.predict else list_moves(self.game, attempt.start_step.depth)
        self.progress.store_position(lesson, part, moves, attempt.submitted_guess)
        if (verdict := attempt.verdict) and verdict.passed:
            self.progress.mark_passed(lesson, part)

    def do_recall(self, message: Message) -> None:
        """Open the linked page. A course that is still untouched opens where it was left."""
        stored, progress = parse_recall(message), self.progress
        is_untouched = self.attempt_count == 1 and not (self.attempt.move_count or progress.lessons)
        progress.load_stored(stored.completed_keys, stored.entries)
        linked_slug = unquote(stored.fragment).removeprefix(self._fragment_prefix)
        if linked_slug in progress.list_page_slugs():
            if is_untouched or linked_slug != self.page_slug:
                self.go_to(linked_slug)
        elif is_untouched and not self.is_card_shown:
            self.go_to(progress.find_resumed_lesson().slug)

    def do_open(self, message: Message) -> None:
        if message.value == self.lesson.slug:
            self.is_card_shown = False
        else:
            self.go_to(message.value)

    def do_onward(self, _: Message) -> None:
        page = self._find_next_page()
        if page.label:
            self.progress.leave_part(self.lesson, self.part_index)
            self.go_to(page.slug, page.part)
