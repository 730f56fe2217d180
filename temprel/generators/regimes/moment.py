"""The typical question of a real benchmark: usually one brief scene, in a long video of scenes that look like it.

A few characters recur in a few places. A question names two of a scene's animal, thing and place, and asks for the
third. Every other scene is drawn from the same cast, so it may match either half of the question, but never both.
"""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from temprel.generators.cast import KINDS
from temprel.generators.places import PLACES
from temprel.generators.plan import GAP_FRAMES, Question, Sighting
from temprel.generators.questions import Slot, Wording, any_swap, ask, counted, sentence, times
from temprel.generators.regime import Ceiling, Regime
from temprel.generators.settings import Range, Settings, setting
from temprel.generators.stage import NoRoomError, Scene, Stage
from temprel.splits.item import FactorValue

# A family is named for the part of a scene that it asks about.
_PARTS = ("animal", "thing", "place")
_ANIMAL, _THING, _PLACE = range(3)
# These give KFS-Bench's shares of one, two and three clues (70%, 18%, 8%), and its intervals (2, 6 and 45 s at the
# 10th, 50th and 90th percentiles).
_CLUES_POWER, _LENGTH_SKEW = -2, 1.75
_NEW_PLACE_SHARE = 0.25
_TRIES = 30

# An animal, a thing and a place.
_Content = tuple[int, ...]


@dataclass(frozen=True)
class _Settings(Settings):
    recurrence: Range = setting(Range(2, 5), "range", "Scenes in which a character appears, on average.", Range(1, 50))
    places: Range = setting(Range(5, 10), "whole range", "Places that the video returns to.", Range(4, len(PLACES)))


class _Story(NamedTuple):
    """The part that is asked, the two that are named, and the content of each scene that is a clue."""

    asked: int
    named: dict[int, int]
    clues: dict[int, _Content]

    def matches(self, content: _Content) -> bool:
        return all(content[part] == value for part, value in self.named.items())


class _World:
    """Scenes from end to end, the cast that fills them, and the stories so far."""

    def __init__(self, stage: Stage[_Settings]) -> None:
        settings = stage.settings
        self.stage, self.scenes = stage, list(_scenes(stage))
        self.recurrence = round(stage.rng.uniform(*settings.recurrence), 2)
        # Each question needs three wrong values beside its own, and over footage a character of its own.
        least = int(settings.clues.high) + 3 + (0 if stage.painted else settings.stories)
        size = max(least, settings.stories // 2, round(len(self.scenes) / self.recurrence))
        fewest, most = map(int, settings.places)
        places = max(int(stage.rng.integers(fewest, most + 1)), int(settings.clues.high) + 1)
        self.cuts = stage.cuts
        if stage.room == 0:
            # The last try must not depend on luck, so it takes the whole cast and gives each scene its own shot.
            size, places = len(KINDS), len(PLACES)
            self.cuts = sorted({*stage.cuts, *(scene.start_frame for scene in self.scenes[1:])})
        # The last of each deck stays out of the cast, for a scene that no one in it may fill.
        self.cast = (stage.animals[:-1][:size], stage.things[:-1][:size], stage.some(range(len(PLACES)), places))
        self.stories: list[_Story] = []
        self.clues: dict[int, _Content] = {}
        self.shot_places: dict[int, int] = {}

    def shots(self, scene: int) -> range:
        start, end, _ = self.scenes[scene]
        return range(bisect.bisect_right(self.cuts, start), bisect.bisect_left(self.cuts, end) + 1)

    def add_story(self, asked: int, count: int) -> None:
        """Draw a story until no question matches another's clue, and no shot needs two places."""
        stage, free = self.stage, [scene for scene in range(len(self.scenes)) if scene not in self.clues]
        for _ in range(_TRIES * _TRIES if len(free) >= count else 0):
            named = {part: stage.choose(self.cast[part]) for part in range(3) if part != asked}
            values = stage.some(self.cast[asked], count)
            clues = {
                scene: tuple(named.get(part, value) for part in range(3))
                for scene, value in zip(sorted(stage.some(free, count)), values, strict=True)
            }
            story = _Story(asked, {part: named[part] for part in named if stage.painted or part != _PLACE}, clues)
            places = dict(self.shot_places)
            if (
                not any(map(story.matches, self.clues.values()))
                and not any(other.matches(content) for other in self.stories for content in clues.values())
                and all(
                    places.setdefault(shot, content[_PLACE]) == content[_PLACE]
                    for scene, content in clues.items()
                    for shot in self.shots(scene)
                )
            ):
                self.stories.append(story)
                self.clues, self.shot_places = self.clues | clues, places
                return
        raise NoRoomError

    def fill(self) -> list[tuple[int, int]]:
        """Give each shot a place and each scene its characters. Returns the animal and the thing of every scene."""
        stage, place = self.stage, self.stage.choose(self.cast[_PLACE])
        for shot, start in enumerate([0, *self.cuts]):
            place = stage.choose(self.cast[_PLACE]) if stage.rng.random() < _NEW_PLACE_SHARE else place
            place = self.shot_places.setdefault(shot, place)
            stage.chapters.append((start, place))
        pairs = [self.clues.get(scene) or self._extras(scene) for scene in range(len(self.scenes))]
        for scene, (animal, thing, *_) in zip(self.scenes, pairs, strict=True):
            stage.meet(scene, animal, thing)
        return [(animal, thing) for animal, thing, *_ in pairs]

    def _extras(self, scene: int) -> tuple[int, int]:
        places = {self.shot_places[shot] for shot in self.shots(scene)}
        for _ in range(_TRIES):
            pair = self.stage.choose(self.cast[_ANIMAL]), self.stage.choose(self.cast[_THING])
            if not any(story.matches((*pair, place)) for story in self.stories for place in places):
                return pair
        return self.stage.animals[-1], self.stage.things[-1]


def _scenes(stage: Stage[_Settings]) -> Iterator[Scene]:
    """Most are brief, and a few are long."""
    settings, start = stage.settings, 0
    low, high = (round(length_s * settings.video_fps) for length_s in settings.clue_s)
    if settings.clue_s == REGIME.defaults.clue_s:
        high = max(low, min(high, stage.frames // 4))
    while start + low <= stage.frames:
        end = min(start + round(low * (high / low) ** stage.share(Range(0, 1)) ** _LENGTH_SKEW), stage.frames)
        yield Scene(start, end, stage.size_pct)
        start = end + GAP_FRAMES


def _compose(stage: Stage[_Settings]) -> list[Question]:
    settings, world = stage.settings, _World(stage)
    counts = stage.counts(settings.clues)
    weights = [count**_CLUES_POWER for count in counts]
    for _ in range(settings.stories):
        count = counts[stage.rng.choice(len(counts), p=[weight / sum(weights) for weight in weights])]
        world.add_story(_PARTS.index(stage.choose(settings.family)), count)
    pairs = world.fill()
    return [_question(world, story, pairs) for story in world.stories]


def _text(asked: int, named: list[str], places: list[int], count: int) -> str:
    if asked == _PLACE:
        animal, thing = named
        if count == 1:
            return f"Where is {animal} when it is next to {thing}?"
        return f"{sentence(animal)} is next to {thing} in {counted(count, 'scene')}. Where are they, in order?"
    which, where = "which animal" if asked == _ANIMAL else "what", "".join(f"{PLACES[at].where}, " for at in places)
    if count == 1:
        return sentence(f"{where}{which} is next to {named[0]}?")
    return f"{sentence(where + named[0])} appears {times(count)}. {sentence(which)} is next to it each time, in order?"


def _question(world: _World, story: _Story, pairs: list[tuple[int, int]]) -> Question:
    stage, count = world.stage, len(story.clues)
    style = stage.choose(stage.settings.wording)
    kinds = [value for part, value in story.named.items() if part != _PLACE]
    places = [value for part, value in story.named.items() if part == _PLACE]

    def name(value: int) -> str:
        return PLACES[value].where if story.asked == _PLACE else KINDS[value].called()

    values = [content[story.asked] for content in story.clues.values()]
    rivals = [name(value) for value in world.cast[story.asked] if value not in values]
    text = _text(story.asked, [KINDS[kind].called(style) for kind in kinds], places, count)
    wording = Wording(text, [Slot(name(value), rivals, unique=True) for value in values], swaps=any_swap(stage, count))
    sightings = [Sighting(clue, *world.scenes[scene][:2], "event") for clue, scene in enumerate(story.clues)]
    factors: dict[str, FactorValue] = {
        "family": _PARTS[story.asked],
        "wording": style,
        "decoys": sum(not set(pair).isdisjoint(kinds) for pair in pairs) - count,
        "recurrence": world.recurrence,
    }
    return ask(stage, wording, sightings, factors, kinds=kinds, places=places, groups=[_PARTS[story.asked]])


REGIME: Regime[_Settings] = Regime(
    name="moment",
    summary="Usually one brief clue, among recurring scenes that look like it. The typical real question.",
    defaults=_Settings(duration_s=Range(100, 3000), clues=Range(1, 4), clue_s=Range(2, 80), family=_PARTS),
    own_keys=("clue_s", "stories", "wording", "shot_s"),
    compose=_compose,
    most_stories=24,
    likeliest_duration=0.85,
    place_families=("place",),
    factors={"recurrence": float},
    hidden=True,
    ceilings=(Ceiling("uniform", "hit_rate", 0.4), Ceiling("crest", "hit_rate", 0.9), Ceiling("aks", "hit_rate", 0.9)),
)
