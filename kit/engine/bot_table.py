"""The simulation table: bots answer synchronously, and events are counted but never formatted.

This is the inner loop, and dict lookups dominate its cost. So the objects that a question or a roll
needs are cached across fights, and a cache miss is caught as an exception instead of being tested
for on every call.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from kit.engine.bots import Bot
from kit.engine.dice import Dice, DiceExpression, Roll, RollResult, build_roll_result
from kit.engine.dice_terms import DiceTerm
from kit.engine.encounter import Side
from kit.engine.meters import Meter
from kit.engine.questions import Action, Menu, Move, Question
from kit.engine.rng import KeyedRng, Stream, StreamKey
from kit.engine.rules import Rule
from kit.engine.state import Actor, Character, State
from kit.engine.table import (
    MAX_QUESTION_REPEATS,
    Card,
    Table,
    make_empty_menu_error,
    make_repeat_limit_error,
)

# Indexed by round, then actor name, then question or rule id.
type StreamCache = list[dict[str, dict[Question | str, Any]]]


@dataclass(slots=True)
class MutableCount:
    value: int = 0


@dataclass(slots=True)
class QuestionCacheEntry:
    """The cached lookups for one question, actor and round."""

    stream: Stream
    bot: Bot
    action_counts: dict[Action, MutableCount]
    is_reaction: bool
    last_asked: MutableCount | None  # None unless the actor is a party character


@dataclass(slots=True)
class RollCacheEntry:
    """The cached lookups for the rolls or draws of one rule, actor and round."""

    stream: Stream
    event_count: MutableCount


class BotTable(Table):
    """A table for many fights. Its statistics are cumulative, except for `longest_wait`."""

    __slots__ = (
        "action_counts", "bots", "cache", "cache_token", "decision_count", "event_counts",
        "fight_token", "last_asked", "longest_wait", "offered_reaction_counts", "system",
        "unspent_counts", "used_reaction_counts",
    )  # fmt: skip
    overridable = False

    def __init__(self, bots: Mapping[Side, Bot], system: Any = None) -> None:
        super().__init__()
        self.bots, self.system = bots, system
        self.decision_count = 0  # questions with more than one allowed move
        self.event_counts: dict[str, MutableCount] = {}  # by rule id
        self.action_counts: dict[tuple[Side, Question], dict[Action, MutableCount]] = {}
        self.unspent_counts: dict[tuple[Side, str, int], int] = defaultdict(
            int
        )  # by side, meter, amount
        self.offered_reaction_counts = dict.fromkeys(
            bots, 0
        )  # reaction questions outside the actor's turn
        self.used_reaction_counts = dict.fromkeys(
            bots, 0
        )  # those answered with a move other than a pass
        # `State.turns` at each party character's last question, by name.
        self.last_asked: dict[str, MutableCount] = defaultdict(MutableCount)
        self.cache_token = object()  # a cache key that holds no reference to this table

    @property
    def fired_counts(self) -> dict[str, int]:
        return {rule_id: count.value for rule_id, count in self.event_counts.items() if count.value}

    def bind_fight(
        self,
        state: State[Any],
        rng: KeyedRng,
        fight_index: int,
        stream_counts: dict[StreamKey, int],
    ) -> None:
        self.cache: StreamCache = rng.table_caches.setdefault(self.cache_token, [])
        Table.bind_fight(self, state, rng, fight_index, stream_counts)
        self.fight_token = object()
        for stream_key, use_count in stream_counts.items():
            stream = rng.get_stream(*stream_key)
            stream.fight_token, stream.use_count = self.fight_token, use_count
        self.longest_wait = 0  # the maximum number of others' turns between a player's questions
        for character in state.standing["party"]:
            self.last_asked[character.name].value = state.turns

    def store_entry[T](self, actor: Actor, key: Question | str, entry: T) -> T:
        while len(self.cache) <= self.state.round:
            self.cache.append({})
        self.cache[self.state.round].setdefault(actor.name, {})[key] = entry
        return entry

    def create_question_entry(self, actor: Actor, question: Question) -> QuestionCacheEntry:
        stream = self.rng.get_stream(self.state.round, actor.name, question.key)
        action_counts = self.action_counts.setdefault((actor.side, question), {})
        is_player_character = actor.side == "party" and isinstance(actor, Character)
        last_asked = self.last_asked[actor.name] if is_player_character else None
        entry = QuestionCacheEntry(
            stream, self.bots[actor.side], action_counts, question.kind == "reaction", last_asked
        )
        return self.store_entry(actor, question, entry)

    def create_roll_entry(self, actor: Actor, rule: Rule) -> RollCacheEntry:
        stream = self.rng.get_stream(self.state.round, actor.name, rule.id)
        event_count = self.event_counts.setdefault(rule.id, MutableCount())
        return self.store_entry(actor, rule.id, RollCacheEntry(stream, event_count))

    def ask[A: Actor](self, actor: A, question: Question, menu: Menu[Any, A]) -> Move:
        state = self.state
        try:
            entry: QuestionCacheEntry = self.cache[state.round][actor.name][question]
        except LookupError:
            entry = self.create_question_entry(actor, question)
        stream = entry.stream
        if stream.fight_token is self.fight_token:
            stream.use_count += 1
            if stream.use_count > MAX_QUESTION_REPEATS:
                raise make_repeat_limit_error(actor, question)
        else:
            stream.fight_token, stream.use_count = self.fight_token, 1

        moves = [move for move in menu(state, actor) if move[2] is None]
        if len(moves) > 1:
            choice = self.choice
            choice.me = actor
            choice.question = question
            choice.moves = moves
            choice._stream = stream
            choice._use_index = stream.use_count
            bot = entry.bot
            move = bot(choice)
            self.decision_count += 1
            try:
                entry.action_counts[move[0]].value += 1
            except KeyError:
                entry.action_counts[move[0]] = MutableCount(1)
            if entry.is_reaction and actor is not state.active:
                self.offered_reaction_counts[actor.side] += 1
                if move[0].cost or move[1] is not None:  # a pass has neither
                    self.used_reaction_counts[actor.side] += 1
        elif not moves:
            raise make_empty_menu_error(actor, question)
        elif question.kind == "turn":
            move = moves[0]
        else:
            return moves[0]  # LiveTable would resolve this without input

        if (last_asked := entry.last_asked) is not None:
            turns = state.turns
            if turns - last_asked.value > self.longest_wait:
                self.longest_wait = turns - last_asked.value
            last_asked.value = turns if state.active is None else turns + 1
        return move

    def roll(self, actor: Actor, dice: Roll, rule: Rule, why: str = "") -> int:
        if type(dice) is DiceExpression:
            return self.roll_expression(actor, dice, rule)
        try:
            entry: RollCacheEntry = self.cache[self.state.round][actor.name][rule.id]
        except LookupError:
            entry = self.create_roll_entry(actor, rule)
        stream = entry.stream
        if stream.fight_token is self.fight_token:
            stream.use_count += 1
        else:
            stream.fight_token = self.fight_token
            stream.use_count = 1
            if (
                stream.sides == dice.sides
                and dice.count == 1
                and (face := stream.first_faces[self.batch_offset])
            ):
                entry.event_count.value += 1
                return face + dice.bonus

        if dice.count == 1:
            entry.event_count.value += 1
            if not stream.sides:
                stream.precompute_faces(dice.sides)
            try:
                batch_values = stream.draws[stream.use_count][0]
            except IndexError:
                batch_values = stream.get_draws(stream.use_count)[0]
            return (batch_values[self.batch_offset] * dice.sides >> 32) + 1 + dice.bonus
        if not dice.count:
            return dice.bonus
        entry.event_count.value += 1
        draws = stream.get_draws(stream.use_count, dice.count)
        offset, sides = self.batch_offset, dice.sides
        if dice.count == 2 and not dice.keep:
            return (
                (draws[0][offset] * sides >> 32) + (draws[1][offset] * sides >> 32) + 2 + dice.bonus
            )
        return dice.calculate_total(
            [(batch_values[offset] * sides >> 32) + 1 for batch_values in draws[: dice.count]]
        )

    def roll_expression(self, actor: Actor, dice: DiceExpression, rule: Rule) -> int:
        return dice.combine_totals(
            [
                term.calculate_total(self.roll_term(actor, term, rule))
                if type(term) is DiceTerm
                else self.roll(actor, term, rule)
                for term in dice.fast_terms
            ]
        )

    def roll_faces(self, actor: Actor, dice: Roll, rule: Rule, why: str = "") -> RollResult:
        if type(dice) is Dice and dice.count < 2:
            total = self.roll(actor, dice, rule)
            return RollResult(total, (total - dice.bonus,) * dice.count, ())
        return build_roll_result(dice, [self.roll_term(actor, term, rule) for term in dice.terms])

    def roll_term(self, actor: Actor, term: DiceTerm, rule: Rule) -> list[int]:
        try:
            entry: RollCacheEntry = self.cache[self.state.round][actor.name][rule.id]
        except LookupError:
            entry = self.create_roll_entry(actor, rule)
        stream = entry.stream
        stream.use_count = stream.use_count + 1 if stream.fight_token is self.fight_token else 1
        stream.fight_token = self.fight_token
        entry.event_count.value += 1
        return self.generate_term_faces(stream, stream.use_count, term)

    def draw[C: Card](self, actor: Actor, cards: list[C], rule: Rule) -> C:
        try:
            stream: Stream = self.cache[self.state.round][actor.name][rule.id].stream
        except LookupError:
            stream = self.create_roll_entry(actor, rule).stream
        if stream.fight_token is self.fight_token:
            stream.use_count += 1
        else:
            stream.fight_token, stream.use_count = self.fight_token, 1
        return cards.pop(
            stream.get_draws(stream.use_count, 1)[0][self.batch_offset] * len(cards) >> 32
        )

    def request_text(self, actor: Actor, question: Question) -> str:
        return ""

    def change(
        self,
        character: Character,
        meter: Meter,
        by: int,
        rule: Rule,
        text: str,
        *format_args: object,
    ) -> int:
        try:
            self.event_counts[rule.id].value += 1
        except KeyError:
            self.event_counts[rule.id] = MutableCount(1)
        old_value: int = getattr(character, meter.field)
        return meter.set_value(character, old_value + by) - old_value

    def tell(self, rule: Rule, text: str, *format_args: object) -> None:
        try:
            self.event_counts[rule.id].value += 1
        except KeyError:
            self.event_counts[rule.id] = MutableCount(1)

    def log_private_event(
        self, side: Side, rule: Rule, text: str, private_text: str, *format_args: object
    ) -> None:
        self.tell(rule, text)

    def expire_budget(self, character: Character, budget: Meter) -> None:
        self.unspent_counts[character.side, budget.name, getattr(character, budget.field)] += 1
        setattr(character, budget.field, 0)

    def during(
        self, step: Callable[..., Any], first_arg: Any, second_arg: Any = ..., third_arg: Any = ...
    ) -> Any:
        if second_arg is ...:  # argument unpacking is much slower
            return step(self, self.state, first_arg)
        if third_arg is ...:
            return step(self, self.state, first_arg, second_arg)
        return step(self, self.state, first_arg, second_arg, third_arg)
