"""The rule steps, in the order of the rule text."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from kit.engine import (
    WHOLE_SIDE,
    Action,
    Badge,
    Encounter,
    Refusal,
    Rule,
    Sheet,
    Side,
    System,
    Table,
    add_effect,
    collect_rules,
    random,
)
from kit.engine.content.adapted_flow import start_turn, use_turn_ability
from kit.engine.content.adapted_types import create_specializer
from kit.engine.questions import iter_actions
from kit.systems.conflict_time import abilities, calculations, display, menus, options
from kit.systems.conflict_time import rulebook as book
from kit.systems.conflict_time.bots import choose_tactical_move
from kit.systems.conflict_time.calculations import AT_A_COST, MISS
from kit.systems.conflict_time.content import DANGER_EFFECTS
from kit.systems.conflict_time.pieces import (
    ACTIONS,
    DECLARING,
    DEFAULT_MAX_WOUNDS,
    FOCUS,
    GUARD,
    HEALING,
    MINORS,
    STRESS,
    TURN_FIELDS,
    WILLPOWER,
    WOUNDS,
    Conflict,
    ConflictEncounter,
    Fighter,
    Harm,
    Turn,
)

BY_PHASE = attrgetter("phase_index")
RESULT_TEXTS = (  # indexed by success level
    "{} misses {}.",
    "{} hits {}, at a cost.",
    "{} hits {} cleanly.",
    "{} lands a critical hit on {}.",
)


class ConflictTime(System[Conflict, Fighter]):
    id = "conflict-time"
    title = "Conflict Time"
    about = "Each round, choose a Fast Turn to act first or a Slow Turn to do more and heal."
    credit = (
        "From unGOD Magica (31macchia.xyz/projects/ungod-magica/wiki/), retold in our own words. "
        "Damage, moves and foes are Turnkit’s house rules."
    )
    rules = collect_rules(book)
    actions = tuple(iter_actions(vars(options)))
    meters = (STRESS, WOUNDS, HEALING, GUARD, WILLPOWER, ACTIONS, MINORS, FOCUS)
    bots = {"random": random, "tactical": choose_tactical_move}
    turn_rule, down_rule = book.TURN_ORDER, book.WOUNDS
    encounter_type, character_type, state_type = ConflictEncounter, Fighter, Conflict
    specialize = create_specializer(abilities.ADAPTER)
    get_ability_refusal = abilities.get_ability_refusal

    declare_menu = staticmethod(menus.build_declare_menu)
    order_menu = staticmethod(menus.build_order_menu)
    turn_menu = menus.build_turn_menu
    get_asset_refusal = staticmethod(menus.get_asset_refusal)
    get_tag_refusal = staticmethod(menus.get_tag_refusal)
    get_cover_refusal = staticmethod(menus.get_cover_refusal)
    get_focus_refusal = staticmethod(menus.get_focus_refusal)
    get_heal_refusal = staticmethod(menus.get_heal_refusal)
    willpower_menu = staticmethod(menus.build_willpower_menu)
    resist_menu = staticmethod(menus.build_resist_menu)
    guard_menu = staticmethod(menus.build_guard_menu)

    get_phase_index = staticmethod(calculations.get_phase_index)
    get_allowance = staticmethod(calculations.get_allowance)
    get_power_dice = staticmethod(calculations.get_power_dice)
    calculate_damage = staticmethod(calculations.calculate_damage)
    get_success_level = staticmethod(calculations.get_success_level)

    def create_character(
        self, encounter: Encounter[Any, Any], name: str, side: Side, sheet: Sheet
    ) -> Fighter:
        character = super().create_character(encounter, name, side, sheet)
        character.box_count = encounter.rulings.healing_boxes
        return character

    def open_fight(self, table: Table, state: Conflict) -> None:
        table.tell(book.CONFLICT, "Play shifts into Conflict Time.")

    # Turn order

    def open_round(self, table: Table, state: Conflict) -> None:
        for character in state.characters:
            character.turn, character.unfinished_turn = "", None
        state.waiting = state.standing["party"] + state.standing["foes"]
        state.is_declaring, state.moment = True, DECLARING
        table.tell(book.DECLARE, "Round {} begins.", state.round)

    def advance_fight(self, table: Table, state: Conflict) -> None:
        """Collect the declarations in a separate beat, after `open_round`."""
        if state.is_declaring and not state.winner:
            self.collect_declarations(table, state)
        else:
            super().advance_fight(table, state)

    def collect_declarations(self, table: Table, state: Conflict) -> None:
        state.moment = DECLARING
        secret_declarations = []  # not in `state`, which the board and bots read
        for character in state.waiting[:]:
            if (
                character.turn
                or character not in state.waiting
                or not (turn := table.during(self.declare_turn, character))
            ):
                continue
            if state.rulings.declarations == "secret":
                secret_declarations.append((character, turn))
                table.tell(book.DECLARE, "{} declares in secret.", character)
            else:
                self.announce_turn(table, character, turn, "{} declares a {} Turn.")
        for character, turn in secret_declarations:
            if character in state.waiting:
                self.announce_turn(table, character, turn, "{} reveals a {} Turn.")
        state.waiting.sort(key=BY_PHASE)
        state.is_declaring, state.moment = False, ""
        table.tell(book.LOCKED, "Everyone’s choice is locked for the round.")

    def declare_turn(self, table: Table, state: Conflict, character: Fighter) -> Turn:
        action = table.ask(character, options.FAST_OR_SLOW, self.declare_menu)[0]
        return "Fast" if action is options.FAST else "Slow"

    def announce_turn(self, table: Table, character: Fighter, turn: Turn, text: str) -> None:
        character.turn = turn
        character.phase_index = self.get_phase_index(character)
        table.tell(book.DECLARE, text, character, turn)

    def rejoin_round(self, table: Table, state: Conflict, character: Fighter) -> None:
        if not character.turn:
            turn = self.declare_turn(table, state, character)
            self.announce_turn(table, character, turn, "{} declares a {} Turn.")
        state.waiting.sort(key=BY_PHASE)

    def who_is_next(self, table: Table, state: Conflict) -> Fighter:
        character = state.waiting[0]
        if len(state.waiting) > 1 and state.waiting[1].phase_index == character.phase_index:
            character = table.ask(WHOLE_SIDE[character.side], options.WHO_NEXT, self.order_menu)[1]
        return character

    # Fast Turns and Slow Turns

    def take_turn(self, table: Table, state: Conflict, character: Fighter) -> None:
        if character.unfinished_turn:
            self.resume_turn(table, character)
        else:
            self.begin_turn(table, state, character)
        if self.content:
            start_turn(self, table, state, character)
        while not (state.winner or character.out):
            action, target, _ = table.ask(character, options.WHAT_NOW, self.turn_menu)
            if self.content and action in self.content.abilities_by_action:
                if not use_turn_ability(self, table, state, character, action, target):
                    continue
                action = options.END_TURN
            if action is options.END_TURN:
                break
            self.perform_action(table, state, character, action, target)
        self.end_turn(table, state, character)

    def begin_turn(self, table: Table, state: Conflict, character: Fighter) -> None:
        budgets = character.allowance = self.get_allowance(state, character)
        if character.actions or character.minors or character.focus:  # set by a GM override
            budgets = (
                max(character.actions, budgets[0]),
                max(character.minors, budgets[1]),
                max(character.focus, budgets[2]),
            )
        character.actions, character.minors, character.focus = budgets
        rule = book.FAST_TURN if character.turn == "Fast" else book.SLOW_TURN
        table.tell(rule, "{} starts a {} Turn.", character, character.turn)
        self.expire_danger_effects(table, character)

    def resume_turn(self, table: Table, character: Fighter) -> None:
        for field, value in (character.unfinished_turn or {}).items():
            setattr(character, field, value)
        table.tell(book.TURN_ORDER, "{}’s turn goes on.", character)

    def perform_action(
        self, table: Table, state: Conflict, character: Fighter, action: Action, target: Any
    ) -> None:
        """Deduct the cost of `action`, a choice from `turn_menu`, and resolve it."""
        match action:
            case options.ATTACK | options.FALL_BACK | options.IMPROVISE:
                character.actions -= 1
                self.perform_main_action(table, state, character, action, target)
                character.assets = character.tags = 0
            case options.ASSET | options.TAG | options.COVER:
                character.minors -= 1
                self.perform_minor_action(table, state, character, action)
            case options.HEAL | options.GUARD | options.WILLPOWER:
                character.focus -= 1
                character.focused_on = action.label
                self.focus_action(table, state, character, action)

    def perform_main_action(
        self, table: Table, state: Conflict, character: Fighter, action: Action, target: Any
    ) -> None:
        if action is options.ATTACK:
            state.target, state.rolled, state.bonus = target, 0, 0
            table.during(self.resolve_attack, character, target)
            state.target = None
        elif action is options.FALL_BACK:
            text = "{} moves, and is {} until their next turn."
            self.add_danger_effect(table, character, "far-back", text)
        else:
            self.resolve_improvised_action(table, state, character)

    def perform_minor_action(
        self, table: Table, state: Conflict, character: Fighter, action: Action
    ) -> None:
        if action is options.ASSET:
            character.assets += 1
            table.tell(book.POWER, "{} adds an Asset, for Power {}.", character, character.power)
        elif action is options.TAG:
            character.tags += 1
            table.tell(book.POWER, "{} adds a Spell Tag, for Power {}.", character, character.power)
            self.pay_for_tag(table, state, character)
        else:
            text = "{} moves, and is {} until their next turn."
            self.add_danger_effect(table, character, "in-cover", text)

    def focus_action(
        self, table: Table, state: Conflict, character: Fighter, action: Action
    ) -> None:
        if action is options.HEAL:
            table.change(character, HEALING, 1, book.HEAL, "{} Heals and marks a box", character)
            self.settle(table, state, character)
        elif action is options.GUARD:
            text = "{} Guards"
            table.change(character, GUARD, state.rulings.guard_gain, book.GUARD, text, character)
        else:
            gain = state.rulings.willpower_gain
            text = "{} steadies their mind"
            table.change(character, WILLPOWER, gain, book.WILLPOWER, text, character)

    def end_turn(self, table: Table, state: Conflict, character: Fighter) -> None:
        marks_automatically = character.healing and state.rulings.healing_pace == "by-itself"
        if marks_automatically and character.focused_on != options.HEAL.label:
            text = "{}’s meter marks a box by itself"
            table.change(character, HEALING, 1, book.ROXY, text, character)
            self.settle(table, state, character)
        table.expire_budget(character, ACTIONS)
        table.expire_budget(character, MINORS)
        if character.allowance[2]:
            table.expire_budget(character, FOCUS)
        character.clear_turn()
        if not state.winner:
            table.tell(book.TURN_ORDER, "{}’s turn ends.", character)

    # Attacks, damage and moves: from the game's other pages, or else house rules

    def resolve_attack(
        self, table: Table, state: Conflict, character: Fighter, foe: Fighter
    ) -> None:
        state.target = foe  # a reaction may have redirected the attack
        if character.sheet.mental:
            rule, text = book.MENTAL, "{} attacks {}’s mind (Power {}, Danger Class {})."
        elif character.tags:
            rule, text = book.ACTION, "{} casts a spell at {} (Power {}, Danger Class {})."
        else:
            rule, text = book.ACTION, "{} attacks {} (Power {}, Danger Class {})."
        table.tell(rule, text, character, foe, character.power, foe.danger_class)
        margin = self.roll_attack(table, state, character) - foe.danger_class
        success_level = self.get_success_level(state, margin)
        rule = book.SUCCESS if success_level else book.ROLLS
        table.tell(rule, RESULT_TEXTS[success_level], character, foe)
        if success_level == MISS:
            return
        if success_level == AT_A_COST:
            text = "The cost: {} is {} until their next turn."
            self.add_danger_effect(table, character, "exposed", text)
        state.stress = self.calculate_damage(state, character, foe, success_level)
        state.wounds = character.sheet.wounding
        if not (state.stress or state.wounds):
            table.tell(book.DAMAGE, "The hit does {} no harm.", foe)
        elif not (character.sheet.mental and self.resist_attack(table, state, foe)):
            self.take_harm(table, state, foe)

    def take_harm(self, table: Table, state: Conflict, character: Fighter) -> None:
        """Apply `state.stress` and `state.wounds`. Stress above the cap becomes Wounds."""
        self.guard_stress(table, state, character)
        overflow = state.stress
        if overflow and character.stress < character.sheet.max_stress:
            overflow -= table.change(
                character, STRESS, overflow, book.DAMAGE, "{} takes {} damage", character, overflow
            )
        state.stress, state.wounds = 0, state.wounds + overflow
        if not state.wounds:
            return
        self.guard_wounds(table, state, character, state.wounds)
        overflow = min(overflow, state.wounds)
        if overflow:
            text = "{}’s Stress is full, so {} damage overflows"
            table.change(character, WOUNDS, overflow, book.STRESS, text, character, overflow)
        if direct_wounds := state.wounds - overflow:
            text = "The hit wounds {} outright"
            table.change(character, WOUNDS, direct_wounds, book.DAMAGE, text, character)
        if self.is_down(character) and character.wounds != DEFAULT_MAX_WOUNDS:
            text = "{} has reached their limit of {}."
            table.tell(book.TOUGHNESS, text, character, Harm(0, character.wounds))
        self.settle(table, state, character)

    def deal_ability_damage(
        self,
        table: Table,
        state: Conflict,
        source: Fighter,
        target: Fighter,
        amount: int,
        rule: Rule,
    ) -> int:
        old_harm = target.stress + target.wounds
        table.tell(rule, "{} deals {} damage to {}.", rule.title, amount, target)
        state.stress, state.wounds = amount, 0
        self.take_harm(table, state, target)
        return target.stress + target.wounds - old_harm

    def is_down(self, character: Fighter) -> bool:
        return character.wounds >= character.sheet.max_wounds

    def add_danger_effect(self, table: Table, character: Fighter, key: str, text: str) -> None:
        effect_kind = DANGER_EFFECTS[key]
        add_effect(character.effects, key, effect_kind)
        table.tell(effect_kind.rule, text, character, effect_kind.name)

    def expire_danger_effects(self, table: Table, character: Fighter) -> None:
        """Remove the effects that last until the next turn of `character`."""
        for key, effect_kind in DANGER_EFFECTS.items():
            if character.effects.pop(key, None):
                table.tell(effect_kind.rule, "{} is no longer {}.", character, effect_kind.name)

    # The Healing Meter

    def settle(self, table: Table, state: Conflict, character: Fighter) -> None:
        if character.healing >= character.box_count:
            restored_stress = state.rulings.healing_stress
            text = "{}’s meter is full"
            table.change(character, STRESS, -restored_stress, book.HEALING_METER, text, character)
            table.change(
                character,
                HEALING,
                -character.healing,
                book.HEALING_METER,
                "{}’s meter resets",
                character,
            )
        super().settle(table, state, character)

    # Guard

    def guard_stress(self, table: Table, state: Conflict, character: Fighter) -> None:
        """Spend Guard to reduce `state.stress`."""
        while character.guard and state.stress:
            must_choose = state.wounds and character.guard < state.stress + state.wounds
            if not must_choose and state.rulings.guard_use == "automatic":
                state.stress -= self.spend_guard(table, character, state.stress, "Stress")
                return
            action = table.ask(character, options.GUARD_CHOICE, self.guard_menu)[0]
            if action is options.BLOCK_STRESS:
                state.stress -= self.spend_guard(table, character, 1, "Stress")
            elif action is options.BLOCK_WOUND:
                self.guard_wounds(table, state, character, 1)
            elif action is options.KEEP_GUARD:
                table.tell(book.GUARD, "{} saves their Guard for Wounds.", character)
                return

    def guard_wounds(
        self, table: Table, state: Conflict, character: Fighter, max_points: int
    ) -> None:
        """Spend Guard to reduce `state.wounds` by at most `max_points`."""
        if character.guard:
            harm_label = "Wound" if min(character.guard, max_points) == 1 else "Wounds"
            state.wounds -= self.spend_guard(table, character, max_points, harm_label)

    def spend_guard(
        self, table: Table, character: Fighter, max_points: int, harm_label: str
    ) -> int:
        """Spend up to `max_points` of Guard, and return the number of points spent."""
        points = min(character.guard, max_points)
        text = "{}’s Guard stops {} {}"
        table.change(character, GUARD, -points, book.GUARD, text, character, points, harm_label)
        return points

    def pay_for_tag(self, table: Table, state: Conflict, character: Fighter) -> None:
        stress_cost = state.rulings.tag_stress
        if stress_cost and character.guard and state.rulings.guard_tags == "absorbed":
            stress_cost -= self.spend_guard(table, character, stress_cost, "Stress")
        if stress_cost:
            text = "{} pays for the Tag"
            table.change(character, STRESS, stress_cost, book.TAG_COST, text, character)

    # Willpower

    def roll_attack(self, table: Table, state: Conflict, character: Fighter) -> int:
        """Roll the current attack, and return its total including Willpower."""
        spends_after_roll = state.rulings.willpower_spending == "after"
        if character.willpower and not spends_after_roll:
            self.spend_willpower(table, state, character)
        dice = self.get_power_dice(character.power, state.bonus)
        state.rolled = table.roll(character, dice, book.ROLLS, "to hit")
        if not spends_after_roll:
            return state.rolled
        self.spend_willpower(table, state, character)
        return state.rolled + state.bonus

    def spend_willpower(self, table: Table, state: Conflict, character: Fighter) -> None:
        question = options.AFTER_ROLL if state.rolled else options.BEFORE_ROLL
        is_forced = state.rulings.willpower_roll == "next"
        while character.willpower and not (
            state.bonus and state.rulings.willpower_spending == "one"
        ):
            if (
                not is_forced
                and table.ask(character, question, self.willpower_menu)[0] is options.KEEP_WILLPOWER
            ):
                if character.willpower:
                    text = "{} keeps {} Willpower."
                    table.tell(book.WILLPOWER_ROLL, text, character, character.willpower)
                return
            state.bonus += 1
            text = "{} adds +1 to the roll"
            table.change(character, WILLPOWER, -1, book.WILLPOWER_ROLL, text, character)

    def resist_attack(self, table: Table, state: Conflict, character: Fighter) -> bool:
        """Return whether `character` spends Willpower to resist the current mental attack."""
        if (
            not character.willpower
            or table.ask(character, options.RESIST_OR_ENDURE, self.resist_menu)[0] is options.ENDURE
        ):
            return False
        text = "{} resists, and is unharmed"
        table.change(character, WILLPOWER, -1, book.RESIST, text, character)
        return True

    # Leaving the conflict

    def eliminate_character(self, state: Conflict, character: Fighter, reason: str) -> None:
        if character is state.active:
            character.unfinished_turn = {field: getattr(character, field) for field in TURN_FIELDS}
        character.clear_turn()
        super().eliminate_character(state, character, reason)

    def close_round(self, table: Table, state: Conflict) -> None:
        """Clear the effects of each character who was out and so missed this round's turn."""
        for character in state.characters:
            if character.out and character.effects and character not in state.acted:
                character.effects.clear()

    def close_fight(self, table: Table, state: Conflict) -> None:
        for character in state.characters:
            character.clear_turn()
            character.effects.clear()
        table.tell(book.CONFLICT, "Conflict Time ends, and play is freeform again.")
        for character in state.characters:
            if character.guard:
                text = "{}’s Guard fades"
                table.change(character, GUARD, -character.guard, book.FADING, text, character)
            if character.willpower:
                table.change(
                    character,
                    WILLPOWER,
                    -character.willpower,
                    book.FADING,
                    "{}’s Willpower fades",
                    character,
                )
            if character.healing and state.rulings.boxes_afterwards == "cleared":
                table.change(
                    character,
                    HEALING,
                    -character.healing,
                    book.KEPT_BOXES,
                    "{}’s meter is wiped",
                    character,
                )

    # Display

    def preview(self, state: Conflict, character: Any, action: Action, target: Any) -> str:
        return display.format_preview(self, state, character, action, target)

    def why_not(self, state: Conflict, character: Fighter, action: str) -> Refusal | None:
        return menus.get_unlisted_refusal(state, character, action)

    def get_character_label(self, character: Fighter) -> str:
        return display.get_note(character)

    def badges(self, character: Fighter) -> Iterator[Badge]:
        yield from display.iter_power_badges(character)
        if not character.out:
            yield from super().badges(character)

    def phases(self, state: Conflict) -> Iterable[tuple[str, Sequence[Fighter]]]:
        return display.iter_phases(state)
