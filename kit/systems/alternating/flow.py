"""The rule steps, in the order of the rule text."""

from kit.engine import Action, Rule, System, Table, collect_rules, random
from kit.engine.content.adapted_flow import SKIP_TURN, start_turn, use_turn_ability
from kit.engine.content.adapted_types import create_specializer
from kit.engine.questions import iter_actions
from kit.systems.alternating import abilities, calculations, display, menus, options
from kit.systems.alternating import rulebook as book
from kit.systems.alternating.bots import choose_tactical_move
from kit.systems.alternating.options import ATTACK, WHAT_NOW
from kit.systems.alternating.pieces import HEALTH, AlternatingEncounter, Fight, Fighter


class Alternating(System[Fight, Fighter]):
    id = "alternating"
    title = "Alternating Turns"
    about = "The sides take turns, and each turn is one attack."
    credit = "Made for Turnkit, as a template for new systems."
    rules = collect_rules(book)
    actions = tuple(iter_actions(vars(options)))
    meters = (HEALTH,)
    bots = {"random": random, "tactical": choose_tactical_move}
    turn_rule, down_rule = book.TURNS, book.DOWN
    encounter_type, character_type, state_type = AlternatingEncounter, Fighter, Fight
    specialize = create_specializer(abilities.ADAPTER)

    build_turn_order = staticmethod(calculations.build_turn_order)
    get_attack_numbers = staticmethod(calculations.get_attack_numbers)
    turn_menu = staticmethod(menus.build_turn_menu)

    def open_round(self, table: Table, state: Fight) -> None:
        if len(state.order) < len(state.characters):  # in round one, or after a GM addition
            state.order = self.build_turn_order(state)
        state.waiting = [character for character in state.order if not character.out]
        table.tell(book.TURNS, "Round {} begins.", state.round)

    def take_turn(self, table: Table, state: Fight, character: Fighter) -> None:
        if self.content:
            start_turn(self, table, state, character)
        while not (character.out or state.winner):  # only a free ability repeats this
            action, target, _ = table.ask(character, WHAT_NOW, self.turn_menu)
            if action is ATTACK:
                table.during(self.resolve_attack, character, target)
            elif action is SKIP_TURN:
                table.tell(action.rule, "{} does nothing.", character)
            elif not (self.content and action in self.content.abilities_by_action):
                self.resolve_improvised_action(table, state, character)
            elif not use_turn_ability(self, table, state, character, action, target):
                continue
            return

    def resolve_attack(self, table: Table, state: Fight, character: Fighter, foe: Fighter) -> None:
        attack_dice, required_roll, damage_dice = self.get_attack_numbers(state, character, foe)
        if table.roll(character, attack_dice, book.TO_HIT, "to hit") < required_roll:
            table.tell(book.TO_HIT, "{} misses {}.", character, foe)
            return
        damage = table.roll(character, damage_dice, book.DAMAGE, "for damage")
        table.change(
            foe, HEALTH, -damage if damage > 0 else 0, book.DAMAGE, "{} hits {}", character, foe
        )
        self.settle(table, state, foe)

    def deal_ability_damage(
        self, table: Table, state: Fight, source: Fighter, target: Fighter, amount: int, rule: Rule
    ) -> int:
        change = table.change(target, HEALTH, -amount, rule, "{} takes {} damage", target, amount)
        self.settle(table, state, target)
        return -change

    def is_down(self, character: Fighter) -> bool:
        return character.health == 0

    def preview(self, state: Fight, character: Fighter, action: Action, target: Fighter) -> str:
        return display.format_preview(self, state, character, action, target)
