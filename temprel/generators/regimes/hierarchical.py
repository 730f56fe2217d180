"""An animal is seen close up next to a named thing, and briefly from afar next to other things.

Decoys show the animal alone, or the named thing with a stranger, close up: they match the question and answer nothing.
In the family ``context`` the question names only the thing, so the dominant event decides which scenes are evidence.
"""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from temprel.generators.cast import KINDS, THINGS
from temprel.generators.plan import GAP_FRAMES, Actor, Question, Sighting
from temprel.generators.questions import Slot, Wording, any_swap, ask, counted, kind_slots, listed, mat_slot, sentence
from temprel.generators.regime import Ceiling, Regime
from temprel.generators.settings import Range, Settings, setting
from temprel.generators.stage import Scene, Stage
from temprel.splits.item import FactorValue

_CLOSE, _FAR = 1.3, 0.7


@dataclass(frozen=True)
class _Settings(Settings):
    dominant_s: Range = setting(Range(6, 20), "range", "Length of the dominant event.", takes_time=True)
    distance_s: Range = setting(
        Range(2, 600), "range", "Gap from a weaker clue to its neighbour toward the dominant event.", takes_time=True
    )


class _Story(NamedTuple):
    lead: int
    met: list[Actor]
    dominant: int
    gaps: list[int]


def _compose(stage: Stage[_Settings]) -> list[Question]:
    stage.on_mats = frozenset(THINGS)
    families = [stage.choose(stage.settings.family) for _ in range(stage.settings.stories)]
    named = [(stage.animals.pop(), stage.things.pop()) for _ in families]
    stories = [_story(stage, lead, anchor) for lead, anchor in named]
    decoys = [_decoys(stage, *pair, family) for pair, family in zip(named, families, strict=True)]
    stage.fill()
    return [_question(stage, *each) for each in zip(stories, families, decoys, strict=True)]


def _story(stage: Stage[_Settings], lead: int, anchor: int) -> _Story:
    settings = stage.settings
    clues = stage.count(settings.clues)
    dominant = stage.choose(range(clues))
    distance_s = settings.distance_s
    if distance_s == _Settings.distance_s:
        # Any distance must suit any number of clues, or the far items would be those with few.
        reach_s = stage.seconds(stage.frames) / max(3, settings.clues.high)
        distance_s = Range(distance_s.low, max(distance_s.low, min(distance_s.high, reach_s)))
    gaps = [max(GAP_FRAMES, gap) for gap in stage.lengths_alike(distance_s, clues - 1)]
    lengths = stage.lengths_alike(settings.clue_s, clues - 1)
    lengths.insert(dominant, stage.length(settings.dominant_s))
    pattern, start = [], 0
    for length, gap in zip(lengths, [*gaps, 0], strict=True):
        pattern.append((start, start + length))
        start += length + gap
    offset = stage.book(pattern)
    things = stage.unspoken_things(clues - 1)
    things.insert(dominant, anchor)
    met = []
    for (start, end), thing in zip(pattern, things, strict=True):
        size_pct = round(stage.size_pct * (_CLOSE if thing == anchor else _FAR))
        met.append(stage.meet(Scene(offset + start, offset + end, size_pct), lead, thing))
    return _Story(lead, met, dominant, gaps)


def _decoys(stage: Stage[_Settings], lead: int, anchor: int, family: str) -> int:
    count = stage.count(stage.settings.decoys)
    for _ in range(count):
        scene = stage.book_scene(stage.length(stage.settings.clue_s), round(stage.size_pct * _CLOSE))
        # In the family ``context``, a stranger beside the named thing would be a second answer.
        stranger = None if family == "context" else stage.choose(stage.animals)
        stage.meet(scene, *stage.choose([(lead, None), (stranger, anchor)]))
    return count


def _wording(stage: Stage[_Settings], story: _Story, family: str, style: str) -> Wording:
    anchor = story.met[story.dominant]
    who, what, name = KINDS[story.lead].called(style), KINDS[anchor.kind].called(style), KINDS[anchor.kind].called()
    slots = kind_slots(stage, [actor.kind for actor in story.met if actor is not anchor])
    several, others = len(slots) > 1, counted(len(slots), "other thing")
    which = f"Which {others}" if several else "Which other thing"
    if family == "context":
        slots = [*kind_slots(stage, [story.lead]), *slots]
        return Wording(
            f"Which animal is seen next to {what}, and {which.lower()} is that animal seen with?",
            slots,
            lambda values: f"{values[0]}, with {listed(sorted(values[1:]))}",
        )
    premise = f"{sentence(who)} is seen next to {what}."
    if family == "mat":
        return Wording(
            f"{premise} What colour is the mat in that scene, and {which.lower()} is the animal seen with?",
            [mat_slot(anchor), *slots],
            lambda values: f"a {values[0]} mat; {listed(sorted(values[1:]))}",
        )
    slots.insert(story.dominant, Slot(name, ()))
    if family == "order":
        text = f"{sentence(who)} is seen next to {counted(len(slots), 'thing')}, one of them {what}."
        return Wording(f"{text} What are they, in order?", slots, swaps=any_swap(stage, len(slots)))

    def around(values: Sequence[str]) -> str:
        at = values.index(name)
        sides = {"before": values[:at], "after": values[at + 1 :]}
        return ", and ".join(f"{listed(sorted(part))} {when} {name}" for when, part in sides.items() if part)

    when = "which come before that and which after" if several else "is that before or after"
    other = stage.choose([step for step in range(len(slots)) if step != story.dominant])
    return Wording(f"{premise} {which} is the animal seen with, and {when}?", slots, around, [(story.dominant, other)])


def _question(stage: Stage[_Settings], story: _Story, family: str, decoys: int) -> Question:
    style = stage.choose(stage.settings.wording)
    anchor = story.met[story.dominant]
    sightings = [
        Sighting(clue, actor.start_frame, actor.end_frame, "dominant" if actor is anchor else "secondary")
        for clue, actor in enumerate(story.met)
    ]
    weaker = [actor.end_frame - actor.start_frame for actor in story.met if actor is not anchor]
    factors: dict[str, FactorValue] = {
        "family": family,
        "wording": style,
        "decoys": decoys,
        "clue_s": round(stage.seconds(statistics.fmean(weaker)), 3),
        "dominant_s": stage.seconds(anchor.end_frame - anchor.start_frame),
        "distance_s": round(stage.seconds(statistics.fmean(story.gaps)), 3),
    }
    kinds = [anchor.kind] if family == "context" else [story.lead, anchor.kind]
    groups = ["thing"] if family == "order" else ["animal", "thing"]
    return ask(stage, _wording(stage, story, family, style), sightings, factors, kinds=kinds, groups=groups)


REGIME = Regime(
    name="hierarchical",
    summary="A dominant event, weaker clues, and decoys that outscore them. Exposes wide suppression.",
    defaults=_Settings(clues=Range(2, 5), decoys=Range(1, 3), family=("before_after", "order", "mat", "context")),
    own_keys=("clue_s", "decoys", "stories", "wording", "shot_s"),
    compose=_compose,
    least_clues=2,
    factors={"dominant_s": float, "distance_s": float},
    hidden=True,
    ceilings=(Ceiling("uniform", "solved", 0.1), Ceiling("crest", "hit_rate", 0.9), Ceiling("aks", "hit_rate", 0.9)),
)
