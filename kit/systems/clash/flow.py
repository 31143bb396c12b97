"""Every rule step of a Conflict, in the order of the rulebook."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

from kit.engine import (
    WHOLE_SIDE,
    Action,
    Badge,
    Dice,
    Encounter,
    Meter,
    Question,
    Rule,
    Sheet,
    Side,
    System,
    Table,
    collect_rules,
    random,
)
from kit.engine.content.adapted_flow import start_turn, use_turn_ability
from kit.engine.content.adapted_types import create_specializer
from kit.engine.model import get_matching_value
from kit.engine.questions import Menu, iter_actions
from kit.systems.clash import abilities, calculations, display, menus, options
from kit.systems.clash import rulebook as book
from kit.systems.clash.bots import choose_tactical_move
from kit.systems.clash.calculations import build_test_dice
from kit.systems.clash.content import add_condition
from kit.systems.clash.pieces import (
    ACTIONS,
    ADVERSARIES,
    AFTER,
    BEFORE,
    HIT_POINTS,
    INITIATION,
    PHASES,
    RESPONSE,
    SURPRISE,
    UNTESTED,
    Aim,
    ClashEncounter,
    ClashSheet,
    Fight,
    Fighter,
    Threat,
)

PARTY, BEARER = WHOLE_SIDE["party"], WHOLE_SIDE["foes"]
MAX_CUSTOM_SETBACKS = 20  # stacks of the "setback" condition that count, since each adds a die

get_round_group = attrgetter("round_group")


class Clash(System[Fight, Fighter]):
    id = "clash"
    title = "Clash and Initiative"
    about = (
        "Two Actions on your Turn and one Response outside it, which can strike back or take a "
        "blow for a friend."
    )
    credit = (
        "From the game Cursebearer (cursebearergame.com), retold in our own words. The zones and "
        "the sample characters are ours."
    )
    rules = collect_rules(book)
    actions = tuple(iter_actions(vars(options)))
    meters = (HIT_POINTS, ACTIONS, RESPONSE)
    bots = {"random": random, "tactical": choose_tactical_move}
    turn_rule, down_rule = book.ROUNDS, book.HIT_POINTS
    encounter_type, character_type, state_type = ClashEncounter, Fighter, Fight
    specialize = create_specializer(abilities.ADAPTER)
    get_ability_refusal = abilities.get_ability_refusal

    # A function that is bound without `staticmethod` receives this object as `system`. Those that
    # run on every Turn take it even if unused, since CPython calls a static method more slowly.

    turn_menu = menus.build_turn_menu
    action_menu = menus.build_action_menu
    pin_menu = menus.build_pin_menu
    clash_menu = menus.build_clash_menu
    step_in_menu = menus.build_step_in_menu
    opportunity_menu = menus.build_opportunity_menu
    gift_menu = menus.build_gift_menu
    vote_menu = staticmethod(menus.build_vote_menu)
    proposer_menu = menus.build_proposer_menu
    opening_menu = menus.build_opening_menu
    order_menu = menus.build_order_menu
    delay_menu = staticmethod(menus.build_delay_menu)
    rival_menu = staticmethod(menus.build_rival_menu)
    tie_menu = staticmethod(menus.build_tie_menu)
    close_to_death_menu = staticmethod(menus.build_close_to_death_menu)

    get_move_refusal = menus.get_move_refusal
    get_response_refusal = menus.get_response_refusal
    can_assist = menus.can_assist
    get_step_in_refusal = menus.get_step_in_refusal
    get_hide_refusal = staticmethod(menus.get_hide_refusal)
    refuses_to_fight = menus.refuses_to_fight
    is_cornered = menus.is_cornered
    get_escape_refusal = menus.get_escape_refusal

    build_test_dice = staticmethod(build_test_dice)
    get_damage_dice = staticmethod(calculations.get_damage_dice)
    get_success_threshold = staticmethod(calculations.get_success_threshold)
    get_attack_advantage = calculations.get_attack_advantage
    get_defense_advantage = calculations.get_defense_advantage
    list_targets = calculations.list_targets
    get_step_in_zone = staticmethod(calculations.get_step_in_zone)
    list_current_group = calculations.list_current_group

    get_zone_labels = staticmethod(display.list_zone_labels)
    why_not = menus.get_action_refusal
    get_character_label = staticmethod(display.format_note)

    def preview(self, state: Fight, character: Any, action: Action, target: Any) -> str:
        return display.format_preview(self, state, character, action, target)

    def badges(self, character: Fighter) -> Iterator[Badge]:
        yield from display.iter_wound_badges(character)
        yield from super().badges(character)

    # Setup

    def create_state(
        self, encounter: Encounter[Any, Any], cast: Iterable[tuple[str, Side, Sheet]]
    ) -> Fight:
        state = super().create_state(encounter, cast)
        state.zones = state.encounter.zone_layout
        for character in state.characters:
            if character.sheet.follows:
                self.resolve_references(state, character)
        return state

    def create_character(
        self, encounter: Encounter[Any, Any], name: str, side: Side, sheet: Sheet
    ) -> Fighter:
        assert isinstance(encounter, ClashEncounter) and isinstance(sheet, ClashSheet)
        character, rulings = self.character_type(name, side, sheet), encounter.rulings
        try:
            character.zone = encounter.get_starting_zone(sheet)
        except ValueError as error:
            raise ValueError(f"{side} > {name}: {error}") from None
        is_adventurer = side == "party" and not sheet.follows
        character.pool_size = sheet.pool or max(1, rulings.pool_base + sheet.level + sheet.vigor)
        pool_count = sheet.pools or (rulings.pools if is_adventurer else 1)
        character.hit_points = character.max_hit_points = character.pool_size * pool_count
        if not sheet.follows or rulings.followers == "own":
            character.actions = character.max_actions = rulings.actions
            character.response = character.max_responses = rulings.responses
        if side == "foes":
            character.group = character.round_group = ADVERSARIES
        return character

    def resolve_references(self, state: Fight, character: Fighter) -> None:
        """Link a Follower to the ally that `sheet.follows` names, who must not be a Follower."""
        character.follows, character.budget_owner = None, character
        if not character.sheet.follows:
            return
        leaders = {
            ally.name: ally
            for ally in state.characters
            if ally.side == character.side and not ally.sheet.follows
        }
        try:
            if any(ally.follows is character for ally in state.characters):
                raise ValueError("Someone with a Follower cannot be one.")
            character.follows = get_matching_value(
                character.sheet.follows, leaders, "ally to follow called"
            )
        except ValueError as error:
            raise ValueError(f"{character.side} > {character}: {error}") from None
        if state.rulings.followers == "shared":
            character.budget_owner = character.follows

    # Rounds and Turns

    def open_round(self, table: Table, state: Fight) -> None:
        rulings, is_first_round = state.rulings, state.round == state.encounter.round
        state.waiting = [character for character in state.characters if not character.out]
        while state.responded:  # refund Responses spent before the first Round
            character = state.responded.pop()
            RESPONSE.set_value(character, character.response + 1)
        untested = []
        for character in state.waiting:
            if not is_first_round:
                owner = character.budget_owner
                owner.actions, owner.response = owner.max_actions, owner.max_responses
            if character.side == "party":
                leader = character.follows or character
                if rulings.delay == "round":
                    leader.delayed = False
                if leader.out and leader.group == UNTESTED:
                    leader.group = AFTER
                elif character is leader and (
                    character.group == UNTESTED or rulings.initiative == "every-round"
                ):
                    character.group = UNTESTED
                    untested.append(character)
        self.sort_turn_order(state)
        state.moment = PHASES[UNTESTED] if untested else ""
        table.tell(book.ROUNDS, "Round {} begins.", state.round)
        if untested:
            self.set_initiative(table, state, untested)
        if is_first_round and rulings.surprised == "until-initiative":
            self.end_surprise(table, state)

    def take_turn(self, table: Table, state: Fight, character: Fighter) -> None:
        if character.follows:
            table.tell(
                book.FOLLOWERS, "{}’s Turn begins, as {}’s Follower.", character, character.follows
            )
        else:
            table.tell(book.ROUNDS, "{}’s Turn begins.", character)
        if self.content:
            start_turn(self, table, state, character)
        if character.side == "foes" and not character.out:
            self.check_morale(table, state, character)
        while not character.out and not state.winner:
            action, target, _ = table.ask(character, options.TURN_ACTION, self.turn_menu)
            if self.content and action in self.content.abilities_by_action:
                if self.content.abilities_by_action[action].target in abilities.ENEMY_TARGETS:
                    self.reveal_character(table, character)
                if not use_turn_ability(self, table, state, character, action, target):
                    continue
                action = options.END_TURN
            if action is options.END_TURN:
                self.end_turn(table, state, character)
                return
            if action is options.ALLY_PROPOSES:
                self.request_proposal(table, state, character)
                continue
            character.budget_owner.actions -= 1
            self.resolve_action(table, state, character, action, target)

    def resolve_action(
        self, table: Table, state: Fight, character: Fighter, action: Action, target: Any
    ) -> None:
        """Resolve an action that has been paid for."""
        if action is options.ATTACK:
            self.resolve_threat(table, state, character, target, "damage")
        elif action is options.MOVE:
            character.zone = target.index
            table.tell(book.ZONES, "{} moves to {}.", character, target)
        elif action is options.MANEUVER:
            foe = table.ask(character, options.PIN_TARGET, self.pin_menu)[1]
            self.resolve_threat(table, state, character, foe, "maneuver")
        elif action is options.HIDE:
            self.attempt_hide(table, state, character)
        elif action is options.ESCAPE:
            self.eliminate_character(state, character, "fled")
            table.tell(book.ESCAPING, "{} gets away.", character)
        elif action is options.SURRENDER:
            self.eliminate_character(state, character, "surrendered")
            table.tell(book.ESCAPING, "{} surrenders.", character)
        else:
            self.resolve_improvised_action(table, state, character)

    def end_turn(self, table: Table, state: Fight, character: Fighter) -> None:
        # Unspent Actions remain available to a Follower who shares them and acts next.
        if not (state.waiting and state.waiting[0].budget_owner is character.budget_owner):
            table.expire_budget(character.budget_owner, ACTIONS)
        table.tell(book.ACTIONS, "{} ends their Turn.", character)
        if "pinned" in character.effects:
            del character.effects["pinned"]
            table.tell(book.MANEUVER, "{} is no longer Pinned.", character)

    def close_round(self, table: Table, state: Fight) -> None:
        for character in state.acted:
            if character.budget_owner is character and not character.out:
                table.expire_budget(character, RESPONSE)
        self.end_surprise(table, state)

    def close_fight(self, table: Table, state: Fight) -> None:
        for character in state.characters:
            character.effects = {
                key: effect for key, effect in character.effects.items() if key == "fleeing"
            }

    # Attacks and Maneuvers

    def resolve_threat(
        self, table: Table, state: Fight, attacker: Fighter, target: Fighter, aim: Aim
    ) -> None:
        unseen, is_surprise = "hidden" in attacker.effects, state.moment == SURPRISE
        advantage = self.get_attack_advantage(state, attacker)
        threat = state.threat = Threat(attacker, target, aim, unseen, advantage)
        if aim == "damage":
            table.tell(book.ATTACKING, "{} attacks {}.", attacker, target)
        else:
            table.tell(book.MANEUVER, "{} tries to pin {}.", attacker, target)
        if is_surprise:
            table.tell(book.AMBUSH, "{} has Advantage on a Surprise Action.", attacker)
        elif unseen:
            table.tell(book.HIDDEN, "{} has Advantage for being Hidden.", attacker)
        if table.during(self.offer_clash, target, attacker):
            table.during(self.resolve_contest, attacker, threat.target, threat)
        state.threat = state.exposed = None
        if unseen:
            rule = book.SURPRISE_ATTACK if is_surprise else book.HIDDEN
            self.reveal_character(table, attacker, rule)

    def resolve_contest(
        self, table: Table, state: Fight, attacker: Fighter, defender: Fighter, threat: Threat
    ) -> None:
        """Roll Prowess against Defense, and apply the winner's aim."""
        advantage = self.get_defense_advantage(state, defender, defender.zone)
        if attacker.effects or defender.effects or advantage:
            self.log_advantage_sources(table, state, attacker, defender)
            if threat.defender_aim:
                self.reveal_character(table, defender)
        prowess = self.build_test_dice(attacker.prowess, threat.advantage)
        defense = self.build_test_dice(defender.defense, advantage)
        attacker_won, degrees = self.roll_opposed_test(
            table, state, attacker, prowess, defender, defense
        )
        if attacker_won:
            self.apply_aim(table, state, attacker, defender, threat.aim, degrees)
        elif not threat.defender_aim:
            table.tell(book.DEFENDING, "{} fends off {}.", defender, attacker)
        else:
            table.tell(book.CLASH, "{} wins the Clash.", defender)
            distance = abs(attacker.zone - defender.zone)
            if threat.defender_aim == "damage" and distance > defender.range:
                self.approach_attacker(table, state, defender, attacker)
            else:
                self.apply_aim(table, state, defender, attacker, threat.defender_aim, degrees)

    def log_advantage_sources(
        self, table: Table, state: Fight, attacker: Fighter, defender: Fighter
    ) -> None:
        if "berserk" in attacker.effects:
            table.tell(book.BERSERK, "{} has Advantage for being Berserk.", attacker)
        cover = state.zones[defender.zone].cover
        if cover and "berserk" in defender.effects:
            text = "{}’s Advantage from Cover and Disadvantage for being Berserk cancel out."
            table.tell(book.ADVANTAGE, text, defender)
        elif cover:
            table.tell(book.COVER, "{} has Advantage from Cover.", defender)
        elif "berserk" in defender.effects:
            table.tell(book.BERSERK, "{} has Disadvantage for being Berserk.", defender)

    def apply_aim(
        self, table: Table, state: Fight, winner: Fighter, loser: Fighter, aim: Aim, degrees: int
    ) -> None:
        if aim == "maneuver":
            add_condition(loser, "pinned")
            table.tell(book.MANEUVER, "{} pins {}.", winner, loser)
            self.create_opportunity(table, state, winner, loser)
            return
        if degrees == 1:
            table.tell(book.DEGREES, "{} wins by a Degree, which adds a damage die.", winner)
        elif degrees:
            table.tell(book.DEGREES, "{} wins by {} Degrees, each adding a die.", winner, degrees)
        self.resolve_hit(table, state, winner, loser, degrees)

    def approach_attacker(
        self, table: Table, state: Fight, defender: Fighter, attacker: Fighter
    ) -> None:
        if not self.get_move_refusal(defender):
            defender.zone += max(-defender.pace, min(defender.pace, attacker.zone - defender.zone))
            table.tell(book.AIMS, "{} closes in, to {}.", defender, state.zones[defender.zone])

    # Tests

    def roll_test(
        self, table: Table, character: Fighter, dice: Dice, difficulty: int, rule: Rule, reason: str
    ) -> tuple[int, bool]:
        """Roll `dice` against `difficulty`. Return the total and whether the Test succeeds."""
        result = table.roll(character, dice, rule, reason)
        success = result >= self.get_success_threshold(dice, difficulty)
        if success and result < difficulty:
            table.tell(book.TESTS, "A 20 always succeeds.")
        elif not success and result >= difficulty:
            table.tell(book.TESTS, "A 1 always fails.")
        return result, success

    def roll_opposed_test(
        self,
        table: Table,
        state: Fight,
        attacker: Fighter,
        prowess: Dice,
        defender: Fighter,
        defense: Dice,
    ) -> tuple[bool, int]:
        """Return whether `attacker` wins, and the winner's Degrees."""
        while True:
            attack_total = table.roll(attacker, prowess, book.ATTACKING, "for Prowess")
            defense_total = table.roll(defender, defense, book.OPPOSED, "for Defense")
            if attack_total > defense_total:
                margin, face = attack_total - defense_total, attack_total - prowess.bonus
                break
            if attack_total < defense_total:
                margin, face = defense_total - attack_total, defense_total - defense.bonus
                break
            table.tell(book.OPPOSED, "{} and {} tie, and Test again.", attacker, defender)
        return attack_total > defense_total, margin // state.rulings.degree_margin + (face == 20)

    # Damage

    def resolve_hit(
        self, table: Table, state: Fight, attacker: Fighter, target: Fighter, extra_dice: int
    ) -> None:
        """Roll damage, offer each Gift that could reduce it, and apply the remainder."""
        state.pending_damage = self.roll_damage(table, attacker, target, extra_dice)
        self.offer_gifts(table, state, target)
        self.apply_damage(table, state, attacker, target, state.pending_damage)

    def offer_gifts(self, table: Table, state: Fight, target: Fighter) -> None:
        for ally in state.standing[target.side]:
            if (
                ally.budget_owner.response
                and ally.sheet.gift
                and state.pending_damage
                and not ally.out
            ):
                state.exposed = target
                table.during(self.offer_gift, ally)

    def roll_damage(self, table: Table, attacker: Fighter, target: Fighter, extra_dice: int) -> int:
        """Return the damage that remains after the Armor of `target`."""
        dice = self.get_damage_dice(attacker, extra_dice)
        rolled = table.roll(attacker, dice, book.DAMAGE, "for damage")
        return self.apply_armor(table, target, rolled)

    def apply_armor(self, table: Table, target: Fighter, rolled: int) -> int:
        if not target.armor or rolled < 2:
            return rolled if rolled > 0 else 0
        damage = calculations.subtract_armor(rolled, target.armor)
        table.tell(book.DAMAGE, "{}’s Armor cuts the damage from {} to {}.", target, rolled, damage)
        return damage

    def apply_damage(
        self, table: Table, state: Fight, attacker: object, target: Fighter, damage: int
    ) -> None:
        if not damage:
            table.tell(book.DAMAGE, "{} hits {}, but no damage gets through.", attacker, target)
            return
        pool_remainder = target.hit_points % target.pool_size or target.pool_size
        table.change(target, HIT_POINTS, -damage, book.DAMAGE, "{} hits {}", attacker, target)
        if self.is_down(target):
            self.settle(table, state, target)
        elif damage >= pool_remainder:
            text = "{} has emptied a pool of hit points, for Wound {} of {}."
            pool_count = target.max_hit_points // target.pool_size
            table.tell(book.HIT_POINTS, text, target, target.wounds, pool_count)

    def deal_ability_damage(
        self, table: Table, state: Fight, source: Fighter, target: Fighter, amount: int, rule: Rule
    ) -> int:
        """Deal damage as a hit does. A Gift can ward off only an enemy's."""
        hit_points, exposed = target.hit_points, state.exposed
        table.tell(rule, "{} deals {} damage to {}.", rule.title, amount, target)
        state.pending_damage = self.apply_armor(table, target, amount)
        if source.side != target.side:
            self.offer_gifts(table, state, target)
        state.exposed = exposed
        self.apply_damage(table, state, rule.title, target, state.pending_damage)
        return max(0, hit_points - target.hit_points)

    def is_down(self, character: Fighter) -> bool:
        return character.hit_points == 0

    # Responses: one a Round, outside the character's own Turn

    def offer_response(
        self,
        table: Table,
        state: Fight,
        character: Fighter,
        question: Question,
        menu: Menu[Fight, Fighter],
    ) -> Action | None:
        """Ask `question`. Return the chosen Response, already paid for, or None."""
        while (action := table.ask(character, question, menu)[0]) is options.PROPOSE:
            if self.propose_response(table, state, character):
                return None
        if action is options.DECLINE:
            table.tell(book.RESPONSE, "{} keeps their Response.", character)
        elif action is not options.CONTINUE:
            self.spend_response(state, character)
            return action
        return None

    def spend_response(self, state: Fight, character: Fighter) -> None:
        if character.budget_owner.response:  # an override during a proposal may have set it to 0
            character.budget_owner.response -= 1
            if state.stage == "opened":
                state.responded.append(character.budget_owner)

    def spend_meter(
        self, table: Table, state: Fight, character: Fighter, meter: Meter, amount: int
    ) -> None:
        if meter is not RESPONSE:
            super().spend_meter(table, state, character, meter, amount)
            return
        for _ in range(amount):
            self.spend_response(state, character)

    def offer_clash(self, table: Table, state: Fight, defender: Fighter, attacker: Fighter) -> bool:
        """Offer a Clash to `defender`, then to each ally.

        Return True, which `table.during` replaces with None if an override cancels this step.
        """
        threat = state.threat
        assert threat
        is_free = state.rulings.defending == "always-clash"
        # Log the party's refusals, but skip an Adversary who is distant or has no Response left.
        should_ask = not is_free and (defender.budget_owner.response or defender.side == "party")
        if should_ask and (
            action := self.offer_response(
                table, state, defender, options.THREATENED, self.clash_menu
            )
        ):
            threat.defender_aim = "maneuver" if action is options.CLASH_TO_PIN else "damage"
            table.tell(book.CLASH, "{} Responds, and Clashes with {}.", defender, attacker)
            return True
        for ally in state.standing[defender.side]:
            if (
                ally.budget_owner.response
                and (
                    defender.side == "party"
                    or abs(ally.zone - defender.zone) <= max(ally.pace, ally.reach)
                )
                and self.can_assist(state, ally, defender)
                and table.during(self.offer_step_in, ally)
            ):
                return True
        if (
            is_free
            and "surprised" not in defender.effects
            and not self.refuses_to_fight(state, defender)
        ):
            threat.defender_aim = "damage"
            table.tell(book.DEFENDING, "{} Clashes with {} at no cost.", defender, attacker)
        return True

    def offer_step_in(self, table: Table, state: Fight, character: Fighter) -> bool:
        if not self.offer_response(
            table, state, character, options.ALLY_THREATENED, self.step_in_menu
        ):
            return False
        threat = state.threat
        assert threat
        ally, zone = threat.target, self.get_step_in_zone(character, threat.target)
        threat.target, threat.defender_aim = character, "damage"
        if zone != character.zone:
            character.zone = zone
            table.tell(book.STEP_IN, "{} rushes to {}.", character, state.zones[zone])
        text = "{} steps in for {}, and Clashes with {}."
        table.tell(book.STEP_IN, text, character, ally, threat.attacker)
        return True

    def create_opportunity(
        self, table: Table, state: Fight, creator: Fighter, foe: Fighter
    ) -> None:
        table.tell(book.OPPORTUNITY, "{} has created an Opportunity against {}.", creator, foe)
        for ally in state.standing[creator.side]:
            if self.can_assist(state, ally, creator) and table.during(
                self.offer_opportunity, ally, foe
            ):
                return
        table.tell(book.OPPORTUNITY, "The Opportunity passes.")

    def offer_opportunity(
        self, table: Table, state: Fight, character: Fighter, foe: Fighter
    ) -> bool:
        state.exposed = foe
        if not self.offer_response(
            table, state, character, options.OPPORTUNITY_CREATED, self.opportunity_menu
        ):
            return False
        table.tell(
            book.OPEN_BLOW, "{} takes the Opportunity, and strikes {} at once.", character, foe
        )
        self.reveal_character(table, character)
        self.resolve_hit(table, state, character, foe, 1)
        return True

    def offer_gift(self, table: Table, state: Fight, character: Fighter) -> None:
        if self.offer_response(table, state, character, options.DAMAGE_PENDING, self.gift_menu):
            table.tell(book.GIFTS, "{} Responds with {}.", character, character.sheet.gift)
            rolled = table.roll(
                character, character.sheet.gift_blocks, book.WARD, "to ward off damage"
            )
            blocked = min(max(0, rolled), state.pending_damage)
            state.pending_damage -= blocked
            table.tell(book.WARD, "{} blocks {} of the damage.", character.sheet.gift, blocked)

    def propose_response(self, table: Table, state: Fight, character: Fighter) -> bool:
        """Return whether the proposal is accepted. Only then is the Response spent."""
        table.tell(book.PROPOSAL, "{} has an idea.", character)
        description = table.request_text(character, options.WHAT_RESPONSE)
        text = "{} proposes a Response: “{}”" if description else "{} proposes a Response."
        table.tell(book.PROPOSAL, text, character, description)
        if table.ask(BEARER, options.BEARER_AGREES, self.vote_menu)[0] is options.OBJECT:
            table.tell(book.PROPOSAL, "The Bearer says no, so {} keeps their Response.", character)
            return False
        table.tell(book.PROPOSAL, "The Bearer agrees.")
        if table.ask(PARTY, options.PARTY_AGREES, self.vote_menu)[0] is options.OBJECT:
            table.tell(
                book.PROPOSAL, "An Adventurer says no, so {} keeps their Response.", character
            )
            return False
        self.spend_response(state, character)
        text = "All agree, so {} spends their Response. The Bearer says what comes of it."
        table.tell(book.PROPOSAL, text, character)
        return True

    def request_proposal(self, table: Table, state: Fight, active: Fighter) -> None:
        """Between two Actions of `active`, ask which party member proposes a Response."""
        proposer = table.ask(PARTY, options.WHO_PROPOSES, self.proposer_menu)[1]
        if proposer:
            table.during(self.propose_response, proposer)
        else:
            table.tell(book.PROPOSAL, "Nobody has a Response to propose.")

    # Before Initiative: any Ambush, then the Initiating action

    def open_fight(self, table: Table, state: Fight) -> None:
        name = state.encounter.initiator_name
        initiator = next(
            (character for character in state.characters if character.name == name), None
        )
        attacker = self.resolve_ambush(table, state)
        if state.winner:
            return
        state.moment = INITIATION
        if attacker and state.rulings.surprise_attack == "initiates":
            self.pay_initiating_cost(state, attacker)
            table.tell(book.INITIATING, "{}’s Surprise Attack was the Initiating action.", attacker)
        elif (character := initiator or attacker) and not character.out:
            table.during(self.take_initiating_action, character)

    def take_initiating_action(self, table: Table, state: Fight, character: Fighter) -> None:
        table.tell(book.INITIATING, "{} takes the Initiating action.", character)
        action, target, _ = table.ask(character, options.INITIATING_ACTION, self.opening_menu)
        if action is options.PASS:
            table.tell(
                book.FIRST_MOVE, "{} does nothing, but the Conflict starts anyway.", character
            )
            return
        self.pay_initiating_cost(state, character)
        self.resolve_action(table, state, character, action, target)

    def pay_initiating_cost(self, state: Fight, character: Fighter) -> None:
        if state.rulings.initiating == "costs-an-action" and character.budget_owner.actions:
            character.budget_owner.actions -= 1

    # Initiative: those who succeed act before the Adversaries, and those who fail act after

    def set_initiative(self, table: Table, state: Fight, adventurers: list[Fighter]) -> None:
        difficulty = state.rulings.difficulty
        if state.rulings.reflex == "opposed":
            quickest = max(state.standing["foes"], key=lambda foe: foe.sheet.reflex)
            rolled = table.during(self.roll_reflex, quickest)
            difficulty = difficulty if rolled is None else rolled
        for adventurer in adventurers:
            if adventurer in state.waiting:
                table.during(self.roll_initiative, adventurer, difficulty + adventurer.sheet.burden)

    def roll_reflex(self, table: Table, state: Fight, character: Fighter) -> int:
        """Return the total of a Reflex Test that has no Difficulty."""
        dice = self.build_test_dice(character.sheet.reflex, 0)
        return table.roll(character, dice, book.INITIATIVE, "for Reflex")

    def roll_initiative(
        self, table: Table, state: Fight, character: Fighter, difficulty: int
    ) -> None:
        if character.reflex_result is None and character.sheet.initiative is not None:
            character.reflex_result = character.sheet.initiative
            success = character.reflex_result >= difficulty
        else:
            dice = self.build_test_dice(character.sheet.reflex, 0)
            character.reflex_result, success = self.roll_test(
                table, character, dice, difficulty, book.INITIATIVE, "for Reflex"
            )
        character.group = BEFORE if success else AFTER
        state.waiting.remove(character)
        state.waiting.append(character)  # keeps each group in the order of its Tests
        self.sort_turn_order(state)
        text = "{} gets {} against Difficulty {}, and acts {} the Adversaries."
        relation = "before" if character.round_group == BEFORE else "after"
        table.tell(book.INITIATIVE, text, character, character.reflex_result, difficulty, relation)

    def rejoin_round(self, table: Table, state: Fight, character: Fighter) -> None:
        self.sort_turn_order(state)
        if character.group == UNTESTED and not character.follows:
            self.set_initiative(table, state, [character])

    def sort_turn_order(self, state: Fight) -> None:
        """Sort `state.waiting` by group, with each Follower directly after their leader."""
        waiting, followers = state.waiting, []
        for character in waiting:
            leader = character.follows or character
            character.round_group = AFTER if leader.delayed else leader.group
            if leader is not character and leader in waiting:
                followers.append((character, leader))
        waiting.sort(key=get_round_group)
        for character, leader in reversed(followers):
            waiting.remove(character)
            waiting.insert(waiting.index(leader) + 1, character)

    # Order within a group: free choice, delaying and competing

    def who_is_next(self, table: Table, state: Fight) -> Fighter:
        while True:
            character = state.waiting[0]
            if (
                character.side == "foes"
                or character.round_group == UNTESTED
                or character.follows in state.acted
            ):
                return character
            action, character, _ = table.ask(PARTY, options.WHO_NEXT, self.order_menu)
            if action is options.DELAY:
                character = table.ask(PARTY, options.WHO_DELAYS, self.delay_menu)[1]
                self.delay_turn(table, state, character)
                continue
            if action is options.COMPETE:
                character = self.resolve_competition(table, state)
            if character is not state.waiting[0]:
                state.waiting.remove(character)
                state.waiting.insert(0, character)
                self.sort_turn_order(state)
            return character

    def delay_turn(self, table: Table, state: Fight, character: Fighter) -> None:
        character.delayed = True
        self.sort_turn_order(state)
        table.tell(book.DELAY, "{} delays until after the Adversaries.", character)

    def resolve_competition(self, table: Table, state: Fight) -> Fighter:
        group = [character for character in self.list_current_group(state) if not character.follows]
        rivals = group[:] if len(group) == 2 else []
        menu = partial(self.rival_menu, group, rivals)
        while len(rivals) < len(group) and (
            rival := table.ask(PARTY, options.WHO_COMPETES, menu)[1]
        ):
            rivals.append(rival)
            table.tell(book.COMPETING, "{} wants to go first.", rival)
        results = {rival: rival.reflex_result or 0 for rival in rivals}
        while True:
            best_result = max(result for rival, result in results.items() if not rival.out)
            rivals = [
                rival
                for rival, result in results.items()
                if result == best_result and not rival.out
            ]
            if len(rivals) == 1:
                text = "{} has the higher Reflex result, {}, and goes first."
                table.tell(book.COMPETING, text, rivals[0], best_result)
                return rivals[0]
            table.tell(book.COMPETING, "The best Reflex results are tied at {}.", best_result)
            if state.rulings.ties == "bearer":
                tie_menu = partial(self.tie_menu, rivals)
                character: Fighter = table.ask(BEARER, options.BREAK_TIE, tie_menu)[1]
                table.tell(book.COMPETING, "The Bearer picks {} to go first.", character)
                return character
            results = {
                rival: self.roll_reflex(table, state, rival) for rival in rivals if not rival.out
            }

    # Cover

    def attempt_hide(self, table: Table, state: Fight, character: Fighter) -> None:
        table.tell(book.COVER, "{} tries to hide in Cover.", character)
        if self.roll_stealth(table, state, character):
            table.tell(book.SNEAKING, "{} is Hidden.", character)
        else:
            table.tell(book.SNEAKING, "{} stays in sight.", character)

    def roll_stealth(self, table: Table, state: Fight, character: Fighter) -> bool:
        dice, difficulty = self.build_test_dice(character.sheet.guile, 0), state.rulings.difficulty
        _, success = self.roll_test(
            table, character, dice, difficulty, book.TESTS, "to go unnoticed"
        )
        if success:
            add_condition(character, "hidden")
        return success

    def reveal_character(self, table: Table, character: Fighter, rule: Rule = book.HIDDEN) -> None:
        if character.effects.pop("hidden", None):
            table.tell(rule, "{} is revealed.", character)

    # Ambush

    def resolve_ambush(self, table: Table, state: Fight) -> Fighter | None:
        """Return the character who made the first Surprise Attack, or None."""
        state.moment = SURPRISE
        ambushers = [
            character for character in state.characters if character.sheet.approach != "open"
        ]
        unnoticed = [
            character
            for character in ambushers
            if not character.out and table.during(self.attempt_ambush, character)
        ]
        for character in unnoticed:
            if unsurprised := [
                foe for foe in state.against[character.side] if "surprised" not in foe.effects
            ]:
                for foe in unsurprised:
                    add_condition(foe, "surprised")
                table.tell(
                    book.SURPRISED, "{}’s enemies are Surprised, and cannot Respond.", character
                )
        first_attacker = None
        for character in unnoticed:
            if (
                not character.out
                and not state.winner
                and table.during(self.take_surprise_action, character)
            ):
                first_attacker = first_attacker or character
        return first_attacker

    def attempt_ambush(self, table: Table, state: Fight, character: Fighter) -> bool:
        table.tell(book.AMBUSH, "{} tries to sneak up, by {}.", character, character.sheet.approach)
        if success := self.roll_stealth(table, state, character):
            table.tell(book.AMBUSH, "{} succeeds, and earns a Surprise Action.", character)
        else:
            table.tell(book.AMBUSH, "{} fails, and gets no Surprise Action.", character)
        return success

    def take_surprise_action(self, table: Table, state: Fight, character: Fighter) -> bool:
        """Return whether the Surprise Action was an attack or a Maneuver."""
        action, target, _ = table.ask(character, options.SURPRISE_ACTION, self.opening_menu)
        if action is options.PASS:
            table.tell(book.AMBUSH, "{} lets the Surprise Action go.", character)
        else:
            self.resolve_action(table, state, character, action, target)
        return action is options.ATTACK or action is options.MANEUVER

    def end_surprise(self, table: Table, state: Fight) -> None:
        surprised = [
            character for character in state.characters if "surprised" in character.effects
        ]
        for character in surprised:
            del character.effects["surprised"]
        if surprised and not all(character.out for character in surprised):
            table.tell(book.SURPRISED, "Nobody is Surprised any more.")

    # Morale

    def check_morale(self, table: Table, state: Fight, character: Fighter) -> None:
        """Test morale at the start of an Adversary's Turn, if their setbacks require it."""
        if "fleeing" in character.effects or "berserk" in character.effects:
            return
        previous = character.previous_setbacks
        setbacks = self.collect_setbacks(table, state, character)
        character.previous_setbacks = setbacks
        if not setbacks:
            return
        rulings = state.rulings
        has_new_setback = setbacks != previous and any(
            setbacks.count(setback) > previous.count(setback) for setback in setbacks
        )
        if not has_new_setback and rulings.morale == "new-setbacks":
            return
        for setback in setbacks:
            table.tell(book.SETBACKS, "{} has a setback: {}.", character, setback)
        disadvantage = len(setbacks) - 1
        if disadvantage and rulings.more_setbacks == "one-disadvantage":
            disadvantage = 1
        if disadvantage:
            text = "{} has Disadvantage." if disadvantage == 1 else "{} has {} Disadvantages."
            table.tell(book.MORALE, text, character, disadvantage)
        dice = self.build_test_dice(character.sheet.will, -disadvantage)
        difficulty = rulings.difficulty + character.sheet.burden
        if self.roll_test(table, character, dice, difficulty, book.MORALE, "for morale")[1]:
            table.tell(
                book.MORALE, "{} passes against Difficulty {}, and holds.", character, difficulty
            )
        else:
            table.tell(book.MORALE, "{} fails against Difficulty {}.", character, difficulty)
            self.apply_morale_failure(table, state, character)

    def collect_setbacks(self, table: Table, state: Fight, character: Fighter) -> tuple[str, ...]:
        setbacks = []
        if self.check_close_to_death(table, state, character):
            setbacks.append("they are close to death")
        losses = [ally for ally in state.characters if ally.out and ally.side == character.side]
        if losses:
            if any(ally.sheet.leader for ally in losses):
                setbacks.append("their leader is out")
            side_size = len(losses) + len(state.standing[character.side])
            if len(losses) >= (side_size + (state.rulings.half == "round-up")) // 2:
                setbacks.append("half their number are out")
        if custom := character.effects.get("setback"):
            setbacks += ["one of the Bearer’s choosing"] * min(custom.stacks, MAX_CUSTOM_SETBACKS)
        return tuple(setbacks)

    def check_close_to_death(self, table: Table, state: Fight, character: Fighter) -> bool:
        if state.rulings.close_to_death == "share":
            return (
                character.hit_points * 100 <= character.max_hit_points * state.rulings.death_percent
            )
        if character.hit_points == character.max_hit_points:
            return False
        if character.hit_points != character.last_death_ruling[0]:
            action = table.ask(BEARER, options.CLOSE_TO_DEATH, self.close_to_death_menu)[0]
            is_close = action is options.CONFIRM_CLOSE_TO_DEATH
            character.last_death_ruling = character.hit_points, is_close
            text = "The Bearer rules that {} is {}close to death."
            table.tell(book.COUNTING, text, character, "" if is_close else "not ")
        return character.last_death_ruling[1]

    def apply_morale_failure(self, table: Table, state: Fight, character: Fighter) -> None:
        match character.sheet.when_broken:
            case "flee":
                add_condition(character, "fleeing")
                table.tell(book.FLIGHT, "{} loses their nerve, and is Fleeing.", character)
            case "berserk":
                add_condition(character, "berserk")
                table.tell(book.OTHER_NERVES, "{} goes Berserk instead of running.", character)
            case "surrender":
                self.eliminate_character(state, character, "surrendered")
                table.tell(book.OTHER_NERVES, "{} surrenders instead of running.", character)

    def restore_character(self, state: Fight, character: Fighter) -> None:
        if character.out in {"fled", "surrendered"}:  # otherwise they would leave again
            character.effects.pop("fleeing", None)
        super().restore_character(state, character)

    def phases(self, state: Fight) -> Iterable[tuple[str, Sequence[Fighter]]]:
        return display.iter_phases(state)
