"""The coach's suggestion and reason, and the allocation of its rollouts."""

import itertools
from random import Random

import pytest

import kit
from benchmarks.hints import measure_gain
from kit.catalog.discovery import list_course_files
from kit.engine import Action, Rule
from kit.sim import coaching, racing, rollouts
from kit.systems.alternating import Alternating
from kit.systems.alternating.options import ATTACK, WHAT_NOW
from kit.systems.alternating.pieces import HEALTH
from tests.support import SYSTEMS, list_allowed_options

COURSE_SYSTEMS = list(list_course_files())
SMITING = Rule("smiting", "Smiting", "A smite takes every enemy down. It never misses.")
SMITE = Action("smite", "Smite", SMITING)


class Smiting(Alternating):
    """Adds an option without a target, on which the inherited tactical bot raises."""

    def turn_menu(self, state, character):
        added_moves = [(SMITE, None, None)] if character.side == "party" else []
        return [*super().turn_menu(state, character), *added_moves]

    def take_turn(self, table, state, character):
        action, foe, _ = table.ask(character, WHAT_NOW, self.turn_menu)
        if action is ATTACK:
            table.during(self.resolve_attack, character, foe)
            return
        for foe in state.against[character.side]:
            table.change(foe, HEALTH, -foe.health, SMITING, "{} is smitten", foe)
            self.settle(table, state, foe)


class SmitingWithFailingBot(Smiting):
    bots = {"tactical": lambda choice: 1 / 0}


class SmitingWithoutBot(Smiting):
    bots = {}


def create_duel(*foes):
    return kit.Game(kit.encounter("alternating/duel", foes=list(foes)))


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_choice_gets_an_allowed_suggestion_and_one_short_sentence(system):
    game, rng = kit.Game(f"{system}/skirmish", seed=3), Random(3)
    for _ in range(60):
        if not game.pending:
            break
        advice = kit.coach(game, rollouts=1)
        assert advice.suggestion in set(list_allowed_options(game)) - {"improvise"}
        assert 15 < len(advice.reason) <= 130
        assert advice.reason.endswith(".")
        assert not any(text in advice.reason for text in (". ", "{", "()", "as often"))
        assert repr(advice).startswith(f"{advice.labels[advice.suggestion]}. {advice.reason}")
        game.choose(rng.choice(list(advice.labels)))


@pytest.mark.parametrize("system", COURSE_SYSTEMS)
def test_hints_do_no_worse_than_the_tactical_bot(system):
    """Each departure from the bot is measured again on independent rollouts."""
    scenario = f"{system}/first-fight"
    tactical_game, hinted_game = (
        kit.Game(scenario, seed=1, bots={"foes": "tactical"}) for _ in range(2)
    )
    while tactical_game.pending:
        tactical_game.choose(kit.coach(tactical_game, rollouts=1).suggestion)
    assert tactical_game.log == kit.Game(scenario, seed=1, bots="tactical").log
    gain = 0
    while hinted_game.pending:
        tactical_option, suggestion = (
            kit.coach(hinted_game, rollouts=count).suggestion for count in (1, 24)
        )
        if suggestion != tactical_option:
            context = rollouts.RolloutContext(hinted_game, None)
            point = rollouts.DecisionPoint.from_previous_step(hinted_game.tree.head, context)
            gain += measure_gain(point, suggestion, tactical_option)
        hinted_game.choose(suggestion)
    assert gain >= 0


def test_equal_options_keep_the_tactical_move_and_say_so():
    advice = kit.coach(kit.Game("alternating/reference"), rollouts=100)
    assert advice.best is None
    assert advice.suggestion == next(iter(advice.labels))
    assert "as often" in advice.reason


def test_clearly_better_option_overrules_the_bot_and_gets_the_rollouts():
    """The bot attacks the harmless Rat, which has less Health, but is almost never hit."""
    rat = {"name": "Rat", "health": 1, "armor": 20, "damage": 0}
    game = create_duel(rat, {"name": "Imp", "health": 2, "armor": 1, "damage": 30})
    assert kit.coach(game, rollouts=1).suggestion == "attack:Rat"
    advice = kit.coach(game, rollouts=200)
    assert advice.suggestion == advice.best == "attack:Imp"
    assert "as often" not in advice.reason
    assert "trial fights" in advice.reason


def test_eliminated_options_get_no_more_rollouts_and_the_race_stops(monkeypatch):
    played_options, play_rollout = [], rollouts.DecisionPoint.play_rollout
    monkeypatch.setattr(
        rollouts.DecisionPoint,
        "play_rollout",
        lambda point, option: played_options.append(option) or play_rollout(point, option),
    )
    game = create_duel({"name": "Imp", "health": 1, "damage": 12}, {"name": "Ox", "damage": 1})
    assert kit.coach(game, rollouts=300).rollouts == played_options.count("attack:Imp") == 300
    assert played_options.count("attack:Ox") < 100
    assert kit.coach(game, seconds=600).rollouts < 100


def test_duplicate_options_end_the_race_and_remain_contenders():
    advice = kit.coach(create_duel({"name": "A", "damage": 0}, {"name": "B", "damage": 0}), 600)
    assert advice.rollouts < 200
    assert sorted(advice.contenders) == ["attack:A", "attack:B"]


def test_repeated_sign_tests_rarely_fire_on_noise():
    rng, false_positive_count = Random(0), 0
    for _ in range(400):
        gain_counts = itertools.accumulate(rng.getrandbits(1) for _ in range(100))
        false_positive_count += any(
            racing.is_clearly_ahead(gain_count, count - gain_count)
            for count, gain_count in enumerate(gain_counts, 1)
        )
    assert false_positive_count <= 8  # 4 are expected at the bound of 1%


def test_free_discards_are_not_contenders_or_displayed():
    game = kit.Game("card-activations/skirmish", seed=1, bots={"foes": "tactical"})
    while not any(option.startswith("discard") for option in list_allowed_options(game)):
        game.choose(kit.coach(game, rollouts=1).suggestion)
    advice = kit.coach(game, rollouts=8)
    assert any(option.startswith("discard") for option in advice.chances)
    assert not any(option.startswith("discard") for option in advice.contenders)
    assert "discard:" not in repr(advice)


@pytest.mark.parametrize("system", [Smiting, SmitingWithFailingBot, SmitingWithoutBot])
def test_added_option_is_suggested_whatever_the_tactical_bot_does(system):
    foes = [{"name": "Imp", "damage": 30}]
    game = kit.Game(kit.encounter("alternating/duel", foes=foes), system=system)
    advice = kit.coach(game, rollouts=200)
    assert advice.suggestion == "smite"
    assert advice.reason.startswith("A smite takes every enemy down")


def test_timeout_before_any_rollout_gives_the_tactical_move(monkeypatch):
    ticks = itertools.count()
    for module in coaching, rollouts:
        monkeypatch.setattr(module, "perf_counter", lambda: next(ticks))
    advice = kit.coach(create_duel({"name": "Ox"}, {"name": "Imp", "health": 1}))
    assert (advice.suggestion, advice.chances) == ("attack:Imp", {})
    assert advice.reason.startswith("Imp is the closest to going down")
    assert "as often" not in advice.reason


def test_tactical_bot_does_not_read_the_game_rng():
    class RandomTactics(Alternating):
        bots = dict.fromkeys(("tactical", "random"), Alternating.bots["random"])

    games = [
        kit.Game("alternating/reference", seed=seed, system=RandomTactics) for seed in range(8)
    ]
    assert len({kit.coach(game, rollouts=1).suggestion for game in games}) == 1


def test_reason_gives_the_odds_of_the_preview():
    """Birch's Armor of 11 is met by 10 faces of a d20."""
    party = [{"name": "Ash", "attack": "d20"}]
    duel = kit.encounter("alternating/duel", party=party, foes=[{"name": "Birch", "armor": 11}])
    assert "50% to hit" in kit.coach(kit.Game(duel), rollouts=1).reason


def test_tie_names_no_rival():
    game = create_duel({"name": "Imp", "health": 1, "damage": 0}, {"name": "Ox", "damage": 0})
    reason = kit.coach(game, rollouts=32).reason
    assert reason.endswith("; another move wins about as often.")
    assert "Ox" not in reason


def test_clash_hints_state_the_response_risk_and_match_the_order_options():
    risks, single_ally_reasons = set(), []
    for seed in range(4):
        game = kit.Game("clash/first-fight", seed=seed, bots={"foes": "tactical"})
        while game.pending:
            advice = kit.coach(game, rollouts=1)
            option = next(item for item in game.pending.options if item.id == advice.suggestion)
            if option.id.startswith("attack:"):
                risks.add(("may Respond" in option.detail, "strike back" in advice.reason))
            if [item for item in advice.labels if item.startswith("next:")] == [option.id]:
                single_ally_reasons.append(advice.reason)
            game.choose(option.id)
    assert risks == {(True, True), (False, False)}
    assert single_ally_reasons
    assert not any("any order" in reason for reason in single_ally_reasons)
