"""The playtest app, and those of its widgets that also work standalone."""

from kit.hosts.notebook.playtest.app import Playtest
from kit.hosts.notebook.playtest.form import EncounterForm
from kit.hosts.notebook.playtest.gm import GMTools
from kit.hosts.notebook.playtest.whatif import WhatIf

__all__ = ["EncounterForm", "GMTools", "Playtest", "WhatIf"]
