"""The record format: its schema, encoding, decoding and verification."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
