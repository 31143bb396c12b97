"""Alternating turns: the smallest complete system, and the template for a new one."""

from kit.systems.alternating.flow import Alternating

__all__ = ["Alternating"]
