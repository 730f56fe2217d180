"""What is asked of a model, and how its replies are read. A reply that is not clear reads as None, never as a guess."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from string import ascii_uppercase

from temprel.eval.readers.backend import Reply

_THOUGHTS = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)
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


def choice_prompt(question: str, options: Sequence[str]) -> str:
    """A multiple-choice question."""
    lines = (f"{letter}. {option}" for letter, option in lettered(options).items())
    return "\n".join([question, *lines, "Answer with the letter of the best option."])


def event_prompt(question: str) -> str:
    """A question about whether an event happens."""
    return f"{question}\nAnswer yes or no."


def description_prompt(question: str) -> str:
    """A request for a description in two parts. It withholds the options, so they cannot leak into the description."""
    return (
        f"Someone who cannot see these frames has to work on this question: {question}\n"
        "Do not answer it. Describe the frames for them, in two parts.\n"
        "Part 1: all that you see which bears on the question, in order of time.\n"
        "Part 2: whatever else you see that a follow-up question might need.\n"
        "Mention only what is visible."
    )


def judge_prompt(question: str, answer: str | None, first: str, second: str) -> str:
    """A forced choice between two descriptions."""
    return (
        "Two descriptions were written from different frames of one video. Take both to be truthful.\n\n"
        f"Question about the video: {question}\n"
        + (f"Its true answer, which tells you what scene is meant: {answer}\n" if answer else "")
        + f"\nDescription 1:\n{first}\n\nDescription 2:\n{second}\n\n"
        "Weigh two things equally: how much exact detail a description gives for the question, and how well it would "
        "serve later questions about the same scene. Detail about other scenes counts against it. You must choose.\n"
        "Which description is better? Reply with its number alone, 1 or 2."
    )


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


def vote(ballots: Iterable[tuple[str | None, Reply]]) -> str | None:
    """The reading with the most weight, or None on a tie. A reply weighs the odds of its confidence, or else 1."""
    weights: Counter[str] = Counter()
    for reading, reply in ballots:
        if reading is not None:
            odds = 1 if reply.confidence is None else reply.confidence / max(1 - reply.confidence, 1e-6)
            weights[reading] += round(odds * 1e6)
    leaders = [reading for reading, weight in weights.items() if weight == max(weights.values())]
    return leaders[0] if len(leaders) == 1 else None


def without_thoughts(text: str) -> str:
    """A reply less what the model thought aloud before it."""
    return _THOUGHTS.sub("", text).strip()


def _read(text: str, read: Callable[[str], str | None]) -> str | None:
    """Read what follows each "Answer:" or the like, or else the reply's start. Readings that disagree give None."""
    text = re.sub(r"[*`\"]", "", without_thoughts(text)).strip()
    announced = {read(text[match.end() :]) for match in _ANNOUNCEMENT.finditer(text)} - {None}
    # A reply that only lists the alternatives also starts with the first of them.
    readings = announced or {read(text) if len(_OPTION_LINE.findall(text)) < 2 else None}
    return readings.pop() if len(readings) == 1 else None


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
