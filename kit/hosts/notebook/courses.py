"""The public widgets for learners. `stores_progress` makes the page keep and report progress."""

from os import PathLike

from traitlets import Bool

from kit.controllers.course import CourseController
from kit.controllers.free_play import FreePlayController
from kit.controllers.linked_course import LinkedCourseController
from kit.controllers.start import StartController
from kit.hosts.notebook.games import GameWidget
from kit.hosts.notebook.widget import ControllerWidget
from kit.lessons.lesson import Lesson


class Start(ControllerWidget[StartController]):
    """The "Start here" button, and a card for each course.

    >>> repr(Start()).splitlines()[0]
    'Conflict Time: 1-conflict-time.ipynb'
    """

    stores_progress = Bool(True).tag(sync=True)

    def __init__(self) -> None:
        super().__init__(StartController())


class FreePlay(ControllerWidget[FreePlayController]):
    """Any known scenario against a bot. The page's address opens the same position again.

    >>> FreePlay()
    Free play: pick a fight
    """

    stores_progress = Bool(True).tag(sync=True)

    def __init__(self) -> None:
        super().__init__(FreePlayController())


class LinkedCourse(ControllerWidget[LinkedCourseController]):
    """The course of the sample or registered game that the URL names, as in `course.ipynb#embers`.

    >>> LinkedCourse()
    Courses: pick a game
    """

    stores_progress = Bool(True).tag(sync=True)

    def __init__(self) -> None:
        super().__init__(LinkedCourseController())


class Course(GameWidget[CourseController]):
    """Lessons that check what the learner does: a game's id, a TOML file, or `Lesson`s.

    >>> hurt = Lesson(encounter="alternating/duel", goal="Hurt Birch.", win="Birch: Health < 20")
    >>> repr(Course(hurt)).splitlines()[:2]
    ['Lesson 1 of 1: A lesson', 'Hurt Birch.']
    """

    stores_progress = Bool().tag(sync=True)

    def __init__(self, source: str | PathLike[str] | Lesson, *more: Lesson) -> None:
        controller = CourseController(source, *more)
        super().__init__(controller, stores_progress=not isinstance(source, Lesson))

    def go_to(self, lesson: str, part: int | None = None) -> None:
        """Go to a lesson by its id, where it was left unless `part` is given, or to "card"."""
        self.controller.go_to(lesson, part)
