"""A decision's options: each action once, and a panel of targets for an action that has several."""

from collections import Counter
from dataclasses import dataclass

from markupsafe import Markup

from kit.access.player_view import PlayerView
from kit.engine.position import Face, Position
from kit.engine.questions import Decision, Option
from kit.engine.rules import IMPROVISING
from kit.views import option_buttons as buttons
from kit.views.markup import EMPTY_MARKUP, html, join_flags
from kit.views.tokens import render_tokens

MAX_SPACIOUS_COUNT = 6  # with more buttons, the minor ones shrink to their labels


def count_hand_cards(position: Position, decision: Decision) -> Counter[Face]:
    """Count the cards in the deciding character's hand or, if there is none, in the side's."""
    piles = [pile for pile in position.piles if pile.spread and pile.seen_by == decision.side]
    own_piles = [pile for pile in piles if pile.owner == decision.who]
    return Counter([face for pile in own_piles or piles for face in pile.cards])


def group_by_action(decision: Decision) -> dict[str, list[Option]]:
    """Return the options by action id, with the allowed ones first in each list."""
    groups: dict[str, list[Option]] = {}
    for option in decision.options:
        groups.setdefault(buttons.get_action_id(option), []).append(option)
    for options in groups.values():
        options.sort(key=lambda option: option.refusal is not None)
    return groups


@dataclass(slots=True)
class OptionRenderer:
    """What the buttons of one decision have in common."""

    tokens: dict[str, Markup]
    hand: dict[str, tuple[Face, int]]  # each card and its number of copies, by id
    suggestion: str
    live: bool

    def render_target(self, option: Option, label: str) -> Markup:
        is_suggested = option.id == self.suggestion
        if card := self.hand.get(buttons.get_target_id(option)):
            return buttons.render_card_target(
                option, *card, is_suggested=is_suggested, live=self.live
            )
        token = self.tokens.get(option.character, EMPTY_MARKUP)
        return buttons.render_target(
            option, label, token, is_suggested=is_suggested, live=self.live
        )

    def describe_targets(self, options: list[Option]) -> tuple[str, str]:
        """Return a plural noun for the targets of `options`, and the end of their question."""
        if buttons.get_target_id(options[0]) in self.hand:
            return "cards", " which card?"
        return ("targets", " whom?") if options[0].character else ("choices", "…")

    def render_opener(self, action_id: str, options: list[Option]) -> Markup:
        allowed = [option for option in options if not option.refusal]
        costs = {option.cost for option in allowed}
        count = f"{len(allowed)} {self.describe_targets(options)[0]}" if allowed else "Why not?"
        css_class = join_flags(
            refused=not allowed, suggested=self.suggestion in [option.id for option in allowed]
        )
        cost = costs.pop() if len(costs) == 1 else ""
        return buttons.render_opener(
            action_id, options[0].verb, cost, count, css_class, live=self.live
        )

    def render_target_panel(self, action_id: str, options: list[Option]) -> Markup:
        verb, panel_name = options[0].verb, f"action:{action_id}"
        targets = [
            self.render_target(option, option.label.removeprefix(verb).strip())
            for option in options
        ]
        return html(
            t'\n<div class="tk-popup" data-key="{panel_name}" data-panel="{panel_name}">'
            t'<p class="tk-question">{verb}{self.describe_targets(options)[1]}</p>'
            t'<div class="tk-options">{targets}'
            t"{buttons.render_close_button('‹ Other action')}</div></div>\n"
        )

    def render_hand(self, decision: Decision) -> tuple[Markup, list[Markup]]:
        """Return the row of cards, and the panel that each one opens."""
        options: dict[str, list[Option]] = {card_id: [] for card_id in self.hand}
        for option in decision.options:
            options.get(buttons.get_target_id(option), []).append(option)
        row = [buttons.render_hand_card(*card, live=self.live) for card in self.hand.values()]
        panels = [
            buttons.render_card_panel(*card, tuple(options[card_id]))
            for card_id, card in self.hand.items()
        ]
        return html(
            t'<div class="tk-hand" data-key="hand" role="group" aria-label="Hand">{row}</div>'
        ), panels


def render_options(view: PlayerView, decision: Decision, suggestion: str) -> tuple[Markup, Markup]:
    """Return the actions, and the panels that they open. `suggestion` is an id to highlight."""
    position, groups = view.head_position, group_by_action(decision)
    copies = count_hand_cards(position, decision) if position.piles else Counter()
    hand = {face.id: (face, count) for face, count in copies.items()}
    renderer = OptionRenderer(render_tokens(position), hand, suggestion, view.is_live)
    allowed: list[Markup] = []
    refused: list[Markup] = []
    improvised: list[Markup] = []
    panels: list[Markup] = []
    for action_id, options in groups.items():
        first, *others = options
        is_single = not others or (not first.refusal and others[0].refusal)
        has_panel = not is_single and len(groups) > 1 and all(option.verb for option in options)
        row = refused if first.refusal else improvised if first.rule is IMPROVISING else allowed
        if has_panel:
            row.append(renderer.render_opener(action_id, options))
            panels.append(renderer.render_target_panel(action_id, options))
        elif is_single:
            is_suggested = first.id == suggestion
            row.append(buttons.render_action(first, is_suggested=is_suggested, live=view.is_live))
            refused += [
                buttons.render_target(
                    option, option.label, EMPTY_MARKUP, is_suggested=False, live=view.is_live
                )
                for option in others
            ]
        else:
            allowed += [renderer.render_target(option, option.label) for option in options]
    hand_row = EMPTY_MARKUP
    is_own_turn = decision.who == position.active and decision.kind == "choice"
    has_card_option = any(buttons.get_target_id(option) in hand for option in decision.options)
    if hand and len(groups) > 1 and (is_own_turn or has_card_option):
        hand_row, card_panels = renderer.render_hand(decision)
        panels += card_panels
    minor_row = None
    if len(allowed) + len(refused) + len(improvised) + 2 * bool(hand_row) <= MAX_SPACIOUS_COUNT:
        allowed += improvised + refused
    elif refused or improvised:
        label = refused and t'<span class="tk-quiet">Not now:</span>'
        minor_row = t'<div class="tk-minor" data-key="minor">{improvised}{label}{refused}</div>'
    actions = html(
        t'{hand_row}<div class="tk-options" data-key="options">{allowed}\n</div>{minor_row}\n'
    )
    return actions, html(t"{view.is_live and panels}")
