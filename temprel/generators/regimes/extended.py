"""An animal stays for one long window, while one thing after another appears next to it. Each thing is a clue.

The whole video is made of such stays, and the questions are about a random few, so only the question tells them apart.
"""

from temprel.generators.cast import KINDS, THINGS
from temprel.generators.plan import GAP_FRAMES, Actor, Plan, Question, Sighting
from temprel.generators.questions import Wording, any_swap, ask, counted, kind_slots, listed, mat_slot, paired
from temprel.generators.regime import Ceiling, PlanCheck, Regime
from temprel.generators.settings import Range, Settings
from temprel.generators.stage import NoRoomError, Scene, Stage
from temprel.splits.item import FactorValue

_DECOY_S = Range(2, 4)
_MOST_STAYS = 40
_TRACKER_PICKS = 8


def _compose(stage: Stage[Settings]) -> list[Question]:
    settings, stage.on_mats = stage.settings, frozenset(THINGS)
    # Stays that differed in these would show a tracker which ones repay its picks.
    clues, decoys = stage.count(settings.clues), stage.count(settings.decoys)
    scenes = stage.book_in_turn(_lengths(stage, clues, decoys))
    stories: list[tuple[int, list[Actor]]] = []
    for first in stage.some(range(0, len(scenes), 1 + decoys), len(scenes)):
        animal, asked = stage.animals.pop(), len(stories) < settings.stories
        things = stage.unspoken_things(clues) if asked else stage.some(stage.things, clues)
        stories.append((animal, _stay(stage, scenes[first], animal, things)))
        for scene in scenes[first + 1 : first + 1 + decoys]:
            stage.show(scene, animal, stage.choose((0, 1)))
    stage.fill(Range(clues, clues))
    return [_question(stage, *story, decoys) for story in stories[: settings.stories]]


def _lengths(stage: Stage[Settings], clues: int, decoys: int) -> list[int]:
    """As many stays as fit, each followed by the decoys in which its animal is alone."""
    settings, lengths = stage.settings, list[int]()
    # In a very short video, the usual coverage gives way to the second that each clue needs.
    least = clues * (settings.video_fps + GAP_FRAMES) if settings.coverage == REGIME.defaults.coverage else 0
    for stays in range(_MOST_STAYS):
        more = [max(least, round(stage.share(settings.coverage) * stage.frames))]
        more += [stage.length(_DECOY_S) for _ in range(decoys)]
        if sum(length + GAP_FRAMES for length in lengths + more) > stage.frames + GAP_FRAMES:
            if stays < settings.stories:
                raise NoRoomError
            break
        lengths += more
    return lengths


def _stay(stage: Stage[Settings], window: Scene, animal: int, things: list[int]) -> list[Actor]:
    side, start, shown = stage.choose((0, 1)), window.start_frame, []
    frames = window.end_frame - start - (len(things) - 1) * GAP_FRAMES
    stage.show(window, animal, side)
    for thing, length in zip(things, stage.divide(frames, len(things), stage.settings.video_fps, 2), strict=True):
        shown.append(stage.meet(Scene(start, start + length, window.size_pct), None, thing, side))
        start += length + GAP_FRAMES
    return shown


def _question(stage: Stage[Settings], lead: int, shown: list[Actor], decoys: int) -> Question:
    family, style = stage.choose(stage.settings.family), stage.choose(stage.settings.wording)
    who, several = KINDS[lead].called(style), len(shown) > 1
    which = f"Which {counted(len(shown), 'thing')} appear next to {who}" if several else f"What appears next to {who}"
    in_order = f"{which}, in order" if several else which
    slots, swaps = kind_slots(stage, [actor.kind for actor in shown]), any_swap(stage, len(shown))
    if family == "set":
        wording = Wording(f"{which}?", slots, lambda values: listed(sorted(values)))
    elif family == "order":
        wording = Wording(f"{in_order}?", slots, swaps=swaps)
    else:
        text = f"{in_order}, and what colour is the mat under {'each' if several else 'it'}?"
        wording = paired(text, slots, [mat_slot(actor) for actor in shown], "{} on a {} mat", swaps)
    sightings = [Sighting(clue, actor.start_frame, actor.end_frame, "stage") for clue, actor in enumerate(shown)]
    coverage = round((shown[-1].end_frame - shown[0].start_frame) / stage.frames, 3)
    factors: dict[str, FactorValue] = {"family": family, "wording": style, "decoys": decoys, "coverage": coverage}
    return ask(stage, wording, sightings, factors, kinds=[lead], groups=["thing"])


def _tracker_gain(plan: Plan, question: Question) -> float:
    """The hit rate of a perfect tracker that picks each thing of the longest stays, minus that of even spacing."""
    things = [actor for actor in plan.actors if KINDS[actor.kind].group == "thing"]
    stays = sorted(set(plan.actors) - set(things), key=lambda actor: (actor.start_frame - actor.end_frame, actor))
    tracked = [
        thing.start_frame
        for stay in stays[:_TRACKER_PICKS]
        for thing in things
        if stay.start_frame <= thing.start_frame < stay.end_frame
    ]

    def hit_rate(frames: list[int]) -> float:
        hits = [any(start <= frame < end for frame in frames) for _, start, end, _ in question.sightings]
        return sum(hits) / len(hits)

    even = [(2 * pick + 1) * plan.frames // (2 * _TRACKER_PICKS) for pick in range(_TRACKER_PICKS)]
    return hit_rate(tracked[:_TRACKER_PICKS]) - hit_rate(even)


REGIME: Regime[Settings] = Regime(
    name="extended",
    summary="One long window in stages of unequal length. Exposes clustering on one peak.",
    defaults=Settings(clues=Range(3, 6), coverage=Range(0.1, 0.2), family=("order", "set", "mats")),
    own_keys=("coverage", "decoys", "stories", "wording", "shot_s"),
    compose=_compose,
    hidden=True,
    ceilings=(Ceiling("topk", "solved", 0.15), Ceiling("crest", "hit_rate", 0.9), Ceiling("aks", "hit_rate", 0.9)),
    checks=(PlanCheck(f"gain of a tracker, K = {_TRACKER_PICKS}", (-1, 0.1), _tracker_gain),),
)
