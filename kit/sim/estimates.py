"""Rates and paired differences with 95% confidence intervals, and the distribution of a count."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from math import sqrt

from kit.views.results import format_percent

Z_SCORE = 1.959964  # two-sided, for 95% confidence
INCONCLUSIVE_TEXT = "too close to call"

type WinFlags = bytes | bytearray  # one byte per trial: 1 for a win, otherwise 0


@dataclass(frozen=True, slots=True, repr=False)
class Estimate:
    """A probability and its 95% confidence interval. `0.5 in estimate` tests the interval."""

    value: float
    low: float
    high: float

    def __contains__(self, number: float) -> bool:
        return self.low <= number <= self.high

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return (
            f"{format_percent(self.value)} "
            f"({format_percent(self.low)} to {format_percent(self.high)})"
        )


class Difference(Estimate):
    """The difference between two probabilities."""

    __slots__ = ()

    @property
    def clear(self) -> bool:
        """Whether the confidence interval excludes 0."""
        return 0 not in self

    def __repr__(self) -> str:
        value, low, high = (f"{100 * x:+z.1f}" for x in (self.value, self.low, self.high))
        return f"{value} points ({low} to {high})".replace("-", "−")


def estimate_rate(success_count: int, trial_count: int) -> Estimate:
    """Return the success rate with its Wilson score interval, which is valid near 0 and 1.

    >>> estimate_rate(50, 100)
    50.0% (40.4% to 59.6%)
    """
    failure_count, z_squared = trial_count - success_count, Z_SCORE * Z_SCORE
    center = (success_count + z_squared / 2) / (trial_count + z_squared)
    deviation = sqrt(success_count * failure_count / trial_count + z_squared / 4)
    margin = Z_SCORE * deviation / (trial_count + z_squared)
    return Estimate(
        success_count / trial_count,
        center - margin if success_count else 0.0,
        center + margin if failure_count else 1.0,
    )


def estimate_win_rate(wins: WinFlags) -> Estimate:
    return estimate_rate(wins.count(1), len(wins))


def count_discordant_pairs(wins: WinFlags, baseline_wins: WinFlags) -> tuple[int, int]:
    """Return the numbers of shared trials won only in `wins`, and only in `baseline_wins`."""
    pair_count = min(len(wins), len(baseline_wins))
    mask, baseline_mask = (int.from_bytes(flags[:pair_count]) for flags in (wins, baseline_wins))
    return (mask & ~baseline_mask).bit_count(), (baseline_mask & ~mask).bit_count()


def estimate_paired_difference(wins: WinFlags, baseline_wins: WinFlags) -> Difference:
    """Return the rate of `wins` minus that of `baseline_wins`, over the trials in both.

    The interval is Bonett-Price, which adds a pseudocount of 1 to each discordant cell.

    >>> estimate_paired_difference(bytes([1, 1, 0, 1] * 25), bytes([1, 0, 0, 1] * 25))
    +25.0 points (+15.7 to +33.3)
    """
    pair_count = min(len(wins), len(baseline_wins))
    gain_count, loss_count = count_discordant_pairs(wins, baseline_wins)
    gain_rate, loss_rate = ((count + 1) / (pair_count + 2) for count in (gain_count, loss_count))
    center = gain_rate - loss_rate
    margin = Z_SCORE * sqrt((gain_rate + loss_rate - center**2) / (pair_count + 2))
    value = (gain_count - loss_count) / pair_count
    return Difference(value, max(-1.0, center - margin), min(1.0, center + margin))


def find_contenders(wins: Mapping[str, WinFlags]) -> list[str]:
    """Return the keys that are not significantly worse than the best, by descending win count."""
    trial_count = min(map(len, wins.values()))
    ranking = sorted(wins, key=lambda name: -wins[name][:trial_count].count(1))
    best_wins = wins[ranking[0]]
    return [name for name in ranking if estimate_paired_difference(best_wins, wins[name]).low <= 0]


@dataclass(frozen=True, slots=True, repr=False)
class Spread:
    """The distribution of a count per fight. `low` and `high` are the 5th and 95th percentiles."""

    mean: float
    median: int
    low: int
    high: int
    least: int
    most: int
    counts: dict[int, int] = field(hash=False)  # the number of fights with each value

    @classmethod
    def from_samples(cls, samples: Iterable[int]) -> Spread:
        counts = dict(sorted(Counter(samples).items()))
        values, cumulative_counts = list(counts), list(accumulate(counts.values()))
        sample_count = cumulative_counts[-1]
        median, low, high = (
            values[bisect_left(cumulative_counts, quantile * sample_count)]
            for quantile in (0.5, 0.05, 0.95)
        )
        mean = sum(value * count for value, count in counts.items()) / sample_count
        return cls(mean, median, low, high, values[0], values[-1], counts)

    def __repr__(self) -> str:
        return f"{self.mean:.1f} (nine in ten from {self.low} to {self.high})"
