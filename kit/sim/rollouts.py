"""Rollouts from a game's position, with an independent RNG and only the chooser's information."""

from contextlib import suppress
from dataclasses import dataclass
from random import Random
from time import perf_counter
from typing import Any

from kit.bots.resolution import Bots, get_bot_names, resolve_bots
from kit.engine import SIDES, Choice, Side, State, System
from kit.engine.bot_table import BotTable
from kit.engine.inputs import Input, InputProvider, InputRequest
from kit.engine.live_table import LiveTable
from kit.engine.position import Event
from kit.engine.questions import Decision, Option, Refused, format_option_id
from kit.engine.rewind import Checkpoint
from kit.engine.rng import FIGHTS_PER_BATCH, KeyedRng
from kit.engine.state import Winner
from kit.play.game import Game
from kit.play.steps import Step
from kit.sim.margins import compute_state_margin
from kit.sim.tactical_bot import TacticalBot


class DeadlineExceededError(Exception):
    """`RolloutContext.deadline` has passed, or its `remaining_beats` are used up."""


class UnloggedTable(LiveTable):
    """A LiveTable that records no events or steps."""

    def log_event(self, *event: object, **details: object) -> None:
        pass

    def close_step(self) -> None:
        pass

    def get_choice(self) -> Choice[Any, Any] | None:
        """Return the pending request as a bot sees it, or None if a bot has no move to choose."""
        if self.request.kind != "choice":
            return None
        with suppress(IndexError):  # every allowed move is for human players only
            self.request.generate_value(lambda choice: choice.moves[0])
        return self.choice if self.choice.moves else None


class RolloutContext:
    """The bots, RNG and deadline of rollouts. The seed is a string, so no game shares the RNG."""

    def __init__(self, game: Game, bots: Bots) -> None:
        if not isinstance(game, Game):
            raise ValueError(f"game must be a Game from kit.Game or kit.load, not {game!r:.60}.")
        if game.read_only:
            raise Refused(f"This game cannot be played on. {game.read_only}")
        self.system = game.system
        self.tactical_bot = TacticalBot(self.system)
        default_name = "tactical" if self.tactical_bot.bot else "random"
        self.bot_names = (
            dict.fromkeys(SIDES, default_name) | game.bot_names | get_bot_names(self.system, bots)
        )
        chosen_bots = game.bots | resolve_bots(self.system, bots)
        self.bots = dict.fromkeys(SIDES, self.tactical_bot.choose_move) | {
            side: bot for side, bot in chosen_bots.items() if bot is not self.tactical_bot.bot
        }
        self.table = BotTable(self.bots, self.system)
        self.ask_reactions = game.ask == "always"
        self.deadline = float("inf")
        self.remaining_beats = float("inf")  # a limit on work that, unlike time, is deterministic
        self.rng, self.rollout_index = KeyedRng("rollout", 0), 0

    def begin_rollout(self, rollout_index: int) -> None:
        """Select the random numbers of a rollout. Indexes must be consecutive within a batch."""
        self.rollout_index = rollout_index
        if rollout_index % FIGHTS_PER_BATCH == 0:
            self.rng.select_batch(rollout_index)

    def create_table[T: LiveTable](self, table_type: type[T]) -> T:
        """Return a table that requests the same inputs as the game's, without the game's seed."""
        table = table_type(self.system, 0, 0)
        table.ask_reactions = self.ask_reactions
        return table

    def replay_to_request(self, checkpoint: Checkpoint) -> UnloggedTable:
        """Return a table that is paused at the request after the inputs of `checkpoint`."""
        table = self.create_table(UnloggedTable)
        table.run_from_checkpoint(checkpoint, lambda request: None)
        return table

    def generate_input(self, request: InputRequest) -> Input:
        return Input(request.key, request.generate_value(self.bots[request.side]), "bot")

    def check_deadline(self) -> None:
        if self.remaining_beats <= 0 or perf_counter() > self.deadline:
            raise DeadlineExceededError

    def finish_fight(self, state: State[Any], stream_counts: dict[Any, int]) -> Winner:
        """Play a checkpoint's `state` to the end, mutating it, and return the winner."""
        self.table.bind_fight(state, self.rng, self.rollout_index, stream_counts)
        while not state.winner:
            self.check_deadline()
            self.remaining_beats -= 1
            self.system.advance_fight(self.table, state)
        return state.winner


@dataclass(slots=True)
class DecisionPoint:
    """A choice to evaluate, with the information that is available to its chooser."""

    context: RolloutContext
    checkpoint: Checkpoint  # the last before the choice, without its inputs
    inputs: list[Input]  # between `checkpoint` and the choice
    hidden_input_indexes: set[int]  # of the `inputs` that the chooser cannot know
    decision: Decision
    options: dict[str, Option]  # those that a bot can play, by id

    @classmethod
    def from_previous_step(cls, step: Step, context: RolloutContext) -> DecisionPoint:
        """Return the choice that follows `step`. Raise Refused if no choice follows it."""
        checkpoint = step.checkpoint
        assert checkpoint is not None
        table = context.replay_to_request(checkpoint)
        choice, decision = table.get_choice(), table.request.build_decision()
        if choice is None or decision is None:
            raise Refused("There is no choice to make here, so there is nothing to advise on.")
        playable_ids = set(map(format_option_id, choice.moves))  # excludes free-text options
        steps = list_input_steps(step, checkpoint)
        return cls(
            context,
            checkpoint._replace(inputs=()),
            list(checkpoint.inputs),
            find_hidden_choices(steps, decision.who, decision.side, context),
            decision,
            {option.id: option for option in decision.options if option.id in playable_ids},
        )

    @property
    def side(self) -> Side:
        return self.decision.side

    def run_beat(self, option: str | None, provide_later_input: InputProvider) -> UnloggedTable:
        """Replay to the choice with the hidden information resampled, and choose `option`.

        If `option` is None, pause at the choice. Otherwise pause where `provide_later_input`
        returns None, or at the first request of a later beat.
        """
        context, input_count = self.context, 0
        table = context.create_table(UnloggedTable)

        def provide_input(request: InputRequest) -> Input | None:
            nonlocal input_count
            context.check_deadline()
            if table.checkpoint.beat != self.checkpoint.beat:
                return None
            index, input_count = input_count, input_count + 1
            if index == 0:
                table.bind_fight(
                    table.state, context.rng, context.rollout_index, table.stream_counts
                )
            if index in self.hidden_input_indexes:
                return context.generate_input(request)
            if index < len(self.inputs):
                return self.inputs[index]
            if index > len(self.inputs):
                return provide_later_input(request)
            resample_hidden_cards(context.system, table.state, self.side, context.rollout_index)
            return None if option is None else Input(request.key, option, "bot")

        table.run_from_checkpoint(self.checkpoint, provide_input)
        return table

    def sample_choice(self) -> Choice[Any, Any]:
        """Return the choice as a bot sees it, without the game's RNG or hidden information."""
        choice = self.run_beat(None, lambda request: None).get_choice()
        assert choice
        return choice

    def has_no_effect(self, option: str, choice: Choice[Any, Any]) -> bool:
        """Return whether `option` repeats `choice`, with no new option and no character changed."""
        table = self.run_beat(option, lambda request: None)
        next_choice, system = table.get_choice(), self.context.system
        return (
            next_choice is not None
            and table.checkpoint.beat == self.checkpoint.beat
            and (next_choice.question, next_choice.me.name) == (choice.question, choice.me.name)
            and system.board(table.state).panels == system.board(choice.state).panels
            and set(map(format_option_id, next_choice.moves)) <= set(self.options)
        )

    def play_rollout(self, option: str) -> tuple[bool, float]:
        """Play the context's current rollout after `option`. Return (won, margin) for `side`."""
        context = self.context
        checkpoint = self.run_beat(option, context.generate_input).checkpoint
        winner = context.finish_fight(checkpoint.state, checkpoint.counts)  # on the faster BotTable
        return winner == self.side, compute_state_margin(
            context.system, checkpoint.state, self.side
        )


def list_input_steps(last_step: Step, checkpoint: Checkpoint) -> list[Step]:
    """Return the step of each of `checkpoint.inputs`, skipping any that an override rewound."""
    ancestors = last_step.iter_path_to_root()
    steps = [
        next(step for step in ancestors if step.input == recorded_input)
        for recorded_input in checkpoint.inputs[::-1]
    ]
    return steps[::-1]


def resample_hidden_cards(
    system: System[Any, Any], state: State[Any], side: Side, rollout_index: int
) -> None:
    """Shuffle the cards that are hidden from `side` among their piles, preserving the pile sizes.

    An owner of both a deck and a hand has a separate pool. All other hidden piles share one.
    """
    piles = list(system.list_piles(state))
    deck_owners = {owner for owner, _, _, seen_by, _ in piles if seen_by == "nobody"}
    pool_owners = deck_owners & {owner for owner, _, _, seen_by, _ in piles if seen_by in SIDES}
    pools: dict[str | None, list[list[Any]]] = {}
    for owner, _, cards, seen_by, _ in piles:
        if seen_by not in {"all", side}:
            pools.setdefault(owner if owner in pool_owners else None, []).append(cards)
    for pool_owner, hidden_piles in pools.items():
        hidden_cards = [card for cards in hidden_piles for card in cards]
        hidden_cards.sort(key=lambda card: card.face.id)
        if hidden_piles[1:]:
            Random(f"{rollout_index} {pool_owner}").shuffle(hidden_cards)
        for cards in hidden_piles:
            cards[:] = [hidden_cards.pop() for _ in cards]


def find_hidden_choices(
    steps: list[Step], actor_name: str, side: Side, context: RolloutContext
) -> set[int]:
    """Return the indexes of the `steps` that are choices unknown to `actor_name` of `side`.

    The GM knows all the foes' choices, and a player their own. Any other choice is hidden if the
    latest answer to the same question was unobservable.
    """
    last_index_by_rule: dict[str, int] = {}
    other_indexes_by_rule: dict[str, set[int]] = {}
    for index, step in enumerate(steps):
        assert step.input and step.signature
        if step.signature.kind == "choice" and isinstance(step.input.value, str):
            last_index_by_rule[step.input.key.rule] = index
            if step.input.key.who != actor_name and not side == step.signature.side == "foes":
                other_indexes_by_rule.setdefault(step.input.key.rule, set()).add(index)
    return {
        index
        for rule_id, indexes in other_indexes_by_rule.items()
        if is_choice_unobservable(steps[last_index_by_rule[rule_id] :], side, context)
        for index in indexes
    }


def is_choice_unobservable(steps: list[Step], side: Side, context: RolloutContext) -> bool:
    """Return whether every alternative to the choice `steps[0]` shows `side` the same events."""
    first_step = steps[0]
    assert first_step.parent and first_step.parent.checkpoint and first_step.input
    checkpoint, table = first_step.parent.checkpoint, context.create_table(LiveTable)
    table.run_from_checkpoint(checkpoint, lambda request: None)
    decision = table.request.build_decision()
    assert decision
    alternatives = [
        option.id
        for option in decision.options
        if not option.refusal and option.id != first_step.input.value
    ]

    def observe_events(events: list[Event]) -> list[object]:
        return [
            (
                event.secret[1] if event.secret and event.secret[0] == side else event.text,
                event.board,
            )
            for event in events
        ]

    def observe_alternative(option: str) -> list[object]:
        inputs = [step.input for step in reversed(steps) if step.input]
        inputs[-1] = inputs[-1]._replace(value=option)

        def provide_input(request: InputRequest) -> Input | None:
            return inputs.pop() if inputs and inputs[-1].key == request.key else None

        try:
            step_results = table.run_from_checkpoint(checkpoint, provide_input)
            return observe_events([event for result in step_results for event in result.events])
        except Refused:
            return []

    observed = observe_events([event for step in steps for event in step.events])
    return bool(alternatives) and all(
        observe_alternative(option) == observed for option in alternatives
    )
