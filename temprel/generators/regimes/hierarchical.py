"""An animal meets a named thing close up, and other things briefly and from afar.

Decoys show the animal alone, or the named thing with a stranger, close up: they match the question and answer nothing.
"""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from temprel.generators.cast import KINDS
from temprel.generators.plan import GAP_FRAMES, Actor, Question, Sighting
from temprel.generators.questions import NUMBERS, Wording, ask, choice_slot, counted, kind_slots, mat_slot
from temprel.generators.regime import Ceiling, Regime
from temprel.generators.settings import Range, Settings, setting
from temprel.generators.stage import Scene, Stage
from temprel.splits.item import FactorValue

_CLOSE, _FAR = 1.3, 0.6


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
    named = [(stage.animals.pop(), stage.things.pop()) for _ in range(stage.settings.stories)]
    stories = [_story(stage, lead, anchor) for lead, anchor in named]
    decoys = [_decoys(stage, lead, anchor) for lead, anchor in named]
    stage.fill()
    return [_question(stage, story, count) for story, count in zip(stories, decoys, strict=True)]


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


def _decoys(stage: Stage[_Settings], lead: int, anchor: int) -> int:
    count = stage.count(stage.settings.decoys)
    for _ in range(count):
        scene = stage.book_scene(stage.length(stage.settings.clue_s), round(stage.size_pct * _CLOSE))
        stage.meet(scene, *stage.choose([(lead, None), (stage.choose(stage.animals), anchor)]))
    return count


def _wording(stage: Stage[_Settings], story: _Story, family: str, style: str) -> Wording:
    anchor = story.met[story.dominant]
    who, what, name = KINDS[story.lead].called(style), KINDS[anchor.kind].called(style), KINDS[anchor.kind].name
    slots = kind_slots(stage, [actor.kind for actor in story.met if actor is not anchor])
    others = counted(len(slots), "other thing")
    premise = f"T{who[1:]} meets {what}, and {others}."
    rest = "are the others, in order" if len(slots) > 1 else "is the other thing"
    position = choice_slot(str(story.dominant), [str(clue) for clue in range(len(story.met))])

    def around(values: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
        before = int(values[0])
        return values[1 : 1 + before], values[1 + before :]

    if family == "before_after":
        when = "which come before and which after" if len(slots) > 1 else "does it come before or after"
        return Wording(
            f"{premise} What {rest}, and {when}?",
            [position, *slots],
            lambda values: "before: {}; after: {}".format(*(", ".join(part) or "none" for part in around(values))),
        )
    if family == "order":
        return Wording(
            f"In what order does {who} meet {what} and {others}? Name the {NUMBERS[len(story.met)]} of them.",
            [position, *slots],
            lambda values: ", ".join([*around(values)[0], name, *around(values)[1]]),
        )
    return Wording(
        f"{premise} What colour is the mat under {what}, and what {rest}?",
        [mat_slot(anchor), *slots],
        lambda values: f"{values[0]}; {', '.join(values[1:])}",
    )


def _question(stage: Stage[_Settings], story: _Story, decoys: int) -> Question:
    family, style = stage.choose(stage.settings.family), stage.choose(stage.settings.wording)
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
    return ask(stage, _wording(stage, story, family, style), sightings, factors, kinds=[story.lead, anchor.kind])


REGIME = Regime(
    name="hierarchical",
    summary="A dominant event, weaker clues, and decoys that outscore them. Exposes wide suppression.",
    defaults=_Settings(clues=Range(2, 5), decoys=Range(1, 3), family=("before_after", "order", "mat")),
    own_keys=("clue_s", "decoys", "stories", "wording", "shot_s"),
    compose=_compose,
    least_clues=2,
    factors={"dominant_s": float, "distance_s": float},
    hidden=True,
    ceilings=(Ceiling("uniform", "solved", 0.1), Ceiling("crest", "hit_rate", 0.9), Ceiling("aks", "hit_rate", 0.9)),
)
