"""Which event the widgets show. Moving it changes nothing in the game."""

from kit.play.steps import Line, Step, StepTree


class Cursor:
    def __init__(self, tree: StepTree) -> None:
        self.tree = tree
        self.move_to_latest()

    def move_to_latest(self) -> None:
        self.move_to(len(self.tree.log) - 1)

    def move_to(self, event_index: int, line: Line | None = None) -> None:
        """Show an event of `line`, by default the one in play. `event_index` is clamped."""
        self.line = line or self.tree.current
        self.event_index = max(0, min(event_index, len(self.line.log) - 1))

    def move_off_line(self, step: Step, event_index: int) -> None:
        """Show an event of a step that is not on the line in play."""
        line, branch = Line(), self.tree.branch
        line.move_head((branch if branch.contains_step(step) else step.branch).tip)
        self.move_to(event_index, line)

    def find_note_target(self) -> tuple[Step, int]:
        """Return the event being looked at or, at the latest, the last thing that a person did."""
        is_latest = self.line is self.tree.current and self.event_index == len(self.line.log) - 1
        if is_latest and (step := self.tree.find_last_paused_step()):
            return step, step.first_event
        return self.line.find_step(self.event_index), self.event_index
