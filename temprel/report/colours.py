"""The colour and marker of each selector, the same in plots, in ``show`` and in the HTML report."""

import re
import zlib
from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple


class Look(NamedTuple):
    """A colour as ``#rrggbb``, and a marker by its Matplotlib code."""

    colour: str
    marker: str


# Paul Tol's muted scheme. No more colours than these stay apart for colour-blind readers, so markers do the rest.
_MUTED = ("#332288", "#117733", "#cc6677", "#44aa99", "#882255", "#88ccee", "#999933", "#aa4499", "#ddcc77")
# From Okabe and Ito. They are brighter, and kept for users' own selectors.
_BRIGHT = ("#d55e00", "#0072b2", "#e69f00")
_CAP = re.compile(r"@[\d.]+%?$")
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "p")
_REFERENCES = {
    "oracle": Look("#000000", "_"),
    "uniform": Look("#666666", "x"),
    "random": Look("#aaaaaa", "+"),
    "no frames": Look("#888888", "d"),
}
# Each row takes the colours in turn, so the selectors that are compared most often share a row. Append new names.
_BUILT_IN = (
    *("crest", "summit", "topk", "aks", "nms", "bolt", "mmr", "focus", "ears"),
    *("motion", "ridge", "wfs", "mdp3", "qframe", "crest-code", "ecoframe-lite", "omp", "summary"),
    *("growing-pool", "audio", "hybrid", "ears-budget"),
)
_FIXED = _REFERENCES | {
    name: Look(_MUTED[at % len(_MUTED)], _MARKERS[(at % len(_MUTED) + at // len(_MUTED) * 3) % len(_MARKERS)])
    for at, name in enumerate(_BUILT_IN)
}


def selector_looks(names: Iterable[str]) -> dict[str, Look]:
    """A look for each selector. Pass all of a leaderboard's names, even if only some are drawn.

    A built-in selector's look is fixed. Any other name has a colour of its own too, and takes the next free one only
    where two of ``names`` would share it. A capped row, such as ``crest@10%``, looks like its selector.
    """
    selectors = {name: _CAP.sub("", name) for name in names}
    looks = {name: _FIXED[name] for name in selectors.values() if name in _FIXED}
    for name, marker in zip(sorted(set(selectors.values()) - looks.keys()), cycle("*hd<>")):
        first = zlib.crc32(name.encode()) % len(_BRIGHT)
        used = [look.colour for look in looks.values()]
        looks[name] = Look(min((*_BRIGHT[first:], *_BRIGHT[:first], *_MUTED), key=used.count), marker)
    return {name: looks[selector] for name, selector in selectors.items()}


def selector_colours(names: Iterable[str]) -> dict[str, str]:
    """The colours alone."""
    return {name: look.colour for name, look in selector_looks(names).items()}
