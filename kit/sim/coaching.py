"""`coach`: a suggested option with its reason, from Monte Carlo estimates of win probability."""

from contextlib import suppress
from numbers import Real
from time import perf_counter
from typing import Any

from markupsafe import Markup

from kit.bots.resolution import Bots
from kit.engine import Choice
from kit.engine.questions import Refused, format_option_id
from kit.play.game import Game
from kit.play.steps import Step
from kit.sim.estimates import INCONCLUSIVE_TEXT, Estimate, estimate_win_rate
from kit.sim.plans import validate_integer
from kit.sim.racing import Race
from kit.sim.reasons import build_reason
from kit.sim.rollouts import DeadlineExceededError, DecisionPoint, RolloutContext
from kit.views import results
from kit.views.markup import html

MAX_SECONDS, MAX_ROLLOUTS = 600, 100_000


class Advice(results.HtmlResult):
    """The result of `coach`. `chances` is empty if it timed out before one rollout per option."""

    def __init__(self, race: Race, choice: Choice[Any, Any]) -> None:
        point = race.point
        self.who, self.side, self.prompt = point.decision.who, point.side, point.decision.prompt
        self.labels = {option.id: option.label for option in point.options.values()}
        self.bots = point.context.bot_names
        self.rollouts = race.rollout_count  # of the options that were played out longest
        self.chances: dict[str, Estimate] = {
            option: estimate_win_rate(wins) for option, wins in race.wins.items() if wins
        }
        self.contenders = race.list_contenders()
        self.best = None if self.contenders[1:] else self.contenders[0]
        self.suggestion = race.get_suggestion()
        self.reason = build_reason(race, choice, self.suggestion)
        self._listed_chances = {
            option: estimate
            for option, estimate in self.chances.items()
            if option not in race.no_effect_options
        }

    @property
    def verdict(self) -> str:
        """A one-sentence summary."""
        *other_names, last_name = names = [f"“{self.labels[option]}”" for option in self.contenders]
        if len(self.labels) == 1:
            return f"{last_name} is the only option that the coach can play out."
        if not self.rollouts:
            return "This fight is too big to play out in the time."
        if self.best:
            return f"{last_name} gives the best result."
        if len(names) == len(self.labels):
            return f"It is {INCONCLUSIVE_TEXT}."
        if len(names) > 3:
            return f"It is {INCONCLUSIVE_TEXT} between {len(names)} of the options."
        return f"It is {INCONCLUSIVE_TEXT} between {', '.join(other_names)} and {last_name}."

    @property
    def _hint_text(self) -> str:
        return f"{self.labels[self.suggestion]}. {self.reason}"

    @property
    def _method_text(self) -> str:
        return (
            f"Each option was played out up to {self.rollouts:,} times. "
            f"{results.format_bot_names(self.bots)}"
        )

    def __repr__(self) -> str:
        lines = [f"{option}: {estimate}" for option, estimate in self._listed_chances.items()]
        return "\n".join([self._hint_text, self.prompt, self.verdict, *lines, self._method_text])

    def render_html(self) -> Markup:
        rows = [
            (self.labels[option], estimate) for option, estimate in self._listed_chances.items()
        ]
        colors = [
            "green" if option == self.best else "blue" if option in self.contenders else "edge"
            for option in self._listed_chances
        ]
        title = "The party wins" if self.side == "party" else "The foes win"
        sections = [
            results.render_verdict(self._hint_text),
            results.render_interval_bars(rows, colors, title),
        ]
        sections.append(html(t'<p class="tk-quiet">{self.verdict} {self._method_text}</p>'))
        return results.render_result(self.prompt, "The coach suggests:", [], sections, [])


def resolve_rollout_limits(seconds: float, rollouts: int | None) -> tuple[float, int]:
    """Return the timeout and the maximum rollout count. Passing `rollouts` disables the timeout."""
    if rollouts is not None:
        return float("inf"), validate_integer(rollouts, "rollouts", 1, MAX_ROLLOUTS)
    if not isinstance(seconds, Real) or not 0 < seconds <= MAX_SECONDS:
        raise ValueError(f"seconds must be above 0 and at most {MAX_SECONDS}, not {seconds!r:.60}.")
    return seconds, MAX_ROLLOUTS


def find_no_effect_options(
    point: DecisionPoint, choice: Choice[Any, Any], tactical_option: str | None
) -> set[str]:
    """Return the options with no effect, such as free discards, other than `tactical_option`."""
    options: set[str] = set()
    with suppress(DeadlineExceededError):
        options = {option for option in point.options if point.has_no_effect(option, choice)}
    # If no option has an effect, as when paying a cost card by card, all must be compared.
    return options - {tactical_option} if len(options) < len(point.options) else set()


def coach(
    game: Game,
    seconds: float = 0.3,
    *,
    rollouts: int | None = None,
    at: Step | int | None = None,
    bots: Bots = None,
) -> Advice:
    """Suggest an option of the pending choice, with a reason and each option's win probability.

    The suggestion is the tactical bot's move, unless another wins significantly more rollouts.
    Rollouts use common random numbers, and `bots`, the game's bots or the tactical bot, in that
    order of precedence. They read neither the game's RNG nor information hidden from the chooser.
    `rollouts` replaces the timeout `seconds` with a fixed count per contender, which makes the
    result deterministic. `at` selects the choice of an earlier step. Raises `Refused` if the
    decision is not a choice.

    >>> import kit
    >>> foes = [{"name": "Imp", "health": 1, "damage": 12}, {"name": "Ox", "damage": 1}]
    >>> coach(kit.Game(kit.encounter("alternating/duel", foes=foes)), rollouts=100).best
    'attack:Imp'
    """
    timeout_seconds, max_rollouts = resolve_rollout_limits(seconds, rollouts)
    deadline, context = perf_counter() + timeout_seconds, RolloutContext(game, bots)
    if (step := game.tree.head if at is None else game.tree.get_step(at).parent) is None:
        raise Refused("The start of a fight is no choice.")
    point = DecisionPoint.from_previous_step(step, context)
    choice = point.sample_choice()
    tactical_move = context.tactical_bot.find_move(choice)
    tactical_option = format_option_id(tactical_move) if tactical_move else None
    context.deadline = deadline
    race = Race(point, tactical_option, find_no_effect_options(point, choice, tactical_option))
    race.run_rollouts(max_rollouts, stop_early=rollouts is None)
    return Advice(race, choice)
