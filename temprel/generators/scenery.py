"""Painted backgrounds: a panorama that wraps around, for the camera to pan along."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from temprel.generators.canvas import Pixels, even
from temprel.generators.places import PLACES, Place

VIEWS = 3
SCREENS = 2
HORIZON = 0.5
_LANDMARK = 0.34


class Prop(NamedTuple):
    """A piece of clutter at its top left corner in the panorama, in pixels."""

    emoji: str
    size_px: int
    x: int
    y: int


def panorama(place_number: int, view: int, width: int, height: int) -> Pixels:
    """One of a place's ``VIEWS`` as RGB, ``SCREENS`` pictures wide, with ends that meet."""
    place = PLACES[place_number]
    rng = np.random.default_rng([place_number, view])
    horizon = round(HORIZON * height)
    column = np.concatenate([_fade(place.sky, horizon), _fade(place.ground, height - horizon)])
    picture = Image.fromarray(column[:, None]).resize((SCREENS * width, height), Image.Resampling.NEAREST)
    pen = ImageDraw.Draw(picture, "RGBA")
    for opacity, rise in ((110, 0.6), (255, 0.36)):
        outline = horizon * (1 - rise * _skyline(place, picture.width, rng))
        points = [(0, horizon), *enumerate(outline.tolist()), (picture.width, horizon)]
        pen.polygon(points, (*ImageColor.getrgb(place.skyline_colour)[:3], opacity))
    _floor(place, pen, picture.width, horizon, height, rng)
    return np.asarray(picture)


def props(place_number: int, seed: int, clutter: int, width: int, height: int) -> list[Prop]:
    """The scenery of one shot, farthest first: a sun, and a landmark and ``clutter`` props to a screen."""
    place, rng = PLACES[place_number], np.random.default_rng(seed)
    sun_x, landmark_x = (rng.random(2) * width).tolist()
    placed = [(0.0, Prop(place.sun, even(0.16 * height), even(sun_x), even(0.03 * height)))] if place.sun else []
    for screen in range(SCREENS):
        x, y = even(landmark_x + screen * width), even((HORIZON + 0.02 - _LANDMARK) * height)
        placed.append((HORIZON, Prop(place.landmark, even(_LANDMARK * height), x, y)))
    for aloft, which, across, depth in rng.random((SCREENS * clutter, 4)).tolist():
        choices, size, foot = place.props, 0.12 + 0.04 * int(3 * depth), HORIZON + 0.02 + 0.08 * depth
        if aloft < 0.3 and place.aloft:
            choices, size, foot = place.aloft, 0.12, 0.14 + 0.16 * depth
        x, y = even(across * SCREENS * width), even((foot - size) * height)
        placed.append((foot, Prop(choices[int(which * len(choices))], even(size * height), x, y)))
    return [prop for _, prop in sorted(placed)]


@lru_cache(maxsize=64)
def _fade(colours: tuple[str, str], rows: int) -> Pixels:
    top, bottom = (ImageColor.getrgb(colour) for colour in colours)
    return np.linspace(top, bottom, rows).round().astype(np.uint8)


def _skyline(place: Place, width: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Height above the horizon at each column, as a share of the layer's rise."""
    turn = np.arange(width) / width
    if place.skyline == "hills":
        waves = [np.sin(2 * np.pi * (cycles * turn + rng.random())) / cycles for cycles in (2, 3, 5)]
        return np.asarray(0.5 + 0.45 * np.sum(waves, axis=0))
    if place.skyline == "peaks":
        heights = rng.uniform(0.1, 0.7, 14) + 0.6 * (np.arange(14) % 2)
        return np.asarray(np.interp(turn, (np.arange(14) + rng.uniform(-0.3, 0.3, 14)) / 14, heights, period=1))
    if place.skyline == "towers":
        return np.asarray(rng.uniform(0.3, 1.4, 32)[(32 * turn).astype(int)])
    if place.skyline == "sea":
        return 0.45 + 0.015 * np.sin(2 * np.pi * (30 * turn + rng.random()))
    return np.where((int(rng.integers(6, 11)) * turn + rng.random()) % 1 < 0.16, 3.0, 0.12)


def _floor(
    place: Place, pen: ImageDraw.ImageDraw, width: int, horizon: int, height: int, rng: np.random.Generator
) -> None:
    shade, line_px, depth = (0, 0, 0, 30), max(1, height // 180), height - horizon
    if place.floor == "road":
        for x in np.arange(12) * width / 12:
            pen.rectangle((x, horizon + 0.55 * depth, x + width / 24, horizon + 0.58 * depth), "#eeeeee")
    if place.floor in ("furrows", "tiles"):
        rows = horizon + depth * np.linspace(0, 1, 7) ** 1.5
        per_row = 16 if place.floor == "tiles" else 4
        for top, bottom in pairwise(rows):
            pen.line((0, top, width, top), shade, line_px)
            for x in (np.arange(per_row) + rng.random()) * width / per_row:
                pen.line((x, top, x, bottom), shade, line_px)
    for across, down, light in rng.random((70, 3)).tolist():
        x, y, radius = across * width * 0.97, horizon + down * depth, height * (0.008 + 0.02 * down)
        pen.ellipse((x, y, x + 2 * radius, y + 0.6 * radius), (255, 255, 255, 50) if light < 0.4 else shade)
