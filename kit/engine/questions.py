"""Questions and moves. A menu yields cheap tuples, which only `LiveTable` formats as options."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from kit.engine.encounter import Side
from kit.engine.rules import IMPROVISING, Rule


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why an option is not allowed. In a menu, `text` may use {me}, {target} and {state}."""

    rule: Rule
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True, eq=False)
class Action:
    """A selectable action. `label` and `cost` may use {me}, {target} and {state}."""

    id: str
    label: str
    rule: Rule
    cost: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Question:
    """A choice that a rule calls for. The prompt may use {me} and {state}.

    With one option left, a "turn" is still asked, an "order" resolves itself, and a "reaction"
    is skipped, with the reason in the log.
    """

    rule: Rule
    prompt: str
    kind: Literal["turn", "order", "reaction"] = "turn"
    key: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", f"{self.rule.id}?")


# (action, target, refusal). The target is None, a named object, or a tuple of them.
type Move = tuple[Action, Any, Refusal | None]
type Menu[S, A] = Callable[[S, A], Iterable[Move]]

# As a move's refusal, this allows the move for human players and hides it from bots.
HUMAN_ONLY = Refusal(IMPROVISING, "Only a person can describe this.")
DESCRIBE = Question(IMPROVISING, "What does {me} do?")


def create_improvise_action(cost: str) -> Action:
    """Create the action for which a player enters a free-text description."""
    return Action("improvise", "Something else…", IMPROVISING, cost)


def iter_actions(container: object, max_depth: int = 5) -> Iterator[Action]:
    """Yield each `Action` in nested dicts, lists and tuples, down to `max_depth` levels."""
    if isinstance(container, Action):
        yield container
    elif max_depth and isinstance(container, dict | list | tuple):
        for item in container.values() if isinstance(container, dict) else container:
            yield from iter_actions(item, max_depth - 1)


def format_option_id(move: Move) -> str:
    """Return the id of `move`, such as `attack:Wolf`. A target's `id` is preferred to its name."""
    action, target, _ = move
    if target is None:
        return action.id
    targets = target if type(target) is tuple else (target,)
    return ":".join([action.id, *(str(getattr(item, "id", item)) for item in targets)])


def find_move(moves: Sequence[Move], option_id: str) -> Move | None:
    """Return the last of `moves` whose id is exactly `option_id`."""
    for move in reversed(moves):
        if option_id.startswith(move[0].id) and format_option_id(move) == option_id:
            return move
    return None


@dataclass(frozen=True, slots=True)
class Option:
    """One answer to a decision. `detail` describes its result, with the odds of any roll.

    `verb` is the part of `label` before the target, and `character` the target if it is one.
    """

    id: str
    label: str
    rule: Rule = field(repr=False)
    cost: str = ""
    detail: str = ""
    refusal: Refusal | None = None
    verb: str = field(default="", repr=False)
    character: str = field(default="", repr=False)


type Kind = Literal["choice", "dice", "card", "text"]


@dataclass(frozen=True, slots=True)
class Decision:
    """The pending request for input, formatted for display."""

    who: str
    side: Side
    kind: Kind
    prompt: str
    options: tuple[Option, ...]
    rule: Rule
    recorded_answer: str = field(default="", compare=False)  # where an amendment has paused

    def __repr__(self) -> str:
        allowed_ids = ", ".join(option.id for option in self.options if not option.refusal)
        return (
            f"<{self.prompt} [{allowed_ids}]{self.recorded_answer and ' '}{self.recorded_answer}>"
        )


class Refused(ValueError):  # noqa: N818
    """The rules do not allow this. The game is unchanged, and `rule` is the rule, if one applies.

    >>> import kit
    >>> try:
    ...     kit.Game("alternating/duel").choose("attack:Ash")
    ... except kit.Refused as refused:
    ...     print(refused)
    “attack:Ash” is not an option now. Choose from: attack:Birch, improvise.
    """

    def __init__(self, text: str, rule: Rule | None = None) -> None:
        super().__init__(text)
        self.text, self.rule = text, rule
