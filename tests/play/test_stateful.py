"""Random sequences of everything that a designer can do to a playtest, in every system."""

import random
from contextlib import suppress
from itertools import groupby, pairwise

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import kit
from kit.access.note_views import describe_location
from kit.play.serialization import deserialize_game, serialize_game
from tests.support import SYSTEMS, generate_random_rulings, list_allowed_options, pick_override

pytestmark = pytest.mark.filterwarnings("ignore::kit.play.notices.PlaytestWarning")

SEEDS = st.integers(0, 2**16)


def list_missed_turns(game):
    """Return who stood at the start and at the end of a finished round, and had no turn in it."""
    missed = []
    rounds = [list(group) for _, group in groupby(game.log, lambda event: event.board.round)]
    for events, following in pairwise(rounds):
        last = events[-1].board
        if following[0].board.round < last.round or last.round != game.round - 1:
            continue  # rewound, or checked when it was the last finished round
        ordered = [
            event.board for event in events if event.text.startswith(f"Round {last.round} begins")
        ]
        if not ordered:
            continue
        active = {
            index
            for event in events
            for index, panel in enumerate(event.board.panels)
            if panel.name == event.board.active or panel.name in event.board.acted
        }
        missed += [
            (last.round, first.name)
            for index, (first, final) in enumerate(
                zip(ordered[-1].panels, last.panels, strict=False)
            )
            if not first.out and not final.out and index not in active
        ]
    return missed


class PlaytestMachine(RuleBasedStateMachine):
    scenario = ""

    @initialize(seed=SEEDS)
    def start_playtest(self, seed):
        self.options = {
            "seed": seed,
            "dice": "typed" if seed % 2 else "rolled",
            "bots": {"foes": "tactical"} if seed % 3 == 0 else None,
        }
        rulings = generate_random_rulings(self.scenario, seed) if seed % 5 > 1 else None
        self.begin_fight(kit.encounter(self.scenario, rulings=rulings))

    def begin_fight(self, encounter):
        self.game = kit.Game(encounter, **self.options)
        self.known_inputs, self.expected_notes = [], {}

    def run_tracked(self, action):
        """Run `action`, and check that every waiting step is accounted for afterwards."""
        game, before = self.game, self.game.amendment
        action()
        if before and before.waiting:
            assert {*before.reused, *before.waiting, *before.dropped} == set().union(
                *game.amendment
            )
            self.check_reused(game.amendment)

    def check_reused(self, amendment):
        assert sum(map(len, amendment)) == len(set().union(*amendment))
        for step in amendment.reused:
            assert any(map(self.game.tree.is_on_line, [step, *step.copies]))

    @precondition(lambda self: self.game.pending)
    @rule(seed=SEEDS)
    def make_moves(self, seed):
        rng = random.Random(seed)
        for _ in range(rng.randint(1, 25)):
            if self.game.pending:
                self.run_tracked(
                    lambda: self.game.choose(rng.choice(list_allowed_options(self.game)))
                )

    @precondition(lambda self: self.game.pending)
    @rule()
    def finish_round(self):
        self.run_tracked(self.game.finish_round)

    @rule(seed=SEEDS)
    def make_overrides(self, seed):
        rng = random.Random(seed)
        for _ in range(rng.randint(1, 5)):
            with suppress(kit.Refused):
                self.run_tracked(pick_override(self.game, rng)[0])

    @precondition(lambda self: self.game.pending)
    @rule(winner=st.sampled_from(["party", "stalemate"]))
    def end_fight(self, winner):
        self.run_tracked(lambda: self.game.end(winner))

    @precondition(lambda self: not self.game.amendment)
    @rule(seed=SEEDS)
    def make_and_reverse_overrides(self, seed):
        game, rng = self.game, random.Random(seed)
        for _ in range(4):
            if (
                game.steps
                and game.tree.find_last_paused_step()
                and game.tree.find_last_paused_step().is_override
            ):
                if not game.pending:
                    return
                game.choose(
                    rng.choice(list_allowed_options(game))
                )  # or the first might reverse that one
            board, pending = game.board, game.pending
            override, reverse = pick_override(game, rng)
            try:
                override()
            except kit.Refused:
                continue
            if reverse:
                with suppress(kit.Refused):  # a threshold has already undone it
                    reverse()
                assert (game.board, game.pending) == (board, pending)

    @rule(count=st.integers(1, 4))
    def undo_and_maybe_redo(self, count):
        game = self.game
        for _ in range(count):
            game.undo()
        if count % 2:
            tip = game.tree.branch.tip
            while (
                game.can_redo
                and not game.tree.is_on_line(tip)
                and game.tree.branch.contains_step(tip)
            ):
                game.redo()

    @precondition(lambda self: self.game.steps)
    @rule(seed=SEEDS)
    def amend_step(self, seed):
        game, rng = self.game, random.Random(seed)
        step = rng.choice(game.steps)
        later = game.steps[step.depth :]
        if step.is_override:
            amendment = game.amend(step)
        else:
            options = [option.id for option in game.decision_at(step).options if not option.refusal]
            amendment = game.amend(step, rng.choice(options))
        still_played = set(filter(game.tree.is_on_line, later))
        assert set(later) <= still_played.union(*amendment)
        self.check_reused(amendment)
        assert bool(amendment.waiting) <= bool(game.pending and game.pending.recorded_answer)

    @rule(seed=SEEDS)
    def add_note(self, seed):
        index = seed % len(self.game.log)
        note = self.game.note(f"Note {seed}", event=index)
        self.expected_notes.setdefault(note.id, self.game.log[index].text)

    @precondition(lambda self: self.expected_notes)
    @rule(seed=SEEDS)
    def show_note(self, seed):
        game, before = self.game, serialize_game(self.game)
        game.show_note(random.Random(seed).choice(game.notes))
        assert serialize_game(game) == before

    @rule()
    def save_and_load(self):
        text, before = serialize_game(self.game), self.game
        self.game = deserialize_game(text)
        assert self.game.read_only is None
        assert (serialize_game(self.game), self.game.log) == (text, before.log)
        assert repr(self.game.pending) == repr(before.pending)

    @precondition(lambda self: self.game.winner)
    @rule(seed=SEEDS)
    def start_next_fight(self, seed):
        game, system_id = self.game, self.game.system.id
        name = random.Random(seed).choice(
            [
                scenario
                for scenario in kit.scenarios()
                if scenario.startswith(system_id) and scenario != "generic/reference"
            ]
        )
        party = [
            character
            for character in game.state.characters
            if character.side == "party" and character.out != "removed"
        ]
        if all(map(game.system.is_down, party)):
            with pytest.raises(kit.Refused, match="no next fight"):
                game.next_fight(name)
            return
        encounter = game.next_fight(name)
        assert [sheet.name for sheet in encounter.party] == [character.name for character in party]
        self.begin_fight(encounter)

    @invariant()
    def check_no_step_disappears(self):
        inputs = [step.input for step in self.game.tree.steps]
        assert inputs[: len(self.known_inputs)] == self.known_inputs
        self.known_inputs = inputs

    @invariant()
    def check_each_note_names_its_event(self):
        assert [note.id for note in self.game.notes] == list(self.expected_notes)
        for note in self.game.notes:
            assert self.expected_notes[note.id] in describe_location(self.game, note, frozenset())

    @invariant()
    def check_turns(self):
        game = self.game
        assert list_missed_turns(game) == []
        assert len(set(game.board.acted)) == len(game.board.acted)
        if game.pending and game.pending.kind == "choice":
            assert game.pending.who not in {panel.name for panel in game.board.panels if panel.out}


@pytest.mark.parametrize("system", SYSTEMS)
def test_any_sequence_of_actions_loses_nothing(system):
    machine = type("Machine", (PlaytestMachine,), {"scenario": f"{system}/skirmish"})
    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=12,
            stateful_step_count=30,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
