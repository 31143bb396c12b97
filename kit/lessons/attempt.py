"""An attempt at a lesson. The engine runs it, so any move sequence that meets the goal passes."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from kit.engine import Choice, Move, require_match
from kit.engine.overrides import AnyOverride
from kit.lessons.conditions import AttemptTrace, is_quantity, parse_condition
from kit.lessons.lesson import NEXT_ACTOR_PREDICTION, Lesson
from kit.play.encounters import encounter
from kit.play.game import Game

MAX_ANSWER_OPTIONS = 6


class Verdict(NamedTuple):
    passed: bool
    event_index: int  # index of the event that decided the result
    findings: tuple[str, ...] = ()


def create_lesson_game(lesson: Lesson) -> Game:
    """Return a game that is paused at the learner's first decision."""
    ask: Any = lesson.ask
    fight = encounter(lesson.encounter, **lesson.changes)
    game = Game(fight, seed=lesson.seed, fight=lesson.fight, dice="typed", ask=ask)
    for entry in lesson.setup:
        while not _matches_pending(game, entry):
            game.choose("roll")
        if isinstance(entry, dict):
            game.apply_override(TypeAdapter(AnyOverride).validate_python(entry))
        elif isinstance(entry, tuple):
            game.enter(*entry)
        elif game.pending and game.pending.kind != "choice":
            game.enter(entry)
        else:
            play_options(game, [entry])

    def choose_foe_move(choice: Choice) -> Move | None:
        return choice.first(*lesson.foes)

    game.set_dice("rolled")
    if not lesson.learner_plays_foes:
        game.set_bots({"foes": choose_foe_move})
    return game


def _matches_pending(game: Game, entry: object) -> bool:
    """Return whether setup `entry` answers the pending decision. If not, roll the dice first."""
    pending = game.pending
    if pending is None or pending.kind in {"choice", "text"} or isinstance(entry, dict):
        return True
    if pending.kind == "dice":
        return isinstance(entry, tuple)
    return any(option.id == entry for option in pending.options)


def play_options(game: Game, options: Iterable[str]) -> None:
    skip_actions = {"finish-turn": game.finish_turn, "finish-round": game.finish_round}
    for option in options:
        skip_actions[option]() if option in skip_actions else game.choose(option)


class Attempt:
    """Make moves on `game`, or call `submit_guess` for a prediction, then read `verdict`."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.game = lesson, create_lesson_game(lesson)
        self.start_step = self.game.tree.head
        self.first_event_index = len(self.game.tree.log)  # index of the first event after the setup
        self.submitted_guess: str | None = None
        self.rules = [self.game.system.get_rule(rule_id) for rule_id in lesson.rules]
        for text in (*lesson.win, *lesson.until):  # fail early on unknown names
            parse_condition(text).is_met(self.get_trace(self.first_event_index - 1))
            if text.removeprefix("not ").startswith("rule "):
                self.game.system.get_rule(text.removeprefix("not ").split()[1])
        self.watched_names = tuple(
            self.get_trace(self.first_event_index - 1).get_panel(name).name for name in lesson.watch
        )
        meters = [meter.name for meter in self.game.system.meters]
        self.shown_meters = {require_match(name, meters, "meter") for name in lesson.show}
        self.answer_options = self._build_answer_options() if lesson.predict else []

    def get_trace(self, event_index: int) -> AttemptTrace:
        """Return the events from the start of the attempt to `event_index`, inclusive."""
        log = self.game.tree.log
        return AttemptTrace(log[self.first_event_index : event_index + 1], log[event_index].board)

    @property
    def move_count(self) -> int:
        """The number of choices that the learner has made."""
        return sum(step.paused for step in self.game.tree.line[self.start_step.depth + 1 :])

    def reset_to_start(self) -> None:
        self.submitted_guess = None
        self.game.goto(self.start_step)

    def _find_end_event(self) -> int | None:
        """Return the index of the first event at which a `lesson.until` condition holds."""
        end_conditions = [parse_condition(text) for text in self.lesson.until]
        for event_index in (
            range(self.first_event_index, len(self.game.tree.log)) if end_conditions else ()
        ):
            if any(
                end_condition.is_met(self.get_trace(event_index))
                for end_condition in end_conditions
            ):
                return event_index
        return None

    @property
    def verdict(self) -> Verdict | None:
        """The result, or None while the attempt is in progress."""
        lesson, end_index = self.lesson, self._find_end_event()
        event_index = len(self.game.tree.log) - 1 if end_index is None else end_index
        if lesson.predict:
            if self.submitted_guess is None:
                return None
            answer = self._compute_answer(event_index)
            message = f"You said {self.submitted_guess}. The answer is: {answer}."
            return Verdict(
                self.submitted_guess == answer,
                event_index,
                () if self.submitted_guess == answer else (message,),
            )
        if not (move_count := self.move_count):
            return None
        trace = self.get_trace(event_index)
        unmet = [goal for goal in map(parse_condition, lesson.win) if not goal.is_met(trace)]
        out_of_moves = lesson.moves is not None and move_count >= lesson.moves
        if unmet and end_index is None and self.game.pending and not out_of_moves:
            return None
        return Verdict(
            not unmet,
            event_index,
            tuple(filter(None, (failed_goal.format_failure(trace) for failed_goal in unmet))),
        )

    # Predictions

    def submit_guess(self, answer: str) -> None:
        """Record `answer`, then play the options in `lesson.after`."""
        self.submitted_guess = require_match(answer, self.answer_options, "answer")
        self.game.goto(self.start_step)
        play_options(self.game, self.lesson.after)

    def _compute_answer(self, event_index: int) -> str:
        trace, prediction = self.get_trace(event_index), self.lesson.predict
        if prediction == NEXT_ACTOR_PREDICTION:
            current_name = self.get_trace(self.first_event_index - 1).position.active
            return next((name for name in trace.list_actors() if name != current_name), "Nobody")
        if is_quantity(prediction):
            return str(trace.get_quantity(prediction))
        return "Yes" if parse_condition(prediction).is_met(trace) else "No"

    def _build_answer_options(self) -> list[str]:
        """Return the possible answers: for a quantity, its final, earlier and nearby values."""
        prediction, position = self.lesson.predict, self.game.board
        play_options(self.game, self.lesson.after)
        last_index = self._find_end_event() or len(self.game.tree.log) - 1
        self._compute_answer(last_index)  # fail early on an invalid prediction
        traces = [
            self.get_trace(index) for index in range(last_index, self.first_event_index - 2, -1)
        ]
        self.game.goto(self.start_step)
        if prediction == NEXT_ACTOR_PREDICTION:
            return [
                panel.name
                for panel in position.panels
                if not panel.out and panel.name != position.active
            ]
        if not is_quantity(prediction):
            return ["Yes", "No"]
        observed = [trace.get_quantity(prediction) for trace in traces]
        nearby = [
            value + offset
            for offset in (1, -1, 2, -2, 3, -3, 4, 5)
            for value in (observed[-1], observed[0])
        ]
        maximum = self.get_trace(self.first_event_index - 1).get_maximum(prediction)
        possible = [
            value for value in nearby if value >= 0 and (maximum is None or value <= maximum)
        ]
        numbers = list(dict.fromkeys(observed + possible))
        return [str(number) for number in sorted(numbers[:MAX_ANSWER_OPTIONS])]
