"""Any file content either loads or raises BadFile."""

import json
from functools import cache
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kit
from kit.play.encounters import from_toml, to_toml
from kit.play.records import schema
from kit.play.serialization import deserialize_game, serialize_game
from tests.play.sessions import generate_playtest
from tests.support import CODED_SYSTEMS, SYSTEMS

EFFECT = kit.encounter("turn-effects/skirmish").get_effect_kinds()["bleeding"]
deterministic = settings(derandomize=True, database=None, deadline=None, max_examples=150)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
json_values = st.integers(-2, 9) | st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)


@cache
def build_record_text(system="alternating"):
    return serialize_game(generate_playtest(system, 1, max_steps=25))


def embed_in_report(text):
    escaped = text.replace("<", "\\u003c")
    return f"<!doctype html><p>Hi</p>{schema.RECORD_SCRIPT_TAG}{escaped}</script>"


def mutate_random_field(data, draw):
    """Replace or delete one part of some nested data, at any depth."""
    key = draw(st.sampled_from(list(data) if isinstance(data, dict) else range(len(data))))
    if isinstance(data[key], dict | list) and data[key] and draw(st.integers(0, 5)):
        mutate_random_field(data[key], draw)
    elif draw(st.integers(0, 3)):
        data[key] = draw(json_values)
    else:
        del data[key]


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True),
        lambda text: text.replace('"seed":1', '"Seed":"1"').replace('"format":1', '"format":"1"'),
        lambda text: text.replace('"value":"attack:', '"value":" Attack: '),
        lambda text: text.replace('"house"', '" HOUSE "').replace('"format":1', '"format":1.0'),
        lambda text: text.replace('"turnkit":"playtest"', '"Turnkit":" Playtest"'),
        embed_in_report,
    ],
)
def test_equivalent_formatting_loads_the_same_record(rewrite):
    assert (
        serialize_game(deserialize_game(rewrite(build_record_text()).encode()))
        == build_record_text()
    )


def randomize_spelling(data, rng):
    """Return `data` with random strings upper-cased and padded, and random ints as strings."""
    if isinstance(data, dict):
        return {key: randomize_spelling(value, rng) for key, value in data.items()}
    if isinstance(data, list):
        return [randomize_spelling(item, rng) for item in data]
    if data and isinstance(data, str) and rng.random() < 0.5:
        return f" {data.upper()} "
    return str(data) if type(data) is int and rng.random() < 0.5 else data


@pytest.mark.parametrize("system", CODED_SYSTEMS)
def test_unnormalized_values_load_the_same_game(system):
    expected = kit.load(Path(__file__).parents[1] / "fixtures" / "v1" / f"{system}.json")
    expected.set_bots({"foes": "tactical"})
    data, rng = json.loads(serialize_game(expected)), Random(1)
    data["system"]["id"], data["bots"] = system.upper(), {"Foes": " Tactical"}
    for step in data["steps"]:
        override = step.get("override", {})
        for part in step, override:
            for key in sorted(part.keys() - {"override", "reason", "sheet"}, reverse=True):
                if key != "value" or "improvising?" not in step["key"]:  # words are kept as typed
                    part[key] = randomize_spelling(part[key], rng)
        override |= {"do": override["do"].title()} if override else {}
    game = deserialize_game(json.dumps(data))
    assert game.read_only is None
    assert [step.events for step in game.tree.steps] == [
        step.events for step in expected.tree.steps
    ]
    assert (game.pending, game.bot_names) == (expected.pending, expected.bot_names)


@pytest.mark.parametrize(
    ("rewrite", "cause"),
    [
        (lambda text: "", "empty"),
        (lambda text: text[:-9], "cut off"),
        (lambda text: embed_in_report(text)[:-99], "cut off"),
        (lambda text: '{"cells": []}', "not a Turnkit playtest"),
        (lambda text: 'system = "clash"', "not a Turnkit playtest"),
        (lambda text: "<p>Hi</p>", "holds no Turnkit playtest"),
        (lambda text: text.replace('"format":2', '"format":3', 1), "format 3.*newer"),
        (lambda text: text.replace('"format":2', '"Format":3', 1), "format 3.*newer"),
        (lambda text: text.replace('"fight",[', '"fihgt",['), "step 0.*Did you mean “fight”"),
        (lambda text: text.replace('"seed"', '"sead"'), "Did you mean “seed”"),
        (lambda text: text.replace('"parent":2,', '"parent":9,'), "step 3 is damaged"),
        (lambda text: text.replace(",\n", ";\n", 1), "not valid JSON.*line 1"),
        (lambda text: '{"a":' + "[" * 100_000, "recursion limit"),
        (lambda text: text.replace('"steps":[', '"steps":[' + "0," * 100_000), "100,000 steps"),
        (lambda text: text.replace('"notes":[', '"notes":[' + "0," * 10_000), "10,000 notes"),
    ],
)
def test_bad_file_error_gives_file_name_and_cause(tmp_path, rewrite, cause):
    (file := tmp_path / "my game.json").write_bytes(rewrite(build_record_text()).encode())
    with pytest.raises(kit.BadFile, match=rf"my game\.json: .*{cause}"):
        kit.load(file)


def test_missing_binary_or_oversized_file_raises_bad_file(tmp_path):
    with pytest.raises(kit.BadFile, match="No such file"):
        kit.load(file := tmp_path / "game.json")
    file.write_bytes(build_record_text().encode("utf-16"))
    with pytest.raises(kit.BadFile, match="not UTF-8"):
        kit.load(file)
    with file.open("wb") as sparse:
        sparse.truncate(schema.MAX_RECORD_BYTES + 1)
    with pytest.raises(kit.BadFile, match="at most 100,000,000 bytes"):
        kit.load(file)


def test_truncated_record_is_reported():
    content = build_record_text().encode()
    for size in [*range(1, len(content) - 1, 97), content.index("’".encode()) + 1]:
        with pytest.raises(kit.BadFile, match="cut off"):
            deserialize_game(content[:size])


@pytest.mark.parametrize(
    ("system", "change", "cause"),
    [
        ("alternating", {"foes": [{"name": "Imp"}] * 201}, "at most 200"),
        ("alternating", {"foes": [{"name": "x" * 81}]}, "at most 80"),
        ("alternating", {"foes": [{"name": "Imp", "damage": "9999d9999"}]}, "up to 100 dice"),
        ("alternating", {"foes": [{"name": "Imp", "health": 10_000}]}, "9999"),
        ("alternating", {"round_cap": 1001}, "1000"),
        ("alternating", {"about": "x" * 5001}, "at most 5000"),
        ("alternating", {"about": json.loads("[" * 30 + "]" * 30)}, "nested more than 20"),
        ("clash", {"zones": list(map(str, range(13)))}, "at most 12"),
        ("turn-effects", {"effects": {f"e{n}": EFFECT for n in range(101)}}, "at most 100"),
        ("card-activations", {"gm_deck": ["x"] * 201}, "at most 200"),
    ],
)
def test_encounter_over_a_limit_raises_bad_file(system, change, cause):
    with pytest.raises(kit.BadFile, match=cause):
        kit.encounter(f"{system}/skirmish", **change)


@deterministic
@given(st.sampled_from(SYSTEMS), st.booleans(), st.data())
def test_mutated_record_round_trips_or_raises_bad_file(system, in_steps, data):
    mutated_data = json.loads(build_record_text(system))
    mutate_random_field(mutated_data["steps"] if in_steps else mutated_data, data.draw)
    try:
        game = deserialize_game(json.dumps(mutated_data))
    except kit.BadFile:
        return
    assert serialize_game(deserialize_game(serialize_game(game))) == serialize_game(game)


@deterministic
@given(st.sampled_from(SYSTEMS), st.data())
def test_mutated_encounter_round_trips_or_raises_bad_file(system, data):
    mutated_data = kit.encounter(f"{system}/skirmish").model_dump(mode="json")
    mutate_random_field(mutated_data, data.draw)
    try:
        expected = kit.encounter(mutated_data)
    except kit.BadFile:
        return
    assert from_toml(to_toml(expected).encode(), "round-trip.toml") == expected
    assert kit.Game(expected).log


@deterministic
@given(st.sampled_from(SYSTEMS), st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4))
def test_corrupted_bytes_load_or_raise_bad_file(system, relative_offset, deleted_count, inserted):
    toml = to_toml(kit.encounter(f"{system}/skirmish"))
    for text, load in (toml, from_toml), (build_record_text(system), deserialize_game):
        content = text.encode()
        offset = int(relative_offset * len(content))
        try:
            load(content[:offset] + inserted + content[offset + deleted_count :], "a file")
        except kit.BadFile as error:
            assert str(error).startswith("a file: ")
