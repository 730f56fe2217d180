"""A regime as a user would write it, with a setting, a factor and an audit check of its own."""

from dataclasses import dataclass

from temprel.generators.cast import KINDS
from temprel.generators.plan import Sighting
from temprel.generators.questions import Wording, ask, kind_slots
from temprel.generators.regime import Ceiling, Regime
from temprel.generators.settings import Range, Settings, setting


@dataclass(frozen=True)
class NeedleSettings(Settings):
    zoom: Range = setting(Range(1, 1), "range", "Size of the clue, relative to the usual.", Range(0.3, 1.3))


def compose(stage):
    lead, thing = stage.animals.pop(), stage.choose(stage.things)  # No extra is cast as what is popped.
    zoom = stage.share(stage.settings.zoom)
    scene = stage.book_scene(stage.length(stage.settings.clue_s), round(zoom * stage.size_pct))
    stage.meet(scene, lead, thing)
    stage.fill()
    wording = Wording(f"What is next to the {KINDS[lead].name}?", kind_slots(stage, [thing]))
    clue = Sighting(0, scene.start_frame, scene.end_frame, "event")
    return [ask(stage, wording, [clue], {"family": "what", "wording": "direct", "small": zoom < 0.7}, kinds=[lead])]


REGIME = Regime(
    name="needle",
    summary="One brief scene in a long video.",
    defaults=NeedleSettings(family=("what",)),
    own_keys=("clue_s", "shot_s"),
    compose=compose,
    questions=lambda settings: 1,
    factors={"small": bool},
    ceilings=(Ceiling("uniform", "hit_rate", 0.5),),
)
