"""The rule systems. Each is a package, loaded when first used."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)

REGISTRY = {
    "conflict-time": "kit.systems.conflict_time:ConflictTime",
    "action-points": "kit.systems.action_points:ActionPoints",
    "clash": "kit.systems.clash:Clash",
    "turn-effects": "kit.systems.turn_effects:TurnEffects",
    "card-activations": "kit.systems.card_activations:CardActivations",
    "alternating": "kit.systems.alternating:Alternating",
    "generic": "kit.systems.generic:Generic",
}
