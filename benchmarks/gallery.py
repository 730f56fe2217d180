"""The pictures in docs/gallery.md: for each regime, the first test item with direct wording.

Usage: python -m benchmarks.gallery DATA TIER
"""

import sys
from pathlib import Path

from PIL import Image

import temprel

FOLDER = Path("docs/pictures")


def main(data: str, tier: str) -> None:
    source = temprel.open_source(data, tier=tier)
    FOLDER.mkdir(exist_ok=True)
    for regime in source.regimes:
        item = next(
            item for item in source.items([regime]) if item.evidence and item.factors.get("wording") != "indirect"
        )
        selectors, k = (["uniform", "ears"], 4) if regime == "sparse" else (["uniform", "topk", "crest"], 8)
        figure = temprel.show(data, item.id, selectors, k, tier=tier)
        figure.savefig(path := FOLDER / f"{regime}.png", dpi=120)
        Image.open(path).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(path, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
