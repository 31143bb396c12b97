"""The review of a finished fight, computed once."""

from markupsafe import Markup

from kit.engine import Side
from kit.play.game import Game
from kit.play.steps import Step
from kit.views.debrief import render_debrief


class DebriefCache:
    def __init__(self) -> None:
        self.last_step: Step | None = None

    def render_html(self, game: Game, side: Side, first_event_index: int, *, live: bool) -> Markup:
        from kit.sim.debrief import build_debrief  # noqa: PLC0415 - not needed for the first board

        if self.last_step is not game.tree.head:
            self.debrief = build_debrief(game, side=side, first_event_index=first_event_index)
            self.last_step = game.tree.head
        return render_debrief(*self.debrief, live=live)
