"""What became of the recorded steps after an amended one."""

from collections.abc import Iterable
from typing import NamedTuple

from kit.play.steps import AmendmentRanges, Step, StepTree, compress_steps

MAX_LISTED_STEPS = 12  # in the text form


class Amendment(NamedTuple):
    """The steps that followed an amended one, by outcome. All are still on the old branch."""

    reused: list[Step]  # played again
    waiting: list[Step]  # played again if their questions come up and their answers still fit
    dropped: list[Step]  # no longer happen

    @property
    def summary(self) -> str:
        if not any(self):
            return "Corrected. There were no later steps."
        return (
            f"Corrected. Later steps: {len(self.reused)} played again, "
            f"{len(self.waiting)} waiting, {len(self.dropped)} no longer happening."
        )

    def __repr__(self) -> str:
        lines = [self.summary]
        for heading, steps in ("No longer happening:", self.dropped), ("Waiting:", self.waiting):
            if steps:
                lines += [heading, *(f"  {line}" for line in describe_steps(steps))]
        return "\n".join(lines)

    def advance_waiting_steps(self, reused: set[Step], waiting: Iterable[Step]) -> Amendment:
        """Return this amendment once more of its waiting steps have been reused or dropped."""
        still_waiting = set(waiting)
        kept = reused | still_waiting
        return Amendment(
            self.reused + [step for step in self.waiting if step in reused],
            [step for step in self.waiting if step in still_waiting],
            self.dropped + [step for step in self.waiting if step not in kept],
        )


def describe_steps(steps: list[Step], limit: int = MAX_LISTED_STEPS) -> list[str]:
    """Return a line for each of the first `limit` steps, and one that counts the rest."""
    lines = [
        f"Round {step.input.key.round}. {step.describe_input()}"
        for step in steps[:limit]
        if step.input
    ]
    return lines + [f"… and {len(steps) - limit} more"] * (len(steps) > limit)


def get_amendment(tree: StepTree, step: Step) -> Amendment | None:
    """Return the amendment that paused or finished at `step`, if any."""
    ranges = tree.amendments.get(step.id)
    return None if ranges is None else Amendment(*map(tree.expand_runs, ranges))


def store_amendment(tree: StepTree, amendment: Amendment) -> None:
    """Record the amendment's progress at the head."""
    if any(amendment):
        tree.amendments[tree.head.id] = AmendmentRanges(*map(compress_steps, amendment))
