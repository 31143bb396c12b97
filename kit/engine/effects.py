"""Effects: persistent conditions on a character, with stacks and an optional duration."""

from typing import NamedTuple

from kit.engine.model import Model, Name, Positive


class EffectKind(Model):
    """The definition of an effect. A system adds the fields that specify its behaviour."""

    name: Name
    harmful: bool = False
    lasts: Positive | None = None  # the number of triggers before it expires; None is unlimited

    def describe_timing(self) -> str:
        """Return a short description of when the effect triggers or expires."""
        return ""

    def describe_behavior(self, stacks: int) -> str:
        """Return a short description of what the effect does at `stacks`."""
        return ""


class Effect(NamedTuple):
    """An effect on one character."""

    kind: EffectKind
    stacks: int
    remaining_triggers: int | None


type Effects = dict[str, Effect]


def add_effect(effects: Effects, effect_id: str, kind: EffectKind, stacks: int = 1) -> None:
    """Add `stacks` to `effects[effect_id]`, and reset its duration."""
    old_stacks = effects[effect_id].stacks if effect_id in effects else 0
    effects[effect_id] = Effect(kind, old_stacks + stacks, kind.lasts)


def decrement_duration(effects: Effects, effect_id: str) -> bool:
    """Decrement the remaining duration of `effect_id`, and return whether the effect expired."""
    effect = effects.get(effect_id)
    if effect is None or effect.remaining_triggers is None:
        return False
    if effect.remaining_triggers > 1:
        effects[effect_id] = Effect(effect.kind, effect.stacks, effect.remaining_triggers - 1)
        return False
    del effects[effect_id]
    return True
