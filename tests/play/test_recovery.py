"""Opening records from which text is missing."""

import json
from pathlib import Path

import pytest

import kit
from kit.play import serialization
from kit.play.recovery import DETACHED_TAG, recover_record
from tests.support import CODED_SYSTEMS, list_allowed_options

FIXTURES = Path(__file__).parents[1] / "fixtures" / "v1"
GAP = "\n[missing piece]\n"

# Some fixtures pause in a correction, whose waiting steps are dropped by playing on.
pytestmark = pytest.mark.filterwarnings("ignore:Recorded steps that no longer happen")


def list_inputs(game):
    return [(step.parent and step.parent.id, step.input) for step in game.tree.steps]


def assert_prefix_plays_on(recovered, original):
    inputs = list_inputs(recovered)
    assert inputs == list_inputs(original)[: len(inputs)]
    assert recovered.read_only is None
    assert recovered.log == [event for step in recovered.tree.line for event in step.events]
    assert all(event.rule.text for event in recovered.log)
    if recovered.pending:
        recovered.finish_turn()
    assert (
        serialization.deserialize_game(serialization.serialize_game(recovered)).log == recovered.log
    )


@pytest.mark.parametrize("system", CODED_SYSTEMS)
def test_record_opens_without_any_one_chunk_after_the_header(system):
    game = serialization.load(FIXTURES / f"{system}.json")
    chunks = list(serialization.serialize_game_chunks(game))
    for index, chunk in enumerate(chunks[1:], 1):
        recovered, report = recover_record(
            "".join([*chunks[:index], GAP, *chunks[index + 1 :]]), "Damaged"
        )
        has_steps, has_notes = '"events":' in chunk, chunk.startswith('"notes"')
        step_count = "".join(chunks[:index]).count('"events":') if has_steps else None
        assert len(recovered.tree.steps) == len(game.tree.steps[:step_count] or ["root"])
        expected_notes = [] if has_notes else [note.text for note in game.notes]
        assert [note.text for note in recovered.notes] == expected_notes
        assert ("notes are missing" in " ".join(report)) == has_notes
        assert "steps that were played are missing" in " ".join(report) or not has_steps
        assert_prefix_plays_on(recovered, game)


@pytest.mark.parametrize("system", CODED_SYSTEMS)
def test_format_1_record_opens_up_to_its_gap(system):
    text = (FIXTURES / f"{system}.json").read_text("utf-8")
    lines = text.split("\n")
    root_index, step_count = lines.index('"steps":[') + 1, len(json.loads(text)["steps"])
    for gap_index in (0, 1, step_count // 2, step_count - 1):
        damaged = "\n".join(
            "undefined" if index == root_index + gap_index else line
            for index, line in enumerate(lines)
        )
        recovered, report = recover_record(damaged, "Damaged")
        assert len(recovered.tree.steps) == max(gap_index, 1)
        assert f"the encounter, {max(gap_index - 1, 0)} step" in report[0]
        assert "steps that were played are missing" in report[1]
        assert_prefix_plays_on(recovered, serialization.deserialize_game(text))


def test_note_on_a_missing_step_is_kept_and_marked():
    game = kit.Game("alternating/duel", seed=1)
    game.note("Early")
    game.choose(list_allowed_options(game)[0])
    game.note("Late", tags=["fun"])
    text = serialization.serialize_game(game)
    recovered, report = recover_record(text[: text.index('{"parent":')], "Cut")
    early, late = recovered.notes
    assert (early.step.id, early.tags) == (0, ())
    assert (late.step, late.text, late.tags) == (None, "Late", (DETACHED_TAG, "fun"))
    assert "1 note from missing steps" in " ".join(report)


def test_intact_record_is_recovered_unchanged():
    game = serialization.load(FIXTURES / "clash.json")
    recovered, report = recover_record(serialization.serialize_game(game), "Intact")
    assert (serialization.serialize_game(recovered), len(report)) == (
        serialization.serialize_game(game),
        1,
    )


def test_record_without_its_encounter_is_refused_with_its_note_count():
    chunks = serialization.serialize_game_chunks(serialization.load(FIXTURES / "clash.json"))
    with pytest.raises(kit.BadFile, match=r"encounter is missing.*2 readable notes"):
        recover_record("".join([GAP, *chunks[1:]]), "Damaged")
