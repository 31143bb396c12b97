"""The interactive table. It replays one beat's inputs, then runs until an input is unavailable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any

from kit.engine import decisions, roll_text
from kit.engine.bots import Bot
from kit.engine.citations import cite_request
from kit.engine.dice import Dice, Roll, RollResult, build_roll_result
from kit.engine.dice_terms import DiceTerm
from kit.engine.encounter import Side
from kit.engine.inputs import (
    Input,
    InputProvider,
    InputRequest,
    Key,
    ReplayKey,
    RequestSignature,
    Value,
)
from kit.engine.meters import Meter
from kit.engine.override_handler import OverrideHandler
from kit.engine.overrides import AnySystem, Override
from kit.engine.position import CharacterSnapshot, Event, Position
from kit.engine.questions import (
    Decision,
    Menu,
    Move,
    Option,
    Question,
    Refused,
    find_move,
    format_option_id,
)
from kit.engine.rewind import Batch, Checkpoint
from kit.engine.rng import KeyedRng, StreamKey
from kit.engine.rules import BOOKKEEPING, FIGHT, Rule, get_cited_rule
from kit.engine.signals import NondeterministicRulesError, Pause, Rewind, Unwind
from kit.engine.state import Actor, Character, clone_state
from kit.engine.table import (
    MAX_QUESTION_REPEATS,
    Card,
    Table,
    make_empty_menu_error,
    make_repeat_limit_error,
)


@dataclass(slots=True)
class StepResult:
    """An input and the events that it caused, up to the next request."""

    input: Input | None
    signature: RequestSignature | None = None
    events: list[Event] = field(default_factory=list)
    checkpoint: Checkpoint | None = None


class LiveTable(Table):
    def __init__(self, system: AnySystem, seed: int, fight_index: int) -> None:
        super().__init__()
        self.system, self.seed, self.fight_index = system, seed, fight_index
        self.ask_reactions = False  # ask even if every reaction is refused
        self.fallback_event: tuple[Rule, str, Actor, str]  # logged if an input causes no event
        self.snapshot_cache: dict[str, tuple[object, CharacterSnapshot]] = {}

    def run_from_checkpoint(
        self, start: Checkpoint, input_provider: InputProvider, *, opening: bool = False
    ) -> list[StepResult]:
        """Run from `start` until `input_provider` returns None, which leaves `request` pending."""
        self.input_provider = input_provider
        self.step_results = [StepResult(None)] if opening else []
        self.is_muted = not opening  # replayed events are in the log already
        new_batch = None
        while True:
            try:
                self.run_beats(start, new_batch)
            except Rewind as rewind:
                start, new_batch, self.is_muted = rewind.checkpoint, rewind.new_batch, True
                self.snapshot_cache.clear()
            except Pause:
                return self.step_results

    def run_beats(self, start: Checkpoint, new_batch: Batch | None) -> None:
        """Restore `start` and advance the fight until `Pause` or `Rewind` is raised."""
        rng = KeyedRng(self.seed, self.fight_index)
        self.bind_fight(clone_state(start.state), rng, self.fight_index, dict(start.counts))
        self.checkpoint = start._replace(inputs=(), batches=())
        self.replay_stack = list(reversed(start.inputs))
        self.conceals_reactions = start.conceals_reactions
        self.overrides = OverrideHandler(self, start, new_batch)
        self.scopes: list[Sequence[Character]] = []
        state = self.state
        while True:
            self.replay_keys: dict[Key, ReplayKey] = {}
            self.is_round_opening = not state.waiting
            self.main_question_key, self.action_count = "", 0  # the turn's first "turn" question
            self.action_stream_counts: dict[StreamKey, int] = {}  # reset whenever it is asked
            try:
                self.overrides.handle_ending()
                if state.stage == "over":
                    self.await_final_override()
                else:
                    self.system.advance_fight(self, state)
            except Unwind:
                state.active = None
            self.stream_counts = {
                key: count for key, count in self.stream_counts.items() if key[0] == state.round
            }
            self.checkpoint = Checkpoint(
                clone_state(state),
                dict(self.stream_counts),
                self.checkpoint.beat + 1,
                self.conceals_reactions,
            )

    def get_checkpoint(self) -> Checkpoint:
        return self.checkpoint._replace(history=self.overrides.history)

    # Inputs

    def allocate_key(self, actor: Actor, rule_id: str) -> Key:
        """Increment the use count of `rule_id` for `actor`, and return the request's `Key`."""
        state = self.state
        stream_key = self.get_stream_key(actor, rule_id)
        use_index = self.stream_counts[stream_key] = self.stream_counts.get(stream_key, 0) + 1
        key, active = Key(state.round, actor.name, rule_id, use_index), state.active
        if active:
            if actor is active and rule_id == self.main_question_key:
                self.action_count, self.action_stream_counts = self.action_count + 1, {}
            use_index = self.action_stream_counts[stream_key] = (
                self.action_stream_counts.get(stream_key, 0) + 1
            )
        active_name = state.get_original_name(active.name) if active else ""
        self.replay_keys[key] = ReplayKey(
            key.round, active_name, self.action_count, stream_key[1], rule_id, use_index
        )
        return key

    def get_stream_key(self, actor: Actor, rule_id: str) -> StreamKey:
        return self.state.round, self.state.get_original_name(actor.name), rule_id

    def get_next_value(self, actor: Actor, request: InputRequest) -> Value | None:
        """Return the next input's value, or None after an override, which answers nothing."""
        if self.overrides.replay_batch(actor, at_ending=False):
            return None
        if is_replayed := bool(self.replay_stack):
            next_input = self.replay_stack.pop()
            if next_input.key != request.key:
                difference = f"Expected request {tuple(next_input.key)}, got {tuple(request.key)}."
                raise NondeterministicRulesError(self.system, difference)
        else:
            next_input = self.read_input(request)
        self.conceals_reactions |= next_input.conceals_reactions
        checkpoint = (
            None
            if is_replayed or not isinstance(next_input.value, Override)
            else self.get_checkpoint()
        )
        self.checkpoint = self.checkpoint._replace(inputs=(*self.checkpoint.inputs, next_input))
        if isinstance(next_input.value, Override):
            self.overrides.apply_override(actor, next_input.value, checkpoint)
            return None
        return next_input.value

    def read_input(self, request: InputRequest) -> Input:
        """Read and validate a new input from `input_provider`, and start its step."""
        self.is_muted = not self.step_results
        self.close_step()
        cite_request(self.system, request)
        self.request, original_names = request, tuple(self.state.original_names.items())
        request.signature = RequestSignature(
            self.replay_keys[request.key], request.kind, request.side, request.dice, original_names
        )
        if (next_input := self.input_provider(request)) is None:
            raise Pause
        if not isinstance(next_input.value, Override):
            next_input = next_input._replace(value=request.validate_value(next_input.value))
        self.step_results.append(StepResult(next_input, request.signature))
        self.overrides.history = self.overrides.history.after_input(next_input)
        self.is_muted = False
        return next_input

    def close_step(self) -> None:
        """Checkpoint the current step, and update its last event to the current position."""
        if not self.step_results:
            return
        step = self.step_results[-1]
        step.checkpoint = self.get_checkpoint()
        if step.events:
            step.events[-1] = step.events[-1]._replace(board=self.get_position())
        else:
            self.tell(*self.fallback_event)

    def await_final_override(self) -> None:
        def reject_value(value: Value) -> Value:
            raise Refused("The fight is over.", FIGHT)

        placeholder_actor = Actor("", "foes")
        key = self.allocate_key(placeholder_actor, "end")
        self.get_next_value(
            placeholder_actor,
            InputRequest(key, "end", "foes", lambda: None, reject_value, lambda bot: ""),
        )

    def ask[A: Actor](self, actor: A, question: Question, menu: Menu[Any, A]) -> Move:
        if not self.main_question_key and question.kind == "turn" and self.state.active is actor:
            self.main_question_key = question.key
        key, state = self.allocate_key(actor, question.key), self.state
        if key.use_index > MAX_QUESTION_REPEATS:
            raise make_repeat_limit_error(actor, question)
        was_overridden = False
        while True:
            moves = list(menu(state, actor))
            allowed = [move for move in moves if decisions.is_allowed_for_player(move)]
            if not allowed and was_overridden:
                raise Unwind(len(self.scopes) - 1)
            if not allowed:
                raise make_empty_menu_error(actor, question)
            if len(allowed) == 1 and self.try_auto_resolve(actor, question, moves):
                return allowed[0]
            request = self.build_choice_request(actor, question, key, moves)
            if (value := self.get_next_value(actor, request)) is not None:
                if (move := find_move(allowed, str(value))) is None:
                    raise NondeterministicRulesError(
                        self.system, f"Option {value!r} is now refused."
                    )
                label = move[0].label.format(me=actor, target=move[1], state=state)
                self.fallback_event = move[0].rule, "{}: {}.", actor, label
                if question.kind == "reaction":  # having been asked may itself be a secret
                    self.fallback_event = BOOKKEEPING, "Play goes on.", actor, ""
                return move
            was_overridden = True

    def try_auto_resolve(self, actor: Actor, question: Question, moves: list[Move]) -> bool:
        """Return whether a question with one allowed move needs no input.

        For a reaction that resolves this way, log why the actor cannot react.
        """
        is_always_asked = self.ask_reactions or (self.conceals_reactions and actor.side == "foes")
        if question.kind == "turn" or (question.kind == "reaction" and is_always_asked):
            return False
        refusals = [(refusal, target) for _, target, refusal in moves if refusal]
        if question.kind == "reaction" and refusals:
            refusal = decisions.format_refusal(refusals[0][0], self.state, actor, refusals[0][1])
            self.tell(refusal.rule, "{} cannot react. {}", actor, refusal.text)
        return True

    def build_choice_request(
        self, actor: Actor, question: Question, key: Key, moves: list[Move]
    ) -> InputRequest:
        state = self.state

        def build_decision() -> Decision:
            options = tuple(
                decisions.build_option(self.system, state, actor, move) for move in moves
            )
            prompt = question.prompt.format(me=actor, state=state)
            return Decision(actor.name, actor.side, "choice", prompt, options, question.rule)

        def generate_value(bot: Bot) -> str:
            choice = self.choice
            choice.me, choice.question = actor, question
            choice._stream = self.rng.get_stream(*self.get_stream_key(actor, question.key))
            choice._use_index = key.use_index
            choice.moves = [move for move in moves if move[2] is None]
            return format_option_id(bot(choice) if len(choice.moves) > 1 else choice.moves[0])

        def validate_value(value: Value) -> str:
            return decisions.validate_choice(value, moves, state, actor)

        return InputRequest(
            key, "choice", actor.side, build_decision, validate_value, generate_value
        )

    def roll(self, actor: Actor, dice: Roll, rule: Rule, why: str = "") -> int:
        values = self.request_terms(actor, dice, rule, why, needs_faces=False)
        totals = map(DiceTerm.calculate_total, dice.terms, values, strict=True)
        return dice.combine_totals(list(totals))

    def roll_faces(self, actor: Actor, dice: Roll, rule: Rule, why: str = "") -> RollResult:
        return build_roll_result(dice, self.request_terms(actor, dice, rule, why, needs_faces=True))

    def request_terms(
        self, actor: Actor, dice: Roll, rule: Rule, why: str, *, needs_faces: bool
    ) -> list[tuple[int, ...]]:
        """Return the faces, or the typed total, of each term of `dice`. Each term is one step."""
        values: list[tuple[int, ...]] = []
        if not dice.terms:
            self.allocate_key(actor, rule.id)  # so that later rolls keep their keys in a variant
        for term_index in range(len(dice.terms)):
            request = self.build_dice_request(actor, dice, term_index, rule, why, needs_faces)
            while not isinstance(value := self.get_next_value(actor, request), tuple):
                pass
            values.append(value)
            self.tell(rule, "{}", roll_text.format_roll(actor, dice, why, values))
        return values

    def build_dice_request(
        self, actor: Actor, dice: Roll, term_index: int, rule: Rule, why: str, needs_faces: bool
    ) -> InputRequest:
        key, term = self.allocate_key(actor, rule.id), dice.terms[term_index]

        def build_decision() -> Decision:
            prompt = roll_text.format_prompt(actor, dice, term, why, needs_faces)
            options = (Option("roll", "Roll for me", rule),)
            return Decision(actor.name, actor.side, "dice", prompt, options, rule)

        def validate_value(value: Value) -> Value:
            return roll_text.parse_faces(value, dice, term, needs_faces)

        def generate_value(bot: Bot) -> Value:
            stream = self.rng.get_stream(*self.get_stream_key(actor, rule.id))
            return tuple(self.generate_term_faces(stream, key.use_index, term))

        shape = term.count, term.sides
        return InputRequest(
            key, "dice", actor.side, build_decision, validate_value, generate_value, shape
        )

    def draw[C: Card](self, actor: Actor, cards: list[C], rule: Rule) -> C:
        key, stream_key = self.allocate_key(actor, rule.id), self.get_stream_key(actor, rule.id)

        def build_decision() -> Decision:
            faces = sorted({card.face for card in cards})
            options = [Option(face.id, face.name, rule) for face in faces]
            options.append(Option("roll", "Draw for me", rule))
            prompt = f"{actor} draws. Which card is it?"
            return Decision(actor.name, actor.side, "card", prompt, tuple(options), rule)

        def generate_index() -> int:
            return self.generate_faces(stream_key, key.use_index, Dice(1, len(cards)))[0] - 1

        def generate_value(bot: Bot) -> str:
            return cards[generate_index()].face.id

        def validate_value(value: Value) -> str:
            return decisions.validate_card(value, cards)

        request = InputRequest(
            key, "card", actor.side, build_decision, validate_value, generate_value
        )
        while (card_id := self.get_next_value(actor, request)) is None:
            if not cards:
                raise Refused("That would leave no card for the draw under way.")
        # Among cards with the same id, select the one that BotTable would.
        index = generate_index()
        if cards[index].face.id != card_id:
            index = [card.face.id for card in cards].index(str(card_id))
        self.fallback_event = BOOKKEEPING, "{} draws a card.", actor, ""
        return cards.pop(index)

    def request_text(self, actor: Actor, question: Question) -> str:
        def build_decision() -> Decision:
            prompt = question.prompt.format(me=actor, state=self.state)
            options = (Option("skip", "Leave it unsaid", question.rule),)
            return Decision(actor.name, actor.side, "text", prompt, options, question.rule)

        request = InputRequest(
            self.allocate_key(actor, question.key),
            "text",
            actor.side,
            build_decision,
            decisions.validate_text,
            lambda bot: "",
        )
        while (text := self.get_next_value(actor, request)) is None:
            pass
        self.fallback_event = question.rule, "{}: “{}”", actor, str(text)
        return str(text)

    # Events

    def change(
        self,
        character: Character,
        meter: Meter,
        by: int,
        rule: Rule,
        text: str,
        *format_args: object,
    ) -> int:
        old_value: int = getattr(character, meter.field)
        new_value = meter.set_value(character, old_value + by)
        change_text = (
            f"{old_value} → {new_value}" if new_value != old_value else f"stays at {new_value}"
        )
        self.tell(rule, "{}: {} {}.", text.format(*format_args), meter.name, change_text)
        return new_value - old_value

    def tell(self, rule: Rule, text: str, *format_args: object) -> None:
        if not self.is_muted:
            self.log_event(rule, text, format_args)
        if self.state.winner:
            self.overrides.handle_ending()

    def log_event(
        self,
        rule: Rule,
        text: str,
        format_args: Sequence[object],
        secret: tuple[Side, str] | None = None,
    ) -> None:
        self.step_results[-1].events.append(
            Event(
                text.format(*format_args),
                get_cited_rule(self.system, rule),
                self.get_position(),
                secret,
            )
        )

    def log_private_event(
        self, side: Side, rule: Rule, text: str, private_text: str, *format_args: object
    ) -> None:
        if not self.is_muted:
            self.log_event(rule, text, format_args, (side, private_text.format(*format_args)))

    def expire_budget(self, character: Character, budget: Meter) -> None:
        budget.set_value(character, 0)

    def during(
        self, step: Callable[..., Any], first_arg: Any, second_arg: Any = ..., third_arg: Any = ...
    ) -> Any:
        args = [argument for argument in (first_arg, second_arg, third_arg) if argument is not ...]
        depth = len(self.scopes)
        self.scopes.append([argument for argument in args if isinstance(argument, Character)])
        try:
            return step(self, self.state, *args)
        except Unwind as unwind:
            if unwind.depth != depth:
                raise
            return None
        finally:
            del self.scopes[depth:]

    def get_position(self) -> Position:
        return self.system.board(self.state, self.get_cached_snapshot)

    def get_cached_snapshot(self, character: Character) -> CharacterSnapshot:
        """Return the snapshot of `character`, rebuilt only if one of its fields has changed."""
        character_type: Any = type(character)
        values = _make_field_getter(character_type)(character)
        cached = self.snapshot_cache.get(character.name)
        if cached is None or cached[0] != values:
            memo = {id(other): other for other in self.state.characters}
            cached = self.snapshot_cache[character.name] = (
                clone_state(values, memo),
                self.system.build_snapshot(character),
            )
        return cached[1]


@lru_cache(maxsize=64)
def _make_field_getter(character_type: Any) -> Callable[[Character], tuple[object, ...]]:
    return attrgetter(*(character_field.name for character_field in fields(character_type)))
