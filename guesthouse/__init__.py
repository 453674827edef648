"""A front-desk assistant for small guesthouses. The Python API is `Guesthouse` and `DeskError`."""

from typing import TYPE_CHECKING

__all__ = ["DeskError", "Guesthouse"]

if TYPE_CHECKING:
    from guesthouse.desk.api import Guesthouse
    from guesthouse.domain.errors import DeskError
else:

    def __getattr__(name: str) -> type:
        """Loaded on first use, since importing any module of the package runs this file."""
        from importlib import import_module

        modules = {"Guesthouse": "guesthouse.desk.api", "DeskError": "guesthouse.domain.errors"}
        if name not in modules:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(modules[name]), name)
