"""Encounters from a DataFrame, their TOML round trip, and carryover to the next fight."""

import pandas as pd
import pytest

import kit
from kit.play.encounters import from_toml, to_toml
from kit.play.serialization import deserialize_game, serialize_game
from tests.support import CODED_SYSTEMS


@pytest.mark.parametrize("name", kit.scenarios())
def test_encounter_round_trips_through_toml(name):
    encounter = kit.encounter(name)
    assert from_toml(to_toml(encounter).encode(), name) == encounter


def test_missing_dataframe_values_use_defaults():
    rows = [{"name": "Ash", "health": 12}, {"name": "Bo", "damage": "2d6"}]
    frame, expected = pd.DataFrame(rows), kit.encounter("alternating/duel", party=rows)
    for party in frame, frame.to_dict("records"), frame.convert_dtypes().to_dict("records"):
        assert kit.encounter("alternating/duel", party=party) == expected
    game = kit.Game("alternating/duel", seed=frame.index.to_numpy()[1])
    game.add(frame.iloc[1])
    assert deserialize_game(serialize_game(game)).meters("Bo") == {"Health": 20}


def test_cards_load_from_a_dataframe():
    cards = pd.DataFrame([{"name": "Old Boot", "kind": "Level"}, {"id": "x", "name": "Pebble"}])
    party = [{"name": "Ash", "deck": [], "hand": ["Old Boot", "x"]}]
    game = kit.Game(
        kit.encounter("card-activations/skirmish", cards=cards, party=party, gm_deck=[])
    )
    assert {face.name for pile in game.board.piles for face in pile.cards} == {"Old Boot", "Pebble"}


@pytest.mark.parametrize(("ruling", "boxes"), [({}, 1), ({"boxes_afterwards": "cleared"}, 0)])
def test_only_persistent_meters_carry_over(ruling, boxes):
    game = kit.Game("conflict-time/skirmish", rulings=ruling)
    for meter, value in {"Stress": 4, "Wounds": 2, "Healing Meter": 1, "Guard": 3}.items():
        game.override("Roxy", meter, value)
    game.set_effect("Roxy", "In Cover")
    game.remove("Kit")
    with pytest.raises(kit.Refused, match="not over"):
        game.next_fight("conflict-time/roxy")
    game.end("party")
    next_game = kit.Game(game.next_fight("conflict-time/roxy"))
    meters = next_game.meters("Roxy")
    assert [meters[name] for name in ("Stress", "Wounds", "Healing Meter", "Guard")] == [
        4,
        2,
        boxes,
        0,
    ]
    assert [sheet.name for sheet in next_game.encounter.party] == ["Roxy", "Bram"]
    assert next_game.encounter.party[0].effects == {}


@pytest.mark.parametrize("system", CODED_SYSTEMS)
def test_party_carries_over_to_every_scenario_of_its_system(system):
    for seed, name in enumerate(
        scenario for scenario in kit.scenarios() if scenario.startswith(system)
    ):
        game = kit.Game(f"{system}/skirmish", seed=seed, bots="tactical")
        if game.winner == "foes":
            with pytest.raises(kit.Refused, match="Nobody in the party is left standing"):
                game.next_fight(name)
            continue
        next_encounter = game.next_fight(name)
        state = game.system.create_state(next_encounter, next_encounter.iter_characters())
        expected_down = [
            game.system.is_down(character)
            for character in game.state.characters
            if character.side == "party"
        ]
        assert [
            game.system.is_down(character)
            for character in state.characters
            if character.side == "party"
        ] == expected_down
        assert kit.Game(next_encounter, bots="tactical", seed=seed).winner


def test_carryover_to_another_system_raises_bad_file():
    with pytest.raises(kit.BadFile, match="for “clash”, not “alternating”"):
        kit.Game("alternating/duel", bots="tactical").next_fight("clash/skirmish")


def test_effect_with_a_duration_does_not_carry_over():
    game = kit.Game("turn-effects/skirmish", seed=1)
    game.set_effect("Elaine", "Burning")
    game.set_effect("Elaine", "Bleeding", 2)
    game.end("party")
    effects = game.next_fight("turn-effects/skirmish").party[0].effects
    assert (effects["bleeding"], "burning" in effects) == (2, False)


def test_missing_dataframe_values_keep_integers_integral():
    frame = pd.DataFrame({"name": ["Ash", None, "Bo"], "damage": [3, None, None]})
    expected = kit.encounter(
        "alternating/duel", party=[{"name": "Ash", "damage": 3}, {"name": "Bo"}]
    )
    assert kit.encounter("alternating/duel", party=frame) == expected


@pytest.mark.parametrize("faces", [[4, 5], (4.0, 5.0), pd.Series([4, 5])])
def test_faces_can_be_entered_as_a_sequence(faces):
    game = kit.Game("conflict-time/skirmish", dice="typed", seed=1, bots="tactical")
    while game.pending.prompt.count("2d6") == 0:
        game.choose("roll")
    game.enter(faces)
    assert (4, 5) in [step.input.value for step in game.steps]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a" + ".a" * 2000 + " = 1", "nested too deeply"),
        ("x = {a" + ' . "a"' * 2000 + " = 1}", "nested too deeply"),
        ('system = "clash"\n[party]\nname = "Ira"', "party: .* double brackets"),
        ('{"turnkit": "playtest"}', "open it with kit.load"),
    ],
    ids=["dotted", "inline", "brackets", "record"],
)
def test_malformed_toml_error_gives_the_cause(text, cause):
    with pytest.raises(kit.BadFile, match=cause):
        from_toml(text.encode(), "mine.toml")
