"""Questions: an answer made of slots, and four options of which none stands out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Any, NamedTuple

from temprel.generators.cast import KINDS, MAT_NAMES
from temprel.generators.plan import Actor, Question, Sighting
from temprel.generators.stage import Stage
from temprel.splits.item import FactorValue

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")


class Slot(NamedTuple):
    """One fact in an answer, and wrong values that were as likely. No ``unique`` value fills two slots."""

    value: str
    rivals: Sequence[str]
    unique: bool = False


@dataclass(frozen=True)
class Wording:
    """A question's text, and how the values of its slots read as an answer."""

    text: str
    slots: Sequence[Slot]
    phrase: Callable[[Sequence[str]], str] = ", ".join


def counted(count: int, noun: str) -> str:
    """Such as "one thing" or "five things"."""
    return f"{NUMBERS[count]} {noun}{'' if count == 1 else 's'}"


def choice_slot(value: str, choices: Sequence[str]) -> Slot:
    return Slot(value, [choice for choice in choices if choice != value])


def mat_slot(actor: Actor) -> Slot:
    return choice_slot(MAT_NAMES[actor.mat], MAT_NAMES)


def kind_slots(stage: Stage[Any], kinds: Sequence[int]) -> list[Slot]:
    """Slots for distinct kinds of one group. Rivals appear elsewhere in the video, where enough others do."""
    deck = stage.animals if KINDS[kinds[0]].group == "animal" else stage.things
    shown = {actor.kind for actor in stage.actors}
    others = [kind for kind in deck if kind not in kinds and KINDS[kind].name not in stage.spoken]
    seen = [kind for kind in others if kind in shown]
    rivals = [KINDS[kind].name for kind in (seen if len(seen) >= 3 else others)]
    return [Slot(KINDS[kind].name, rivals, unique=True) for kind in kinds]


def in_pairs(link: Callable[[str], str] = "on {}".format) -> Callable[[Sequence[str]], str]:
    """Phrase slots whose second half says something about the first, such as "drum on red, key on blue"."""

    def phrase(values: Sequence[str]) -> str:
        half = len(values) // 2
        return ", ".join(f"{first} {link(second)}" for first, second in zip(values[:half], values[half:], strict=True))

    return phrase


def narrowed(stage: Stage[Any], slots: Sequence[Slot]) -> list[Slot]:
    """The slots with one rival left in each of two, and none in the others. A lone slot keeps three."""
    if len(slots) == 1:
        return [slots[0]._replace(rivals=stage.some(slots[0].rivals, 3))]
    result, used = [slot._replace(rivals=()) for slot in slots], [slot.value for slot in slots]
    for index in stage.some([index for index, slot in enumerate(slots) if slot.rivals], 2):
        slot = slots[index]
        used.append(stage.choose([value for value in slot.rivals if not (slot.unique and value in used)]))
        result[index] = slot._replace(rivals=used[-1:])
    return result


def _answers(stage: Stage[Any], wording: Wording) -> list[str]:
    """The true answer, then three wrong ones.

    Two slots each take their true value or one rival, in all four ways. Since a rival is drawn as the truth is,
    the four are exchangeable: nothing about their text says which is true.
    """
    choices = [[slot.value, *slot.rivals] for slot in narrowed(stage, wording.slots)]
    stage.spoken.update(chain.from_iterable(choices))
    return [wording.phrase(values) for values in product(*choices)]


def ask(
    stage: Stage[Any],
    wording: Wording,
    sightings: Sequence[Sighting],
    factors: dict[str, FactorValue],
    *,
    kinds: Sequence[int] = (),
    mishaps: Sequence[int] = (),
    denial: str | None = None,
) -> Question:
    """Finish a question.

    Args:
        denial: An option that says nothing happened. It is the answer where there are no sightings, and otherwise
            replaces a wrong option.
    """
    answers = _answers(stage, wording)
    if denial is not None:
        answers[stage.choose((1, 2, 3)) if sightings else 0] = denial
    options = tuple(stage.some(answers, 4))
    clues = len({sighting.clue for sighting in sightings})
    shown_s = stage.seconds(sum(sighting.end_frame - sighting.start_frame for sighting in sightings))
    measures: dict[str, FactorValue] = {
        "clues": clues,
        "clue_s": round(shown_s / clues, 3) if clues else None,
        "coverage": round(shown_s / stage.seconds(stage.frames), 4),
    }
    letter = "ABCD"[options.index(answers[0])]
    return Question(
        wording.text, options, letter, answers[0], tuple(kinds), tuple(mishaps), tuple(sightings), measures | factors
    )
