"""The course of any sample or registered game. The URL's fragment names it by id."""

from urllib.parse import unquote

from markupsafe import Markup

from kit.catalog.registry import list_games
from kit.controllers.base import Controller, Message
from kit.controllers.course import CourseController
from kit.controllers.stored import parse_recall, render_stored
from kit.engine import require_match
from kit.lessons.lesson import GAME_SLUG_PREFIX
from kit.views.course import render_course_list
from kit.views.forms import render_error_notice


def list_course_titles() -> dict[str, str]:
    """Return the title of each sample or registered game that has a course, by id."""
    return {
        game.id: game.title
        for game in list_games().values()
        if game.origin != "system" and game.course_file
    }


class LinkedCourseController(Controller):
    """The course that a fragment such as "embers/lesson-strike" names, or else a list of them."""

    revision_independent_actions = CourseController.revision_independent_actions

    def __init__(self) -> None:
        self.course: CourseController | None = None
        self.game_id, self.course_count = "", 0
        self.recalled_fields: dict[str, str] = {}

    @property
    def revision(self) -> int:
        return self.course_count * 10**12 + (self.course.revision if self.course else 0)

    def __repr__(self) -> str:
        return repr(self.course) if self.course else "Courses: pick a game"

    def render_html(self, *, live: bool) -> Markup:
        if self.course:
            return self.course.render_html(live=live)
        page = render_course_list(list_course_titles(), render_error_notice(self.error))
        return render_stored(GAME_SLUG_PREFIX, "", {}) + page

    def detach_host(self) -> None:
        self._close_course()
        super().detach_host()

    def run_handler(self, message: Message) -> None:
        if self.course and message.do != "recall":
            self.course.handle_message(message.model_dump() | {"revision": self.course.revision})
        else:
            super().run_handler(message)

    def do_recall(self, message: Message) -> None:
        self.recalled_fields = message.fields
        if game_id := parse_recall(message).fragment.partition("/")[0]:
            self._open_course(unquote(game_id))

    def do_pick_course(self, message: Message) -> None:
        self._open_course(message.value)

    def _close_course(self) -> None:
        if self.course:
            self.course.detach_host()
        self.course, self.game_id, self.course_count = None, "", self.course_count + 1

    def _open_course(self, game_id: str) -> None:
        if not self.course or game_id != self.game_id:
            self._close_course()
            self.game_id = require_match(game_id, list_course_titles(), "course")
            self.course = CourseController(self.game_id)
            if self.host:
                self.course.attach_host(self.host)
        fields = self.recalled_fields
        self.course.handle_message({"do": "recall", "fields": fields, "revision": None})
