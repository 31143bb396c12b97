"""Plays a lesson's displayed options: a given sequence, or a search for one that passes."""

from collections import deque
from collections.abc import Iterable
from random import Random
from typing import Literal

from kit.engine import normalize_key
from kit.engine.model import find_match
from kit.engine.questions import Decision, Refused
from kit.lessons.attempt import Attempt, play_options
from kit.lessons.view_filter import filter_decision

REPEAT_SUFFIX = "..."
BOT_COMMANDS = ("finish-turn", "finish-round")
MAX_REPEAT_COUNT = 500
MAX_BREADTH_FIRST_MOVES = 500
PLAYOUT_COUNT = 20
MAX_PLAYOUT_MOVES = 50

type SearchResult = Literal["reachable", "unreachable", "inconclusive"]


class HiddenOptionError(ValueError):
    """The rules allow an option, but the lesson does not display it."""


def get_displayed_decision(attempt: Attempt) -> Decision:
    if attempt.game.pending is None:
        raise Refused("The fight is over.")
    return filter_decision(attempt.game.pending, attempt.lesson)


def list_allowed_ids(decision: Decision) -> list[str]:
    return [option.id for option in decision.options if not option.refusal]


def split_repeat_suffix(entry: str) -> tuple[str, bool]:
    """Return the option id in `entry`, and whether it ends in "..." or the character "…"."""
    option_id = entry.replace("…", REPEAT_SUFFIX).removesuffix(REPEAT_SUFFIX)
    return option_id.strip(), option_id != entry


def play_sequence(attempt: Attempt, entries: Iterable[str]) -> list[Decision]:
    """Play the `entries` of `solution` or `wrong`, and return the decisions that they answered.

    Raise ValueError if an option is refused, is not displayed, or follows the verdict.
    """
    decisions = []
    for number, entry in enumerate(entries, 1):
        if attempt.verdict:
            raise ValueError(f"The lesson is settled before move {number}, “{entry}”.")
        option_id, is_repeated = split_repeat_suffix(entry)
        try:
            decisions += (
                repeat_option(attempt, option_id)
                if is_repeated
                else [play_option(attempt, option_id)]
            )
        except Refused as error:
            raise ValueError(f"Move {number}, “{entry}”, is refused. {error}") from None
    return decisions


def play_option(attempt: Attempt, option_id: str) -> Decision:
    """Play `option_id`, and return the decision as it was displayed."""
    decision = get_displayed_decision(attempt)
    allowed_ids = list_allowed_ids(attempt.game.pending or decision)
    if find_match(option_id, set(allowed_ids) - set(list_allowed_ids(decision))):
        raise HiddenOptionError(f"“{option_id}” is hidden from the learner")
    play_options(attempt.game, [find_match(option_id, BOT_COMMANDS) or option_id])
    return decision


def repeat_option(attempt: Attempt, option_id: str) -> list[Decision]:
    """Play `option_id`, or else the last allowed option, until `attempt` has a verdict."""
    decisions: list[Decision] = []
    while not attempt.verdict and len(decisions) < MAX_REPEAT_COUNT:
        allowed_ids = list_allowed_ids(get_displayed_decision(attempt))
        is_allowed = normalize_key(option_id) in map(normalize_key, [*allowed_ids, *BOT_COMMANDS])
        decisions.append(play_option(attempt, option_id if is_allowed else allowed_ids[-1]))
    return decisions


def is_passed(attempt: Attempt) -> bool:
    verdict = attempt.verdict
    return bool(verdict and verdict.passed)


def find_correct_answer(attempt: Attempt) -> str | None:
    """Submit each of a prediction's `answer_options` until one passes, and return that one."""
    for answer in attempt.answer_options:
        attempt.submit_guess(answer)
        if is_passed(attempt):
            return answer
    return None


def does_every_first_move_pass(attempt: Attempt) -> bool:
    attempt.reset_to_start()
    for option_id in list_allowed_ids(get_displayed_decision(attempt)):
        attempt.reset_to_start()
        attempt.game.choose(option_id)
        if not is_passed(attempt):
            return False
    return True


def search_for_solution(attempt: Attempt) -> SearchResult:
    """Search the displayed options: breadth first, then with the tactical bot, then at random."""
    result = search_breadth_first(attempt)
    if result != "inconclusive":
        return result
    if not attempt.lesson.offer:  # the bot ignores `offer`
        attempt.reset_to_start()
        repeat_option(attempt, "finish-turn")
        if is_passed(attempt):
            return "reachable"
    is_found = any(run_random_playout(attempt, Random(seed)) for seed in range(PLAYOUT_COUNT))
    return "reachable" if is_found else "inconclusive"


def search_breadth_first(attempt: Attempt) -> SearchResult:
    game, open_steps, move_count = attempt.game, deque([attempt.start_step]), 0
    while open_steps and move_count < MAX_BREADTH_FIRST_MOVES:
        step = open_steps.popleft()
        game.goto(step)
        for option_id in list_allowed_ids(get_displayed_decision(attempt)):
            game.goto(step)
            game.choose(option_id)
            move_count += 1
            if not (verdict := attempt.verdict):
                open_steps.append(game.tree.head)
            elif verdict.passed:
                return "reachable"
    return "inconclusive" if open_steps else "unreachable"


def run_random_playout(attempt: Attempt, rng: Random) -> bool:
    """Play at most MAX_PLAYOUT_MOVES random options from the start. Return whether they pass."""
    attempt.reset_to_start()
    for _ in range(MAX_PLAYOUT_MOVES):
        attempt.game.choose(rng.choice(list_allowed_ids(get_displayed_decision(attempt))))
        if verdict := attempt.verdict:
            return verdict.passed
    return False
