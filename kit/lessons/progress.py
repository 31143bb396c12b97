"""A learner's progress through a course, and the page that comes next."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from kit.lessons.lesson import REFERENCE_CARD_SLUG, Lesson, Syllabus
from kit.play.moves import MAX_MOVES

MAX_VISITS = 2  # of a part that is not passed, before the course stops leading to it
TASK_FIELDS = {
    "encounter",
    "changes",
    "seed",
    "fight",
    "setup",
    "foes",
    "win",
    "until",
    "moves",
    "predict",
    "after",
}


class LessonProgress(BaseModel):
    """What a browser stores for one lesson, as JSON. See docs/formats.md."""

    part: Annotated[int, Field(ge=0)] = 0
    passed: set[int] = set()  # indexes of parts
    moves: Annotated[list[str], Field(max_length=MAX_MOVES)] = []  # in the current part
    guess: str | None = None
    task: int | None = None  # the `compute_task_checksum` of the lesson as it was played


def parse_entry(text: str, lesson: Lesson) -> LessonProgress | None:
    """Return a stored entry, or None if it is damaged or `lesson` no longer has its part."""
    try:
        state = LessonProgress.model_validate_json(text)
    except ValidationError:
        return None
    return state if state.part < len(lesson.parts) else None


def compute_task_checksum(lesson: Lesson) -> int:
    """Return a number that changes with the positions and goals of `lesson`, but not its prose."""
    tasks = [part.model_dump_json(include=TASK_FIELDS) for part in lesson.parts]
    return zlib.crc32("".join(tasks).encode())


class Page(NamedTuple):
    """A part of a lesson, or the reference card, with the label of the button that leads to it."""

    label: str
    slug: str
    part: int = 0


class CourseProgress:
    """With `is_editable`, for a teacher's file, a lesson whose task has changed starts afresh."""

    def __init__(self, course: Syllabus, *, is_editable: bool) -> None:
        self.course, self.is_editable = course, is_editable
        self.checksums = {lesson.slug: compute_task_checksum(lesson) for lesson in course.lessons}
        self.completed: set[str] = set()  # slugs of lessons
        self.lessons: dict[str, LessonProgress] = {}  # by slug
        self.visit_counts = Counter[tuple[str, int]]()

    def get_key(self, slug: str) -> str:
        """Return the name under which a browser stores a lesson."""
        return f"{self.course.slug}/{slug}"

    def load_stored(self, completed_keys: Iterable[str], stored: Mapping[str, str]) -> None:
        """Add what a browser has stored. A damaged entry, or a lesson already begun, is skipped."""
        completed_keys = set(completed_keys)
        for lesson in self.course.lessons:
            key = self.get_key(lesson.slug)
            state = parse_entry(stored.get(key, ""), lesson)
            is_completed = key in completed_keys
            if state and self.is_editable:
                is_current = state.task == self.checksums[lesson.slug]
                is_completed = is_current and len(state.passed) >= len(lesson.parts)
                state = state if is_current else None
            if is_completed:
                self.completed.add(lesson.slug)
            if state and lesson.slug not in self.lessons:
                self.lessons[lesson.slug] = state

    def list_page_slugs(self) -> list[str]:
        slugs = [lesson.slug for lesson in self.course.lessons]
        return [*slugs, REFERENCE_CARD_SLUG] if self.course.card else slugs

    def find_resumed_lesson(self) -> Lesson:
        """Return the last unfinished lesson that was begun, or else the first unfinished one."""
        lessons = self.course.lessons
        unfinished = [lesson for lesson in lessons if lesson.slug not in self.completed]
        begun = [lesson for lesson in unfinished if lesson.slug in self.lessons]
        return (begun[-1:] or unfinished or lessons)[0]

    def get_lesson(self, lesson: Lesson) -> LessonProgress:
        return self.lessons.get(lesson.slug) or LessonProgress()

    def store_position(
        self, lesson: Lesson, part: int, moves: list[str], guess: str | None = None
    ) -> None:
        passed, task = self.get_lesson(lesson).passed, self.checksums[lesson.slug]
        if lesson.slug in self.completed:
            passed = set(range(len(lesson.parts)))
        self.lessons[lesson.slug] = LessonProgress.model_construct(
            part=part, passed=passed, moves=moves, guess=guess, task=task
        )

    def mark_passed(self, lesson: Lesson, part: int) -> None:
        """Record a passed part. A lesson is completed once all of its parts are."""
        state = self.lessons[lesson.slug] = self.get_lesson(lesson)
        state.passed.add(part)
        if state.passed.issuperset(range(len(lesson.parts))):
            self.completed.add(lesson.slug)

    def leave_part(self, lesson: Lesson, part: int) -> None:
        """Count a visit to `part`, and have `lesson` open next at its first part not passed."""
        self.visit_counts[lesson.slug, part] += 1
        passed = self.get_lesson(lesson).passed
        remaining = (index for index in range(len(lesson.parts)) if index not in passed)
        self.store_position(lesson, next(remaining, 0), [])

    def list_due_parts(self, lesson: Lesson) -> list[int]:
        """Return the parts of `lesson` that are not passed, and that the course still leads to."""
        if lesson.slug in self.completed:
            return []
        passed = self.get_lesson(lesson).passed
        return [
            part
            for part in range(len(lesson.parts))
            if part not in passed and self.visit_counts[lesson.slug, part] < MAX_VISITS
        ]

    def find_next_page(self, lesson_index: int, part: int, *, is_repeat: bool) -> Page:
        """Return the page after a part. One that was skipped or missed comes back once.

        With `is_repeat`, for a lesson that was already completed, every page follows in order.
        """
        lessons = self.course.lessons
        lesson, later_lessons = lessons[lesson_index], lessons[lesson_index + 1 :]
        remaining_parts = list(range(part + 1, len(lesson.parts)))
        due_parts = remaining_parts if is_repeat else self.list_due_parts(lesson)
        if later_parts := [index for index in due_parts if index > part]:
            return Page("Continue", lesson.slug, later_parts[0])
        if due_parts and due_parts[0] < part and part not in due_parts:
            return Page(f"Back to part {due_parts[0] + 1}", lesson.slug, due_parts[0])
        if is_repeat and later_lessons:
            return Page("Next lesson", later_lessons[0].slug, 0)
        for other in (*later_lessons, *lessons[:lesson_index]):
            if other_parts := self.list_due_parts(other):
                label = f"Back to lesson {lessons.index(other) + 1}"
                is_later = other in later_lessons
                return Page("Next lesson" if is_later else label, other.slug, other_parts[0])
        return Page("Finish" if self.course.card else "", REFERENCE_CARD_SLUG)
