"""Write the tiny dataset that later releases must open: `python -m tests.splits.make_fixture FOLDER`.

Run it once for each format version, into a new folder.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np

from tests.splits.folders import TINY, add_measured, generate_tiny


def grey_frames(plan, _footage):
    """The repository holds none of the sprite art, so the fixture's video shows nothing."""
    return [np.full((plan.height * 3 // 2, plan.width), 128, np.uint8)] * plan.frames


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    with patch("temprel.generators.video.pictures", grey_frames):
        generate_tiny(folder, splits=["test"], items=1, settings=TINY["settings"] | {"cue": "both"})
    add_measured(folder)
    (folder / ".temprel.lock").unlink()
    (folder / ".gitattributes").write_text("* -text\n")
