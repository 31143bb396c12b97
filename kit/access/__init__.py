"""What a client may see and do. This is the only place for redaction and permission."""

from kit.imports import create_submodule_getter

__getattr__ = create_submodule_getter(__name__)
