"""The rule steps: the book's rules in the order of its text, then the house rules."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from kit.engine import (
    WHOLE_SIDE,
    Action,
    Badge,
    Effect,
    Encounter,
    Rule,
    Sheet,
    Side,
    System,
    Table,
    add_effect,
    collect_rules,
    normalize_key,
    random,
)
from kit.engine.content.adapted_flow import start_turn, use_turn_ability
from kit.engine.content.adapted_types import create_specializer
from kit.engine.questions import iter_actions
from kit.systems.action_points import abilities, calculations, display, menus, options
from kit.systems.action_points import rulebook as book
from kit.systems.action_points.bots import choose_tactical_move
from kit.systems.action_points.calculations import get_die, get_phase_index
from kit.systems.action_points.content import CONSEQUENCES, MAX_DYING_STACKS, SPENT_STUNNED
from kit.systems.action_points.pieces import (
    AP,
    DECLARING,
    DEFENSE,
    EARLY,
    FAST,
    HEALTH,
    LATE,
    NPCS,
    POTIONS,
    RESETTING,
    RESOLVING,
    SLOW,
    TESTING,
    WILLPOWER,
    ActionPointsEncounter,
    Combatant,
    Fight,
)

DEFENSE_TEST_TEXT = "{0} has Defense {0.defense} and Willpower {0.willpower} this round."
SHARED_ROLL_TEXT = "{0} shares the roll of {1}: Defense {0.defense} and Willpower {0.willpower}."
ORDER_QUESTIONS = {FAST: options.NEXT_FAST, SLOW: options.NEXT_SLOW}
TURN_START_EVENTS = {
    EARLY: (book.OUT_OF_PHASE, "{} takes their turn before the Fast players, with {} AP."),
    FAST: (book.FAST, "{} takes a Fast Turn with {} AP."),
    NPCS: (book.NPC_TURNS, "{} takes an NPC Turn with {} AP."),
    SLOW: (book.SLOW, "{} takes a Slow Turn with {} AP."),
    LATE: (book.OUT_OF_PHASE, "{} takes their turn after the Slow players, with {} AP."),
}


class ActionPoints(System[Fight, Combatant]):
    id = "action-points"
    title = "Action Points"
    about = "Three points a round pay for both actions and reactions, and you go Fast or Slow."
    credit = "From the round rules of a game that we have not identified. The fighting is ours."
    rules = collect_rules(book)
    actions = tuple(iter_actions(vars(options)))
    meters = (AP, HEALTH, DEFENSE, WILLPOWER, POTIONS)
    bots = {"random": random, "tactical": choose_tactical_move}
    turn_rule, down_rule = book.ROUND, book.DOWN
    encounter_type, character_type, state_type = ActionPointsEncounter, Combatant, Fight
    specialize = create_specializer(abilities.ADAPTER)

    consequence_menu = staticmethod(menus.build_consequence_menu)
    declare_menu = staticmethod(menus.build_declare_menu)
    get_action_refusal = staticmethod(menus.get_action_refusal)
    get_reaction_refusal = staticmethod(menus.get_reaction_refusal)
    next_menu = staticmethod(menus.build_next_menu)
    turn_menu = menus.build_turn_menu
    hit_menu = menus.build_hit_menu
    miss_menu = menus.build_miss_menu
    get_npc_phase = staticmethod(calculations.get_npc_phase)
    get_attack_dice = staticmethod(calculations.get_attack_dice)
    get_required_roll = staticmethod(calculations.get_required_roll)
    calculate_damage = staticmethod(calculations.calculate_damage)
    get_dodge_dice = staticmethod(calculations.get_dodge_dice)
    get_rally_dice = staticmethod(calculations.get_rally_dice)

    # Setup

    def create_character(
        self, encounter: Encounter[Any, Any], name: str, side: Side, sheet: Sheet
    ) -> Combatant:
        character, rulings = (
            super().create_character(encounter, name, side, sheet),
            encounter.rulings,
        )
        sheet_ap = character.sheet.ap if rulings.allowance == "by-character" else None
        character.allowance = sheet_ap or rulings.ap
        character.group = normalize_key(character.sheet.group or sheet.name)
        return character

    def initialize_character(
        self, encounter: Encounter[Any, Any], name: str, side: Side, sheet: Sheet
    ) -> Combatant:
        character = super().initialize_character(encounter, name, side, sheet)
        if side == "party" and (character.sheet.group or character.sheet.acts != "normally"):
            raise ValueError(f"party > {name}: “group” and “acts” are valid for foes only.")
        if "dying" in character.effects:
            if side == "foes":
                raise ValueError(
                    f"foes > {name}: the effect “dying” is valid for the party only. "
                    "A foe is down at 0 Health."
                )
            if character.health and "health" in map(normalize_key, sheet.meters):
                raise ValueError(
                    f"party > {name}: the effect “dying” requires Health 0, not {character.health}."
                )
            character.health = 0
        return character

    # Beginning of the round

    def open_round(self, table: Table, state: Fight) -> None:
        characters = [character for character in state.characters if not character.out]
        self.assign_phases(state, characters)
        state.moment = RESETTING
        table.tell(book.ROUND, "Round {} begins.", state.round)
        self.reset_ap(table, state, characters)

        state.moment = RESOLVING
        for character in characters:
            if character.effects and character in state.waiting:
                table.during(self.resolve_consequences, character)
                state.affected, state.pending_consequences = None, []
                if state.winner:
                    return

        state.moment = TESTING
        players = state.standing["party"]
        for character in players:
            if character in state.waiting:
                table.during(self.make_defense_test, character)
        self.make_enemy_defense_tests(table, state)

        state.moment = DECLARING
        for character in players:
            if character in state.waiting:
                table.during(self.declare_turn, character)
        state.moment = ""
        table.tell(book.OPENING, "The opening steps are done, and turns begin.")

    def reset_ap(self, table: Table, state: Fight, characters: list[Combatant]) -> None:
        if state.turns:  # no AP expires before the first round
            for character in characters:
                unspent_ap = character.ap
                table.expire_budget(character, AP)
                if unspent_ap:
                    table.tell(book.UNSPENT, "{} discards {} unspent AP.", character, unspent_ap)
        for character in characters:
            character.ap, character.has_blocked = character.allowance, False
        table.tell(book.RESET, "Everyone’s AP is reset to full.")
        if state.rulings.old_defense == "none":
            for character in characters:
                character.defense = character.willpower = 0
            table.tell(book.OLD_DEFENSE, "Defense and Willpower are 0 until the new test.")

    def resolve_consequences(self, table: Table, state: Fight, character: Combatant) -> None:
        state.affected, state.pending_consequences = character, character.list_consequences()
        chooser = WHOLE_SIDE["foes"] if state.rulings.consequence_order == "gm" else character
        if len(state.pending_consequences) > 1:
            text = "{} has {} consequences to resolve."
            table.tell(book.CONSEQUENCES, text, character, len(state.pending_consequences))
        while not character.out and self.consequence_menu(state, chooser):
            action, _, _ = table.ask(chooser, options.WHICH_FIRST, self.consequence_menu)
            state.pending_consequences.remove(action.id)
            self.resolve_consequence(table, state, character, action.id)

    def make_defense_test(self, table: Table, state: Fight, character: Combatant) -> int:
        roll = self.roll_defense(table, state, character)
        self.set_defenses(character, roll)
        table.tell(book.DEFENSE_TEST, DEFENSE_TEST_TEXT, character)
        return roll

    def make_enemy_defense_tests(self, table: Table, state: Fight) -> None:
        """The first enemy of each group rolls, and the rest share that roll."""
        mode = state.rulings.enemy_tests
        rolls: dict[object, int | None] = {}
        for character in state.standing["foes"]:
            if character not in state.waiting:
                continue
            group = character.group if mode == "group" else character if mode == "each" else ""
            if (roll := rolls.get(group)) is None:
                rolls[group] = table.during(self.make_defense_test, character)
            else:
                self.set_defenses(character, roll)
                table.tell(book.ENEMY_TESTS, SHARED_ROLL_TEXT, character, roll)

    def declare_turn(self, table: Table, state: Fight, character: Combatant) -> None:
        action, _, _ = table.ask(character, options.FAST_OR_SLOW, self.declare_menu)
        character.phase = FAST if action is options.GO_FAST else SLOW
        state.waiting.sort(key=get_phase_index)
        table.tell(book.DECLARE, "{} declares a {} Turn.", character, character.phase)

    def rejoin_round(self, table: Table, state: Fight, character: Combatant) -> None:
        if character.phase == DECLARING:
            self.declare_turn(table, state, character)
        state.waiting.sort(key=get_phase_index)

    # Action Points

    def spend_ap(self, state: Fight, character: Combatant, action: Action) -> None:
        """Deduct the cost of `action`. Actions and reactions share one pool of AP."""
        if action.cost != options.FREE_COST:
            character.ap -= state.rulings.cost

    # Turns

    def assign_phases(self, state: Fight, characters: list[Combatant]) -> None:
        """Assign each NPC's phase and fill `state.waiting`. Undeclared players sort last."""
        for character in state.characters:
            character.phase = ""
        for character in characters:
            character.phase = (
                DECLARING if character.side == "party" else self.get_npc_phase(state, character)
            )
        state.waiting = sorted(characters, key=get_phase_index)

    def who_is_next(self, table: Table, state: Fight) -> Combatant:
        next_character, *others = state.waiting
        if not others or others[0].phase != next_character.phase:
            return next_character
        question = ORDER_QUESTIONS.get(next_character.phase, options.NEXT_NPC)
        chooser = WHOLE_SIDE[next_character.side]
        character: Combatant = table.ask(chooser, question, self.next_menu)[1]
        return character

    def take_turn(self, table: Table, state: Fight, character: Combatant) -> None:
        rule, text = TURN_START_EVENTS[character.phase]
        if character.phase == LATE and character.sheet.acts != "last":
            rule = book.SURPRISE
        table.tell(rule, text, character, character.ap)
        if self.content:
            start_turn(self, table, state, character)
        while not (character.out or state.winner):
            action, target, _ = table.ask(character, options.WHAT_NOW, self.turn_menu)
            if self.content and action in self.content.abilities_by_action:
                if not use_turn_ability(self, table, state, character, action, target):
                    continue
                action = options.END_TURN
            if action is options.END_TURN:
                text = "{} ends their turn with {} AP left."
                table.tell(book.UNSPENT, text, character, character.ap)
                return
            self.spend_ap(state, character, action)
            self.perform_action(table, state, character, action, target)

    # Surprise

    def open_fight(self, table: Table, state: Fight) -> None:
        for character in state.characters:
            self.apply_surprise(table, character)

    def prepare_arrival(self, table: Table, state: Fight, character: Combatant) -> None:
        if not character.phase and state.turns:  # they were out when AP was reset
            character.ap = 0
        if not (character.defense or character.willpower):
            self.set_defenses(character, state.rulings.defense_die // 2)
            text = "{0} has Defense {0.defense} and Willpower {0.willpower} until their first test."
            table.tell(book.JOINING, text, character)
        self.apply_surprise(table, character)

    def apply_surprise(self, table: Table, character: Combatant) -> None:
        if character.surprised and not character.out:
            if "stunned" not in character.effects:
                add_effect(character.effects, "stunned", CONSEQUENCES["stunned"])
            table.tell(book.SURPRISE, "{} is surprised, and starts the fight Stunned.", character)

    def close_round(self, table: Table, state: Fight) -> None:
        for character in state.characters:
            if character.phase:
                character.surprised = False
            if character.effects:
                self.expire_stunned(table, character)

    # House rules: the Defense test

    def roll_defense(self, table: Table, state: Fight, character: Combatant) -> int:
        dice = get_die(state.rulings.defense_die)
        return table.roll(character, dice, book.DEFENSE_ROLL, "for the Defense test")

    def set_defenses(self, character: Combatant, roll: int) -> None:
        character.defense = roll + character.sheet.defense
        character.willpower = roll + character.sheet.willpower

    # House rules: actions

    def perform_action(
        self, table: Table, state: Fight, character: Combatant, action: Action, target: Any
    ) -> None:
        """Resolve `action`, whose AP cost is already deducted."""
        if action is options.ATTACK:
            text = "{} attacks {}, with {} AP left."
            table.tell(book.ACTIONS, text, character, target, character.ap)
            table.during(self.resolve_attack, character, target)
            state.attacker = None
        elif action is options.TREAT:
            text = "{} gives first aid, with {} AP left."
            table.tell(book.ACTIONS, text, character, character.ap)
            self.treat_ally(table, state, character, target)
        elif action is options.DRINK:
            character.potions -= 1
            table.tell(book.FREE, "{} drinks a potion, which costs no AP.", character)
            text = "{} heals"
            table.change(character, HEALTH, state.rulings.potion, book.POTION, text, character)
            self.settle(table, state, character)
        else:
            text = "{} tries something else, with {} AP left."
            table.tell(book.ACTIONS, text, character, character.ap)
            self.resolve_improvised_action(table, state, character)

    def resolve_attack(
        self, table: Table, state: Fight, character: Combatant, foe: Combatant
    ) -> None:
        dice = self.get_attack_dice(state, character, foe)
        roll = table.roll(character, dice, book.ATTACK, "to hit")
        required_roll = self.get_required_roll(state, character, foe)
        state.attacker, state.margin = character, roll - required_roll
        meter_name = character.targeted_meter_name
        if roll >= required_roll:
            text = "{} is on target: {} against {} {}."
            table.tell(book.ATTACK, text, character, roll, meter_name, required_roll)
            self.resolve_hit(table, state, character, foe)
        else:
            text = "{} misses: {} against {} {}."
            table.tell(book.ATTACK, text, character, roll, meter_name, required_roll)
            if foe.sheet.counters and character is state.active:
                self.offer_counter(table, state, foe, character)

    def resolve_hit(self, table: Table, state: Fight, character: Combatant, foe: Combatant) -> None:
        damage = self.calculate_damage(state, character, foe)
        reaction, _, _ = table.ask(foe, options.WHEN_HIT, self.hit_menu)
        if reaction is not options.DECLINE:
            self.spend_ap(state, foe, reaction)
            if reaction is options.BLOCK:
                damage -= self.block_damage(table, foe, damage)
            elif self.roll_dodge(table, state, foe, reaction):
                return
        if not damage:
            table.tell(book.ATTACK, "{} hits {}, but does no damage.", character, foe)
            return
        self.apply_damage(table, state, foe, damage, book.ATTACK, character)
        is_strong_hit = state.margin >= state.rulings.strong_hit
        if is_strong_hit and character.sheet.inflicts != "nothing" and not foe.out:
            self.inflict_consequence(table, foe, character.sheet.inflicts)

    # House rules: reactions

    def roll_dodge(
        self, table: Table, state: Fight, character: Combatant, reaction: Action
    ) -> bool:
        """Roll for `reaction`, Dodge or Resist, and return whether the attack now misses."""
        text = "{} tries to {}, with {} AP left."
        table.tell(book.REACTIONS, text, character, reaction.label, character.ap)
        dice = self.get_dodge_dice(state, character)
        if table.roll(character, dice, book.DODGE, "to escape") > state.margin:
            table.tell(book.DODGE, "{} escapes the attack.", character)
            return True
        text = "{} needed {} or more, so the attack lands."
        table.tell(book.DODGE, text, character, state.margin + 1)
        return False

    def block_damage(self, table: Table, character: Combatant, damage: int) -> int:
        """Use this round's Block, and return the amount of `damage` that it prevents."""
        character.has_blocked, blocked_damage = True, min(damage, character.sheet.shield)
        table.tell(book.BLOCK, "{} blocks {} damage, which costs no AP.", character, blocked_damage)
        return blocked_damage

    def offer_counter(
        self, table: Table, state: Fight, character: Combatant, foe: Combatant
    ) -> None:
        reaction, _, _ = table.ask(character, options.WHEN_MISSED, self.miss_menu)
        if reaction is options.COUNTER:
            self.spend_ap(state, character, reaction)
            text = "{} counters {}, with {} AP left."
            table.tell(book.COUNTER, text, character, foe, character.ap)
            self.resolve_attack(table, state, character, foe)

    # House rules: damage and consequences

    def apply_damage(
        self,
        table: Table,
        state: Fight,
        character: Combatant,
        damage: int,
        rule: Rule,
        cause: object,
    ) -> None:
        if character.health:
            text = "{} takes {} damage from {}"
            table.change(character, HEALTH, -damage, rule, text, character, damage, cause)
        else:
            text = "{0} is hurt again by {3}: Dying ×{1} of {2}."
            self.add_dying_stack(table, character, book.DYING, text, cause)
        if not character.health:
            self.settle(table, state, character)

    def add_dying_stack(
        self, table: Table, character: Combatant, rule: Rule, text: str, *text_arguments: object
    ) -> None:
        """Add a stack, and log `text` with `character`, the stack count and its maximum first."""
        add_effect(character.effects, "dying", CONSEQUENCES["dying"])
        table.tell(
            rule, text, character, character.get_stacks("dying"), MAX_DYING_STACKS, *text_arguments
        )

    def inflict_consequence(self, table: Table, character: Combatant, key: str) -> None:
        if key not in character.list_consequences():
            character.effects.pop(key, None)  # SPENT_STUNNED is replaced, not stacked
        effect_kind = CONSEQUENCES[key]
        add_effect(character.effects, key, effect_kind)
        text = "A strong hit: {} is {} ×{}."
        table.tell(book.STRONG_HIT, text, character, effect_kind.name, character.get_stacks(key))

    def resolve_consequence(
        self, table: Table, state: Fight, character: Combatant, key: str
    ) -> None:
        steps = {
            "dying": self.resolve_dying,
            "bleeding": self.resolve_bleeding,
            "stunned": self.resolve_stunned,
        }
        steps[key](table, state, character)

    def resolve_bleeding(self, table: Table, state: Fight, character: Combatant) -> None:
        damage = character.get_stacks("bleeding")
        self.apply_damage(table, state, character, damage, book.BLEEDING, "Bleeding")

    def resolve_stunned(self, table: Table, state: Fight, character: Combatant) -> None:
        if state.rulings.stunned_lasts == "one-round":
            character.effects["stunned"] = Effect(
                SPENT_STUNNED, character.get_stacks("stunned"), None
            )
        ap_loss = character.get_stunned_ap_loss(state.rulings.cost)
        table.change(character, AP, -ap_loss, book.STUNNED, "{} is Stunned", character)

    def resolve_dying(self, table: Table, state: Fight, character: Combatant) -> None:
        text = "{} is Dying, and needs {} to rally."
        table.tell(book.RALLY, text, character, state.rulings.rally)
        roll = table.roll(character, self.get_rally_dice(character), book.RALLY, "to rally")
        if character.health:  # a GM override restored Health during the roll
            return
        if roll >= state.rulings.rally:
            table.change(character, HEALTH, 1, book.RALLY, "{} rallies", character)
        else:
            text = "{0} fails to rally: Dying ×{1} of {2}."
            self.add_dying_stack(table, character, book.RALLY, text)
        self.settle(table, state, character)

    def treat_ally(self, table: Table, state: Fight, character: Combatant, ally: Combatant) -> None:
        key = ally.list_consequences()[0]
        if key == "dying":
            table.change(ally, HEALTH, 1, book.TREAT, "{} is treated for Dying", ally)
            self.settle(table, state, ally)
        else:
            effect_kind = ally.effects.pop(key).kind
            table.tell(book.TREAT, "{} is treated, and is no longer {}.", ally, effect_kind.name)

    def expire_stunned(self, table: Table, character: Combatant) -> None:
        if "stunned" in character.effects and character.effects["stunned"].kind is SPENT_STUNNED:
            del character.effects["stunned"]
            if not character.out:
                table.tell(book.STUNNED, "{} is no longer Stunned.", character)

    def deal_ability_damage(
        self,
        table: Table,
        state: Fight,
        source: Combatant,
        target: Combatant,
        amount: int,
        rule: Rule,
    ) -> int:
        health = target.health
        if amount:
            self.apply_damage(table, state, target, amount, rule, rule.title)
        else:
            table.tell(rule, "{} takes no damage.", target)
        return health - target.health

    def is_down(self, character: Combatant) -> bool:
        return not character.health and (
            character.side == "foes" or character.get_stacks("dying") >= MAX_DYING_STACKS
        )

    def settle(self, table: Table, state: Fight, character: Combatant) -> None:
        """Add or remove Dying so that a party character has it exactly when at 0 Health."""
        if character.health and "dying" in character.effects:
            del character.effects["dying"]
            table.tell(book.DYING, "{} has Health again, so is not Dying.", character)
        elif not (
            character.health
            or character.out
            or character.side == "foes"
            or "dying" in character.effects
        ):
            add_effect(character.effects, "dying", CONSEQUENCES["dying"])
            table.tell(book.DYING, "{} is Dying, but fights on.", character)
        super().settle(table, state, character)

    def close_fight(self, table: Table, state: Fight) -> None:
        """Remove Stunned. Bleeding and Dying persist after the fight."""
        for character in state.characters:
            character.effects.pop("stunned", None)

    # Display

    def preview(self, state: Fight, character: Any, action: Action, target: Any) -> str:
        return display.format_preview(self, state, character, action, target)

    why_not = menus.get_unlisted_refusal
    get_character_label = staticmethod(display.get_note)

    def badges(self, character: Combatant) -> Iterator[Badge]:
        yield from super().badges(character)
        yield from display.iter_trait_badges(character)

    format_elapsed_time = staticmethod(display.format_clock)

    def phases(self, state: Fight) -> Iterable[tuple[str, Sequence[Combatant]]]:
        return display.iter_phases(state)
