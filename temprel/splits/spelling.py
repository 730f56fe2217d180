"""Labels that people type in more than one way."""

from collections.abc import Hashable
from unicodedata import normalize

from temprel.errors import TempRelError


class Spellings:
    """The labels seen so far in one file. Two that differ only by case or spaces would silently split a group."""

    def __init__(self) -> None:
        self._first: dict[Hashable, str] = {}

    def check(self, name: str, value: str | None, scope: Hashable = None) -> None:
        """Refuse a second spelling of a value of the field ``name``. Values in different scopes are not compared."""
        if value is not None:
            first = self._first.setdefault((name, scope, "".join(normalize("NFC", value).casefold().split())), value)
            if first != value:
                raise TempRelError(
                    f"{name} is {value!a} here and {first!a} above, which would count as two. Spell both one way."
                )
