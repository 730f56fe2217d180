"""A tour of places, each with its own animal that comes and goes. No question names anything to look for."""

from temprel.generators.cast import ANIMALS
from temprel.generators.places import PLACES
from temprel.generators.plan import GAP_FRAMES, SLIDE_FRAMES, Actor, Question, Sighting
from temprel.generators.questions import (
    Slot,
    Wording,
    any_swap,
    ask,
    counted,
    in_turn,
    kind_slots,
    mat_slot,
    narrowed,
    paired,
)
from temprel.generators.regime import Regime
from temprel.generators.settings import Range, Settings
from temprel.generators.stage import Scene, Stage

# What each family of question asks about.
_TOPICS = {"places": ("places",), "animals": ("animals",), "homes": ("animals", "places"), "mats": ("animals", "mats")}
_WHERE = {place.name: place.where for place in PLACES}


def _questions(settings: Settings) -> int:
    return min(2, len(settings.family))


def _compose(stage: Stage[Settings]) -> list[Question]:
    settings, stage.on_mats = stage.settings, frozenset(ANIMALS)
    clues = stage.count(settings.clues)
    lengths = stage.divide(stage.frames, clues, settings.video_fps + GAP_FRAMES, evenness=6)
    chapters, visits, start = [], [], 0
    for length, place, animal in zip(
        lengths, stage.some(range(len(PLACES)), clues), stage.some(stage.animals, clues), strict=True
    ):
        stage.chapters.append((start, place))
        chapters.append(Scene(start, start + length, stage.size_pct))
        visits.append(_visits(stage, chapters[-1], animal))
        start += length
    families = stage.some(settings.family, _questions(settings))
    facts, swaps = _facts(stage, families, visits), any_swap(stage, clues)
    return [_question(stage, family, _wording(family, facts, swaps), chapters, visits) for family in families]


def _visits(stage: Stage[Settings], chapter: Scene, animal: int) -> list[Actor]:
    """One to three appearances of an animal, always on the same mat, each beside some thing."""
    second = stage.settings.video_fps
    frames = chapter.end_frame - chapter.start_frame
    shown = min(max(second, round(stage.share(stage.settings.coverage) * frames)), frames - GAP_FRAMES)
    count = max(1, min(stage.choose((1, 2, 3)), shown // (4 * second), (frames - shown) // GAP_FRAMES))
    pauses = stage.divide(frames - shown - count * GAP_FRAMES, count + 1, 0, evenness=2)
    visits: list[Actor] = []
    start, side = chapter.start_frame + SLIDE_FRAMES, stage.choose((0, 1))
    for pause, length in zip(pauses, stage.divide(shown, count, second, evenness=2), strict=False):
        scene = Scene(start + pause, start + pause + length, chapter.size_pct)
        stage.show(scene, stage.choose(stage.things), 1 - side)
        visits.append(stage.show(scene, animal, side, visits[0].mat if visits else None))
        start = scene.end_frame + GAP_FRAMES
    return visits


def _facts(stage: Stage[Settings], families: list[str], visits: list[list[Actor]]) -> dict[str, list[Slot]]:
    """The slots by topic. Questions on one topic doubt the same fact, or each would give the other's answer away."""
    toured = [PLACES[place].name for _, place in stage.chapters]
    elsewhere = [place.name for place in PLACES if place.name not in toured]
    facts = {
        "places": [Slot(name, elsewhere, unique=True) for name in toured],
        "animals": kind_slots(stage, [actors[0].kind for actors in visits]),
        "mats": [mat_slot(actors[0]) for actors in visits],
    }
    for shared in facts:
        if sum(shared in _TOPICS[family] for family in families) > 1:
            certain = {topic: [slot._replace(rivals=()) for slot in slots] for topic, slots in facts.items()}
            return certain | {shared: narrowed(stage, facts[shared], 1)}
    return facts


def _wording(family: str, facts: dict[str, list[Slot]], swaps: list[tuple[int, int]]) -> Wording:
    places, animals = facts["places"], facts["animals"]
    which = f"Which {counted(len(animals), 'animal')} appear, in order"
    if family == "places":
        text = f"Which {counted(len(places), 'place')} does the video show, in order?"
        return Wording(text, places, lambda names: in_turn(f"the {name}" for name in names), swaps)
    if family == "animals":
        return Wording(f"{which}?", animals, swaps=swaps)
    if family == "mats":
        text = f"{which}, and what colour is the mat under each?"
        return paired(text, animals, facts["mats"], "{} on a {} mat", swaps)
    homes = [Slot(_WHERE[slot.value], [_WHERE[name] for name in slot.rivals], unique=True) for slot in places]
    return paired(f"{which}, and where is each?", animals, homes, "{} {}", swaps)


def _question(
    stage: Stage[Settings], family: str, wording: Wording, chapters: list[Scene], visits: list[list[Actor]]
) -> Question:
    sightings = [
        Sighting(clue, shown.start_frame, shown.end_frame, "chapter")
        for clue, (chapter, actors) in enumerate(zip(chapters, visits, strict=True))
        for shown in ((chapter,) if family == "places" else actors)
    ]
    return ask(stage, wording, sightings, {"family": family}, groups=["place" if family == "places" else "animal"])


REGIME = Regime(
    name="dense",
    summary="Clues all along the video, and weak relevance. Exposes selectors that lose to uniform.",
    defaults=Settings(
        clues=Range(4, 10),
        coverage=Range(0.6, 0.9),
        family=tuple(_TOPICS),
    ),
    own_keys=("coverage", "shot_s"),
    compose=_compose,
    questions=_questions,
    least_clues=2,
    place_families=("places", "homes"),
)
