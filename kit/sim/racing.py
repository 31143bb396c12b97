"""Successive elimination of options, on rollouts with common random numbers."""

from collections.abc import Collection
from contextlib import suppress
from math import exp, log, sqrt
from operator import sub
from statistics import fmean

from kit.sim.estimates import count_discordant_pairs, estimate_paired_difference
from kit.sim.rollouts import DeadlineExceededError, DecisionPoint

SIGNIFICANCE_LEVEL = 0.01
GAIN_PROBABILITIES = (0.6, 0.7, 0.8, 0.95)  # the alternative hypotheses of `is_clearly_ahead`
MIN_MARGIN_T_STATISTIC = 2.5
NO_EFFECT_ROLLOUTS = 4  # enough to give an option with no effect an entry in `Advice.chances`
MIN_ROLLOUTS = 16  # before options are compared
DUPLICATE_ROLLOUTS = 32  # with identical outcomes, after which two options count as duplicates
NEGLIGIBLE_DIFFERENCE = 0.025  # in win probability


def is_clearly_ahead(gain_count: int, loss_count: int, comparison_count: int = 1) -> bool:
    """Return whether a sequential sign test on the discordant pairs favors the gains.

    The statistic is a mixture likelihood ratio. By Ville's inequality, the false positive rate of
    `comparison_count` tests stays below `SIGNIFICANCE_LEVEL` however often they are repeated.

    >>> is_clearly_ahead(10, 0), is_clearly_ahead(60, 40)
    (True, False)
    """
    ratio = fmean(
        exp(min(100, gain_count * log(2 * probability) + loss_count * log(2 - 2 * probability)))
        for probability in GAIN_PROBABILITIES
    )
    return ratio >= comparison_count / SIGNIFICANCE_LEVEL


class Race:
    """The rollouts of each option. Only `active` options get more.

    The `incumbent` is eliminated only by significantly fewer wins. Any other option is also
    eliminated by a significantly lower final margin, which takes fewer rollouts to detect.
    """

    def __init__(
        self, point: DecisionPoint, incumbent: str | None, no_effect_options: Collection[str]
    ) -> None:
        self.point, self.incumbent, self.no_effect_options = point, incumbent, no_effect_options
        self.wins = {option: bytearray() for option in point.options}
        self.margins: dict[str, list[float]] = {option: [] for option in point.options}
        self.active = sorted(point.options, key=lambda option: option != incumbent)
        self.originals: dict[str, str] = {}  # the option that each duplicate is identical to
        self.rollout_count = 0  # of each active option

    def run_rollouts(self, max_rollouts: int, *, stop_early: bool) -> None:
        """Play until `max_rollouts`, the deadline or, if `stop_early`, a settled result."""
        next_comparison_count = MIN_ROLLOUTS
        with suppress(DeadlineExceededError):
            while self.rollout_count < max_rollouts:
                self.play_active_options()
                if self.rollout_count == NO_EFFECT_ROLLOUTS:
                    self.active = self.list_useful_options()
                if self.rollout_count == next_comparison_count:
                    next_comparison_count += max(8, self.rollout_count // 4)
                    self.eliminate_options()
                    if stop_early:
                        self.merge_duplicates()
                        if self.is_settled():
                            return
        self.active = self.list_useful_options()
        if self.rollout_count >= MIN_ROLLOUTS:
            self.eliminate_options()

    def play_active_options(self) -> None:
        self.point.context.begin_rollout(self.rollout_count)
        # Collected first, so that a timeout leaves every active option with the same count.
        outcomes = [self.point.play_rollout(option) for option in self.active]
        for option, (is_win, margin) in zip(self.active, outcomes, strict=True):
            self.wins[option].append(is_win)
            self.margins[option].append(margin)
        self.rollout_count += 1

    def list_useful_options(self) -> list[str]:
        return [option for option in self.active if option not in self.no_effect_options]

    def rank_active_options(self) -> list[str]:
        """Return the active options by descending win count, then by descending margin."""
        return sorted(
            self.active,
            key=lambda option: (-self.wins[option].count(1), -sum(self.margins[option])),
        )

    def list_contenders(self) -> list[str]:
        """Return the options that were not eliminated, best first."""
        return [
            contender
            for option in self.rank_active_options()
            for contender in self.wins
            if self.originals.get(contender, contender) == option
        ]

    def get_suggestion(self) -> str:
        """Return the incumbent unless it was eliminated, or else the leading option."""
        if self.incumbent and self.incumbent in self.active:
            return self.incumbent
        return self.rank_active_options()[0]

    def has_clearly_more_wins(self, option: str, other: str) -> bool:
        comparison_count = len(self.wins) - len(self.no_effect_options) - 1
        counts = count_discordant_pairs(self.wins[option], self.wins[other])
        return is_clearly_ahead(*counts, max(1, comparison_count))

    def has_clearly_higher_margin(self, option: str, other: str) -> bool:
        differences = list(map(sub, self.margins[option], self.margins[other], strict=True))
        mean = fmean(differences)
        variance = sum((value - mean) ** 2 for value in differences) / (len(differences) - 1)
        return mean > max(1e-9, MIN_MARGIN_T_STATISTIC * sqrt(variance / len(differences)))

    def eliminate_options(self) -> None:
        leader, *others = self.rank_active_options()
        for option in others:
            if self.has_clearly_more_wins(leader, option) or (
                option != self.incumbent and self.has_clearly_higher_margin(leader, option)
            ):
                self.active.remove(option)

    def merge_duplicates(self) -> None:
        """Deactivate each option whose every outcome equals that of an earlier active option."""
        if self.rollout_count < DUPLICATE_ROLLOUTS:
            return
        options_by_outcomes: dict[object, str] = {}
        for option in self.active:
            outcomes = bytes(self.wins[option]), tuple(self.margins[option])
            if (original := options_by_outcomes.setdefault(outcomes, option)) != option:
                self.originals[option] = original
        self.active = list(options_by_outcomes.values())

    def is_settled(self) -> bool:
        """Return whether no two active options can differ by more than a negligible amount."""
        leader, *others = self.rank_active_options()
        return all(
            estimate_paired_difference(self.wins[leader], self.wins[option]).high
            < NEGLIGIBLE_DIFFERENCE
            for option in others
        )
