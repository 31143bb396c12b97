"""The rule steps of Card Activations, in the order of the text, followed by the house rules."""

from collections.abc import Iterable
from typing import Any

from kit.engine import (
    OPPOSING_SIDE,
    WHOLE_SIDE,
    Actor,
    Cards,
    Encounter,
    Meter,
    Question,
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
from kit.systems.card_activations import abilities, calculations, display, menus, options
from kit.systems.card_activations import rulebook as book
from kit.systems.card_activations.bots import choose_tactical_move
from kit.systems.card_activations.calculations import HIT_TIMINGS
from kit.systems.card_activations.content import PLAYER_DECK, THORNS, Card, CardList, Skill
from kit.systems.card_activations.display import REFILL_PHASE
from kit.systems.card_activations.pieces import (
    AGILITY,
    ENGAGED,
    GM,
    HEALTH,
    MIGHT,
    NOT_ENGAGED,
    CardEncounter,
    Fight,
    Piles,
    Trigger,
    Unit,
    UnitSheet,
)


class CardActivations(System[Fight, Unit]):
    id = "card-activations"
    title = "Card Activations"
    about = "Cards pay for everything: act as long as your Hand lasts, or keep some back to react."
    credit = (
        "The timing rules come from a draft of a game that we could not identify. "
        "The cards and the combat are our own."
    )
    rules = collect_rules(book)
    actions = tuple(iter_actions(vars(options)))
    meters = (HEALTH, MIGHT, AGILITY)
    bots = {"random": random, "tactical": choose_tactical_move}
    spending_action_ids = ("pay", "discard")  # these spend a card without using it
    turn_rule, down_rule = book.TIMING, book.DOWN
    encounter_type, character_type, state_type = CardEncounter, Unit, Fight
    specialize = create_specializer(abilities.ADAPTER)
    get_ability_refusal = abilities.get_ability_refusal

    next_menu = staticmethod(menus.build_next_menu)
    engage_menu = staticmethod(menus.build_engage_menu)
    pay_menu = staticmethod(menus.build_pay_menu)
    list_attack_moves = staticmethod(menus.list_attack_moves)
    list_targets = staticmethod(menus.list_targets)
    matches_timing = staticmethod(menus.matches_timing)
    can_pay = staticmethod(menus.can_pay)
    get_burn_refusal = staticmethod(menus.get_burn_refusal)
    # These take the system as their first argument, so they bind as instance methods.
    turn_menu = menus.build_turn_menu
    aim_menu = menus.build_aim_menu
    reaction_menu = menus.build_reaction_menu
    get_skill_refusal = menus.get_skill_refusal
    get_reaction_refusal = menus.get_reaction_refusal

    sort_waiting = staticmethod(calculations.sort_waiting)
    calculate_damage = staticmethod(calculations.calculate_damage)
    calculate_health_loss = staticmethod(calculations.calculate_health_loss)
    calculate_required_roll = staticmethod(calculations.calculate_required_roll)
    build_challenge = staticmethod(calculations.build_challenge)
    get_challenge_dice = staticmethod(calculations.get_challenge_dice)
    count_parting_hits = staticmethod(calculations.count_parting_hits)

    # Setup and activation order

    def create_state(
        self, encounter: Encounter[Any, Any], roster: Iterable[tuple[str, Side, Sheet]]
    ) -> Fight:
        state = super().create_state(encounter, roster)
        card_encounter = state.encounter
        state.gm_piles.deck = card_encounter.build_pile(card_encounter.gm_deck, "gm_deck")
        state.gm_piles.hand = card_encounter.build_pile(card_encounter.gm_hand, "gm_hand")
        for foe in state.standing["foes"]:
            foe.cards = state.gm_piles
        state.relaxed = card_encounter.freeform and state.rulings.freeform_timing == "relaxed"
        return state

    def create_character(
        self, encounter: Encounter[Any, Any], name: str, side: Side, sheet: Sheet
    ) -> Unit:
        assert isinstance(encounter, CardEncounter) and isinstance(sheet, UnitSheet)
        if side == "party":
            cards = Piles(
                encounter.build_pile(sheet.deck, name), encounter.build_pile(sheet.hand, name)
            )
        elif sheet.hand or sheet.deck != PLAYER_DECK:
            raise ValueError(f"{name}: a foe cannot set deck or hand. Use gm_deck and gm_hand.")
        else:
            cards = Piles()  # replaced by `state.gm_piles` when the foe enters the fight
        return self.character_type(name, side, sheet, cards=cards)

    def prepare_arrival(self, table: Table, state: Fight, character: Unit) -> None:
        if character.side == "foes":
            character.cards = state.gm_piles

    def rejoin_round(self, table: Table, state: Fight, character: Unit) -> None:
        self.sort_waiting(state)

    def who_is_next(self, table: Table, state: Fight) -> Unit:
        state.trigger = None
        if state.encounter.freeform:
            chooser, question = GM, options.SPOTLIGHT_QUESTION
        else:
            chooser, question = WHOLE_SIDE[state.waiting[0].side], options.NEXT_CHARACTER_QUESTION
        character: Unit = table.ask(chooser, question, self.next_menu)[1]
        waiting = state.waiting
        waiting[waiting.index(character)], waiting[0] = waiting[0], character
        state.next_side = (
            OPPOSING_SIDE[character.side] if state.rulings.order == "alternate" else character.side
        )
        return character

    def eliminate_character(self, state: Fight, character: Unit, reason: str) -> None:
        if character is state.active:
            character.interrupted_actions = state.used_actions
        super().eliminate_character(state, character, reason)
        self.sort_waiting(state)

    # Default timing: cards are used during their owner's activation

    def take_turn(self, table: Table, state: Fight, character: Unit) -> None:
        table.tell(book.ACTIVATIONS, "{} activates.", character)
        if state.rulings.burns_reset == "next-activation" and character.interrupted_actions is None:
            self.reset_burns(
                table, state, character if character.side == "party" else GM, character.cards
            )
        used_actions = character.interrupted_actions or []
        state.used_actions, menu = used_actions, self.turn_menu
        if self.content:
            start_turn(self, table, state, character)
        while not (character.out or state.winner):
            state.trigger = None
            action, target, _ = table.ask(character, options.TURN_QUESTION, menu)
            if self.content and action in self.content.abilities_by_action:
                used_actions.append(action)
                if not use_turn_ability(self, table, state, character, action, target):
                    continue
                action = options.END_TURN
            if action is options.ATTACK:
                used_actions.append(action)
                table.during(self.resolve_attack, character, target)
            elif action is options.END_TURN:
                text = "{} ends their activation, with {} left in Hand."
                table.tell(book.KEEPING, text, character, len(character.cards.hand))
                return
            elif action is options.BURN:
                self.burn_card(table, state, character, target)
            elif action is options.DISCARD:
                self.discard_freely(table, state, character, target)
            elif action is options.PLAY or action is options.USE:
                used_actions.append(target)
                table.during(self.use_skill, character, target)
            else:
                used_actions.append(action)
                handlers = {
                    options.ENGAGE: self.resolve_engage,
                    options.DISENGAGE: self.resolve_disengage,
                }
                table.during(handlers.get(action, self.pay_and_improvise), character)

    def use_skill(self, table: Table, state: Fight, character: Unit, card: Card) -> None:
        """Play or Discard `card` for its Skill, in an activation or in reaction to a trigger."""
        cards, skill, trigger = character.cards, card.skill, state.trigger
        assert skill
        cards.hand.remove(card)
        (cards.exhaust if skill.exhaust else cards.discard).append(card)
        if trigger and card.face.kind == "Reaction":
            table.tell(book.REACTIONS, "{} reacts with {}.", character, card)
        elif trigger:
            table.tell(book.OWN_TIMING, "{} uses {}, at the card’s own timing.", character, card)
        elif card.used_by == "play":
            table.tell(book.PLAY, "{} Plays {}.", character, card)
        else:
            table.tell(book.DISCARD_SKILL, "{} Discards {} to use its Skill.", character, card)
        if card.cost and not self.pay_cost(table, state, character, card.cost):
            return
        self.apply_user_effects(table, character, card, skill)
        if skill.draw:
            drawn = self.draw_cards(
                table, state, character, cards, len(cards.hand) + skill.draw, book.PLAY
            )
            self.log_drawn_cards(table, character, cards, drawn, book.PLAY)
        if trigger:
            self.apply_reaction(table, trigger, card, skill)
            return
        if skill.damage or skill.shove:
            self.aim_skill(table, state, character, card)
        if skill.safe and character.zone and not (character.out or state.winner):
            character.zone = NOT_ENGAGED
            table.tell(book.SAFELY, "{} leaves Engaged with no Parting Blows.", character)

    # The exception: a card's own timing

    def offer_reactions(
        self, table: Table, state: Fight, trigger: Trigger, question: Question
    ) -> None:
        """Ask the target for reactions. Declining is not logged, since that reveals the Hand."""
        character, state.trigger = trigger.target, trigger
        while True:
            action, card, _ = table.ask(character, question, self.reaction_menu)
            if action is options.DECLINE:
                return
            if action is options.BURN:
                self.burn_reactively(table, state, trigger, card)
            elif action is options.DISCARD:
                self.discard_freely(table, state, character, card)
            else:
                table.during(self.use_skill, character, card)

    # Parting Blows

    def resolve_disengage(self, table: Table, state: Fight, character: Unit) -> None:
        table.tell(book.ENGAGED, "{} tries to Disengage.", character)
        if not self.pay_cost(table, state, character, 1):
            return
        self.resolve_parting_blows(table, state, character)
        if character.out:
            table.tell(
                book.CUT_DOWN, "{} stays Engaged, and the movement card stays spent.", character
            )
        else:
            character.zone = NOT_ENGAGED
            table.tell(book.ENGAGED, "{} is no longer Engaged.", character)

    def force_move(self, table: Table, state: Fight, character: Unit) -> None:
        trigger = Trigger(character, ("forced-move",))
        self.offer_reactions(table, state, trigger, options.FORCED_MOVE_REACTION)
        if trigger.safe:
            table.tell(book.SAFELY, "{} avoids Parting Blows.", character)
        else:
            self.resolve_parting_blows(table, state, character)
        character.zone = NOT_ENGAGED
        down_text = ", though down," if character.out else ""
        table.tell(
            book.FORCED, "{}{} is forced out of Engaged, and pays no card.", character, down_text
        )

    def resolve_parting_blows(self, table: Table, state: Fight, character: Unit) -> None:
        """Resolve the automatic Hits, which have no attacker, before `character` moves."""
        for _ in range(self.count_parting_hits(state, character)):
            if not character.out:
                table.tell(
                    book.PARTING_BLOWS, "Parting Blows strikes {}, still Engaged.", character
                )
                hit = Trigger(character, HIT_TIMINGS, state.rulings.parting_damage, None)
                self.resolve_hit(table, state, hit)

    # Burning

    def burn_card(
        self, table: Table, state: Fight, character: Unit, card: Card, rule: Rule = book.BURN
    ) -> None:
        character.cards.hand.remove(card)
        character.cards.burned.append(card)
        table.tell(rule, "{} Burns {}: {}.", character, card, card.burn)
        if character.side == "foes":
            table.tell(book.ATTRIBUTES, "That counts for every foe.")

    def burn_reactively(self, table: Table, state: Fight, trigger: Trigger, card: Card) -> None:
        character = trigger.target
        if not trigger.pending_burns:
            self.burn_card(table, state, character, card, book.FREEFORM)
            return
        exhausts, trigger.pending_burns = trigger.pending_burns[0], trigger.pending_burns[1:]
        character.cards.granted_burn_count += 1
        if exhausts or state.rulings.granted_burns_exhaust == "always":
            character.cards.exhaust_on_reset += (card,)
        self.burn_card(table, state, character, card, book.GRANTED_BURN)

    def reset_burns(self, table: Table, state: Fight, owner: Actor, cards: Piles) -> None:
        exhaust_on_reset, cards.exhaust_on_reset = list(cards.exhaust_on_reset), ()
        while cards.burned:
            card = cards.burned.pop(0)
            if granted := card in exhaust_on_reset:
                exhaust_on_reset.remove(card)
            exhaust = granted or (card.burn and card.burn.exhaust)
            (cards.exhaust if exhaust else cards.discard).append(card)
            pile = "Exhaust" if exhaust else "Discard"
            table.tell(book.RESET, "{}’s Burn runs out: {} goes to {}.", owner, card, pile)
        for character in state.characters:
            if character.cards is cards and (
                character.base_might < 0 or character.base_agility < 0
            ):
                # An override set an Attribute below its Burn bonus. Clamp the base to 0.
                character.might, character.agility = character.might, character.agility

    def close_round(self, table: Table, state: Fight) -> None:
        if state.rulings.burns_reset == "round-end":
            self.reset_all_burns(table, state)

    def close_fight(self, table: Table, state: Fight) -> None:
        state.trigger = None
        for character in state.characters:
            character.effects.clear()
        self.reset_all_burns(table, state)

    def reset_all_burns(self, table: Table, state: Fight) -> None:
        for character in state.characters:
            if character.cards.burned or character.cards.exhaust_on_reset:
                self.reset_burns(
                    table, state, character if character.side == "party" else GM, character.cards
                )

    # Discarding

    def discard_freely(self, table: Table, state: Fight, character: Unit, card: Card) -> None:
        character.cards.hand.remove(card)
        character.cards.discard.append(card)
        table.tell(book.FREE_DISCARD, "{} Discards {}, for no effect.", character, card)

    def pay_cost(self, table: Table, state: Fight, character: Unit, cost: int) -> bool:
        """Discard `cost` cards. Return False if an override empties the Hand first."""
        cards = character.cards
        rule = book.PAYING if state.active is character else book.PAYING_OFF_TURN
        for _ in range(cost):
            if not cards.hand:
                table.tell(book.PAYING, "{} has no card left to pay with.", character)
                return False
            card = table.ask(character, options.PAYMENT_QUESTION, self.pay_menu)[1]
            cards.hand.remove(card)
            cards.discard.append(card)
            table.tell(rule, "{} pays by Discarding {}.", character, card)
        return True

    def spend_meter(
        self, table: Table, state: Fight, character: Unit, meter: Meter, amount: int
    ) -> None:
        if meter is abilities.CARDS:
            self.pay_cost(table, state, character, amount)
        else:
            super().spend_meter(table, state, character, meter, amount)

    def pay_and_improvise(self, table: Table, state: Fight, character: Unit) -> None:
        if self.pay_cost(table, state, character, 1):
            self.resolve_improvised_action(table, state, character)

    # Hand management

    def open_round(self, table: Table, state: Fight) -> None:
        state.waiting = [character for character in state.characters if not character.out]
        for character in state.characters:
            character.interrupted_actions = None
        state.next_side, state.moment = state.rulings.first, REFILL_PHASE
        self.sort_waiting(state)
        table.tell(book.REFILL, "Round {} begins, and everyone refills.", state.round)
        for character in state.standing["party"]:
            if not character.out:
                table.during(self.refill_hand, character, character.cards)
        self.refill_hand(table, state, GM, state.gm_piles)
        table.tell(book.REFILL, "Everyone has refilled.")

    def refill_hand(self, table: Table, state: Fight, owner: Actor, cards: Piles) -> None:
        size, cards.granted_burn_count = state.rulings.hand_size, 0
        if owner is GM and state.rulings.gm_refill == "scales":
            size += len(state.standing["foes"]) - 1
        drawn = self.draw_cards(table, state, owner, cards, size, book.REFILL)
        rule = book.GM_HAND if owner is GM else book.REFILL
        self.log_drawn_cards(table, owner, cards, drawn, rule)
        is_concealed = owner is GM and table.conceals_reactions  # ask whatever the Hand holds
        for card in (*cards.hand, *cards.deck) if is_concealed else cards.hand:
            if card.timing == "refill":
                character = owner if isinstance(owner, Unit) else state.standing["foes"][0]
                table.during(self.use_refill_cards, character)
                break
        state.trigger = None

    def use_refill_cards(self, table: Table, state: Fight, character: Unit) -> None:
        self.offer_reactions(table, state, Trigger(character, ("refill",)), options.REFILL_REACTION)

    def draw_cards(
        self, table: Table, state: Fight, character: Actor, cards: Piles, size: int, rule: Rule
    ) -> CardList:
        """Draw until the Hand holds `size` cards or none is left. Return the drawn cards."""
        hand, deck, drawn = cards.hand, cards.deck, CardList()
        while len(hand) < size:
            if not deck:
                if not cards.discard or state.rulings.empty_deck != "reshuffle":
                    table.tell(book.RESHUFFLE, "{} has no card left to draw.", character)
                    break
                deck += cards.discard
                cards.discard.clear()
                table.tell(
                    book.RESHUFFLE, "{} shuffles their Discard pile into a new deck.", character
                )
            card = table.draw(character, deck, rule)
            hand.append(card)
            drawn.append(card)
        return drawn

    def log_drawn_cards(
        self, table: Table, character: Actor, cards: Piles, drawn: CardList, rule: Rule
    ) -> None:
        """Log the number of cards drawn publicly, and their names for the drawing side only."""
        hand_size = len(cards.hand)
        if drawn:
            text, secret = "{0} draws {1}, and holds {3}.", "{0} draws {2}, and holds {3}."
            table.log_private_event(
                character.side, rule, text, secret, character, len(drawn), drawn, hand_size
            )
        else:
            table.tell(rule, "{} keeps {} in Hand, and draws none.", character, hand_size)

    # House rules: actions

    def resolve_attack(self, table: Table, state: Fight, character: Unit, foe: Unit) -> None:
        sheet = character.sheet
        table.tell(book.ATTACK, "{} attacks {} ({}).", character, foe, sheet.weapon)
        if self.pay_cost(table, state, character, sheet.cost):
            self.resolve_weapon_hit(table, state, character, foe)

    def resolve_weapon_hit(self, table: Table, state: Fight, character: Unit, foe: Unit) -> None:
        damage = self.calculate_damage(character, character.sheet.damage, character.sheet.ranged)
        self.resolve_hit(table, state, Trigger(foe, HIT_TIMINGS, damage, character))

    def resolve_engage(self, table: Table, state: Fight, character: Unit) -> None:
        table.tell(book.ENGAGED, "{} moves to Engage.", character)
        if not self.pay_cost(table, state, character, 1):
            return
        if any(foe.zone for foe in state.against[character.side]):
            character.zone = ENGAGED
            table.tell(book.ENGAGED, "{} is Engaged.", character)
        else:
            foe = table.ask(character, options.ENGAGE_QUESTION, self.engage_menu)[1]
            character.zone = foe.zone = ENGAGED
            table.tell(book.ENGAGED, "{} and {} are Engaged.", character, foe)

    # House rules: Skills

    def aim_skill(self, table: Table, state: Fight, character: Unit, card: Card) -> None:
        """Ask for a target and resolve the Skill of `card` against it."""
        assert card.skill
        if self.list_targets(state, character, card.skill):  # an override may have moved them
            state.aimed_card = card
            foe = table.ask(character, options.TARGET_QUESTION, self.aim_menu)[1]
            table.tell(book.PLAY, "{} aims {} at {}.", character, card, foe)
            table.during(self.resolve_targeted_skill, character, foe, card.skill)

    def resolve_targeted_skill(
        self, table: Table, state: Fight, character: Unit, foe: Unit, skill: Skill
    ) -> None:
        if skill.challenge != "none":
            self.resolve_challenge(table, state, foe, skill)
        elif skill.damage:
            damage = self.calculate_damage(character, skill.damage, skill.ranged)
            self.resolve_hit(table, state, Trigger(foe, HIT_TIMINGS, damage, character))
        if skill.shove and foe.zone and not (foe.out or state.winner):
            self.force_move(table, state, foe)

    def apply_user_effects(self, table: Table, character: Unit, card: Card, skill: Skill) -> None:
        """Apply the effects of `skill` on `character`, its user."""
        if skill.heal:
            table.change(character, HEALTH, skill.heal, book.PLAY, "{} heals {}", card, character)
        if skill.thorns:
            add_effect(character.effects, "thorns", THORNS, skill.thorns)
            table.tell(book.STRIKING_BACK, "{} gains {} Thorns.", character, skill.thorns)

    def apply_reaction(self, table: Table, trigger: Trigger, card: Card, skill: Skill) -> None:
        """Add the effects of `skill` to `trigger`."""
        trigger.reacted = True
        trigger.reaction_bonus += skill.block + skill.bonus
        trigger.counter += skill.counter
        trigger.safe |= skill.safe
        if skill.block:
            rule = book.HIT if trigger.attacker else book.DEFENDING
            table.tell(rule, "{} takes {} off the Hit.", card, skill.block)
        if skill.burns:
            trigger.pending_burns += (skill.burns_exhaust,) * skill.burns
            table.tell(book.GRANTED_BURN, "{} lets {} Burn now.", card, trigger.target)

    # House rules: Hits

    def resolve_hit(self, table: Table, state: Fight, hit: Trigger) -> None:
        character, reacts_before = hit.target, state.rulings.reaction_window == "before"
        question, rule = (
            (options.HIT_REACTION, book.HIT)
            if hit.attacker
            else (options.PARTING_BLOWS_REACTION, book.PARTING_DAMAGE)
        )
        if reacts_before:
            self.offer_reactions(table, state, hit, question)
        armor = character.sheet.armor
        damage = hit.amount - hit.reaction_bonus if hit.reaction_bonus < hit.amount else 0
        text = "{} takes a Hit of {}, less Armor {}" if armor else "{} takes a Hit of {}"
        loss = self.calculate_health_loss(character, damage)
        health_lost = -table.change(character, HEALTH, -loss, rule, text, character, damage, armor)
        self.settle(table, state, character)
        if character.out:
            return
        if not reacts_before:
            self.offer_reactions(table, state, hit, question)
            if restored := min(health_lost, hit.reaction_bonus):
                text = "{} gets back what was blocked"
                table.change(character, HEALTH, restored, book.REACTIONS, text, character)
            else:
                table.tell(book.REACTIONS, "The Hit on {} stands.", character)
        if hit.counter:
            self.damage_attacker(table, state, hit, "counterattack", hit.counter)
        if "thorns" in character.effects:
            self.damage_attacker(table, state, hit, "Thorns", character.effects["thorns"].stacks)

    def damage_attacker(
        self, table: Table, state: Fight, hit: Trigger, source_name: str, damage: int
    ) -> None:
        character, foe = hit.target, hit.attacker
        if foe is None:
            table.tell(book.NO_ATTACKER, "{}’s {} has no attacker to hurt.", character, source_name)
        elif character.zone and foe.zone and not foe.out:
            text = "{}’s {} hurts {}"
            table.change(
                foe, HEALTH, -damage, book.STRIKING_BACK, text, character, source_name, foe
            )
            self.settle(table, state, foe)

    def deal_ability_damage(
        self, table: Table, state: Fight, source: Unit, target: Unit, amount: int, rule: Rule
    ) -> int:
        """Deal a Hit if `source` is the active enemy, and otherwise damage less Armor."""
        health = target.health
        table.tell(rule, "{} deals {} damage to {}.", rule.title, amount, target)
        if source is state.active and source.side != target.side:
            self.resolve_hit(table, state, Trigger(target, HIT_TIMINGS, amount, source))
        else:
            loss = self.calculate_health_loss(target, amount)
            table.change(target, HEALTH, -loss, rule, "{} loses {} Health", target, loss)
            self.settle(table, state, target)
        return max(0, health - target.health)

    def is_down(self, character: Unit) -> bool:
        return character.health == 0

    # House rules: Challenges

    def resolve_challenge(self, table: Table, state: Fight, character: Unit, skill: Skill) -> None:
        name, reacts_before = skill.challenge.title(), state.rulings.reaction_window == "before"
        trigger = state.trigger = self.build_challenge(character, skill)
        difficulty = trigger.amount
        text = "{} faces a Challenge: {} + {} to reach {}."
        table.tell(
            book.CHALLENGE, text, character, self.get_challenge_dice(trigger), name, difficulty
        )
        if reacts_before:
            self.offer_reactions(table, state, trigger, options.CHALLENGE_REACTION)
            self.log_attribute(table, trigger, name)
        trigger.rolled = table.roll(
            character, self.get_challenge_dice(trigger), book.CHALLENGE, "for the Challenge"
        )
        if not reacts_before:
            self.offer_reactions(table, state, trigger, options.CHALLENGE_REACTION)
            self.log_attribute(table, trigger, name)
        total = difficulty + trigger.rolled - self.calculate_required_roll(trigger)
        if total >= difficulty:
            table.tell(
                book.CHALLENGE, "{} passes, with {} against {}.", character, total, difficulty
            )
        else:
            text = "{} fails, with {} against {}"
            table.change(
                character, HEALTH, -skill.damage, book.CHALLENGE, text, character, total, difficulty
            )
            self.settle(table, state, character)

    def log_attribute(self, table: Table, trigger: Trigger, name: str) -> None:
        character, field = trigger.target, trigger.attribute
        rule, text = book.ATTRIBUTES, "{} adds {} {}"
        if any(getattr(card, field) for card in character.cards.burned):
            rule, text = book.FACE_UP, "{} adds {} {}, face-up Burns included"
        text += ", and {} for reacting." if trigger.reaction_bonus else "."
        table.tell(rule, text, character, name, getattr(character, field), trigger.reaction_bonus)

    # Display

    preview = display.preview_option
    why_not = menus.find_refusal

    def phases(self, state: Fight) -> display.Phases:
        return display.list_phases(state, super().phases(state))

    get_character_label = staticmethod(display.format_note)

    def list_piles(self, state: Fight) -> Iterable[Cards]:
        return display.iter_piles(state)
