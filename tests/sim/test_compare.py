"""`compare`, `sweep` and habits."""

import random

import pytest

import kit
from kit.engine import Action
from kit.sim import habit_menu
from kit.sim.estimates import estimate_paired_difference
from kit.systems.alternating import Alternating
from tests.support import SYSTEMS

DUEL, CONFLICT = "alternating/duel", "conflict-time/skirmish"


class ReversedOrder(Alternating):
    def who_is_next(self, table, state):
        return state.waiting[-1]


RARE_ACTION = Action("rare", "Rare", Alternating.turn_rule)


def test_habit_accepts_variant_action_that_no_sample_fight_offers():
    run = kit.simulate(DUEL, 2, system=ReversedOrder, bots={"party": kit.habit(RARE_ACTION.id)})
    assert run.taken(RARE_ACTION.id) == 0
    with pytest.raises(ValueError, match="rare"):
        kit.simulate(DUEL, 2, bots={"party": kit.habit(RARE_ACTION.id)})


def test_identical_variants_have_zero_difference():
    result = kit.compare(CONFLICT, {"A": {}, "B": {"bots": "tactical"}}, 100)
    assert result.difference().value == 0
    assert result["A"].to_frame().equals(result["B"].to_frame())
    assert result.best is None
    assert "No difference" in result.verdict


def test_acting_second_has_exact_difference():
    variants = {"First": {}, "Ruling": {"rulings": {"first": "foes"}}, "Subclass": ReversedOrder}
    result = kit.compare(DUEL, variants)
    assert result.best == "First"
    assert 1 - 2 * 0.56927 in result.difference("Ruling")
    assert result.difference("Subclass", "Ruling").value == 0
    assert list(result.to_frame().index) == list(variants)
    assert "the rules of ReversedOrder" in result._repr_html_()


def test_small_difference_is_inconclusive():
    result = kit.compare(DUEL, {"Usual": {}, "Tougher": {"numbers": {"Ash.health": 21}}}, 30)
    assert (result.best, result.difference().clear) == (None, False)
    assert "too close to call" in repr(result)


@pytest.mark.parametrize(("gain_rate", "loss_rate"), [(0.1, 0.1), (0.08, 0.03), (0.4, 0.2)])
def test_paired_interval_has_95_percent_coverage(gain_rate, loss_rate):
    rng, covered_count = random.Random(1), 0
    for _ in range(1000):
        pairs = rng.choices(
            [(1, 0), (0, 1), (1, 1)], [gain_rate, loss_rate, 1 - gain_rate - loss_rate], k=200
        )
        covered_count += gain_rate - loss_rate in estimate_paired_difference(
            *map(bytes, zip(*pairs, strict=True))
        )
    assert 930 < covered_count < 975


def test_sweep_finds_flips_on_both_axes():
    healths = [5, 20, 60]
    result = kit.sweep(DUEL, {"Ash.health": healths, "Birch.health": healths}, 100)
    assert result[60, 5].win_rate > 0.95 > 0.05 > result[5, 60].win_rate
    flips = {(flip.number, *flip.fixed_values.values()): flip for flip in result.flips}
    assert flips["Ash.health", 20].after == flips["Birch.health", 20].before == "party wins most"
    assert len(result.to_frame()) == 9
    assert "Across: Birch.health" in result._repr_html_()


def test_variant_sweep_finds_change_of_best_variant():
    """At Armor 0 both variants always hit. At Armor 22 only Sure can hit."""
    variants = {
        "Heavy": {"numbers": {"Ash.attack": "d20", "Ash.damage": 10}},
        "Sure": {"numbers": {"Ash.attack": "d20+20", "Ash.damage": 4}},
    }
    result = kit.sweep(DUEL, {"foes.armor": [0, 22]}, 100, variants=variants)
    assert [flip[1:4] for flip in result.flips] == [((0, 22), "Heavy", "Sure")]
    assert "<svg" in result._repr_html_()


@pytest.mark.parametrize("value_type", [int, str])
def test_sweep_sorts_values_before_finding_flips(value_type):
    result = kit.sweep(DUEL, {"Birch.health": map(value_type, [100, 2, 60, 5])}, 50)
    assert [flip.between for flip in result.flips] == [(value_type(5), value_type(60))]
    with pytest.raises(KeyError, match="no cell 7"):
        result[7]


def test_variant_ruling_overrides_shared_number():
    variants = {"A": {}, "B": {"rulings": {"first": "party"}}}
    result = kit.compare(DUEL, variants, 5, numbers={"first": "foes"})
    assert [result[name].encounter.rulings.first for name in "AB"] == ["foes", "party"]


def test_character_number_overrides_side_number():
    run = kit.simulate(CONFLICT, 1, numbers={"Wolf.damage": 9, "foes.damage": 1})
    assert [foe.damage for foe in run.encounter.foes] == [9, 1, 1]


def test_stalemate_warning_names_affected_variant():
    """No attack in the duel is lethal in round 1, so `round_cap=1` forces a stalemate."""
    warning = "Over 5% ended in a stalemate, which counts as not winning."
    result = kit.compare(DUEL, {"Long": {}, "Short": {"numbers": {"round_cap": 1}}}, 20)
    assert result.warnings == [f"Short: {warning}"]
    assert kit.sweep(DUEL, {"round_cap": [1, 99]}, 20).warnings == [f"round_cap 1: {warning}"]


@pytest.mark.parametrize(
    ("call", "expected_message"),
    [
        (lambda: kit.sweep(DUEL, {"Ash.health": range(10**12)}), "at most 400"),
        (lambda: kit.sweep(DUEL, {"Ash.health": range(1, 99)}, 10**6), "The limit is"),
        (lambda: kit.sweep(DUEL, {"Ash.health": 3}), "a list or a range"),
        (lambda: kit.sweep(DUEL, {}), "one or two"),
        (lambda: kit.compare(DUEL, {"A": {}}), "from 2 to 20"),
        (lambda: kit.compare(DUEL, {"A": {}, "B": {"ruling": {}}}), "B: .* “rulings”"),
        (lambda: kit.simulate(CONFLICT, bots=kit.habit("slwo")), "Did you mean “slow”"),
        (lambda: kit.simulate(CONFLICT, bots=kit.habit(never="heel")), "Did you mean “heal”"),
        (lambda: kit.simulate(DUEL, bots=kit.habit("attack:Brich")), "“attack:Birch”"),
        (lambda: kit.simulate(CONFLICT, bots=kit.habit("slow", who="Roxi")), "“Roxy”"),
        (lambda: kit.simulate(CONFLICT, bots=kit.habit("heal", when="Stres > 1")), "“Stress”"),
        (lambda: kit.simulate(CONFLICT, bots=kit.habit("heal", otherwise="randm")), "“random”"),
        (lambda: kit.Game(CONFLICT, bots=kit.habit("slwo")), "Did you mean “slow”"),
        (lambda: kit.habit("heal", when="hurt"), "Cannot parse when='hurt'"),
        (lambda: kit.habit(), "requires option ids"),
        (lambda: kit.compare(DUEL, {"A": {}, "B": {}}, sed=2), "argument “sed”.*“seed”"),
        (lambda: kit.sweep(DUEL, {"Ash.health": [1]}, bot="random"), "argument “bot”.*“bots”"),
        (lambda: kit.simulate(DUEL, numbers="Ash.health=3"), "numbers must be a dict"),
        (lambda: kit.simulate(kit.Game(DUEL)), "game.encounter"),
        (lambda: kit.coach(DUEL), "game must be a Game"),
        (
            lambda: kit.sweep(
                DUEL, {"first": ["foes"]}, variants={"A": {}, "B": {"rulings": {"first": "party"}}}
            ),
            "B: 'first' is set by both the variant and the sweep",
        ),
    ],
)
def test_invalid_arguments_raise_value_error(call, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        call()


def test_habit_applies_only_to_named_character_when_condition_holds():
    bot = kit.habit("fast", who="Roxy", when="Stress < 25%", otherwise=kit.habit("Slow"))
    run = kit.simulate(CONFLICT, 6, bots={"party": bot})
    observations = set()
    for step in [step for fight in range(6) for step in run.game(fight).steps]:
        if step.signature.side == "party" and step.input.value in {"fast", "slow"}:
            panels = step.parent.events[-1].board.panels
            [character] = [panel for panel in panels if panel.name == step.input.key.who]
            stress = character.gauges[0]
            observations.add(
                (character.name == "Roxy", 4 * stress.value < stress.maximum, step.input.value)
            )
    assert {(True, True, "fast"), (True, False, "slow")} <= observations
    assert all((value == "fast") == (is_roxy and is_low) for is_roxy, is_low, value in observations)
    assert not run.warnings


def test_unused_bot_produces_warning():
    run = kit.simulate(CONFLICT, 5, bots={"party": kit.habit("heal", when="Stress > 99")})
    assert "“heal” never came into play" in repr(run)
    run = kit.simulate(CONFLICT, 5, bots={"party": lambda choice: choice.first("slwo")})
    assert "always returned None" in run._repr_html_()


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_habit_menu_option_is_playable(system):
    name = f"{system}/skirmish"
    menu = habit_menu(name)
    assert menu.options["party"] or system == "alternating"
    for option in menu.options["party"]:
        always, never = kit.habit(option, when=f"{menu.meters[0]} >= 0"), kit.habit(never=option)
        result = kit.compare(name, {"Always": always, "Never": never}, 2)
        assert result["Never"].taken(option) == 0 or option in {"attack", "next"}  # target only
