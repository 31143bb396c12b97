"""Card Activations: Discards, Hands, house combat, hidden cards, overrides and encounters."""

import pytest

import kit
from tests.support import list_allowed_options, play_inputs
from tests.systems.test_card_activations import (
    BLANK,
    create_game,
    get_health,
    get_option_detail,
    get_panel,
    get_refusal_rule_id,
    is_engaged,
    list_card_ids,
)

# Discarding and action limits


def test_free_discards_are_unlimited_do_nothing_and_draw_nothing():
    hand, vi = ["bandage", "muscle", "trip", BLANK, BLANK], {"meters": {"Health": 9}}
    game = create_game(hand, vi=vi | {"deck": ["block"]})
    play_inputs(game, "discard:bandage", "discard:muscle", "discard:trip")
    assert game.meters("Vi") == {"Health": 9, "Might": 2, "Agility": 2}
    assert (list_card_ids(game, "Hand"), get_health(game, "Ogre")) == ([BLANK] * 2, 20)


def test_a_skill_can_be_used_by_discarding():
    game = play_inputs(create_game(["bandage"] * 2, vi={"meters": {"Health": 9}}), "use:bandage")
    assert (get_health(game), list_card_ids(game, "Discard")) == (12, ["bandage"])
    assert get_refusal_rule_id(game, "use:bandage") == "restrictions"


def test_discards_pay_for_equipment_and_skills():
    game = create_game(["heavy-blow", "heavy-blow", "muscle", BLANK], vi={"cost": 2})
    play_inputs(game, "attack:Ogre", "pay:muscle", "pay:heavy-blow")
    assert get_health(game, "Ogre") == 20 - 4
    play_inputs(game, "play:heavy-blow")
    assert (get_health(game, "Ogre"), list_card_ids(game, "Hand")) == (16 - 8, [])
    assert get_refusal_rule_id(create_game(["heavy-blow"]), "play:heavy-blow") == "no-limit"


@pytest.mark.parametrize(("attacker", "foe"), [("Vi", "Ogre"), ("Ogre", "Vi")])
def test_only_cards_limit_the_number_of_actions(attacker, foe):
    high_health, first = {"health": 50}, "party" if attacker == "Vi" else "foes"
    game = create_game([BLANK] * 7, [BLANK] * 7, vi=high_health, foe=high_health, first=first)
    play_inputs(game, *[f"attack:{foe}"] * 7)
    assert (get_health(game, foe), get_refusal_rule_id(game, "attack", attacker)) == (
        50 - 7 * 4,
        "no-limit",
    )


def test_equipment_can_restrict_actions():
    game = play_inputs(create_game([BLANK] * 3, vi={"uses": 1}), "attack:Ogre")
    assert get_refusal_rule_id(game, "attack") == "restrictions"
    assert get_refusal_rule_id(create_game([BLANK], vi={"ranged": True}), "attack") == "attack"


@pytest.mark.parametrize(("ruling", "is_allowed"), [("as-printed", True), ("once", False)])
def test_repeats_ruling_controls_repeated_actions(ruling, is_allowed):
    game = create_game(["quick-jab"] * 8, repeats=ruling)
    play_inputs(game, "attack:Ogre", "play:quick-jab", "disengage", "engage")
    repeated_options = {"attack:Ogre", "play:quick-jab", "disengage"}
    assert repeated_options & set(list_allowed_options(game)) == (
        repeated_options if is_allowed else set()
    )


# Hands


def test_discard_now_draw_later():
    hand = ["shove", "muscle", "fury", "trip", "crush"]
    encounter_fields = {"gm_deck": [BLANK] * 9}
    game = create_game(
        hand,
        [BLANK] * 5,
        vi={"deck": [BLANK] * 9},
        encounter_fields=encounter_fields,
        dice="rolled",
    )
    play_inputs(game, "discard:shove", "discard:muscle", "attack:Ogre", "pay:fury", "end-turn")
    assert (list_card_ids(game, "Hand"), get_health(game, "Ogre")) == (["crush", "trip"], 16)
    assert get_refusal_rule_id(game, "discard:trip") == "timing"
    play_inputs(game, "discard:blank", "end-turn")
    assert list_card_ids(game, "Hand") == [BLANK] * 3 + ["crush", "trip"]
    board_after_refill = [event.board for event in game.log if event.board.active is None][-1]
    assert [len(pile.cards) for pile in board_after_refill.piles if pile.name == "Hand"] == [5, 5]


@pytest.mark.parametrize(
    ("rulings", "sizes"),
    [({}, (5, 5)), ({"hand_size": 3}, (3, 3)), ({"gm_refill": "scales"}, (5, 7))],
)
def test_hand_sizes(rulings, sizes):
    deck, encounter_fields = {"deck": [BLANK] * 9}, {"gm_deck": [BLANK] * 9}
    game = create_game(
        vi=deck, foe={"count": 3}, encounter_fields=encounter_fields, dice="rolled", **rulings
    )
    assert (len(list_card_ids(game, "Hand")), len(list_card_ids(game, "Hand", "The GM"))) == sizes


def test_refill_keeps_cards_above_the_hand_size():
    assert list_card_ids(create_game([BLANK] * 7, vi={"deck": ["block"]}), "Hand") == [BLANK] * 7


@pytest.mark.parametrize(("ruling", "size"), [("reshuffle", 5), ("stays-empty", 2)])
def test_refilling_with_two_cards_left(ruling, size):
    game = create_game([BLANK] * 5, vi={"deck": ["block"] * 2}, dice="rolled", empty_deck=ruling)
    play_inputs(game, *["discard:blank"] * 5, "end-turn", "end-turn")
    assert len(list_card_ids(game, "Hand")) == size
    assert len(list_card_ids(game, "Deck") + list_card_ids(game, "Discard")) == 7 - size


def test_exhausted_cards_are_never_reshuffled():
    game = play_inputs(create_game(["thorns"] * 5), *["play:thorns"] * 5, "end-turn", "end-turn")
    assert (game.round, list_card_ids(game, "Hand"), list_card_ids(game, "Exhaust")) == (
        2,
        [],
        ["thorns"] * 5,
    )


# House combat


def test_engaging_joins_the_melee_or_starts_one():
    not_engaged = {"engaged": False}
    game = create_game([BLANK] * 2, vi=not_engaged, foe=not_engaged | {"count": 2})
    assert get_refusal_rule_id(game, "attack") == "engaged"
    play_inputs(game, "engage", "target:Ogre 2")
    assert [is_engaged(game.board, character_name) for character_name in game.characters] == [
        True,
        False,
        True,
    ]
    assert get_refusal_rule_id(game, "attack:Ogre 1") == "attack"
    assert is_engaged(play_inputs(create_game([BLANK], vi=not_engaged), "engage").board)


def test_ranged_hit_adds_agility_and_does_not_trigger_thorns():
    vi, foe = {"engaged": False, "ranged": True, "agility": 5}, {"effects": {"thorns": 3}}
    game = play_inputs(create_game([BLANK], vi=vi, foe=foe), "attack:Ogre")
    assert (get_health(game, "Ogre"), get_health(game)) == (20 - 7, 20)


def test_armor_never_heals_and_a_fight_without_harm_is_a_stalemate():
    armor = {"armor": 9, "meters": {"Health": 5}}
    game = create_game(
        [BLANK], [BLANK], vi=armor, foe=armor, encounter_fields={"round_cap": 3}, dice="rolled"
    )
    while game.pending:
        game.finish_round()
    assert (game.winner, get_health(game), get_health(game, "Ogre")) == ("stalemate", 5, 5)


def test_a_skill_shows_the_odds_of_its_challenge():
    # d6 + 2 falls short of 8 on five faces.
    assert get_option_detail(create_game(["crush"]), "play:crush") == "83% to deal 7 damage to Ogre"


def test_the_gms_burns_count_for_every_foe():
    game = create_game(gm_hand=["muscle"], foe={"count": 2}, first="foes")
    play_inputs(game, "next:Ogre 1", "burn:muscle")
    assert [game.meters(character_name)["Might"] for character_name in game.characters] == [2, 4, 4]


def test_downing_a_character_who_has_acted_skips_no_turn():
    game = create_game([BLANK], foe={"count": 2, "health": 4}, first="foes")
    play_inputs(game, "next:Ogre 1", "end-turn", "attack:Ogre 1", "end-turn")
    assert (game.round, game.pending.who) == (1, "Ogre 2")


def test_round_ends_once_when_the_last_character_is_downed():
    game = create_game(gm_hand=[BLANK], foe={"count": 2, "health": 4}, dice="rolled")
    play_inputs(game, "end-turn", "next:Ogre 1", "end-turn", "disengage")
    assert (game.round, game.pending.who) == (2, "Vi")


def test_burns_and_thorns_end_with_the_fight():
    game = create_game(["muscle", "thorns", BLANK], foe={"health": 1})
    play_inputs(game, "burn:muscle", "play:thorns", "attack:Ogre")
    assert (game.winner, game.meters("Vi")["Might"], get_panel(game.board).badges) == (
        "party",
        2,
        (),
    )


# Hidden cards


@pytest.mark.parametrize("window", ["before", "after"])
@pytest.mark.parametrize("threat", ["attack:Ogre", "play:trip", "play:shove"])
def test_public_log_is_independent_of_the_gm_hand(threat, window):
    def collect_public_log(gm_hand):
        game = create_game(["trip", "shove", BLANK], gm_hand, dice="rolled", reaction_window=window)
        play_inputs(game, *["decline"] * (game.pending.who == "Ogre"), threat)
        play_inputs(game, *["pay:blank"] * ("pay:blank" in list_allowed_options(game)))
        while game.pending.who == "Ogre":
            play_inputs(game, "decline")
        return [(event.text, event.rule, event.board.panels) for event in game.log]

    expected_log = collect_public_log([BLANK] * 5)
    assert (
        collect_public_log(["block", "steady", "roll-with-it", "head-start", "riposte"])
        == expected_log
    )
    assert (
        collect_public_log(["costly-block", "muscle", "dig-in", "trip", "safely-disengage"])
        == expected_log
    )


def test_refill_logs_one_private_event_and_hands_are_private():
    game = create_game(
        gm_hand=[BLANK] * 3, encounter_fields={"gm_deck": ["fury"] * 2}, dice="rolled"
    )
    (draw,) = [event for event in game.log if event.secret]
    assert draw.text == "The GM draws 2, and holds 5."
    assert draw.secret == ("foes", "The GM draws Fury, Fury, and holds 5.")
    seen = {(pile.owner, pile.name): pile.seen_by for pile in game.board.piles}
    assert (seen["Vi", "Hand"], seen["The GM", "Hand"]) == ("party", "foes")
    assert seen["Vi", "Deck"] == seen["The GM", "Deck"] == "nobody"


# The GM's overrides


def test_attributes_follow_cards_that_the_gm_moves():
    game = create_game(["muscle"])
    game.move_card("Vi", "Muscle", "Hand", "Burned")
    assert game.meters("Vi")["Might"] == 4
    game.move_card("Vi", "Muscle", "Burned", "Exhaust")
    assert game.meters("Vi")["Might"] == 2


@pytest.mark.parametrize(("value", "after_reset"), [(9, 7), (0, 0)])
def test_overridden_attribute_keeps_its_offset_and_accepts_later_burns(value, after_reset):
    game = play_inputs(create_game(["muscle"], dice="rolled"), "burn:muscle")
    game.override("Vi", "Might", value)
    assert game.meters("Vi")["Might"] == value
    assert play_inputs(game, "end-turn", "end-turn").meters("Vi")["Might"] == after_reset
    assert play_inputs(game, "burn:muscle").meters("Vi")["Might"] == after_reset + 2


def test_attribute_is_clamped_at_zero_and_restored_on_reset():
    game = play_inputs(create_game(["fury"], vi={"agility": 0}), "burn:fury")
    assert game.meters("Vi")["Agility"] == 0
    assert play_inputs(game, "end-turn", "end-turn").meters("Vi")["Agility"] == 0


def test_attack_is_cancelled_when_an_override_removes_its_payment():
    game = play_inputs(create_game(["muscle", BLANK], vi={"cost": 2}), "attack:Ogre")
    game.move_card("Vi", "muscle", "Hand", "Deck")
    assert (get_health(game, "Ogre"), game.pending.who) == (20, "Vi")


def test_added_characters_have_their_own_deck_or_share_the_gm_hand():
    game = create_game(gm_hand=["muscle"], first="foes", dice="rolled")
    game.add({"name": "Wolf"})
    game.add({"name": "Bram", "deck": ["block"] * 6}, "party")
    assert play_inputs(game, "burn:muscle").meters("Wolf")["Might"] == 4
    assert list_card_ids(play_inputs(game, "end-turn", "end-turn"), "Hand", "Bram") == ["block"] * 5


# Encounters


def test_card_names_are_normalized_and_the_encounter_round_trips():
    cards = {"War Cry": {"name": "Yell {loud}", "Kind": "class skill", "burn": {"might": 1}}}
    game = create_game(["war_cry", "Yell {loud}", "Heavy Blow"], encounter_fields={"cards": cards})
    assert list_card_ids(game, "Hand") == ["heavy-blow", "war-cry", "war-cry"]
    assert play_inputs(game, "burn:war-cry").log[-1].text == "Vi Burns Yell {loud}: +1 Might."
    assert kit.encounter(game.encounter.model_dump(mode="json")) == game.encounter


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hand": ["shov"]}, "Vi: There is no card “shov”. Did you mean “shove”"),
        ({"gm_hand": ["zzz"]}, "gm_hand: There is no card"),
        ({"foe": {"hand": ["shove"]}}, "a foe cannot set deck or hand"),
        ({"vi": {"name": "the gm"}}, "is reserved"),
        ({"hand": [BLANK] * 201}, "at most 200"),
        ({"encounter_fields": {"cards": {"a:b": {}}}}, "must not contain a colon"),
        ({"encounter_fields": {"cards": {"A b": {}, "a-b": {}}}}, "given twice"),
        ({"encounter_fields": {"cards": {"x": {"skill": {"block": 1}}}}}, "requires timing hit"),
        (
            {"encounter_fields": {"cards": {"x": {"skill": {"draw": 1}}}}},
            "requires 'exhaust' or 'limit'",
        ),
        ({"encounter_fields": {"cards": {"x": {"skill": {}}}}}, "has no effect"),
    ],
)
def test_invalid_encounter_raises_bad_file(arguments, message):
    with pytest.raises(kit.BadFile, match=message):
        create_game(**arguments)


def test_declining_a_refill_card_does_not_reveal_it():
    def render_party_log(card, *choices):
        encounter = {
            "system": "card-activations",
            "party": [{"name": name, "deck": ["muscle"] * 5} for name in ("Vi", "Bram")],
            "foes": [{"name": "Ogre"}],
            "gm_hand": [card, *["muscle"] * 4],
        }
        return repr(kit.Log(play_inputs(kit.Game(encounter), *choices), viewer="party"))

    assert render_party_log("head-start", "decline") == render_party_log("fury")
