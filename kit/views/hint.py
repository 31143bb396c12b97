"""The coach's advice."""

from typing import NamedTuple

from markupsafe import Markup

from kit.engine.questions import Decision
from kit.views.markup import html


class Hint(NamedTuple):
    suggestion: str  # an option's id
    reason: str


def render_hint(decision: Decision, hint: Hint) -> Markup:
    label = next(option.label for option in decision.options if option.id == hint.suggestion)
    return html(
        t'<p class="tk-aside tk-advice" data-key="hint" data-arrive="look" role="status">'
        t"<b>{label}.</b> {hint.reason}</p>"
    )
