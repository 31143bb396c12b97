"""Applying overrides on the live table, and rewinding it when one override reverses another."""

import kit
from kit.engine.encounter import SIDES
from kit.engine.model import format_validation_error
from kit.engine.overrides import Override
from kit.engine.questions import Refused
from kit.engine.rewind import Batch, Checkpoint, ResumePoint, list_standing
from kit.engine.rules import OVERRIDE
from kit.engine.signals import Rewind, Unwind
from kit.engine.state import Actor
from kit.engine.thresholds import apply_batch, list_arriving, settle_characters

type LiveTable = kit.engine.live_table.LiveTable  # lazy, because that module imports this one


class OverrideHandler:
    """The override state of one replay from `start`. The log resumes after `announced_batch`."""

    def __init__(self, table: LiveTable, start: Checkpoint, announced_batch: Batch | None) -> None:
        self.table, self.history, self.announced_batch = table, start.history, announced_batch
        self.batches = list(reversed(start.batches))  # a stack of the batches to replay
        self.is_applying = False

    def apply_override(self, actor: Actor, override: Override, before: Checkpoint | None) -> None:
        """Apply `override`. `before` is the checkpoint at which it is made, or None in a replay."""
        system, state = self.table.system, self.table.state
        standing_indexes, was_over = list_standing(state), bool(state.winner)
        self.is_applying = True
        try:
            change = override.apply_change(system, state)
        except ValueError as error:
            raise Refused(format_validation_error(error)) from None
        self.table.snapshot_cache.clear()
        text = "The GM {} ({})." if override.reason else "The GM {}."
        if change.secret:
            side, public_text = change.secret
            texts = (
                text.format(description, override.reason)
                for description in (public_text, change.text)
            )
            self.table.log_private_event(side, OVERRIDE, "{0}", "{1}", *texts)
        else:
            self.table.tell(OVERRIDE, text, change.text, override.reason)
        if before:
            if checkpoint := self.history.find_reversal(change):
                if checkpoint.beat != self.table.checkpoint.beat or self.history.resume_points:
                    self.table.tell(
                        OVERRIDE, "That takes back the last override, and what came of it."
                    )
                raise Rewind(checkpoint)
            self.history = self.history.add_override(override, change, before)
            if checkpoint := self.history.find_resumption(state, list_arriving(system, state)):
                raise Rewind(checkpoint, checkpoint.batches[-1])
        settle_characters(system, self.table, state)
        if before and not was_over and (state.winner or standing_indexes - list_standing(state)):
            resume_point = ResumePoint(before, False, standing_indexes, (override,))
            self.history = self.history.add_resume_point(resume_point, is_ending=bool(state.winner))
        self.unwind_scopes(actor, standing_indexes)

    def replay_batch(self, actor: Actor | None, *, at_ending: bool) -> bool:
        """Apply the checkpoint's next batch if it is due, and return whether it was applied."""
        if not self.batches or self.batches[-1][:2] != (
            len(self.table.checkpoint.inputs),
            at_ending,
        ):
            return False
        batch, standing_indexes = self.batches.pop(), list_standing(self.table.state)
        self.is_applying = True
        self.table.checkpoint = self.table.checkpoint._replace(
            batches=(*self.table.checkpoint.batches, batch)
        )
        errors = apply_batch(self.table.system, self.table, self.table.state, batch)
        self.table.snapshot_cache.clear()
        if batch is self.announced_batch:
            self.table.is_muted = False
            self.table.tell(OVERRIDE, "The fight goes on from where it broke off.")
            for error in errors:
                self.table.tell(
                    OVERRIDE, "An override made since then no longer applies. {}", error
                )
        self.unwind_scopes(actor, standing_indexes)
        return True

    def handle_ending(self) -> None:
        """If the rules have ended the fight, add a resume point, or apply a replay's due batch."""
        state = self.table.state
        if state.winner not in SIDES or self.is_applying or state.stage == "over":
            return
        if (
            self.replay_batch(None, at_ending=True)
            or self.table.is_muted
            or self.history.has_ending
        ):
            return
        resume_point = ResumePoint(self.table.get_checkpoint(), True, list_standing(state))
        self.history = self.history.add_resume_point(resume_point, is_ending=True)

    def unwind_scopes(self, actor: Actor | None, standing_indexes: frozenset[int]) -> None:
        """Abort the rule steps that involve a character in `standing_indexes` who is now out."""
        state, self.is_applying = self.table.state, False
        eliminated = [state.characters[index] for index in standing_indexes - list_standing(state)]
        for depth, scope in enumerate(self.table.scopes):
            if any(character in eliminated for character in scope) and not state.winner:
                raise Unwind(depth)
        is_choosing_next = not (
            self.table.is_round_opening or state.active or state.moment or self.table.scopes
        )
        if state.winner or actor in eliminated or (state.returning and is_choosing_next):
            raise Unwind(-1)
