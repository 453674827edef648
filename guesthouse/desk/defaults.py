"""What the commands and the Python API assume where the caller does not say."""

import getpass
from dataclasses import replace
from os import PathLike
from pathlib import Path

from guesthouse.domain.errors import DeskError
from guesthouse.settings import Settings


def chosen_settings(home: str | PathLike[str] | None = None, model: str | None = None) -> Settings:
    """The environment's, but for what is given."""
    try:
        settings = Settings.from_environment()
        folder = Path(home).expanduser().absolute() if home else settings.home
    except ValueError as error:
        raise DeskError(str(error)) from None
    except RuntimeError:
        raise DeskError("The ~ in the home or the cache names no user. Give the full path.") from None
    return replace(settings, home=folder, model=model or settings.model)


def login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # A container's user may have no name.
        return "staff"
