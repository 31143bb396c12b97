"""Plays a part of a lesson, to find a task that cannot be passed or failed as it is written."""

from collections.abc import Iterator

from kit.engine.model import find_match
from kit.lessons import solutions
from kit.lessons.attempt import Attempt
from kit.lessons.conditions import parse_condition
from kit.lessons.field_check import FieldError
from kit.lessons.lesson import Lesson


def iter_play_errors(part: Lesson) -> Iterator[FieldError]:
    """Yield the errors of `part`, whose position and names are valid."""
    try:
        attempt = Attempt(part)
    except ValueError as error:
        yield FieldError("after", str(error))
        return
    if attempt.game.pending is None:
        yield FieldError("setup", "The fight is over before the learner’s first move.")
    elif part.predict:
        yield from iter_prediction_errors(attempt)
    else:
        yield from iter_goal_errors(attempt)


def iter_prediction_errors(attempt: Attempt) -> Iterator[FieldError]:
    lesson, answer = attempt.lesson, solutions.find_correct_answer(attempt)
    if answer is None:
        options = ", ".join(attempt.answer_options)
        yield FieldError("predict", f"The engine’s answer is none of the choices: {options}.")
        return
    for guess in lesson.solution:
        if not find_match(guess, [answer]):
            yield FieldError("solution", f"The engine’s answer is “{answer}”, not “{guess}”.")
    if find_match(answer, lesson.wrong):
        yield FieldError("wrong", f"“{answer}” is the engine’s answer.")


def iter_goal_errors(attempt: Attempt) -> Iterator[FieldError]:
    lesson, start = attempt.lesson, attempt.get_trace(attempt.first_event_index - 1)
    # A goal may hold at the start, as "keep all your Health" does, if a move can still miss it.
    is_met = all(parse_condition(text).is_met(start) for text in lesson.win)
    if is_met and solutions.does_every_first_move_pass(attempt):
        yield FieldError("win", "The goal is already met, so every first move passes.")
        return
    solution_error = find_sequence_error(attempt, "solution") if lesson.solution else None
    if solution_error:
        yield solution_error
    if lesson.wrong and (wrong_error := find_sequence_error(attempt, "wrong")):
        yield wrong_error
    if not lesson.solution or (solution_error and solution_error.key == "solution"):
        match solutions.search_for_solution(attempt):
            case "unreachable":
                yield FieldError("win", "No sequence of the offered options reaches the goal.")
            case "inconclusive" if not lesson.solution:
                yield FieldError(
                    "win",
                    "A bounded search found no sequence of the offered options that reaches the "
                    "goal. If there is one, give it as “solution”.",
                )


def find_sequence_error(attempt: Attempt, key: str) -> FieldError | None:
    """Play the sequence under `key`: "solution", which must pass, or "wrong", which must fail."""
    attempt.reset_to_start()
    try:
        solutions.play_sequence(attempt, getattr(attempt.lesson, key))
    except solutions.HiddenOptionError as error:
        return FieldError(
            "offer" if attempt.lesson.offer else key, f"{error}, but “{key}” uses it."
        )
    except ValueError as error:
        return FieldError(key, str(error))
    verdict = attempt.verdict
    if verdict is None:
        advice = "Add moves to it, or end the lesson sooner with “until” or “moves”."
        if key == "solution":
            advice = "The goal is not met after its last move."
        return FieldError(key, f"It neither passes nor fails. {advice}")
    if verdict.passed == (key == "solution"):
        return None
    cause = "It passes, and should fail." if verdict.passed else "It does not pass."
    return FieldError(key, " ".join([cause, *verdict.findings]))
