"""Warnings about a playtest, for those who play it from Python."""

import warnings


class PlaytestWarning(UserWarning):
    """A playtest was not saved or played on quite as asked."""


def emit_warning(text: str) -> None:
    """Unlike `warnings.warn`, this is shown every time."""
    warnings.warn_explicit(text, PlaytestWarning, "turnkit", 0)
