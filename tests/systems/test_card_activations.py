"""Card Activations: timing, Parting Blows and Burning."""

import pytest

import kit
from tests.support import list_allowed_options, play_inputs

BLANK = "blank"  # a card with no Skill or Burn
CARDS = {
    BLANK: {},
    "costly-block": {"skill": {"timing": "hit", "block": 2, "cost": 1}},
    # The text's illustration, which is not an approved ability and so is in no deck.
    "rogue": {
        "kind": "Class Skill",
        "skill": {"timing": "agility-challenge", "burns": 1, "burns_exhaust": True},
    },
}


def create_game(
    hand=(),
    gm_hand=(),
    *,
    vi=None,
    foe=None,
    dice="typed",
    ask="needed",
    encounter_fields=None,
    **rulings,
):
    """Return a game of Vi and an Ogre, Engaged, each dealing 4 damage, with empty decks."""
    encounter = {
        "system": "card-activations",
        "cards": CARDS,
        "gm_deck": [],
        "gm_hand": list(gm_hand),
        "party": [{"name": "Vi", "engaged": True, "deck": [], "hand": list(hand)} | (vi or {})],
        "foes": [{"name": "Ogre", "engaged": True} | (foe or {})],
    }
    return kit.Game(
        encounter | (encounter_fields or {}), rulings=rulings, dice=dice, ask=ask, seed=1
    )


def list_card_ids(game, name, owner="Vi"):
    (match,) = [pile for pile in game.board.piles if (pile.owner, pile.name) == (owner, name)]
    return sorted(face.id for face in match.cards)


def get_health(game, character_name="Vi"):
    return game.meters(character_name)["Health"]


def get_panel(board, character_name="Vi"):
    return next(panel for panel in board.panels if panel.name == character_name)


def is_engaged(board, character_name="Vi"):
    return board.zones[get_panel(board, character_name).zone] == "Engaged"


def get_refusal_rule_id(game, option, character_name="Vi"):
    """Assert that `option` is refused and changes nothing. Return the id of the cited rule."""
    before = game.board, game.pending
    with pytest.raises(kit.Refused) as error_info:
        game.choose(option, who=character_name)
    assert (game.board, game.pending) == before
    return error_info.value.rule.id


def get_option_detail(game, option_id):
    return next(option.detail for option in game.pending.options if option.id == option_id)


# Timing


@pytest.mark.parametrize("option", ["play:shove", "burn:shove", "discard:shove", "use:bandage"])
def test_cards_are_used_only_in_your_own_activation(option):
    game = create_game(["shove", "bandage"], first="foes")
    assert get_refusal_rule_id(game, option) == "timing"
    play_inputs(game, "end-turn", option)
    assert len(list_card_ids(game, "Hand")) == 1


def test_a_reaction_is_used_outside_your_activation_and_not_at_will():
    game = create_game(["block", "shove"], [BLANK])
    assert get_refusal_rule_id(game, "play:block") == "own-timing"
    play_inputs(game, "end-turn", "attack:Vi")
    assert (
        get_refusal_rule_id(game, "play:shove")
        == get_refusal_rule_id(game, "discard:shove")
        == "timing"
    )
    play_inputs(game, "play:block")
    assert (get_health(game), list_card_ids(game, "Discard")) == (19, ["block"])


def test_level_card_timing_overrides_the_default():
    game = create_game(["head-start"], vi={"deck": [BLANK] * 9}, dice="rolled")
    assert game.board.active is None
    play_inputs(game, "play:head-start")
    assert (list_card_ids(game, "Hand"), list_card_ids(game, "Exhaust")) == (
        [BLANK] * 6,
        ["head-start"],
    )
    passed = play_inputs(create_game(["head-start"]), "decline")
    assert get_refusal_rule_id(passed, "play:head-start") == "own-timing"


def test_own_timing_can_be_restricted_to_reaction_cards():
    game = create_game(["head-start", "block"], [BLANK], own_timing="reactions-only")
    assert game.board.active == "Vi"
    assert "play:block" in list_allowed_options(play_inputs(game, "end-turn", "attack:Vi"))


def test_reacting_after_a_hit_restores_health_unless_down():
    for window, initial_health, expected_health in [
        ("before", 3, 2),
        ("after", 3, 0),
        ("after", 20, 19),
    ]:
        vi = {"meters": {"Health": initial_health}}
        game = create_game(["block"], [BLANK], vi=vi, first="foes", reaction_window=window)
        play_inputs(game, "attack:Vi")
        if game.pending:
            assert get_health(game) == (
                initial_health if window == "before" else initial_health - 4
            )
            play_inputs(game, "play:block")
        assert get_health(game) == expected_health


def test_reacting_after_a_challenges_roll():
    game = create_game(["steady"], ["trip"], first="foes", reaction_window="after")
    play_inputs(game, "play:trip", 4)
    assert (get_option_detail(game, "decline"), get_option_detail(game, "play:steady")) == (
        "You fail",
        "You pass",
    )
    assert get_health(play_inputs(game, "play:steady")) == 20


@pytest.mark.parametrize(
    ("ruling", "expected_options"),
    [
        ("if-permitted", {"play:riposte"}),
        ("always", {"play:riposte", "play:costly-block"}),
        ("never", set()),
    ],
)
def test_paying_outside_your_activation(ruling, expected_options):
    game = create_game(
        ["riposte", "costly-block", "block"], [BLANK], first="foes", pay_off_turn=ruling
    )
    play_inputs(game, "attack:Vi")
    assert set(list_allowed_options(game)) == expected_options | {"play:block", "decline"}


def test_a_reaction_in_your_own_activation_can_be_paid_for():
    game = create_game(["costly-block", BLANK, BLANK])
    play_inputs(game, "disengage", "pay:blank", "play:costly-block")
    assert (get_health(game), list_card_ids(game, "Hand")) == (18, [])


@pytest.mark.parametrize(("ruling", "can_burn"), [("relaxed", True), ("spotlight", False)])
def test_freeform_play(ruling, can_burn):
    hand, encounter_fields = ["light-feet", "steady"], {"freeform": True}
    game = create_game(hand, ["trip"], encounter_fields=encounter_fields, freeform_timing=ruling)
    assert (game.pending.who, list_allowed_options(game)) == ("The GM", ["next:Vi", "next:Ogre"])
    play_inputs(game, "next:Ogre", "play:trip")
    assert ("burn:light-feet" in list_allowed_options(game)) == can_burn
    if can_burn:
        play_inputs(game, "burn:light-feet", "decline", 3)
        assert get_health(game) == 20


@pytest.mark.parametrize(
    ("rulings", "order"),
    [
        ({}, ["Vi 1", "Ogre 1", "Vi 2", "Ogre 2"]),
        ({"first": "foes"}, ["Ogre 1", "Vi 1", "Ogre 2", "Vi 2"]),
        ({"order": "whole-side"}, ["Vi 1", "Vi 2", "Ogre 1", "Ogre 2"]),
    ],
)
def test_order_of_activations(rulings, order):
    game = create_game(vi={"count": 2}, foe={"count": 2}, **rulings)
    assert list(game.board.phases[1].names) == order
    for first_of_side, name in zip([name.endswith("1") for name in order], order, strict=True):
        play_inputs(game, *[f"next:{name}"] * first_of_side)
        assert game.pending.who == name
        play_inputs(game, "end-turn")
    assert game.round == 2


# Parting Blows


def test_disengaging_triggers_parting_blows_before_the_move():
    game = play_inputs(create_game([BLANK]), "disengage")
    hit = next(event.board for event in game.log if "takes a Hit" in event.text)
    assert is_engaged(hit)
    assert (get_health(game), is_engaged(game.board), list_card_ids(game, "Discard")) == (
        16,
        False,
        [BLANK],
    )


def test_cut_down_while_leaving():
    game = play_inputs(create_game([BLANK] * 5, vi={"health": 4}), "disengage")
    assert (get_panel(game.board).out, is_engaged(game.board)) == ("down", True)
    assert len(list_card_ids(game, "Hand")) == 4


@pytest.mark.parametrize(("initial_health", "out"), [(4, "down"), (5, "")])
def test_forced_move_triggers_parting_blows_completes_and_costs_nothing(initial_health, out):
    game = play_inputs(
        create_game([BLANK] * 5, ["shove"], vi={"health": initial_health}, first="foes"),
        "play:shove",
    )
    assert is_engaged(next(event.board for event in game.log if "takes a Hit" in event.text))
    assert (get_health(game), get_panel(game.board).out, is_engaged(game.board)) == (
        initial_health - 4,
        out,
        False,
    )
    assert len(list_card_ids(game, "Hand")) == 5


def test_safely_disengage_prevents_parting_blows():
    game = play_inputs(create_game(["safely-disengage"]), "play:safely-disengage")
    assert (get_health(game), is_engaged(game.board)) == (20, False)


def test_forced_movement_requires_a_forced_move_card():
    game = create_game(["safely-disengage", "roll-with-it"], ["shove"], first="foes")
    assert get_refusal_rule_id(play_inputs(game, "play:shove"), "play:safely-disengage") == "safely"
    play_inputs(game, "play:roll-with-it")
    assert (get_health(game), is_engaged(game.board)) == (20, False)


def test_safely_disengage_can_be_ruled_to_cover_forced_movement():
    game = create_game(["safely-disengage"], ["shove"], first="foes", safe_when_forced="always")
    play_inputs(game, "play:shove", "play:safely-disengage")
    assert (get_health(game), is_engaged(game.board)) == (20, False)


def test_defensive_reactions_and_armor_apply_to_parting_blows():
    game = create_game(["block", BLANK], vi={"armor": 1}, parting_damage=6)
    assert get_option_detail(game, "disengage") == "Parting Blows: 5 damage"
    assert get_health(play_inputs(game, "disengage", "pay:blank", "play:block")) == 20 - (6 - 3 - 1)


def test_counterattacks_and_thorns_apply_to_attacks_but_not_parting_blows():
    hand, vi = ["riposte", "block", BLANK, BLANK], {"effects": {"Thorns": 2}}
    game = play_inputs(create_game(hand, ["shove", BLANK], vi=vi, first="foes"), "play:shove")
    assert get_refusal_rule_id(game, "play:riposte") == "no-attacker"
    assert get_health(play_inputs(game, "decline"), "Ogre") == 20
    game = play_inputs(create_game(hand, [BLANK], vi=vi, first="foes"), "attack:Vi", "play:riposte")
    assert get_health(play_inputs(game, "pay:block"), "Ogre") == 20 - 5 - 2


@pytest.mark.parametrize(("ruling", "expected_health"), [("one", 16), ("each-enemy", 8)])
def test_parting_blows_among_three_enemies(ruling, expected_health):
    game = create_game([BLANK], foe={"count": 3}, parting_blows=ruling)
    assert get_health(play_inputs(game, "disengage")) == expected_health


def test_leaving_an_empty_melee_is_safe():
    assert get_health(play_inputs(create_game([BLANK], foe={"engaged": False}), "disengage")) == 20


# Burning


def test_burns_add_up_and_lie_face_up():
    game = play_inputs(create_game(["muscle", "fury", BLANK]), "burn:muscle", "burn:fury")
    assert game.meters("Vi") == {"Health": 20, "Might": 2 + 2 + 3, "Agility": 2 - 1}
    (burned,) = [pile for pile in game.board.piles if (pile.owner, pile.name) == ("Vi", "Burned")]
    assert (len(burned.cards), burned.seen_by, burned.spread) == (2, "all", True)
    assert get_health(play_inputs(game, "attack:Ogre"), "Ogre") == 20 - (2 + 7)


@pytest.mark.parametrize(("ruling", "is_allowed"), [("any-time", True), ("first", False)])
def test_burning_between_actions(ruling, is_allowed):
    game = create_game(["muscle", "fury", BLANK, BLANK], burn_when=ruling)
    play_inputs(game, "discard:blank", "burn:fury", "attack:Ogre", "pay:blank")
    assert ("burn:muscle" in list_allowed_options(game)) == is_allowed


@pytest.mark.parametrize("threat", ["attack:Vi", "play:trip"])
def test_reactive_burn_is_refused_without_a_grant(threat):
    game = play_inputs(create_game(["light-feet"], ["trip"], first="foes", ask="always"), threat)
    assert (game.pending.who, list_allowed_options(game)) == ("Vi", ["decline"])
    assert get_refusal_rule_id(game, "burn:light-feet") == "no-reactive-burn"


def test_earlier_burns_apply_to_a_challenge_and_new_burns_are_refused():
    game = create_game(["quick-jab"] * 3 + ["steady", BLANK], ["trip"])
    play_inputs(game, "burn:quick-jab", "burn:quick-jab", "end-turn", "play:trip")
    # Reaching 7 takes a 3 with Agility 4, and a 2 with Steady as well.
    assert (get_option_detail(game, "decline"), get_option_detail(game, "play:steady")) == (
        "67% to pass",
        "83% to pass",
    )
    play_inputs(game, "play:steady")
    assert get_refusal_rule_id(game, "burn:quick-jab") == "no-burn-within"
    assert (list_card_ids(game, "Hand"), list_card_ids(game, "Burned")) == (
        [BLANK, "quick-jab"],
        ["quick-jab"] * 2,
    )
    assert (game.meters("Vi")["Agility"], list_card_ids(game, "Discard")) == (4, ["steady"])
    assert get_health(play_inputs(game, 2)) == 20
    game.undo()
    assert get_health(play_inputs(game, 1)) == 15


def test_burns_reset_to_discard_unless_exhaust_is_set():
    game = create_game(["muscle", "fury"], empty_deck="stays-empty")
    play_inputs(game, "burn:muscle", "burn:fury", "end-turn")
    assert game.meters("Vi")["Might"] == 7
    play_inputs(game, "end-turn")
    assert game.meters("Vi") == {"Health": 20, "Might": 2, "Agility": 2}
    assert (list_card_ids(game, "Discard"), list_card_ids(game, "Exhaust")) == (
        ["muscle"],
        ["fury"],
    )


@pytest.mark.parametrize(("ruling", "might"), [("round-end", 2), ("next-activation", 4)])
def test_when_burns_reset(ruling, might):
    game = create_game(["muscle"], first="foes", burns_reset=ruling, dice="rolled")
    play_inputs(game, "end-turn", "burn:muscle", "end-turn")
    assert (game.round, game.meters("Vi")["Might"]) == (2, might)
    assert play_inputs(game, "end-turn").meters("Vi")["Might"] == 2


def create_dig_in_game(**rulings):
    hand = ["dig-in", "muscle", "muscle", "muscle"]
    game = create_game(hand, ["crush"], first="foes", empty_deck="stays-empty", **rulings)
    return play_inputs(game, "play:crush", "play:dig-in", "burn:muscle")


def test_a_class_skill_grants_reactive_burns_on_its_own_terms_and_they_do_not_exhaust():
    game = create_dig_in_game()
    assert get_option_detail(game, "burn:muscle") == "83% to pass"  # Might 6 against 8
    play_inputs(game, "burn:muscle")
    assert get_refusal_rule_id(game, "burn:muscle") == "no-burn-within"
    play_inputs(game, 2, "end-turn", "end-turn")
    assert (get_health(game), list_card_ids(game, "Exhaust")) == (20, [])
    wrong_challenge = play_inputs(
        create_game(["dig-in", "light-feet"], ["trip"], first="foes"), "play:trip"
    )
    assert wrong_challenge.pending.kind == "dice"


def test_granted_burns_can_be_ruled_to_exhaust():
    game = create_dig_in_game(granted_burns_exhaust="always")
    play_inputs(game, "decline", 6, "end-turn", "burn:muscle", "end-turn")
    assert (list_card_ids(game, "Exhaust"), list_card_ids(game, "Discard")) == (
        ["muscle"],
        ["dig-in", "muscle"],
    )


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 3, 0, 1), (0, 2, 1, 3)])
def test_each_granted_burn_follows_its_own_grant(order):
    cards = CARDS | {"nimble": {"skill": {"timing": "agility-challenge", "burns": 1}}}
    hand = ["rogue", "light-feet", "nimble", "quick-jab"]
    game = create_game(
        hand, ["trip"], first="foes", empty_deck="stays-empty", encounter_fields={"cards": cards}
    )
    moves = ["play:rogue", "burn:light-feet", "play:nimble", "burn:quick-jab"]
    play_inputs(game, "play:trip", *(moves[index] for index in order), 6, "end-turn", "end-turn")
    assert list_card_ids(game, "Exhaust") == ["light-feet"]
    assert list_card_ids(game, "Discard") == ["nimble", "quick-jab", "rogue"]


def test_granted_burns_can_be_limited():
    assert (
        get_refusal_rule_id(create_dig_in_game(granted_burns_limit="one-a-round"), "burn:muscle")
        == "granted-burn"
    )


def test_rogue_card_can_be_defined_but_is_not_bundled():
    game = create_game(["rogue", "light-feet"], ["trip"], first="foes", empty_deck="stays-empty")
    play_inputs(game, "play:trip", "play:rogue", "burn:light-feet", 3, "end-turn", "end-turn")
    assert (get_health(game), list_card_ids(game, "Exhaust")) == (20, ["light-feet"])
    skills = [card.skill for card in kit.Game("card-activations/skirmish").state.gm_piles.deck]
    encounter = kit.encounter("card-activations/skirmish")
    skills += [card.skill for card in encounter.build_pile(encounter.party[0].deck, "Vi")]
    assert {skill.timing for skill in skills if skill and skill.burns} == {"might-challenge"}
