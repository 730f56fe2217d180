"""An animal stays for one long window, and meets one thing after another. Each meeting is a clue."""

from temprel.generators.cast import KINDS
from temprel.generators.plan import GAP_FRAMES, Actor, Question, Sighting
from temprel.generators.questions import Wording, ask, counted, in_pairs, kind_slots, mat_slot
from temprel.generators.regime import Ceiling, Regime
from temprel.generators.settings import Range, Settings
from temprel.generators.stage import Scene, Stage


def _compose(stage: Stage[Settings]) -> list[Question]:
    leads = [stage.animals.pop() for _ in range(stage.settings.stories)]
    stories = [_story(stage, lead) for lead in leads]
    decoys = [stage.count(stage.settings.decoys) for _ in leads]
    for lead, count in zip(leads, decoys, strict=True):
        for _ in range(count):
            stage.show(stage.book_scene(stage.length(Range(2, 8)), stage.size_pct), lead, stage.choose((0, 1)))
    stage.fill(stage.settings.clues)
    return [_question(stage, *story) for story in zip(leads, stories, decoys, strict=True)]


def _story(stage: Stage[Settings], lead: int) -> list[Actor]:
    settings, side = stage.settings, stage.choose((0, 1))
    clues, frames = stage.count(settings.clues), round(stage.share(settings.coverage) * stage.frames)
    lengths = stage.divide(frames - (clues - 1) * GAP_FRAMES, clues, settings.video_fps, evenness=2)
    window = stage.book_scene(frames, stage.size_pct)
    stage.show(window, lead, side)
    met, start = [], window.start_frame
    for thing, length in zip(stage.unspoken_things(clues), lengths, strict=True):
        met.append(stage.meet(Scene(start, start + length, stage.size_pct), None, thing, side))
        start += length + GAP_FRAMES
    return met


def _question(stage: Stage[Settings], lead: int, met: list[Actor], decoys: int) -> Question:
    family, style = stage.choose(stage.settings.family), stage.choose(stage.settings.wording)
    who, things = KINDS[lead].called(style), counted(len(met), "thing")
    slots = kind_slots(stage, [actor.kind for actor in met])
    wording = {
        "order": Wording(f"Which {things} does {who} meet, in order?", slots),
        "set": Wording(f"Name the {things} that {who} meets, from A to Z.", slots, lambda v: ", ".join(sorted(v))),
        "mats": Wording(
            f"Which {things} does {who} meet, in order, and what colour is the mat under each?",
            slots + [mat_slot(actor) for actor in met],
            in_pairs(),
        ),
    }[family]
    sightings = [Sighting(clue, actor.start_frame, actor.end_frame, "stage") for clue, actor in enumerate(met)]
    coverage = round((met[-1].end_frame - met[0].start_frame) / stage.frames, 3)
    return ask(
        stage,
        wording,
        sightings,
        {"family": family, "wording": style, "decoys": decoys, "coverage": coverage},
        kinds=[lead],
    )


REGIME = Regime(
    name="extended",
    summary="One long window in stages of unequal length. Exposes clustering on one peak.",
    defaults=Settings(clues=Range(3, 6), family=("order", "set", "mats")),
    own_keys=("coverage", "decoys", "stories", "wording", "shot_s"),
    compose=_compose,
    hidden=True,
    ceilings=(Ceiling("topk", "solved", 0.15), Ceiling("crest", "hit_rate", 0.9), Ceiling("aks", "hit_rate", 0.9)),
)
