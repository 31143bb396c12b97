"""A static board for a notebook that JupyterLab reopens after its kernel has gone.

JupyterLab then shows an error in the widget's place, not the widget's own HTML. So there each
widget is followed by a hidden copy, which the stylesheet shows whenever the live one is missing.
"""

import os
from typing import Any

from IPython.display import display


def display_with_fallback(widget: Any) -> None:
    bundle = widget._repr_mimebundle_()
    data, metadata = bundle if isinstance(bundle, tuple) else (bundle, {})
    fallback = f'<div class="tk-spare" style="display: none">{data["text/html"]}</div>'
    display(data, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]
    display({"text/html": fallback}, raw=True)  # type: ignore[no-untyped-call]


def add_static_fallback[T](widget_type: type[T]) -> type[T]:
    """A class decorator that makes an open notebook display the widget with its fallback."""
    if "JPY_SESSION_NAME" in os.environ:  # set for an open notebook, and not by Voila or nbconvert
        widget_type._ipython_display_ = display_with_fallback  # type: ignore[attr-defined]
    return widget_type
