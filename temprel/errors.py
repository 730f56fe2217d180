"""The one error that users are meant to see, and the messages that many places share."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class TempRelError(ValueError):
    """Bad input. The message names the place, the value and the remedy in one or two lines."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> TempRelError:
    """The error for a mistyped name, with the nearest known one as a suggestion."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1)
    suggestion = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
    return TempRelError(f"Unknown {what} {name!r}.{suggestion}\n{choices}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise TempRelError(
            f"{purpose} needs {error.name}, which is not installed.\n"
            f'Add the [{extra}] extra: in your TempRel checkout, run pip install ".[{extra}]"'
        ) from error
