"""What is asked of a model."""

from collections import Counter
from collections.abc import Iterable, Sequence

from temprel.eval.readers.backend import Reply
from temprel.eval.readers.replies import lettered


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


def vote(ballots: Iterable[tuple[str | None, Reply]]) -> str | None:
    """The reading with the most weight, or None on a tie. A reply weighs the odds of its confidence, or else 1."""
    weights: Counter[str] = Counter()
    for reading, reply in ballots:
        if reading is not None:
            odds = 1 if reply.confidence is None else reply.confidence / max(1 - reply.confidence, 1e-6)
            weights[reading] += round(odds * 1e6)
    leaders = [reading for reading, weight in weights.items() if weight == max(weights.values())]
    return leaders[0] if len(leaders) == 1 else None
