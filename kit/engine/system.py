"""`System`: the control flow of a fight, with an overridable method for each rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

from kit.engine.actions import iter_system_actions
from kit.engine.bots import Bot
from kit.engine.effects import add_effect
from kit.engine.encounter import OPPOSING_SIDE, Encounter, Sheet, Side
from kit.engine.meters import Meter
from kit.engine.model import canonicalize_keys, get_matching_value
from kit.engine.position import (
    Badge,
    CharacterSnapshot,
    MeterSnapshot,
    Phase,
    Pile,
    Position,
    SeenBy,
)
from kit.engine.questions import DESCRIBE, Action, Refusal
from kit.engine.rules import FIGHT, IMPROVISING, STALEMATE, Rule, index_rules_by_id
from kit.engine.state import Character, State
from kit.engine.table import Table

# (owner, pile name, the state's mutable card list, visibility, whether each face is displayed)
type Cards = tuple[str, str, list[Any], SeenBy, bool]

VICTORY_TEXTS = {"party": "The party wins.", "foes": "The foes win."}


class System[S: State[Any], C: Character](ABC):
    """One game's round rules. Subclass a system to make a variant of it.

    Rule code must be deterministic: it stores nothing on `self`, and takes all randomness from the
    table.

    >>> import kit
    >>> from kit.systems.alternating import Alternating
    >>> class Backwards(Alternating):
    ...     def who_is_next(self, table, state):
    ...         return state.waiting[-1]
    >>> kit.Game("alternating/duel", system=Backwards).pending.who
    'Birch'
    """

    id: ClassVar[str]
    title: ClassVar[str]
    about: ClassVar[str]  # a one-sentence description
    credit: ClassVar[str]  # attribution to the game's authors
    rules: ClassVar[tuple[Rule, ...]]
    meters: ClassVar[tuple[Meter, ...]]
    bots: ClassVar[dict[str, Bot]]
    actions: ClassVar[tuple[Action, ...]] = ()  # lessons validate their options against these
    turn_rule: ClassVar[Rule]  # cited when someone acts out of turn
    down_rule: ClassVar[Rule]
    encounter_type: ClassVar[type[Encounter[Any, Any]]]
    character_type: type[C]
    state_type: type[S]
    content: ClassVar[Any] = None  # a `Content`, on a class that `specialize` generates

    @classmethod
    def specialize(cls, data: Mapping[str, Any]) -> type[Self]:
        """Return the class that plays the encounter `data`, with any content that it defines."""
        return cls

    @classmethod
    def get_declared_type(cls) -> type[Self]:
        """Return this class or, if `specialize` generated it, the one written in source."""
        declared_type: type[Self] = vars(cls).get("declared_type", cls)
        return declared_type

    def get_rule(self, rule_id: str) -> Rule:
        """Return the system or engine rule with `rule_id`. Raise ValueError if there is none."""
        return get_matching_value(rule_id, index_rules_by_id(self.rules), "rule")

    def get_action_ids(self, encounter: Encounter[Any, Any]) -> set[str]:
        """Return the action ids that a lesson's options may use.

        These are the ids of the system's actions, and of rules and effects, from which actions
        created during play take theirs.
        """
        dynamic_ids = {rule.id for rule in self.rules} | set(encounter.get_effect_kinds())
        return {action.id for action in iter_system_actions(type(self))} | dynamic_ids

    # Setting up

    def create_state(
        self, encounter: Encounter[Any, Any], roster: Iterable[tuple[str, Side, Sheet]]
    ) -> S:
        """Create the initial state of `encounter`, with one character per item of `roster`."""
        characters = [
            self.initialize_character(encounter, name, side, sheet) for name, side, sheet in roster
        ]
        state = self.state_type(encounter, encounter.rulings, characters, encounter.round)
        state.refresh_standing()
        return state

    def validate_state(self, state: S) -> None:  # noqa: B027
        """Raise ValueError for a mistake that is too slow to look for in every fight."""

    def initialize_character(
        self, encounter: Encounter[Any, Any], name: str, side: Side, sheet: Sheet
    ) -> C:
        """Create a character, and apply the starting meters and effects of `sheet`."""
        character = self.create_character(encounter, name, side, sheet)
        try:
            if sheet.meters:
                meters = {meter.name: meter for meter in self.meters}
                for key, value in canonicalize_keys(sheet.meters, meters, "meter").items():
                    if meters[key].set_value(character, value) != value:
                        raise ValueError(
                            f"{key} cannot start above {meters[key].get_maximum(character)}."
                        )
            if sheet.effects:
                effect_kinds = encounter.get_effect_kinds()
                for key, stacks in canonicalize_keys(sheet.effects, effect_kinds, "effect").items():
                    if stacks:
                        add_effect(character.effects, key, effect_kinds[key], stacks)
        except ValueError as error:
            raise ValueError(f"{side} > {name}: {error}") from None
        return character

    def create_character(
        self, encounter: Encounter[Any, Any], name: str, side: Side, sheet: Sheet
    ) -> C:
        """Construct a character. Override this if a ruling affects the initial values."""
        return self.character_type(name, side, sheet)

    # Control flow

    def advance_fight(self, table: Table, state: S) -> None:
        """Run one beat: the start of the fight, the start of a round, one turn, or the end."""
        if state.winner:
            self.finish_fight(table, state)
        elif state.returning:
            if state.returning[0] in state.waiting:
                table.during(self.rejoin_round, state.returning[0])
            state.returning = state.returning[1:]
        elif state.waiting:
            character = state.active = self.who_is_next(table, state)
            state.waiting.remove(character)
            if not table.overridable:
                self.take_turn(table, state, character)
            elif not table.during(self.complete_turn, character) and character.out:
                state.missed_turns += ((character, state.waiting[:]),)
            state.acted.append(character)
            state.active = None
            state.turns += 1
        elif state.stage == "new":
            state.stage = "opened"
            table.tell(FIGHT, "The fight begins.")
            for character in state.characters:
                self.settle(table, state, character)
            if state.winner:
                state.stage = "new"  # a revival must still open it
            else:
                self.open_fight(table, state)
        else:
            self.advance_round(table, state)

    def complete_turn(self, table: Table, state: S, character: C) -> bool:
        """Run a turn and return True. `table.during` returns None if an override aborts it."""
        self.take_turn(table, state, character)
        return True

    def advance_round(self, table: Table, state: S) -> None:
        if state.stage == "rounds":
            self.close_round(table, state)
            if state.round - state.encounter.round + 1 >= state.encounter.round_cap:
                state.winner = state.winner or "stalemate"
            if state.winner:
                return
            state.round += 1
        state.stage, state.acted, state.missed_turns = "rounds", [], ()
        self.open_round(table, state)
        state.moment = ""

    def finish_fight(self, table: Table, state: S) -> None:
        state.stage, state.moment = "over", ""
        self.close_fight(table, state)
        if state.winner == "stalemate":
            table.tell(STALEMATE, "The fight ends in a stalemate.")
        else:
            table.tell(FIGHT, VICTORY_TEXTS[str(state.winner)])

    def open_fight(self, table: Table, state: S) -> None:  # noqa: B027
        """Run the rules that precede the first round."""

    @abstractmethod
    def open_round(self, table: Table, state: S) -> None:
        """Start a round, and put every character who acts in it in `state.waiting`."""

    def who_is_next(self, table: Table, state: S) -> C:
        """Return the character in `state.waiting` who acts next."""
        character: C = state.waiting[0]
        return character

    @abstractmethod
    def take_turn(self, table: Table, state: S, character: C) -> None:
        """Run one turn. Return early if `character.out` or `state.winner` is set."""

    def close_round(self, table: Table, state: S) -> None:  # noqa: B027
        """Run the rules that follow a round's last turn."""

    def close_fight(self, table: Table, state: S) -> None:  # noqa: B027
        """Clear any state that expires when the fight ends."""

    def resolve_improvised_action(self, table: Table, state: S, character: C) -> None:
        """Request and log a free-text action. The caller deducts its cost."""
        description = table.request_text(character, DESCRIBE)
        table.tell(
            IMPROVISING,
            "{}: “{}”" if description else "{} does something else.",
            character,
            description,
        )

    # Abilities as data. A system that plays them overrides these.

    def deal_ability_damage(
        self, table: Table, state: S, source: C, target: C, amount: int, rule: Rule
    ) -> int:
        """Deal `amount` of damage by this system's rules, and settle. Return how much was taken."""
        raise NotImplementedError

    def heal_character(self, table: Table, state: S, character: C, amount: int, rule: Rule) -> None:
        raise NotImplementedError

    def spend_meter(self, table: Table, state: S, character: C, meter: Meter, amount: int) -> None:
        """Pay `amount` of `meter` for an ability."""
        owner = meter.get_owner(character) if meter.get_owner else character
        meter.set_value(owner, getattr(owner, meter.field) - amount)

    def get_ability_refusal(
        self, state: S, character: C, ability: Any, target: Any
    ) -> Refusal | None:
        """Return why this system's own rules forbid `ability` on `target`, which may be None."""
        return None

    def estimate_own_attack(self, state: S, attacker: C, target: C) -> float:
        """Return the expected damage of the system's built-in attack, for bots to weigh."""
        return 0

    # Leaving the fight

    @abstractmethod
    def is_down(self, character: C) -> bool:
        """Return whether the meters of `character` put them out of the fight."""

    def settle(self, table: Table, state: S, character: C) -> None:
        """Apply every threshold. Call this after damage; the engine calls it after an override."""
        if not character.out and self.is_down(character):
            self.eliminate_character(state, character, "down")
            table.tell(self.down_rule, "{} is down.", character)

    def eliminate_character(self, state: S, character: C, reason: str) -> None:
        """Set `character.out` to `reason`, and set `state.winner` if their side is now empty."""
        character.out = reason
        if character in state.waiting:
            index = state.waiting.index(character)
            del state.waiting[index]
            state.missed_turns += ((character, state.waiting[index:]),)
        state.refresh_standing()
        if not state.winner and not state.standing[character.side]:
            state.winner = OPPOSING_SIDE[character.side]

    # Joining and returning

    def resolve_references(self, state: S, character: C) -> None:  # noqa: B027
        """Link an added or edited character to those that their sheet names.

        Raise ValueError for a name that does not resolve.
        """

    def restore_character(self, state: S, character: C) -> None:
        """Cancel the reason, in `character.out`, for which a character left without being down."""
        character.out = "down" if self.is_down(character) else "arriving"

    def admit_character(self, table: Table, state: S, character: C) -> None:
        """Put an added, revived or restored character in the fight.

        One who left this round before finishing their turn gets it back. Any other acts from the
        next round.
        """
        character.out = ""
        state.refresh_standing()
        if (successors := dict(state.missed_turns).get(character)) is not None:
            state.missed_turns = tuple(
                (other, later) for other, later in state.missed_turns if other is not character
            )
            indexes = [index for index, other in enumerate(state.waiting) if other in successors]
            state.waiting.insert(min(indexes, default=len(state.waiting)), character)
            state.acted = [other for other in state.acted if other is not character]
            state.returning += (character,)
        self.prepare_arrival(table, state, character)

    def prepare_arrival(self, table: Table, state: S, character: C) -> None:  # noqa: B027
        """Prepare a character whom the GM adds, revives or restores. It must not ask or roll."""

    def rejoin_round(self, table: Table, state: S, character: C) -> None:  # noqa: B027
        """Between turns, make up any opening step that a character missed while they were out."""

    # Display hooks. Simulation calls none of them.

    def preview(self, state: S, character: Any, action: Action, target: Any) -> str:
        """Describe the result of an allowed option, with the exact odds of any roll."""
        return ""

    def why_not(self, state: S, character: C, action: str) -> Refusal | None:
        """Return the refusal for an `action` that is not on the menu of `character`, or None."""
        return None

    def phases(self, state: S) -> Iterable[tuple[str, Sequence[C]]]:
        """Return this round's phases in order, each as (name, characters who act in it)."""
        active_characters = [state.active] if state.active else []
        return [("Turn order", [*state.acted, *active_characters, *state.waiting])]

    def get_character_label(self, character: C) -> str:
        """Return a short label for the name. Like `badges`, it may depend only on `character`."""
        return ""

    def badges(self, character: C) -> Iterator[Badge]:
        for kind, stacks, remaining_triggers in character.effects.values():
            timing = (
                kind.describe_timing()
                if remaining_triggers is None
                else f"{kind.describe_timing()}, {remaining_triggers} more"
            )
            yield Badge(kind.name, stacks, timing, kind.describe_behavior(stacks), kind.harmful)

    def format_elapsed_time(self, state: S) -> str:
        """Return the elapsed in-game time as text."""
        return ""

    def get_zone_labels(self, state: S) -> tuple[str, ...]:
        return state.encounter.get_zone_names()

    def list_piles(self, state: S) -> Iterable[Cards]:
        return ()

    def build_snapshot(self, character: C) -> CharacterSnapshot:
        meter_snapshots = [
            MeterSnapshot(
                meter.name,
                getattr(character, meter.field),
                meter.get_maximum(character),
                meter.look,
                meter.tone,
                meter.budget,
                meter.hide_empty,
            )
            for meter in self.meters
        ]
        badges = tuple(self.badges(character))
        return CharacterSnapshot(
            character.name,
            character.side,
            character.out,
            self.get_character_label(character),
            character.zone,
            tuple(meter_snapshots),
            badges,
        )

    def board(
        self, state: S, get_snapshot: Callable[[C], CharacterSnapshot] | None = None
    ) -> Position:
        """Return a snapshot of `state`. `get_snapshot` may be a cached `build_snapshot`."""
        current_character = state.active or (state.waiting[0] if state.waiting else None)
        phases = [
            Phase(
                name,
                tuple([character.name for character in members]),
                not state.winner
                and (name == state.moment if state.moment else current_character in members),
            )
            for name, members in self.phases(state)
        ]
        piles = [
            Pile(owner, name, tuple([card.face for card in cards]), seen_by, spread)
            for owner, name, cards, seen_by, spread in self.list_piles(state)
        ]
        return Position(
            state.round,
            self.format_elapsed_time(state),
            tuple(phases),
            state.active.name if state.active else None,
            tuple([character.name for character in state.acted]),
            tuple(map(get_snapshot or self.build_snapshot, state.characters)),
            self.get_zone_labels(state),
            tuple(piles),
            state.winner if state.stage == "over" else None,
        )
