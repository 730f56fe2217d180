"""One unbroken shot in which a brief mishap happens to an animal. The factor ``cue`` says what gives it away.

A video holds one question, because motion and sound cannot point at two answers.
"""

from dataclasses import dataclass

from temprel.generators.cast import KINDS, MISHAPS
from temprel.generators.plan import Effect, Question, Sighting
from temprel.generators.questions import Wording, any_swap, ask, choice_slot, counted, kind_slots
from temprel.generators.regime import Regime
from temprel.generators.settings import Range, Settings, setting
from temprel.generators.stage import Scene, Stage
from temprel.splits.item import FactorValue

_CUES = ("both", "motion", "audio", "stealthy", "distracted", "absent")
_SHAKE, _BANG, _LOUDER_BANG = 45, 35, 90
_CUE_EFFECTS = {"both": ("shake", "bang"), "motion": ("shake",), "audio": ("bang",)}


@dataclass(frozen=True)
class _Settings(Settings):
    cue: tuple[str, ...] = setting(_CUES, "choices", "What gives a mishap away.", takes_time=True)


def _compose(stage: Stage[_Settings]) -> list[Question]:
    settings = stage.settings
    cue, family, clues = stage.choose(settings.cue), stage.choose(settings.family), stage.count(settings.clues)
    every = range(len(MISHAPS))
    # With more clues than this, one animal's mishaps must repeat, and exchanging two of them may change nothing.
    distinct = family != "how" or clues < len(MISHAPS)
    if family == "how":
        animals = [stage.animals.pop()] * clues
        mishaps = stage.some(every, clues) if distinct else [stage.choose(every) for _ in range(clues)]
    else:
        animals, mishaps = stage.some(stage.animals, clues), [stage.choose(every)] * clues
    things = stage.some(stage.things, clues)
    # An item without an event has the same scenes, but nothing happens in them.
    times = sorted(_book_event(stage) for _ in range(clues))
    channels = _distract(stage) if cue == "distracted" else _CUE_EFFECTS.get(cue, ())
    sightings = []
    for clue, (start, end, scene) in enumerate(times):
        stage.meet(scene, animals[clue], things[clue])
        if cue != "absent":
            sightings.append(Sighting(clue, start, end, "event"))
            stage.effects.append(Effect(start, end, "mishap", mishaps[clue]))
            stage.effects += [Effect(start, end, what, _SHAKE if what == "shake" else _BANG) for what in channels]
    decoys = stage.count(settings.decoys)
    for _ in range(decoys):
        start, end, scene = _book_event(stage)
        stage.meet(scene, stage.choose(stage.animals), stage.choose(stage.things))
        stage.effects.append(Effect(start, end, "mishap", stage.choose([m for m in every if m != mishaps[0]])))
    stage.fill()

    style = stage.choose(settings.wording) if family == "how" else None
    swaps, several = any_swap(stage, clues) if distinct else [], clues > 1
    if style:
        yes_no = f"Does {KINDS[animals[0]].called(style)} have an accident?"
        happenings = [f"it {mishap.happens}" for mishap in MISHAPS]
        slots = [choice_slot(happenings[mishap], happenings, unique=distinct) for mishap in mishaps]
        asked = f"which {counted(clues, 'thing')} happen to it, in order" if several else "what happens to it"
    else:
        yes_no = f"Does an animal {MISHAPS[mishaps[0]].does}?"
        slots = kind_slots(stage, things if family == "beside" else animals)
        asked = f"which {counted(clues, 'animal')} does it happen to, in order" if several else "which one"
        if family == "beside":
            nearby = f"which {counted(clues, 'thing')} are nearby when it happens, in order"
            asked = nearby if several else "what is next to the animal"
    wording = Wording(f"{yes_no} If so, {asked}?", slots, swaps=swaps)
    # "No" is offered just often enough to be right a quarter of the times that it is offered.
    offered = cue == "absent" or ("absent" in settings.cue and stage.rng.random() * (len(settings.cue) - 1) < 3)
    factors: dict[str, FactorValue] = {
        "family": family,
        "wording": style,
        "decoys": decoys,
        "cue": cue,
        "event_question": yes_no,
    }
    question = ask(
        stage,
        wording,
        sightings,
        factors,
        kinds=animals[:1] if style else (),
        mishaps=() if style else mishaps[:1],
        groups=() if style else ["animal"],
        denial="no, that does not happen" if offered else None,
    )
    return [question]


def _book_event(stage: Stage[_Settings]) -> tuple[int, int, Scene]:
    """An event's first frame and end, in a scene that starts before it and goes on after it."""
    before, during, after = (stage.length(span) for span in (Range(1, 4), stage.settings.clue_s, Range(1, 4)))
    scene = stage.book_scene(before + during + after, stage.size_pct)
    return scene.start_frame + before, scene.end_frame - after, scene


def _distract(stage: Stage[_Settings]) -> tuple[str, ...]:
    """Add something irrelevant that outdoes the event's cue in its own channel, and return that cue."""
    scene = stage.book_scene(stage.length(Range(2, 4)), stage.size_pct)
    if stage.choose((True, False)):
        stage.effects.append(Effect(scene.start_frame, scene.end_frame, "card", 0))
        return ("shake",)
    stage.meet(scene, stage.choose(stage.animals), stage.choose(stage.things))
    stage.effects.append(Effect(scene.start_frame, scene.end_frame, "bang", _LOUDER_BANG))
    return ("bang",)


REGIME = Regime(
    name="sparse",
    summary="One or two brief events, with or without a cue. Exposes trust in motion and sound.",
    defaults=_Settings(
        duration_s=Range(20, 200),
        clues=Range(1, 2),
        clue_s=Range(1, 8),
        decoys=Range(0, 1),
        family=("what", "beside", "how"),
    ),
    own_keys=("clue_s", "decoys", "wording"),
    compose=_compose,
    questions=lambda _: 1,
    fps=4,
    factors={"cue": str, "event_question": str},
)
