"""The balance app: change a number, a ruling or a habit, and simulate the effect."""

from kit.hosts.notebook.balance.app import Balance

__all__ = ["Balance"]
