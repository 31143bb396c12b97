"""The rule steps of a game that is defined as data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

from kit.engine import (
    WHOLE_SIDE,
    Action,
    Encounter,
    Refusal,
    Rule,
    Sheet,
    Side,
    System,
    Table,
    collect_rules,
    random,
)
from kit.engine.content import outcomes
from kit.engine.content.formulas import Scope
from kit.engine.content.interpreter import use_ability
from kit.engine.content.menus import find_off_menu_refusal, list_turn_moves
from kit.engine.content.previews import format_preview
from kit.engine.content.specialization import select_keys
from kit.engine.previews import describes_steps
from kit.systems.generic import calculations, menus
from kit.systems.generic import rulebook as book
from kit.systems.generic.bots import choose_tactical_move
from kit.systems.generic.content import GameRules, build_system_type
from kit.systems.generic.pieces import Combatant, Fight, GameTables, GenericEncounter

MAX_METER_VALUE = 10**9


class Generic(System[Fight, Combatant]):
    id = "generic"
    title = "Your Own Game"
    about = "Stats, meters, abilities and effects written as data, under any of six turn orders."
    credit = (
        "The frame is Turnkit’s. The abilities and effects are those of the encounter’s author."
    )
    rules = collect_rules(book)
    meters = ()
    actions = ()
    bots = {"random": random, "tactical": choose_tactical_move}
    turn_rule, down_rule = book.TURNS, book.DOWN
    encounter_type, character_type, state_type = GenericEncounter, Combatant, Fight
    order_rule: ClassVar[Rule] = book.TURN_ORDER
    game: ClassVar[GameRules]  # on the class that `specialize` returns

    # These take the system as their first argument, so they bind as instance methods.
    turn_menu = menus.build_turn_menu
    speed_menu = menus.build_speed_menu
    next_menu = menus.build_next_menu

    # Setting up

    @classmethod
    def specialize(cls, data: Mapping[str, Any]) -> type[Self]:
        tables = GameTables.model_validate(select_keys(data, GameTables))
        tables_json = tables.model_dump_json()
        system_type: type[Self] = build_system_type(cls.get_declared_type(), tables_json)
        return system_type

    def create_state(
        self, encounter: Encounter[Any, Any], roster: Iterable[tuple[str, Side, Sheet]]
    ) -> Fight:
        calculations.bind_initiative(self.game, encounter.rulings.initiative)  # checks its names
        return super().create_state(encounter, roster)

    def create_character(self, encounter: Any, name: str, side: Side, sheet: Any) -> Combatant:
        character = self.character_type(name, side, sheet)
        if encounter.zones or sheet.zone:
            try:
                character.zone = encounter.find_starting_zone(sheet, side)
            except ValueError as error:
                raise ValueError(f"{side} > {name}: {error}") from None
        for item in self.game.meters:
            item.meter.set_value(character, item.get_start(character))
        return character

    def validate_state(self, state: Fight) -> None:
        """Refuse a `down_at` that a fresh character has reached already, or never could."""
        for character in state.characters:
            fresh = self.character_type(character.name, character.side, character.sheet)
            for item in self.game.limited_meters:
                meter, location = item.meter, f"meters > {item.meter.name} > down_at"
                start = meter.set_value(fresh, item.get_start(fresh))
                if item.is_exhausted(fresh):
                    advice = "" if item.sign > 0 else " If damage adds to it, set counts_up = true."
                    raise ValueError(
                        f"{location}: {character} would start down, at {start}.{advice}"
                    )
                worst = meter.set_value(fresh, item.sign * MAX_METER_VALUE)
                if not item.is_exhausted(fresh):
                    raise ValueError(f"{location}: {character}’s {meter.name} stops at {worst}.")

    # Turn order

    def open_round(self, table: Table, state: Fight) -> None:
        for item in self.game.round_meters:
            for character in state.characters:
                item.meter.set_value(character, item.get_start(character))
        table.tell(self.order_rule, "Round {} begins.", state.round)
        turn_order = state.rulings.turn_order
        if turn_order == "fast-slow":
            state.moment = "Declare"
            self.collect_speeds(table, state)
            state.order = calculations.list_by_speed(state)
        elif turn_order == "initiative" or turn_order == "initiative-each-round":
            for character in state.characters[:]:
                if turn_order == "initiative-each-round":
                    character.initiative = None
                if character.initiative is None and not (character.out or state.winner):
                    table.during(self.roll_initiative, character)
            state.order = calculations.list_by_initiative(state)
        elif len(state.order) < len(state.characters):  # in round one, or after a GM addition
            is_alternating = turn_order == "alternating"
            state.order = (
                calculations.list_alternating if is_alternating else calculations.list_by_side
            )(state)
        state.waiting = [character for character in state.order if not character.out]

    def roll_initiative(self, table: Table, state: Fight, character: Combatant) -> None:
        formula = calculations.bind_initiative(self.game, state.rulings.initiative)
        value = formula(Scope(self, character, character))
        if not isinstance(value, int):
            value = table.roll(character, value, self.order_rule, "for initiative")
        character.initiative = value

    def collect_speeds(self, table: Table, state: Fight) -> None:
        for character in state.characters:
            character.speed = ""
        for character in calculations.list_by_side(state):
            if not (character.out or state.winner):
                table.during(self.declare_speed, character)

    def declare_speed(self, table: Table, state: Fight, character: Combatant) -> None:
        options = self.game.options
        action, _, _ = table.ask(character, options.speed_question, self.speed_menu)
        character.speed = "Fast" if action is options.fast else "Slow"
        table.tell(self.order_rule, "{} will take a {} turn.", character, character.speed)

    def who_is_next(self, table: Table, state: Fight) -> Combatant:
        if state.rulings.turn_order != "popcorn":
            return state.waiting[0]
        chooser: Any = state.last_actor
        if chooser is None or chooser.out:
            chooser = WHOLE_SIDE[chooser.side if chooser else state.rulings.first]
        _, character, _ = table.ask(chooser, self.game.options.next_question, self.next_menu)
        state.last_actor = character
        return character  # type: ignore[no-any-return]

    # A turn

    def take_turn(self, table: Table, state: Fight, character: Any) -> None:
        game = self.game
        if game.turn_meters:
            self.refill_turn_meters(table, state, character)
        character.used_free_abilities = ()
        table.tell(self.turn_rule, "{}’s turn begins.", character)
        held = outcomes.start_turn(self, table, state, character) if character.effects else None
        options, abilities = game.options, self.content.abilities_by_action
        while not (character.out or state.winner):
            action, target, _ = table.ask(character, options.turn_question, self.turn_menu)
            if ability := abilities.get(action):
                use_ability(table, state, ability, Scope(self, character, target))
                if ability.ends_turn:
                    break
            elif action is options.end_turn or not self.take_other_action(
                table, state, character, action, target
            ):
                break
            if state.winner or not self.can_act(state, character):
                break
        if character.effects and not (character.out or state.winner):
            outcomes.end_turn(self, table, state, character, held or {})

    def refill_turn_meters(self, table: Table, state: Fight, character: Combatant) -> None:
        for item in self.game.turn_meters:
            value = item.get_start(character)
            if item.meter.budget and (state.round > state.encounter.round):
                table.expire_budget(character, item.meter)
            if character.speed == "Fast" and item.meter is self.game.options.main_budget:
                value -= calculations.get_fast_loss(state, value)
            item.meter.set_value(character, value)

    def take_other_action(
        self, table: Table, state: Fight, character: Combatant, action: Action, target: Any
    ) -> bool:
        """Resolve an action that is no ability: improvising. Return whether the turn goes on."""
        if budget := self.game.options.main_budget:
            budget.set_value(character, getattr(character, budget.field) - 1)
        self.resolve_improvised_action(table, state, character)
        return budget is not None

    def can_act(self, state: Fight, character: Combatant) -> bool:
        """Return whether `character` has anything to do but end their turn."""
        budget = self.game.options.main_budget
        if budget and getattr(character, budget.field):
            return True
        return not budget or None in [move[2] for move in list_turn_moves(self, state, character)]

    # Damage and healing

    def deal_ability_damage(
        self,
        table: Table,
        state: Fight,
        source: Combatant,
        target: Combatant,
        amount: int,
        rule: Rule,
    ) -> int:
        remaining = amount
        for item in self.game.outer_meters:
            if remaining and item.has_room(target):
                change = item.sign * remaining
                remaining -= item.sign * table.change(
                    target, item.meter, change, rule, "{} takes {} damage", target, remaining
                )
        if remaining or not amount:
            item = self.game.damage_meters[-1]
            change = item.sign * remaining
            remaining -= item.sign * table.change(
                target, item.meter, change, rule, "{} takes {} damage", target, remaining
            )
        self.settle(table, state, target)
        return amount - remaining

    def heal_character(
        self, table: Table, state: Fight, character: Combatant, amount: int, rule: Rule
    ) -> None:
        """Heal the meters that take damage, last first."""
        meters = self.game.damage_meters or self.game.limited_meters
        healable = [
            item for item in meters if item in self.game.limited_meters or item.sign > 0
        ] or meters
        for item in reversed(healable):
            change = table.change(
                character, item.meter, -item.sign * amount, rule, "{} is healed", character
            )
            amount += item.sign * change
            if not amount:
                break

    def is_down(self, character: Combatant) -> bool:
        for item in self.game.limited_meters:  # noqa: SIM110 - `any` is twice as slow
            if item.is_exhausted(character):
                return True
        return False

    def settle(self, table: Table, state: Fight, character: Combatant) -> None:
        if self.is_down(character) and not character.out:
            meters = self.game.limited_meters
            rules = [item.rule for item in meters if item.rule and item.is_exhausted(character)]
            self.eliminate_character(state, character, "down")
            table.tell(rules[0] if rules else self.down_rule, "{} is down.", character)

    # Display

    @describes_steps({"fast": (), "slow": ()}, ("deal_ability_damage", "heal_character"))
    def preview(self, state: Fight, character: Any, action: Action, target: Any) -> str:
        if ability := self.content.abilities_by_action.get(action):
            return format_preview(self, state, character, ability, target)
        options = self.game.options
        if action is not options.fast and action is not options.slow:
            return ""
        budget, is_fast = options.main_budget, action is options.fast
        if not (budget and (full_budget := budget.get_maximum(character))):
            return "Act early" if is_fast else "Act late"
        amount = full_budget - is_fast * calculations.get_fast_loss(state, full_budget)
        return f"Act {'early' if is_fast else 'late'} · {budget.name}: {amount}"

    def why_not(self, state: Fight, character: Combatant, action: str) -> Refusal | None:
        return find_off_menu_refusal(self, character, action)

    def get_character_label(self, character: Combatant) -> str:
        has_initiative = character.initiative is not None
        return character.speed or (f"Initiative {character.initiative}" if has_initiative else "")

    def phases(self, state: Fight) -> Iterable[tuple[str, Sequence[Combatant]]]:
        order = [*state.acted, *([state.active] if state.active else []), *state.waiting]
        if state.rulings.turn_order != "fast-slow":
            return [("Turn order", order)]
        if state.moment:
            order = [character for character in state.characters if not character.out]
        names = {"": "Declare", "Fast": "Fast", "Slow": "Slow"}
        return [
            (name, [character for character in order if character.speed == speed])
            for speed, name in names.items()
        ]
