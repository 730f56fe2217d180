"""Questions: an answer made of slots, and four options of which none stands out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Any, NamedTuple

from temprel.generators.cast import KINDS, MAT_COLOURS
from temprel.generators.plan import Actor, Question, Sighting
from temprel.generators.stage import Stage
from temprel.splits.item import FactorValue

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven")
Phrase = Callable[[Sequence[str]], str]


class Slot(NamedTuple):
    """One fact in an answer, and wrong values that were as likely. No ``unique`` value fills two slots."""

    value: str
    rivals: Sequence[str]
    unique: bool = False


def in_turn(values: Iterable[str]) -> str:
    """Such as "the drum, then the key"."""
    return ", then ".join(values)


def listed(values: Sequence[str]) -> str:
    """Such as "the bell, the drum and the key"."""
    return " and ".join(filter(None, (", ".join(values[:-1]), values[-1])))


@dataclass(frozen=True)
class Wording:
    """A question's text, and how the values of its slots read as an answer.

    Attributes:
        swaps: Where the answer is an order, the pairs of slots that change places in half of the options.
    """

    text: str
    slots: Sequence[Slot]
    phrase: Phrase = in_turn
    swaps: Sequence[tuple[int, int]] = ()


def counted(count: int, noun: str) -> str:
    """Such as "one thing" or "five things"."""
    return f"{NUMBERS[count]} {noun}{'' if count == 1 else 's'}"


def times(count: int) -> str:
    """Such as "twice" or "three times"."""
    return "twice" if count == 2 else counted(count, "time")


def sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def choice_slot(value: str, choices: Iterable[str], unique: bool = False) -> Slot:
    return Slot(value, [choice for choice in choices if choice != value], unique)


def mat_slot(actor: Actor) -> Slot:
    return choice_slot(MAT_COLOURS[actor.mat], MAT_COLOURS)


def kind_slots(stage: Stage[Any], kinds: Sequence[int]) -> list[Slot]:
    """Slots for distinct kinds of one group. Rivals appear elsewhere in the video, where enough others do."""
    deck = stage.animals if KINDS[kinds[0]].group == "animal" else stage.things
    shown = {actor.kind for actor in stage.actors}
    others = [kind for kind in deck if kind not in kinds and KINDS[kind].called() not in stage.spoken]
    seen = [kind for kind in others if kind in shown]
    rivals = [KINDS[kind].called() for kind in (seen if len(seen) >= 3 else others)]
    return [Slot(KINDS[kind].called(), rivals, unique=True) for kind in kinds]


def any_swap(stage: Stage[Any], steps: int) -> list[tuple[int, int]]:
    """Two of so many steps at random, as the ``swaps`` of a question about their order."""
    if steps < 2:
        return []
    first, second = stage.some(range(steps), 2)
    return [(first, second)]


def paired(
    text: str, firsts: Sequence[Slot], seconds: Sequence[Slot], form: str, swaps: Sequence[tuple[int, int]]
) -> Wording:
    """A question about steps of two facts each, which ``form`` joins. A swap moves both facts of a step."""
    steps = len(firsts)
    return Wording(
        text,
        [*firsts, *seconds],
        lambda values: in_turn(map(form.format, values[:steps], values[steps:])),
        [(a + shift, b + shift) for a, b in swaps for shift in (0, steps)],
    )


def narrowed(stage: Stage[Any], slots: Sequence[Slot], doubts: int) -> list[Slot]:
    """The slots with one rival left in each of ``doubts``, and none in the others. A lone slot keeps three."""
    if len(slots) == 1:
        return [slots[0]._replace(rivals=stage.some(slots[0].rivals, 3))]
    result, used = [slot._replace(rivals=()) for slot in slots], [slot.value for slot in slots]
    for index in stage.some([index for index, slot in enumerate(slots) if slot.rivals], doubts):
        slot = slots[index]
        used.append(stage.choose([value for value in slot.rivals if not (slot.unique and value in used)]))
        result[index] = slot._replace(rivals=used[-1:])
    return result


def _answers(stage: Stage[Any], wording: Wording) -> list[str]:
    """The true answer, then three wrong ones.

    Two things are in doubt, in all four ways: one slot and the order, or else two slots. Since a rival is drawn as
    the truth is, and every order was as likely, nothing about the text of the four says which is true.
    """
    choices = [[slot.value, *slot.rivals] for slot in narrowed(stage, wording.slots, 1 if wording.swaps else 2)]
    stage.spoken.update(chain.from_iterable(choices))
    answers = list(product(*choices))
    if wording.swaps:
        moved = dict(wording.swaps) | {second: first for first, second in wording.swaps}
        answers += [tuple(values[moved.get(at, at)] for at in range(len(values))) for values in answers]
    return [wording.phrase(values) for values in answers]


def ask(
    stage: Stage[Any],
    wording: Wording,
    sightings: Sequence[Sighting],
    factors: dict[str, FactorValue],
    *,
    kinds: Sequence[int] = (),
    places: Sequence[int] = (),
    mishaps: Sequence[int] = (),
    groups: Sequence[str] = (),
    denial: str | None = None,
) -> Question:
    """Finish a question. ``kinds``, ``places``, ``mishaps`` and ``groups`` are what its text mentions.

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
    return Question(
        text=wording.text,
        options=options,
        answer="ABCD"[options.index(answers[0])],
        answer_text=answers[0],
        kinds=tuple(kinds),
        places=tuple(places),
        mishaps=tuple(mishaps),
        groups=tuple(groups),
        wording=str(factors.get("wording") or "direct"),
        sightings=tuple(sightings),
        factors=measures | factors,
    )
