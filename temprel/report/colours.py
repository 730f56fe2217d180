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


# All but black are the ten colours of Petroff (2021), "Accessible color sequences for data visualization". Many more
# cannot stay apart for colour-blind readers, so markers do the rest. Red and orange are kept for users' selectors.
_OWN = ("#bd1f01", "#e76300")
_SHARED = ("#3f90da", "#832db6", "#ffa90e", "#92dadd", "#a96b59", "#b9ac70")
_REFERENCES = {
    "oracle": Look("#000000", "_"),
    "uniform": Look("#717581", "x"),
    "random": Look("#94a4a2", "+"),
    "no frames": Look("#94a4a2", "d"),
}
# Each row takes the colours in turn, so the selectors that are compared most often share a row. Append new names.
_BUILT_IN = (
    *("summit", "crest", "nms", "aks", "topk", "focus"),
    *("ears", "growing-pool", "motion", "audio", "hybrid", "ears-budget"),
    *("crest-code", "mdp3", "ridge", "wfs", "ecoframe-lite", "bolt"),
    *("mmr", "omp", "qframe", "summary"),
)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "p")
_FIXED = _REFERENCES | {
    name: Look(_SHARED[at % len(_SHARED)], MARKERS[(at % len(_SHARED) + at // len(_SHARED) * 3) % len(MARKERS)])
    for at, name in enumerate(_BUILT_IN)
}
_CAP = re.compile(r"@[\d.]+%?$")


def selector_looks(names: Iterable[str]) -> dict[str, Look]:
    """A look for each selector. Pass all of a leaderboard's names, even if only some are drawn.

    A built-in selector's look is fixed, also where a paper spells it ``CREST`` or ``Top-K``. Any other name has a
    colour of its own too, and takes the next free one only where two of ``names`` would share it. A capped row, such
    as ``crest@10%``, looks like its selector.
    """
    selectors = {name: _CAP.sub("", name) for name in names}
    looks = {name: _FIXED[name] for name in selectors.values() if name in _FIXED}
    unused = {_letters(name): look for name, look in _FIXED.items() if name not in looks}
    others = sorted(set(selectors.values()) - looks.keys())
    looks |= {name: look for name in others if (look := unused.pop(_letters(name), None))}
    for name, marker in zip([name for name in others if name not in looks], cycle("*hd<>")):
        first = zlib.crc32(name.encode()) % len(_OWN)
        used = [look.colour for look in looks.values()]
        looks[name] = Look(min((*_OWN[first:], *_OWN[:first], *_SHARED), key=used.count), marker)
    return {name: looks[selector] for name, selector in selectors.items()}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
