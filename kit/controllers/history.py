"""Controllers for the branches of a playtest, and for correcting an earlier step."""

from markupsafe import Markup

from kit.access.commands import Amend, NameBranch, SwitchBranch
from kit.access.redaction import describe_step, is_step_hidden
from kit.access.viewer import Viewer
from kit.controllers.base import Message
from kit.controllers.game import GameClient, GameController
from kit.engine.overrides import Override
from kit.engine.questions import Decision, Refused
from kit.play.amendments import Amendment
from kit.play.history import AMENDABLE_FIELDS
from kit.play.steps import Step
from kit.views.forms import (
    TEXT_INPUT_LABELS,
    render_button,
    render_error_notice,
    render_input,
    render_panel,
    render_select,
    render_submit_button,
)
from kit.views.markup import EMPTY_MARKUP, html, join_flags

PAGE_SIZE = 20  # branches shown at first
MAX_LISTED_STEPS = 60  # in the menu; the timeline reaches the rest


def format_step(step: Step, viewer: Viewer) -> str:
    """Return `step` as the label of a menu item."""
    if step.input is None:
        return "The start"
    return f"Step {step.depth}, round {step.input.key.round}. {describe_step(step, viewer)}"[:120]


class BranchesController(GameController):
    """The list of branches, to name or to switch to."""

    revision_independent_actions = frozenset({"more"})
    branch_limit = PAGE_SIZE

    def __repr__(self) -> str:
        return "\n".join(
            branch.name + " (in play)" * branch.current for branch in self.game.branches
        )

    def render_html(self, *, live: bool) -> Markup:
        branches, rows = self.game.branches, []
        for index, branch in enumerate(branches):
            if index >= self.branch_limit and not branch.current:
                continue
            split = branch.fork and f" It split off after step {branch.fork.depth}."
            last_step = format_step(branch.tip, self.client.viewer).rstrip(".")
            action = EMPTY_MARKUP
            if live and not branch.current:
                action = html(
                    t'<button class="tk-button" data-do="switch" data-value="{branch.tip.id}" '
                    t'aria-label="Switch to {branch.name}">Switch</button>'
                )
            elif live and not self.game.read_only:
                name = render_input("Name it", "name", Markup('maxlength="80" required'))
                action = html(
                    t'<form class="tk-form" data-do="name" data-key="{branch.name}">{name}'
                    t'<button class="tk-button">Rename</button></form>'
                )
            if live and branch.current and self.game.steps_ahead:
                action += html(
                    t'<button class="tk-button" data-do="switch" data-value="{branch.tip.id}">'
                    t"Go to its end</button>"
                )
            rows.append(
                t'\n<li class="{join_flags(current=branch.current)}"><p><b>{branch.name}</b>'
                t'{branch.current and " (in play)"}<br><span class="tk-quiet">'
                t"Last: {last_step}.{split}</span></p>{action}</li>"
            )
        more = (
            live
            and len(branches) > self.branch_limit
            and render_button("more", "Show more", is_repeatable=True)
        )
        about = "Undo and answer differently, or fix a step, and the old line stays here."
        body = t'<ul class="tk-rows">{rows}\n</ul>{more}{render_error_notice(self.error)}'
        return render_panel("Branches", about, body)

    def do_more(self, _: Message) -> None:
        self.branch_limit += 4 * PAGE_SIZE

    def do_switch(self, message: Message) -> None:
        self.client.dispatch_command(SwitchBranch(int(message.value)))

    def do_name(self, message: Message) -> None:
        self.client.dispatch_command(NameBranch(message.fields.get("name", "")))


class CorrectionsController(GameController):
    """A menu of the steps up to the viewed event, and the other answers to the selected branch."""

    revision_independent_actions = frozenset({"step"})

    def __init__(self, client: GameClient) -> None:
        self.step: Step | None = None
        self.decision: Decision | None = None
        self.status_text = ""
        super().__init__(client)

    def list_steps(self) -> list[Step]:
        """Return the steps that the viewer may correct, newest first."""
        tree = self.game.tree
        view = self.client.build_view()
        is_earlier = view.is_looking_back and not view.other_line_name
        last = (tree.current.find_step(view.event_range.current) if is_earlier else tree.head).depth
        steps, viewer = tree.line[last : max(0, last - MAX_LISTED_STEPS) : -1], self.client.viewer
        return [step for step in steps if not is_step_hidden(step, viewer)]

    def render_html(self, *, live: bool) -> Markup:
        steps = self.list_steps()
        options = {"": "Pick a step…" if steps else "Nothing has been played yet"}
        options |= {str(step.id): format_step(step, self.client.viewer) for step in steps}
        step = self.step if self.step in steps else None
        picker = render_select(
            "Step to fix", "step", options, str(step.id) if step else "", do="step"
        )
        about = "Later choices, dice and notes stay wherever they still fit."
        if steps and steps[-1].depth > 1:
            about += " For older steps, move the timeline back."
        answers = (
            step
            and t'<div class="tk-panel" data-key="of {step.id}">{self._render_answers(step)}</div>'
        )
        body = (
            t'<div class="tk-form" data-key="{self.game.revision}">{picker}</div>'
            t"{answers}{render_error_notice(self.error)}"
            t'<p data-key="done" role="status">{self.status_text}</p>'
        )
        return render_panel("Fix a step", about, body)

    def _render_answers(self, step: Step) -> Markup:
        decision, old_value = self.decision, step.input and step.input.value
        if isinstance(old_value, Override) or decision is None:
            number = type(old_value) in AMENDABLE_FIELDS and render_answer_form("The right value")
            return html(t"{number}<div>{render_button('strike', 'Strike this override out')}</div>")
        prompt = t"<p><b>{decision.prompt}</b> What should it have been?</p>"
        if decision.kind in TEXT_INPUT_LABELS:
            return html(t"{prompt}{render_answer_form(TEXT_INPUT_LABELS[decision.kind])}")
        buttons = [
            t'<button class="tk-option" data-do="amend" data-value="{option.id}">'
            t"<b>{option.label}</b><span>{option.cost}</span></button>"
            for option in decision.options
            if not option.refusal and option.id != old_value
        ]
        none = "No other answer was allowed."
        return html(t'{prompt}<div class="tk-options">{buttons or none}</div>')

    def refresh_view(self) -> None:
        self.status_text = ""
        super().refresh_view()

    def do_step(self, message: Message) -> None:
        step = next((step for step in self.list_steps() if str(step.id) == message.value), None)
        self.decision = self.game.decision_at(step) if step else None
        self.step, self.status_text = step, ""

    def do_amend(self, message: Message) -> None:
        self._amend_step(message.fields.get("typed", message.value))

    def do_strike(self, _: Message) -> None:
        if self.step and self.step.is_override:
            self._amend_step()

    def _amend_step(self, *value: str) -> None:
        if self.step is None:
            raise Refused("Pick a step first.")
        self.client.dispatch_command(Amend(self.step.id, value))
        outcome = self.game.amendment or Amendment([], [], [])
        self.step, self.status_text = None, f"{outcome.summary} The old line is under Branches."


def render_answer_form(label: str) -> Markup:
    answer = render_input(label, "typed", Markup('maxlength="2000" required'))
    return html(
        t'<form class="tk-form" data-do="amend">{answer}{render_submit_button("Fix it")}</form>'
    )
