"""The data models of lessons and courses."""

from collections.abc import Container, Mapping
from functools import update_wrapper
from os import PathLike, fspath
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    InstanceOf,
    PlainSerializer,
    model_validator,
)

from kit.catalog.discovery import find_scenario, get_course_file
from kit.catalog.registry import get_game
from kit.engine import Encounter, Model, Name, Positive, normalize_key
from kit.engine.model import canonicalize_keys, find_match
from kit.engine.overrides import Override
from kit.lessons.conditions import is_quantity, parse_condition
from kit.play.encounters import parse_encounter_toml, read_encounter_file, wrap_file_errors
from kit.play.game import Game
from kit.play.steps import Step

NEXT_ACTOR_PREDICTION = "who acts next"
REFERENCE_CARD_SLUG = "card"  # reserved: no lesson may have this slug
MAX_LESSONS = 100
GAME_SLUG_PREFIX = "game:"
GAME_COURSE_NOTEBOOK = "course.ipynb"
INHERITED_FIELDS = (
    "encounter",
    "changes",
    "seed",
    "fight",
    "setup",
    "foes",
    "ask",
    "offer",
    "show",
    "hide",
)


def _validate_condition(text: str) -> str:
    parse_condition(text)
    return text


def _wrap_string_in_list(value: Any) -> Any:
    return [value] if isinstance(value, str) or type(value) is int else value


def inherit_fields(first_part: dict[str, Any], part: dict[str, Any]) -> dict[str, Any]:
    """Add INHERITED_FIELDS to a later `part`, or only `hide` if it has its own encounter."""
    keys = ("hide",) if find_match("encounter", part) else INHERITED_FIELDS
    return {
        key: first_part[key] for key in keys if key in first_part and not find_match(key, part)
    } | part


def validate_slug(slug: str, earlier_slugs: Container[str]) -> None:
    """Raise ValueError if `slug` is reserved, or is in `earlier_slugs`."""
    if slug == REFERENCE_CARD_SLUG:
        raise ValueError(f"“{slug}” names the reference card. Give the lesson another id.")
    if slug in earlier_slugs:
        raise ValueError(f"Two lessons are called “{slug}”. Give one another title or id.")


Text = Annotated[str, Field(max_length=2000)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_wrap_string_in_list)]
EncounterObject = Annotated[InstanceOf[Encounter], PlainSerializer(Encounter.dump_set_fields)]
Conditions = Annotated[
    tuple[Annotated[Text, AfterValidator(_validate_condition)], ...],
    BeforeValidator(_wrap_string_in_list),
]


class Lesson(Model):
    """A starting position and a task: reach a goal, or predict an outcome.

    >>> Lesson(
    ...     title="First blood",
    ...     encounter="alternating/duel",
    ...     goal="Hurt Birch.",
    ...     win="Birch: Health < 20",
    ... ).slug
    'first-blood'
    """

    title: Name = "A lesson"
    id: Name | None = None  # for links and progress; defaults to the title

    # The position
    encounter: Annotated[
        str | dict[str, Any] | EncounterObject,
        BeforeValidator(lambda value: fspath(value) if isinstance(value, PathLike) else value),
    ]
    changes: dict[str, Any] = {}
    seed: int = 1
    fight: int = 0
    setup: Annotated[
        tuple[str | tuple[int, ...] | dict[str, Any], ...], BeforeValidator(_wrap_string_in_list)
    ] = ()
    foes: Texts = ()  # the options that their bot prefers, or "learner" for no bot
    ask: Name = "needed"
    offer: Texts = ()  # the only options to show
    show: Texts = ()  # the only meters to show
    hide: Annotated[
        tuple[Literal["order", "zones", "piles"], ...], BeforeValidator(_wrap_string_in_list)
    ] = ()
    watch: Texts = ()  # characters whose panels stay next to the options on narrow screens

    # The task
    intro: Text = ""
    goal: Text
    win: Conditions = ()
    until: Conditions = ()
    moves: Positive | None = None
    predict: Text = ""
    after: Texts = ()
    puzzle: bool = False

    # Feedback
    hints: Texts = ()
    explanation: Text = ""
    miss: Text = ""
    rules: Texts = ()
    solution: Texts = ()
    wrong: Texts = ()
    then: tuple[Lesson, ...] = ()  # later parts

    def __init__(self, /, **data: Any) -> None:
        with wrap_file_errors("The lesson"):
            super().__init__(**data)

    update_wrapper(__init__, Model.__init__)  # or pydantic would call it for each nested lesson

    @model_validator(mode="before")
    @classmethod
    def _inherit_fields(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = canonicalize_keys(data, cls.model_fields, "key")
        if not isinstance(data.get("then"), list | tuple):
            return data
        parts = [
            inherit_fields(data, part) if isinstance(part, dict) else part for part in data["then"]
        ]
        return data | {"then": parts}

    @model_validator(mode="after")
    def _validate_model(self) -> Self:
        self.validate_task()
        return self

    def validate_task(self) -> None:
        if bool(self.win) == bool(self.predict):
            raise ValueError("A lesson needs either “win” or “predict”.")
        if self.predict and not self.after:
            raise ValueError("A prediction needs “after”: the choices to play out.")
        if self.predict and not is_quantity(self.predict) and self.predict != NEXT_ACTOR_PREDICTION:
            parse_condition(self.predict)

    @property
    def slug(self) -> str:
        return normalize_key(self.id or self.title)

    @property
    def learner_plays_foes(self) -> bool:
        return [*map(normalize_key, self.foes)] == ["learner"]

    def is_option_offered(self, option_id: str) -> bool:
        """Return whether `offer` contains `option_id`, with or without its target."""
        return any(
            normalize_key(offered)
            in {normalize_key(option_id), normalize_key(option_id).split(":")[0]}
            for offered in self.offer
        )

    @property
    def parts(self) -> tuple[Lesson, ...]:
        return self, *self.then

    def resolve_encounter_paths(self, directory: Path) -> Lesson:
        """Return a copy in which each part's relative encounter path starts at `directory`.

        A path that exists only relative to the working directory is unchanged.
        """
        source = self.encounter
        if isinstance(source, str) and not find_scenario(source):
            path = Path(source).expanduser()
            if (directory / path).is_file() or (path.suffix and not path.is_file()):
                source = str(directory / path)
        parts = tuple(part.resolve_encounter_paths(directory) for part in self.then)
        return self.model_copy(update={"encounter": source, "then": parts})

    @classmethod
    def cut(cls, game: Game, step: Step | int, **task: Any) -> Lesson:
        """Return a lesson that starts just before `step` of `game`, with the fields in `task`."""
        step = game.tree.get_step(step)
        if game.read_only or step.parent is None:
            raise ValueError(game.read_only or "Pick a step after the start.")
        values = [
            ancestor.input.value for ancestor in step.parent.iter_path_to_root() if ancestor.input
        ][::-1]
        setup = [value.model_dump() if isinstance(value, Override) else value for value in values]
        position = {key: getattr(game, key) for key in ("encounter", "seed", "fight", "ask")}
        return cls(**position | {"setup": setup} | task)


class GlossaryEntry(Model):
    """A glossary term, defined by a rule id or by its own text."""

    rule: Name | None = None
    text: Text = ""
    defined: bool = True  # false if the book uses the word and never says what it means
    also: Texts = ()  # other forms, such as a plural


class Syllabus(Model):
    """A course: its lessons, its glossary, and its reference card's rule ids by heading."""

    title: Name = "Lessons"
    about: Text = ""
    notebook: Name | None = None
    lessons: tuple[Lesson, ...] = Field(min_length=1, max_length=MAX_LESSONS)
    words: dict[Name, GlossaryEntry] = {}
    card: dict[Name, Texts] = {}

    @property
    def slug(self) -> str:
        return normalize_key(self.title)

    @model_validator(mode="after")
    def _validate_unique_slugs(self) -> Self:
        slugs = [lesson.slug for lesson in self.lessons]
        for index, slug in enumerate(slugs):
            validate_slug(slug, slugs[:index])
        return self


class GameSyllabus(Syllabus):
    """The course of a sample or registered game. Its progress is stored under the game's id."""

    game_id: str

    @property
    def slug(self) -> str:
        return GAME_SLUG_PREFIX + self.game_id


def load_syllabus(source: str | PathLike[str] | Mapping[str, Any]) -> Syllabus:
    """Load a course from a game's id, a TOML file or a mapping."""
    source_name = "The course" if isinstance(source, Mapping) else str(source)
    directory = game = None
    if isinstance(source, Mapping):
        data = dict(source)
    elif isinstance(source, str) and not source.lower().endswith(".toml"):
        path, game = get_course_file(source), get_game(source)
        source_name = source_name if game.origin == "system" else str(path)
        data, directory = parse_encounter_toml(read_encounter_file(path), source_name), path.parent
        data = data if find_match("title", data) else data | {"title": game.title}
    else:
        data = parse_encounter_toml(read_encounter_file(source), source_name)
        directory = Path(source).expanduser().absolute().parent
    with wrap_file_errors(source_name):
        course = Syllabus.model_validate(data)
    if game and game.origin != "system":
        values: dict[str, Any] = dict(course) | {"notebook": f"{GAME_COURSE_NOTEBOOK}#{game.id}"}
        course = GameSyllabus.model_construct(**values, game_id=game.id)
    if directory is None:
        return course
    lessons = tuple(lesson.resolve_encounter_paths(directory) for lesson in course.lessons)
    return course.model_copy(update={"lessons": lessons})
