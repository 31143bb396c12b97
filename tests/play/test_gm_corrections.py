"""Reviving, restoring, renaming and editing characters, and taking an override back."""

import pytest

import kit
from kit.play.serialization import deserialize_game, serialize_game
from tests.support import CODED_SYSTEMS, SYSTEMS, list_allowed_options, play_inputs

FALLS = {
    "conflict-time": ("Wounds", 5, 4),
    "action-points": ("Health", 0, 5),
    "clash": ("Hit points", 0, 5),
    "turn-effects": ("Health", 0, 5),
    "card-activations": ("Health", 0, 5),
    "alternating": ("Health", 0, 5),
    "generic": ("Health", 0, 5),
}  # the meter, the value at which a foe is down, and one at which they stand


def create_game(system, party=("Ana",), foes=("Orc",), dice="typed", **keys):
    sides = {
        side: [{"name": sheet} if isinstance(sheet, str) else sheet for sheet in sheets]
        for side, sheets in {"party": party, "foes": foes}.items()
    }
    return kit.Game({"system": system} | sides | keys, dice=dice, seed=1)


def pass_question(game):
    options = list_allowed_options(game)
    preferred = ["roll", "skip", "end-turn", "decline", "slow", "improvise"]
    game.choose(next((option for option in preferred if option in options), options[0]))


def pass_until(game, condition):
    while not condition():
        pass_question(game)
    return game


def list_turns(game, round_number):
    boards = [event.board for event in game.log if event.board.round == round_number]
    return list(dict.fromkeys(board.active for board in boards if board.active))


def get_panel(game, who):
    return game.board.panels[game.characters.index(who)]


def test_reviving_the_last_foe_keeps_guard_and_willpower():
    game = create_game("conflict-time", [{"name": "Ana", "meters": {"Guard": 2, "Willpower": 1}}])
    play_inputs(game, "slow", "slow", "cover")
    pending, ana = game.pending, get_panel(game, "Ana")
    game.override("Orc", "Wounds", 5)
    assert (game.winner, game.meters("Ana")["Guard"]) == ("party", 0)
    game.override("Orc", "Wounds", 4)
    assert (game.winner, game.pending, get_panel(game, "Ana")) == (None, pending, ana)
    assert game.meters("Orc")["Wounds"] == 4


@pytest.mark.parametrize("reopen", ["revive", "add"])
def test_a_fight_won_by_the_rules_reopens_in_the_same_turn_with_its_burns(reopen):
    ana = {"name": "Ana", "engaged": True, "deck": [], "hand": ["muscle"] * 3}
    orc = {"name": "Orc", "engaged": True, "health": 3}
    game = create_game("card-activations", [ana], [orc], gm_deck=[])
    play_inputs(game, "burn:muscle", "attack:Orc")
    assert (game.winner, game.meters("Ana")["Might"]) == ("party", 2)
    game.override("Ana", "Health", 7)
    game.override("Orc", "Health", 2) if reopen == "revive" else game.add({"name": "Imp"})
    assert (game.board.active, game.pending.who) == ("Ana", "Ana")
    assert game.meters("Ana") == {"Health": 7, "Might": 4, "Agility": 2}
    assert deserialize_game(serialize_game(game)).read_only is None


def test_a_fight_that_ended_in_a_rounds_opening_finishes_that_opening():
    orc = {"name": "Orc", "meters": {"Health": 1}, "effects": {"bleeding": 1}}
    game = create_game("action-points", foes=[orc])
    assert game.winner == "party"
    game.override("Orc", "Health", 5)
    assert game.pending.prompt == "Roll d6 for Ana, for the Defense test."
    assert game.meters("Orc")["Health"] == 5


@pytest.mark.parametrize("answer_count", [0, 1])
@pytest.mark.parametrize("system", SYSTEMS)
def test_a_character_revived_before_their_turn_acts_in_that_round(system, answer_count):
    game, (meter, down, up) = create_game(system, foes=["Orc", "Bo"]), FALLS[system]
    pass_until(game, lambda: game.board.active)
    game.override("Bo", meter, down)
    for _ in range(answer_count):
        pass_question(game)
    game.override("Bo", meter, up)
    pass_until(game, lambda: game.round == 2)
    assert sorted(list_turns(game, 1)) == ["Ana", "Bo", "Orc"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_character_who_missed_the_opening_makes_it_up(system):
    rulings = {"initiative": "rolled"} if system == "turn-effects" else {}
    game = create_game(system, ["Ana", "Bo"], rulings=rulings)
    game.remove("Bo")
    pass_until(game, lambda: game.board.active and game.steps[-1].input.key.who != "Bo")
    pass_question(game)
    game.restore_character("Bo")
    pass_until(game, lambda: game.round == 2)
    assert sorted(list_turns(game, 1)) == ["Ana", "Bo", "Orc"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_two_removals_can_be_taken_back_in_either_order(system):
    game = create_game(system, ["Ana", "Bo"], ["Orc", "Imp"])
    pass_until(game, lambda: game.board.active)
    board, pending = game.board, game.pending
    names = [board.active, "Imp"]
    for name in names:
        game.remove(name)
    for name in names:
        game.restore_character(name)
    assert (game.board, game.pending) == (board, pending)


def test_a_reversed_override_also_takes_back_the_bots_moves_that_it_set_off():
    game = kit.Game("alternating/skirmish", seed=1, bots={"foes": "tactical"})
    board, health = game.board, game.meters("Ash")["Health"]
    game.override("Ash", "Health", 0)
    assert game.pending.who == "Rowan"
    game.override("Ash", "Health", health)
    assert game.board == board
    assert game.log[-1].text == "That takes back the last override, and what came of it."


def test_a_revival_after_a_persons_move_rewinds_nothing():
    game = kit.Game("alternating/skirmish", seed=1, bots={"foes": "tactical"})
    health = game.meters("Ash")["Health"]
    game.override("Ash", "Health", 0)
    game.finish_round()
    game.override("Ash", "Health", health)
    assert game.round == 2


def test_the_coach_and_the_review_work_after_a_rewind():
    game = play_inputs(create_game("conflict-time", dice="rolled"), "slow", "slow", "heal")
    game.override("Orc", "Wounds", 5)
    game.override("Orc", "Wounds", 4)
    game.rename_character("Ana", "Anya")
    assert "attack:Orc" in kit.coach(game, rollouts=4).chances
    assert kit.review(game, rollouts=4).turning_points == []


def test_a_foe_who_fled_can_be_brought_back():
    orc = {"name": "Orc", "zone": "West", "effects": {"fleeing": 1}}
    game = create_game("clash", foes=[orc, "Imp"])
    pass_until(game, lambda: "escape" in list_allowed_options(game)).choose("escape")
    pass_until(game, lambda: game.round == 2).restore_character("orc")
    assert (get_panel(game, "Orc").out, get_panel(game, "Orc").badges) == ("", ())
    pass_until(game, lambda: game.round == 4)
    assert "Orc" in list_turns(game, 3)


def test_a_restored_character_keeps_their_effects_and_durations():
    game = create_game("turn-effects", ["Ana", "Bo"])
    game.set_effect("Bo", "Burning")
    badges = get_panel(pass_until(game, lambda: game.round == 2), "Bo").badges
    game.remove("Bo")
    pass_question(game)
    game.restore_character("Bo")
    assert get_panel(game, "Bo").badges == badges
    assert badges[0].timing.endswith("1 more")


@pytest.mark.parametrize("leader", ["added", "renamed"])
def test_a_newcomer_can_follow_any_ally(leader):
    game = create_game("clash")
    game.add({"name": "Bo"}, "party") if leader == "added" else game.rename_character("Ana", "Bo")
    game.add({"name": "Cat", "follows": "Bo"}, "party")
    game.rename_character("Bo", "Boris")
    turns = list_turns(pass_until(game, lambda: game.round == 3), 2)
    assert turns[turns.index("Boris") + 1] == "Cat"
    game.end("party")
    assert game.next_fight("clash/skirmish").party[-1].follows == "Boris"


@pytest.mark.parametrize("system", SYSTEMS[:4])
def test_a_budget_can_go_above_its_cap_and_be_spent(system):
    game = create_game(system, foes=[{"name": "Orc"}], dice="rolled")
    pass_until(game, lambda: game.board.active == "Ana")
    budget = next(gauge for gauge in get_panel(game, "Ana").gauges if gauge.budget)
    game.override("Ana", budget.name, budget.maximum + 3)
    pass_until(play_inputs(game, "improvise"), lambda: game.pending.kind == "choice")
    assert game.meters("Ana")[budget.name] == budget.maximum + 2
    assert f'aria-valuenow="{budget.maximum + 2}"' in "".join(kit.Board(game).view["lines"])


def test_a_budget_raised_before_the_turn_is_there_when_it_starts():
    game = create_game("conflict-time")
    game.override("Ana", "Action", 2)
    assert play_inputs(game, "fast", "slow").meters("Ana")["Action"] == 2


@pytest.mark.parametrize(
    ("system", "field", "value", "meter", "maximum"),
    [
        ("conflict-time", "max_stress", 12, "Stress", 12),
        ("action-points", "AP", 4, "AP", 4),
        ("action-points", "health", "20", "Health", 20),
        ("clash", "vigor", 4, "Hit points", 3 * (5 + 1 + 4)),
        ("turn-effects", "Maximum Barrier", 9, "Barrier", 9),
        ("card-activations", "health", 30, "Health", 30),
    ],
)
def test_set_stat_raises_a_maximum_and_keeps_the_value(system, field, value, meter, maximum):
    game = create_game(system)
    before = game.meters("Ana")
    game.set_stat("Ana", field, value)
    assert game.meters("Ana") == before
    game.override("Ana", meter, maximum)
    assert {gauge.name: gauge.maximum for gauge in get_panel(game, "Ana").gauges}[meter] == maximum
    game.end("party")
    assert deserialize_game(serialize_game(game)).next_fight(f"{system}/skirmish").party[
        0
    ].model_fields_set > {"name"}


def test_set_stat_changes_the_roll_and_can_revive():
    game = create_game("conflict-time")
    play_inputs(game, "slow", "slow").set_stat("Ana", "power", 6)
    assert play_inputs(game, "attack:Orc").pending.prompt.startswith("Roll 2d8")
    game.override("Orc", "Wounds", 5)
    game.set_stat("Orc", "max_wounds", 6)
    assert (game.winner, game.pending.kind) == (None, "dice")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (lambda game: game.set_stat("Ana", "prowes", 3), "Did you mean “prowess”"),
        (lambda game: game.set_stat("Ana", "level", 0), "Level: .*greater than or equal to 1"),
        (lambda game: game.set_stat("Ana", "level", "+1"), "“Level” is 1. Give its new value"),
        (lambda game: game.set_stat("Ana", "level", "abc"), r"valid integer \(got abc\)"),
        (lambda game: game.set_stat("Ana", "zone", "West"), "only as a fight starts"),
        (lambda game: game.set_stat("Ana", "name", "Bo"), "rename"),
        (lambda game: game.set_stat("Ana", "follows", "Orc"), "no ally to follow called “Orc”"),
        (lambda game: game.rename_character("Ana", "orc"), "is taken"),
        (lambda game: game.rename_character("Ana", "The GM"), "is taken"),
        (lambda game: game.rename_character("Ana", " "), "at least 1 character"),
        (lambda game: game.restore_character("Ana"), "in the fight already"),
    ],
)
def test_an_impossible_change_is_refused(override, message):
    game = create_game("clash")
    before = serialize_game(game)
    with pytest.raises(kit.Refused, match=message):
        override(game)
    assert serialize_game(game) == before


@pytest.mark.parametrize("system", SYSTEMS)
def test_renaming_everyone_keeps_the_log_and_the_dice(system):
    expected, game = (kit.Game(f"{system}/skirmish", seed=3, dice="typed") for _ in range(2))
    for copy in expected, game:
        copy.finish_turn()
    log = game.log
    for name in game.characters:
        game.rename_character(name, f"{name}§")
    for copy in expected, game:
        copy.set_dice("rolled")
        copy.set_bots("random")
    texts = [event.text.replace("§", "") for event in game.log if event.rule.id != "override"]
    assert (game.log[: len(log)], texts) == (log, [event.text for event in expected.log])
    assert deserialize_game(serialize_game(game)).log == game.log


def test_amending_a_rename_keeps_the_later_steps():
    game = create_game("alternating")
    game.rename_character("Orc", "Ogr")
    play_inputs(game, "attack:Ogr", 20, 1).override("Ogr", "Health", 9)
    assert len(game.amend(game.steps[0], "Ogre").reused) == 4
    assert game.meters("Ogre") == {"Health": 9}
    assert len(game.amend(game.steps[0]).reused) == 4
    assert game.meters("Orc") == {"Health": 9}


def test_a_replay_follows_a_name_that_the_encounter_corrects():
    game = play_inputs(
        create_game("alternating", ["Anna"]), "attack:Orc", 20, 1, "attack:Anna", 20, 2
    )
    replay = game.replay(encounter=kit.encounter(game.encounter, party=[{"name": "Ana"}]))
    assert (replay.unused_steps, replay.stop_reason) == ([], "")
    assert replay.variant.meters("Ana") == {"Health": 20 - 2 - 2}


def test_widgets_and_charts_follow_a_rename():
    game = play_inputs(create_game("alternating"), "attack:Orc", 20, 1)
    meters = kit.Meters(game, "Orc")
    game.rename_character("Orc", "Ogre")
    game.override("Ogre", "Health", 9)
    assert repr(meters) == "Ogre (acting): Health 9/20"
    assert "Ogre from 20 to 9" in kit.export.report.render_report(game)


@pytest.mark.parametrize("system", CODED_SYSTEMS)
def test_any_party_can_enter_any_scenario_of_its_system(system):
    game = create_game(system)
    game.end("party")
    for name in [name for name in kit.scenarios() if name.startswith(system)]:
        assert kit.Game(game.next_fight(name)).characters[0] == "Ana"


def test_a_follower_goes_on_without_a_removed_leader():
    game = create_game("clash", ["Ana", {"name": "Dog", "follows": "Ana"}])
    game.remove("Ana")
    game.end("party")
    assert [(sheet.name, sheet.follows) for sheet in game.next_fight("clash/morale").party] == [
        ("Dog", None)
    ]


def test_a_defense_test_does_not_carry_over():
    game = play_inputs(create_game("action-points"), 6, 6)
    game.end("party")
    meters = kit.Game(game.next_fight("action-points/skirmish"), dice="typed").meters("Ana")
    assert (game.meters("Ana")["Defense"], meters["Defense"], meters["Willpower"]) == (10, 0, 0)


@pytest.mark.parametrize("how", ["down", "removed"])
def test_a_party_with_nobody_standing_has_no_next_fight(how):
    game = create_game("alternating")
    game.override("Ana", "Health", 0) if how == "down" else game.remove("Ana")
    with pytest.raises(kit.Refused, match="Nobody in the party is left standing"):
        game.next_fight("alternating/duel")


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_turn_that_an_override_cut_short_goes_on_later_in_the_round(system):
    game = create_game(system, ["Ana", "Bo"], ["Orc", "Imp"], dice="rolled")
    who = pass_until(game, lambda: game.board.active).board.active
    if system == "turn-effects":
        game.set_effect(who, "Bleeding")
    if system not in {"alternating", "generic"}:
        pass_until(play_inputs(game, "improvise"), lambda: "end-turn" in list_allowed_options(game))
    meters = game.meters(who)
    game.remove(who)
    pass_question(game)
    game.restore_character(who)
    pass_until(game, lambda: game.board.active == who)
    assert (game.round, game.meters(who)) == (1, meters)


def test_healing_the_side_that_the_gm_declared_the_winner_reopens_nothing():
    game = create_game("turn-effects", ["Ana", "Bo"])
    game.override("Bo", "Health", 0)
    game.end("party")
    game.override("Bo", "Health", 3)
    assert (game.winner, get_panel(game, "Bo").out) == ("party", "")


def test_a_lowered_maximum_logs_the_meter_that_it_cuts():
    game = create_game("turn-effects")
    game.set_stat("Ana", "health", 2)
    assert game.log[-1].text.endswith("and so their Health 10 → 2.")


@pytest.mark.parametrize("name", ["Captain", "Bandit", "Bandit 1"])
@pytest.mark.parametrize("scenario", ["clash/skirmish", "clash/morale"])
def test_a_party_member_keeps_a_name_that_a_foe_of_the_next_fight_has(name, scenario):
    game = create_game("clash", [name, {"name": "Dog", "follows": name}])
    game.end("party")
    characters = kit.Game(game.next_fight(scenario)).characters
    assert characters[:2] == [name, "Dog"]
    assert len(set(characters)) == 2 + sum(foe.count for foe in kit.encounter(scenario).foes)


@pytest.mark.parametrize(
    ("system", "moves", "refused_option"),
    [("conflict-time", ["cover"], "cover"), ("card-activations", ["attack:Orc"], "attack")],
)
def test_a_resumed_turn_keeps_its_limits(system, moves, refused_option):
    extra = {"engaged": True} if system == "card-activations" else {}
    ana = {"name": "Ana"} | extra | ({"uses": 1} if extra else {})
    game = create_game(system, [ana, "Bo"], [{"name": "Orc"} | extra], dice="rolled")
    play_inputs(pass_until(game, lambda: game.board.active == "Ana"), *moves)
    pass_until(game, lambda: "end-turn" in list_allowed_options(game)).remove("Ana")
    pass_question(game)
    game.restore_character("Ana")
    pass_until(game, lambda: game.board.active == "Ana")
    assert game.round == 1
    assert next(option for option in game.pending.options if option.id == refused_option).refusal
