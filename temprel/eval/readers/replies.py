"""How a model's replies are read. A reply that is not clear reads as None, never as a guess.

This file is copied into exported lmms-eval tasks, so it imports only the standard library.
"""

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase

# The tags of Qwen and most others, of Kimi, and of Magistral.
THOUGHT_START = re.compile(r"<think(?:ing)?>|◁think▷|\[THINK\]")
THOUGHT_END = re.compile(r"</think(?:ing)?>|◁/think▷|\[/THINK\]")

_BOXED = re.compile(r"<answer>\s*([^<]*)</answer>|\\boxed\{([^{}]*)\}")
_ANNOUNCEMENT = re.compile(r"\b(?:answer|option|choice|verdict|winner)(?:\s+is\b\s*:?|\s*:)\s*", re.IGNORECASE)
_LETTER = re.compile(
    r"(?:[Oo]ption )?[(\[]?([A-Z])([)\]]|[.:,](?=\s|$)| - | because | since | *(?=\n|$)| (?=\())[.:]? *(.*)"
)
# What follows a letter may take it back, or add another.
_SECOND_THOUGHT = re.compile(r"(?:(?:or|and) )?\(?[A-Z](?:[).,]|$| or | and )|is (?:wrong|incorrect|not)\b")
_OPTION_LINE = re.compile(r"^\(?[A-Z12][.):] |\b[Oo]ption [A-Z]\b", re.MULTILINE)
_YES_NO = re.compile(r"(yes|no)(?: *(?:\n|$)|[.,!:;]| -)(?! *(?:yes|no)\W*$)", re.IGNORECASE)
_WINNER = re.compile(
    # A number with a full stop and more words may only open a list.
    r"(?![12]\. +\S)(?:the )?(?:description )?[(\[]?(1|2|first|second)[)\]]?(?: description| one)?"
    r"(?:\.(?!\d)| *(?:\n|$)| is (?:the )?better\b)",
    re.IGNORECASE,
)
_NUMBERS = {"1": "1", "first": "1", "2": "2", "second": "2"}


def lettered(options: Sequence[str]) -> dict[str, str]:
    """The options by their letters, from A."""
    return dict(zip(ascii_uppercase, options, strict=False))


def read_choice(text: str, options: Sequence[str]) -> str | None:
    """The letter that a reply gives, or that of the one option which it repeats word for word."""
    letters = lettered(options)

    def quoted(words: str) -> str | None:
        matches = [letter for letter, option in letters.items() if _bare(option) == _bare(words)]
        return matches[0] if len(matches) == 1 else None

    def read(statement: str) -> str | None:
        match = _LETTER.match(statement.upper() if len(statement.rstrip(".)")) == 1 else statement)
        if match is None or match[1] not in letters:
            return quoted(statement)
        letter, link, rest = match.groups()
        if quoted(rest):
            return letter if quoted(rest) == letter else None
        # "A: does not match" discusses an option, and "A (small) dog" names none.
        return None if (rest and link in (":", " ")) or _SECOND_THOUGHT.match(rest) else letter

    return _read(text, read)


def read_yes_no(text: str) -> str | None:
    """``yes`` or ``no``, if the reply gives one as a word on its own."""
    return _read(text, lambda statement: match[1].lower() if (match := _YES_NO.match(statement)) else None)


def read_winner(text: str) -> str | None:
    """``1`` or ``2``, if the reply names one description as the better."""
    return _read(text, lambda statement: _NUMBERS[match[1].lower()] if (match := _WINNER.match(statement)) else None)


def without_thoughts(text: str) -> str:
    """What follows a reply's thoughts. A thought may have no opening tag, since some prompts end with that tag."""
    return THOUGHT_START.split(THOUGHT_END.split(text)[-1])[0].strip()


def opens_with_answer(text: str) -> bool:
    """Whether a reply starts with a letter, a yes or no, or a description's number, as no thought does."""
    return any(pattern.match(_plain(text)) for pattern in (_LETTER, _YES_NO, _WINNER))


def _read(text: str, read: Callable[[str], str | None]) -> str | None:
    """Read what follows each "Answer:" or the like, or else the reply's start. Readings that disagree give None."""
    text = _plain(text)
    announced = {read(text[match.end() :]) for match in _ANNOUNCEMENT.finditer(text)} - {None}
    # A reply that only lists the alternatives also starts with the first of them.
    readings = announced or {read(text) if len(_OPTION_LINE.findall(text)) < 2 else None}
    return readings.pop() if len(readings) == 1 else None


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _plain(text: str) -> str:
    return re.sub(r"[*`\"]", "", _BOXED.sub(r"Answer: \1\2\n", without_thoughts(text))).strip()
