"""Action Points: one pool pays for both actions and reactions."""

from kit.systems.action_points.flow import ActionPoints

__all__ = ["ActionPoints"]
