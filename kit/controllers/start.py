"""The start page."""

from markupsafe import Markup

from kit.catalog.discovery import list_course_files
from kit.catalog.registry import get_registry, list_games
from kit.controllers.base import Controller, Message
from kit.controllers.stored import parse_recall
from kit.lessons.lesson import GAME_SLUG_PREFIX, Syllabus, load_syllabus
from kit.views import start


class StartController(Controller):
    """A card for each main course and each other game, with the browser's stored progress."""

    revision_independent_actions = frozenset({"recall"})

    def __init__(self) -> None:
        self.courses = [load_syllabus(system_id) for system_id in list_course_files()]
        self.games = [game for game in list_games().values() if game.origin != "system"]
        self.game_courses: dict[str, Syllabus] = {}
        self.load_errors = list(get_registry().load_errors)
        for game in self.games:
            try:
                if game.course_file:
                    self.game_courses[game.id] = load_syllabus(game.id)
            except ValueError as error:
                self.load_errors.append(str(error))
        self.completed_lessons: set[str] = set()
        self.started_courses: set[str] = set()

    def render_html(self, *, live: bool) -> Markup:
        completed = self.completed_lessons
        return start.render_course_cards(
            self.courses, completed, self.started_courses
        ) + start.render_game_cards(self.games, self.game_courses, completed, self.load_errors)

    def __repr__(self) -> str:
        courses = [*self.courses, *self.game_courses.values()]
        return "\n".join(f"{course.title}: {course.notebook}" for course in courses)

    def do_recall(self, message: Message) -> None:
        stored = parse_recall(message)
        self.completed_lessons |= stored.completed_keys
        slugs = {key.partition("/")[0] for key in (*stored.completed_keys, *stored.entries)}
        self.started_courses = {slug for slug in slugs if not slug.startswith(GAME_SLUG_PREFIX)}
