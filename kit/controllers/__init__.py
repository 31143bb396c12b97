"""Controllers: plain Python that renders HTML and handles the messages that it sends back."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
