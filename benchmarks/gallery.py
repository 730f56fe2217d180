"""The pictures in docs/gallery.md: for each regime, the first test item of four minutes, with simulated curves.

Usage: python -m benchmarks.gallery
"""

import tempfile
from pathlib import Path

from PIL import Image

import temprel

FOLDER = Path("docs/pictures")
SETTINGS = {
    "scorer_profile": "siglip",
    "wording": "direct",
    "sparse.cue": "both",
    "sparse.duration_s": 40,
    "hierarchical.family": "order",
    "moment.clues": 1,
}


def main() -> None:
    with tempfile.TemporaryDirectory() as data:
        temprel.generate(data, tiers=["signals"], splits=["test"], items=1, duration_s=240, settings=SETTINGS)
        for item in temprel.open_source(data).items():
            selectors, k = (["uniform", "ears"], 4) if item.regime == "sparse" else (["uniform", "topk", "crest"], 8)
            temprel.show(data, item.id, selectors, k).savefig(path := FOLDER / f"{item.regime}.png", dpi=120)
            Image.open(path).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(path, optimize=True)


if __name__ == "__main__":
    main()
