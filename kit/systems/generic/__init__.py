"""Your own game: stats, meters, abilities and effects as data, under six turn orders."""

from kit.systems.generic.flow import Generic

__all__ = ["Generic"]
