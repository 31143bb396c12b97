"""Simulation: Monte Carlo fights between bots, using the same rule code as live play."""

from kit.sim.coaching import Advice, coach
from kit.sim.comparisons import Comparison, compare
from kit.sim.debrief import build_debrief
from kit.sim.estimates import Estimate
from kit.sim.habits import Habit, habit
from kit.sim.numbers import numbers_of
from kit.sim.option_sampling import habit_menu
from kit.sim.reviews import Review, review
from kit.sim.runs import Run, simulate
from kit.sim.sweeps import Sweep, sweep

__all__ = [
    "Advice", "Comparison", "Estimate", "Habit", "Review", "Run", "Sweep", "build_debrief",
    "coach", "compare", "habit", "habit_menu", "numbers_of", "review", "simulate", "sweep",
]  # fmt: skip
