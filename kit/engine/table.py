"""`Table`: the only interface through which rule code performs input, randomness and logging."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Protocol

from kit.engine.bots import Choice
from kit.engine.dice import Dice, Roll, RollResult
from kit.engine.dice_terms import DiceTerm
from kit.engine.encounter import Side
from kit.engine.meters import Meter
from kit.engine.position import Face
from kit.engine.questions import Menu, Move, Question
from kit.engine.rng import FIGHTS_PER_BATCH, KeyedRng, Stream, StreamKey
from kit.engine.rules import Rule
from kit.engine.state import Actor, Character, State

MAX_QUESTION_REPEATS = 1000  # per question, actor and round


class Card(Protocol):
    @property
    def face(self) -> Face: ...


class Table(ABC):
    """Each `text` is a `str.format` template, formatted only if logged. Pass names as arguments."""

    __slots__ = ("batch_offset", "choice", "conceals_reactions", "rng", "state", "stream_counts")
    overridable = True  # whether overrides can occur; if not, `during` is a plain call

    def __init__(self) -> None:
        self.choice: Choice = Choice(self)
        self.conceals_reactions = False  # see `Input`

    def bind_fight(
        self,
        state: State[Any],
        rng: KeyedRng,
        fight_index: int,
        stream_counts: dict[StreamKey, int],
    ) -> None:
        """Bind the table to `state` and `rng`.

        `stream_counts` maps each StreamKey to its number of previous uses.
        """
        self.stream_counts = stream_counts
        self.state = self.choice.state = state
        self.rng = rng
        self.batch_offset = self.choice._batch_offset = fight_index % FIGHTS_PER_BATCH

    def generate_faces(self, stream_key: StreamKey, use_index: int, dice: Dice) -> list[int]:
        """Return the faces that the RNG gives `dice` at this `stream_key` and `use_index`."""
        draws = self.rng.get_stream(*stream_key).get_draws(use_index, dice.count)[: dice.count]
        return [(batch_values[self.batch_offset] * dice.sides >> 32) + 1 for batch_values in draws]

    def generate_term_faces(self, stream: Stream, use_index: int, term: DiceTerm) -> list[int]:
        """Return the faces that `stream` gives `term`, with its rerolls and explosions."""
        offset, sides, first_face = self.batch_offset, term.sides, -1 if term.is_fate else 1
        faces: list[int] = []
        missing_count = term.count
        while missing_count:
            face_count = len(faces) + missing_count
            for batch_values in stream.get_draws(use_index, face_count)[len(faces) : face_count]:
                faces.append((batch_values[offset] * sides >> 32) + first_face)
            missing_count = term.count_missing_faces(faces)
        return faces

    @abstractmethod
    def ask[A: Actor](self, actor: A, question: Question, menu: Menu[Any, A]) -> Move:
        """Return a move from `menu(state, actor)`, which must allow a bot at least one."""

    @abstractmethod
    def roll(self, actor: Actor, dice: Roll, rule: Rule, why: str = "") -> int:
        """Roll `dice` and return the total. `why` completes the sentence "Roxy rolls 2d6 …"."""

    @abstractmethod
    def roll_faces(self, actor: Actor, dice: Roll, rule: Rule, why: str = "") -> RollResult:
        """Roll as `roll` does, and return the faces too. A player must type every face."""

    @abstractmethod
    def draw[C: Card](self, actor: Actor, cards: list[C], rule: Rule) -> C:
        """Remove and return a random item of `cards`. No state reveals the next draw."""

    @abstractmethod
    def request_text(self, actor: Actor, question: Question) -> str:
        """Request free text from `actor`. A bot returns an empty string."""

    @abstractmethod
    def change(
        self,
        character: Character,
        meter: Meter,
        by: int,
        rule: Rule,
        text: str,
        *format_args: object,
    ) -> int:
        """Add `by` to `meter`, clamped to its bounds. Log the change and return the actual delta.

        `text` has no full stop: "{} is hit" is logged as "Roxy is hit: Stress 0 → 3."
        """

    @abstractmethod
    def tell(self, rule: Rule, text: str, *format_args: object) -> None:
        """Log an event that cites `rule`."""

    @abstractmethod
    def log_private_event(
        self, side: Side, rule: Rule, text: str, private_text: str, *format_args: object
    ) -> None:
        """Log an event that `side` reads as `private_text` and other viewers read as `text`."""

    @abstractmethod
    def expire_budget(self, character: Character, budget: Meter) -> None:
        """Set `budget` to 0 without an event. Simulation statistics record the unspent amount."""

    @abstractmethod
    def during[R](
        self, step: Callable[..., R], first_arg: Any, second_arg: Any = ..., third_arg: Any = ...
    ) -> R | None:
        """Return `step(table, state, ...)`, called with the one to three given arguments.

        If an override eliminates a character among those arguments during the call, abort `step`
        and return None.
        """


def make_repeat_limit_error(actor: Actor, question: Question) -> RuntimeError:
    return RuntimeError(
        f"Question {question.key!r} for {actor.name!r} exceeded the limit of "
        f"{MAX_QUESTION_REPEATS} "
        "repeats in one round. Check the bot or rule for an infinite loop."
    )


def make_empty_menu_error(actor: Actor, question: Question) -> RuntimeError:
    return RuntimeError(
        f"The menu of question {question.key!r} has no allowed move for {actor.name!r}."
    )
