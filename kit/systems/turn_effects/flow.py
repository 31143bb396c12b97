"""The rule steps of Turn Effects, in the order of the text."""

from collections.abc import Iterable, Sequence
from typing import Any

from kit.engine import (
    Action,
    Dice,
    Effect,
    Encounter,
    Move,
    Rule,
    Sheet,
    Side,
    System,
    Table,
    add_effect,
    collect_rules,
    decrement_duration,
    random,
    require_match,
)
from kit.engine.content.adapted_flow import start_turn, use_turn_ability
from kit.engine.content.adapted_types import create_specializer
from kit.engine.content.outcomes import give_effect
from kit.engine.questions import iter_actions
from kit.systems.turn_effects import abilities, calculations, display, menus, options
from kit.systems.turn_effects import rulebook as book
from kit.systems.turn_effects.bots import choose_tactical_move
from kit.systems.turn_effects.content import EffectTiming
from kit.systems.turn_effects.pieces import (
    ACTION_POINTS,
    BARRIER,
    HEALTH,
    QUICK_ACTIONS,
    Fight,
    Fighter,
    TurnEffectsEncounter,
    get_effect_kind,
)

BOOK_EFFECT_RULES = {"brace": book.BRACE, "bleeding": book.BLEEDING}


class TurnEffects(System[Fight, Fighter]):
    id = "turn-effects"
    title = "Turn Effects"
    about = "Effects happen at the start and the end of your Turn, and you choose their order."
    credit = (
        "Paraphrased from one page, marked version 0.5c, of a game that we could not identify. "
        "Its two lists of effects are missing, so most effects and all Actions are house rules."
    )
    rules = collect_rules(book)
    actions = tuple(iter_actions(vars(options)))
    meters = (HEALTH, BARRIER, ACTION_POINTS, QUICK_ACTIONS)
    bots = {"random": random, "tactical": choose_tactical_move}
    turn_rule, down_rule = book.TURN, book.DOWN
    encounter_type, character_type, state_type = TurnEffectsEncounter, Fighter, Fight
    specialize = create_specializer(abilities.ADAPTER)
    tables_type = abilities.CombinedTables  # for the columns of a spreadsheet

    turn_menu = staticmethod(menus.build_turn_menu)
    effect_menu = staticmethod(menus.build_effect_menu)
    get_damage_dice = staticmethod(calculations.get_damage_dice)
    split_damage = staticmethod(calculations.split_damage)

    def create_character(
        self, encounter: Encounter[Any, Any], name: str, side: Side, sheet: Sheet
    ) -> Fighter:
        character = super().create_character(encounter, name, side, sheet)
        if encounter.rulings.barrier_ceiling == "maximum":
            character.barrier_cap = character.sheet.max_barrier
        if encounter.rulings.action_points == "refill":
            character.action_point_cap = character.sheet.action_points
        effect_kinds: dict[str, Any] = encounter.get_effect_kinds()
        try:
            character.inflicts = require_match(character.sheet.inflicts, effect_kinds, "effect")
        except ValueError as error:
            raise ValueError(f"{side} > {name} > inflicts: {error}") from None
        character.bane = effect_kinds[character.inflicts]
        return character

    # Initiative

    def open_round(self, table: Table, state: Fight) -> None:
        state.waiting = state.standing["party"] + state.standing["foes"]
        if state.rulings.initiative == "fixed":
            state.waiting.sort(key=lambda character: -character.sheet.initiative)
            table.tell(book.ROUNDS, "Round {} begins.", state.round)
        else:
            table.tell(book.ROUNDS, "Round {} begins, and everyone rolls Initiative.", state.round)
            for character in state.characters:
                character.initiative = None
            for character in state.waiting[:]:
                character.initiative = table.during(self.roll_initiative, character)
            state.waiting.sort(key=lambda character: -(character.initiative or 0))
        if state.round == state.encounter.round or state.rulings.initiative == "rolled":
            table.tell(book.RANKING, "{} is first in Initiative.", state.waiting[0])

    def roll_initiative(self, table: Table, state: Fight, character: Fighter) -> int | None:
        if character.out:
            return None
        return table.roll(
            character, Dice(1, 6, character.sheet.initiative), book.ROUNDS, "for Initiative"
        )

    def rejoin_round(self, table: Table, state: Fight, character: Fighter) -> None:
        if state.rulings.initiative == "rolled":
            if character.initiative is None:
                character.initiative = self.roll_initiative(table, state, character)
            state.waiting.sort(key=lambda character: -(character.initiative or 0))

    # A Turn

    def take_turn(self, table: Table, state: Fight, character: Fighter) -> None:
        if character.unfinished_round == state.round:  # an override interrupted the Turn
            table.tell(book.INITIATIVE, "{}’s Turn goes on.", character)
        else:
            self.begin_turn(table, state, character)
            if self.content:
                start_turn(self, table, state, character)
            self.resolve_effects(table, state, character, "start")
        character.unfinished_round = state.round
        self.take_actions(table, state, character)
        character.unfinished_round = 0
        if character.out or state.winner:
            return
        self.pass_turn(table, state, character)
        self.resolve_effects(table, state, character, "end")
        self.expire_resources(table, state, character)

    def begin_turn(self, table: Table, state: Fight, character: Fighter) -> None:
        if character.had_turn:
            carried_points = (
                character.action_points if state.rulings.action_points == "carry-over" else 0
            )
            # A budget that the GM raised before the Turn is kept.
            character.action_points = max(
                character.action_points, carried_points + character.sheet.action_points
            )
            character.quick_actions = max(character.quick_actions, character.sheet.quick_actions)
        character.had_turn = True
        table.tell(book.INITIATIVE, "{}’s Turn begins.", character)

    def take_actions(self, table: Table, state: Fight, character: Fighter) -> None:
        """Ask for Actions until `character` passes or leaves the fight, or the fight ends."""
        must_confirm_pass = state.rulings.out_of_resources == "asked"
        question = options.TURN_QUESTION if must_confirm_pass else options.AUTO_PASS_TURN_QUESTION
        while not character.out and not state.winner:
            action, target, _ = table.ask(character, question, self.turn_menu)
            if self.content and action in self.content.abilities_by_action:
                if not use_turn_ability(self, table, state, character, action, target):
                    continue
                action = options.END_TURN
            if action is options.END_TURN:
                return
            self.perform_action(table, state, character, action, target)

    def pass_turn(self, table: Table, state: Fight, character: Fighter) -> None:
        if character.action_points or character.quick_actions:
            table.tell(book.PASSING, "{} passes.", character)
        else:
            table.tell(
                book.OUT_OF_RESOURCES, "{} has nothing left to spend, and passes.", character
            )

    def expire_resources(self, table: Table, state: Fight, character: Fighter) -> None:
        if state.rulings.action_points == "refill":
            table.expire_budget(character, ACTION_POINTS)
        table.expire_budget(character, QUICK_ACTIONS)

    # Effects at the start and at the end of a Turn

    def resolve_effects(
        self, table: Table, state: Fight, character: Fighter, timing: EffectTiming
    ) -> None:
        state.effect_timing, state.resolution_counts = timing, {}
        while (
            character.effects
            and not character.out
            and (due_moves := self.effect_menu(state, character))
        ):
            move = (
                due_moves[0] if len(due_moves) == 1 else table.during(self.choose_effect, character)
            )
            if move:  # None if an override removed every due effect
                self.resolve_effect(table, state, character, move[0].id)
        state.effect_timing = None
        for effect_id in state.resolution_counts:
            if (
                (effect := character.effects.get(effect_id))
                and decrement_duration(character.effects, effect_id)
                and not character.out
            ):
                table.tell(book.DURATION, "{}’s {} wears off.", character, effect.kind.name)
        if self.content:  # an effect that wore off may have had modifiers
            self.settle(table, state, character)

    def choose_effect(self, table: Table, state: Fight, character: Fighter) -> Move:
        move = table.ask(character, options.EFFECT_ORDER_QUESTION, self.effect_menu)
        table.tell(
            book.ORDER, "{} puts {} next.", character, character.effects[move[0].id].kind.name
        )
        return move

    def resolve_effect(
        self, table: Table, state: Fight, character: Fighter, effect_id: str
    ) -> None:
        """Apply `effect_id` to `character` once, and count the resolution."""
        state.resolution_counts[effect_id] = state.resolution_counts.get(effect_id, 0) + 1
        effect_kind = get_effect_kind(character.effects[effect_id])
        amount = effect_kind.amount * state.count_resolving_instances(character, effect_id)
        rule = BOOK_EFFECT_RULES.get(effect_id, book.OTHER_EFFECTS)
        if effect_id in state.encounter.effects:
            rule = book.OTHER_EFFECTS
        match effect_kind.does:
            case "barrier" if character.barrier == character.barrier_cap:
                text = "{}’s Barrier is full, so {} adds nothing."
                table.tell(book.CEILING, text, character, effect_kind.name)
            case "barrier":
                table.change(
                    character, BARRIER, amount, rule, "{} protects {}", effect_kind.name, character
                )
            case "heal" if character.health == character.sheet.health:
                table.tell(rule, "{} is unhurt, so {} does nothing.", character, effect_kind.name)
            case "heal":
                table.change(
                    character, HEALTH, amount, rule, "{} heals {}", effect_kind.name, character
                )
            case "drain":
                text = "{} drains {}"
                table.change(
                    character, ACTION_POINTS, -amount, rule, text, effect_kind.name, character
                )
            case "damage":
                table.tell(rule, "{} deals {} damage to {}.", effect_kind.name, amount, character)
                self.deal_damage(table, state, character, amount, False)
            case "ap-damage":
                table.tell(
                    rule, "{} deals {} A.P. Damage to {}.", effect_kind.name, amount, character
                )
                self.deal_damage(table, state, character, amount, True)

    # House rules: Actions and damage

    def perform_action(
        self, table: Table, state: Fight, character: Fighter, action: Action, target: Any
    ) -> None:
        """Deduct the cost of `action` and resolve it."""
        match action.id:
            case "strike":
                character.action_points -= state.rulings.strike_cost
                table.during(self.resolve_strike, character, target)
            case "afflict":
                character.action_points -= state.rulings.afflict_cost
                self.resolve_afflict(table, state, character, target)
            case "shield":
                character.quick_actions -= 1
                self.resolve_shield(table, state, character)
            case "treat":
                character.quick_actions -= 1
                self.resolve_treat(table, state, character, target.id)
            case "improvise":
                character.action_points -= 1
                self.resolve_improvised_action(table, state, character)
            case _:
                raise NotImplementedError(f"Override perform_action to handle {action.id!r}.")

    def resolve_strike(self, table: Table, state: Fight, character: Fighter, foe: Fighter) -> None:
        table.tell(book.STRIKE, "{} strikes {}.", character, foe)
        dice = self.get_damage_dice(state, character, foe)
        damage = table.roll(character, dice, book.STRIKE, "for damage")
        self.deal_damage(table, state, foe, damage, False)

    def resolve_afflict(self, table: Table, state: Fight, character: Fighter, foe: Fighter) -> None:
        effect_kind = character.bane
        if self.content and character.inflicts in state.encounter.effects:
            table.tell(book.AFFLICT, "{} afflicts {}.", character, foe)
            give_effect(table, state, self, foe, character.inflicts, 1)
            return
        add_effect(foe.effects, character.inflicts, effect_kind)
        stacks = foe.effects[character.inflicts].stacks
        text = "{} afflicts {}, who now has {} ×{}."
        table.tell(book.AFFLICT, text, character, foe, effect_kind.name, stacks)

    def resolve_shield(self, table: Table, state: Fight, character: Fighter) -> None:
        table.change(
            character, BARRIER, state.rulings.shield_barrier, book.SHIELD, "{} shields", character
        )

    def resolve_treat(self, table: Table, state: Fight, character: Fighter, effect_id: str) -> None:
        effect_kind, stacks, remaining_turns = character.effects[effect_id]
        stacks -= state.rulings.treat_instances
        if stacks > 0:
            character.effects[effect_id] = Effect(effect_kind, stacks, remaining_turns)
            table.tell(
                book.TREAT, "{} treats their {}, leaving ×{}.", character, effect_kind.name, stacks
            )
        else:
            del character.effects[effect_id]
            table.tell(
                book.TREAT, "{} treats their {}, and is rid of it.", character, effect_kind.name
            )
        if self.content:  # the effect may have modifiers
            self.settle(table, state, character)

    def deal_damage(
        self, table: Table, state: Fight, character: Fighter, damage: int, piercing: bool
    ) -> None:
        """Deal `damage` to `character`, as A.P. Damage if `piercing` is true."""
        armor, barrier, health = self.split_damage(state, character, damage, piercing)
        if damage <= 0:
            table.tell(book.DOWN, "{} takes no damage.", character)
        elif armor:
            table.tell(book.ARMOR, "{}’s Armor stops {} damage.", character, armor)
        elif piercing and character.sheet.armor:
            table.tell(book.AP_DAMAGE, "{}’s Armor is no help against A.P. Damage.", character)
        if barrier:
            text = "{}’s Barrier takes {}"
            table.change(character, BARRIER, -barrier, book.BARRIER, text, character, barrier)
        if health:
            rule = book.OVERFLOW if barrier else book.AP_DAMAGE if character.barrier else book.DOWN
            table.change(character, HEALTH, -health, rule, "{} takes {} damage", character, health)
            self.settle(table, state, character)
        elif (lost_damage := damage - armor - barrier) > 0:
            table.tell(book.OVERFLOW, "The other {} damage is lost.", lost_damage)

    def deal_ability_damage(
        self, table: Table, state: Fight, source: Fighter, target: Fighter, amount: int, rule: Rule
    ) -> int:
        health = target.health
        table.tell(rule, "{} deals {} damage to {}.", rule.title, amount, target)
        self.deal_damage(table, state, target, amount, False)
        return health - target.health

    def is_down(self, character: Fighter) -> bool:
        return character.health == 0

    # Display

    preview = display.preview_option
    why_not = menus.find_refusal

    def phases(self, state: Fight) -> Iterable[tuple[str, Sequence[Fighter]]]:
        return [("Initiative", members) for _, members in super().phases(state)]

    get_character_label = staticmethod(display.format_note)

    def format_elapsed_time(self, state: Fight) -> str:
        return display.format_clock(state)
