"""The stage on which a regime lays out its stories: random draws, bookings of time, and the cast."""

import math
from collections.abc import Container, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from temprel.generators.cast import ANIMALS, KINDS, MAT_COLOURS, NO_MAT, THINGS
from temprel.generators.plan import GAP_FRAMES, Actor, Effect
from temprel.generators.settings import Range, Settings

Choice = TypeVar("Choice")
OwnSettings = TypeVar("OwnSettings", bound=Settings)

_SOLO_SHARE = 0.15
_ALIKE_RATIO = 1.25


class NoRoomError(Exception):
    """What was drawn does not fit into the video."""


class Scene(NamedTuple):
    """A stretch of frames, and the size of the objects in it."""

    start_frame: int
    end_frame: int
    size_pct: int


class Stage(Generic[OwnSettings]):
    """One attempt at a video's layout. At most one animal and one thing are on screen, each on its own side.

    Args:
        room: How much of each range is drawn from, upward of its low end. Later attempts get less. At 0 every
            draw is the least allowed and bookings follow each other, so whether they fit is not down to luck.
        cuts: The frames at which the camera cuts, in order. They are drawn before the stories.
        painted: Whether the background is a painted place, and not a user's footage.
    """

    def __init__(
        self,
        settings: OwnSettings,
        frames: int,
        room: float,
        rng: np.random.Generator,
        cuts: Sequence[int] = (),
        painted: bool = True,
    ) -> None:
        self.settings, self.frames, self.room, self.rng = settings, frames, room, rng
        self.cuts, self.painted = cuts, painted
        # The kinds that stand on a mat. With one mat on screen, a model need not tell whose colour is whose.
        self.on_mats: Container[int] = ()
        self.size_pct = round(100 * rng.uniform(*settings.object_size))
        self.actors: list[Actor] = []
        self.effects: list[Effect] = []
        # (start_frame, place) of each stretch, where a regime needs to decide the places.
        self.chapters: list[tuple[int, int]] = []
        self.animals: list[int] = rng.permutation(ANIMALS).tolist()
        self.things: list[int] = rng.permutation(THINGS).tolist()
        # The names in any answer or option so far. One that came up in two questions would hint at both answers.
        self.spoken: set[str] = set()
        self._booked: list[tuple[int, int]] = []
        self._scenes: list[Scene] = []

    def choose(self, choices: Sequence[Choice]) -> Choice:
        return choices[int(self.rng.random() * len(choices))]

    def some(self, choices: Sequence[Choice], count: int) -> list[Choice]:
        """Distinct choices in random order."""
        return [choices[index] for index in self.rng.permutation(len(choices))[:count]]

    def unspoken_things(self, count: int) -> list[int]:
        """Things for a story's answer, which no other question will mention. Extras may still meet them."""
        things = self.some([kind for kind in self.things if KINDS[kind].called() not in self.spoken], count)
        self.spoken.update(KINDS[kind].called() for kind in things)
        return things

    def counts(self, span: Range) -> range:
        return range(int(span.low), int(span.low + self.room * (span.high - span.low)) + 1)

    def count(self, span: Range) -> int:
        return self.choose(self.counts(span))

    def share(self, span: Range) -> float:
        return span.low + self.room * self.rng.random() * (span.high - span.low)

    def length(self, span_s: Range) -> int:
        """A number of frames, log-uniform like the lengths of real events."""
        return round(self.settings.video_fps * span_s.low * math.pow(span_s.high / span_s.low, self.share(Range(0, 1))))

    def lengths_alike(self, span_s: Range, count: int) -> list[int]:
        """Lengths near one draw. The mean of independent draws would reach the range's ends only with few clues."""
        usual_s = self.seconds(self.length(span_s))
        near_s = Range(max(span_s.low, usual_s / _ALIKE_RATIO), min(span_s.high, usual_s * _ALIKE_RATIO))
        return [self.length(near_s) for _ in range(count)]

    def seconds(self, frames: float) -> float:
        return frames / self.settings.video_fps

    def divide(self, frames: int, parts: int, least: int, evenness: float) -> list[int]:
        """Lengths of at least ``least`` that sum to ``frames``. A larger ``evenness`` makes them more alike."""
        spare = frames - parts * least
        if spare < 0:
            raise NoRoomError
        edges = np.round(spare * np.cumsum(self.rng.dirichlet(np.full(parts, evenness))))
        return [least + int(extra) for extra in np.diff(edges, prepend=0)]

    def book(self, pattern: Sequence[tuple[int, int]]) -> int:
        """Reserve ascending intervals, of which the first starts at 0, at any offset where all are free."""
        last = self.frames - pattern[-1][1]
        if self.room == 0:
            offset = max((end + GAP_FRAMES for _, end in self._booked), default=0)
            free = [(offset, 1)] if offset <= last else []
        else:
            free = self._free_offsets(pattern, last)
        if not free:
            raise NoRoomError
        # Evenly drawn offsets would leave the ends of the video thin, the more so the longer the pattern.
        evenness = max(0.25, 1 - 2.2 * pattern[-1][1] / self.frames)
        step = round(self.rng.beta(evenness, evenness) * (sum(count for _, count in free) - 1))
        for first, count in free:
            offset = first + step
            if step < count:
                break
            step -= count
        self._booked += [(offset + start, offset + end) for start, end in pattern]
        return offset

    def book_scene(self, frames: int, size_pct: int) -> Scene:
        start = self.book([(0, frames)])
        return Scene(start, start + frames, size_pct)

    def book_in_turn(self, lengths: Sequence[int]) -> list[Scene]:
        """Reserve scenes of these lengths on an empty stage, in random order and with random pauses between them."""
        pauses = self.divide(
            self.frames + GAP_FRAMES - sum(lengths) - GAP_FRAMES * len(lengths), len(lengths) + 1, 0, 1
        )
        scenes, start = {}, 0
        for index, pause in zip(self.some(range(len(lengths)), len(lengths)), pauses, strict=False):
            scenes[index] = Scene(start + pause, start + pause + lengths[index], self.size_pct)
            start = scenes[index].end_frame + GAP_FRAMES
        self._booked += [scene[:2] for scene in scenes.values()]
        return [scenes[index] for index in range(len(lengths))]

    def show(self, scene: Scene, kind: int, side: int, mat: int | None = None) -> Actor:
        """Put one object on screen throughout a scene, on a mat of any colour if it is in ``on_mats``."""
        if mat is None:
            mat = self.choose(range(len(MAT_COLOURS))) if kind in self.on_mats else NO_MAT
        actor = Actor(scene.start_frame, scene.end_frame, kind, side, scene.size_pct, mat)
        self.actors.append(actor)
        return actor

    def meet(self, scene: Scene, animal: int | None, thing: int | None, side: int | None = None) -> Actor:
        """Show an animal on ``side`` and a thing opposite, either optional. Returns the thing if there is one."""
        side = self.choose((0, 1)) if side is None else side
        self._scenes.append(scene)
        shown = [self.show(scene, kind, at) for kind, at in ((animal, side), (thing, 1 - side)) if kind is not None]
        return shown[-1]

    def fill(self, meetings: Range = Range(1, 1)) -> None:
        """Fill all free time with extras, each of which stays for a number of ``meetings``.

        Their lengths and sizes copy those of the stories' scenes, so that motion does not give the evidence away.
        """
        models, second, draw = self._scenes, self.settings.video_fps, self.rng.random
        stay_lengths, start = self.counts(meetings), 0

        def add(start: int, end: int, deck: Sequence[int], side: int, size_pct: int) -> None:
            # Extras are most of a plan, so this spares them the calls of choose and show.
            kind = deck[int(draw() * len(deck))]
            mat = int(draw() * len(MAT_COLOURS)) if kind in self.on_mats else NO_MAT
            self.actors.append(Actor(start, end, kind, side, size_pct, mat))

        for booked_from, booked_to in [*sorted(self._booked), (self.frames + GAP_FRAMES, 0)]:
            last = booked_from - GAP_FRAMES
            while True:
                stay: list[tuple[int, int, int]] = []
                wanted = self.choose(stay_lengths)
                while len(stay) < wanted and last - start >= second:
                    model_from, model_to, size_pct = models[int(draw() * len(models))]
                    frames = max(second, round((model_to - model_from) * (0.75 + 0.5 * draw())))
                    stay.append((start, min(start + frames, last), size_pct))
                    start += frames + GAP_FRAMES
                if not stay:
                    break
                side = int(draw() * 2)
                add(stay[0][0], stay[-1][1], self.animals, side, stay[0][2])
                for scene_from, scene_to, size_pct in stay:
                    if len(stay) > 1 or draw() >= _SOLO_SHARE:
                        add(scene_from, scene_to, self.things, 1 - side, size_pct)
            start = booked_to + GAP_FRAMES

    def _free_offsets(self, pattern: Sequence[tuple[int, int]], last: int) -> list[tuple[int, int]]:
        """Runs of allowed offsets, as (first, count)."""
        barred = sorted(
            (taken_from - end - GAP_FRAMES + 1, taken_to - start + GAP_FRAMES)
            for taken_from, taken_to in self._booked
            for start, end in pattern
        )
        runs, first = [], 0
        for barred_from, barred_to in [*barred, (last + 1, 0)]:
            if (count := min(barred_from, last + 1) - first) > 0:
                runs.append((first, count))
            first = max(first, barred_to)
        return runs
