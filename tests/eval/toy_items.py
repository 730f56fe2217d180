"""Small hand-shaped items for the tests of ``eval``."""

import json

import numpy as np


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def toy_items(count):
    """Two questions to a video, in two regimes. Every tenth item has no evidence."""
    rng = np.random.default_rng(0)
    for index in range(count):
        starts_s = [] if index % 10 == 9 else rng.choice(np.arange(0, 100, 10), 1 + index % 3, replace=False).tolist()
        relevance = rng.normal(0, 0.3, 100)
        for clue, start_s in enumerate(starts_s):
            relevance[start_s : start_s + 4] += 1.5 / (1 + clue)
        yield {
            "id": f"item-{index}",
            "video_id": f"video-{index // 2}",
            "regime": "near" if index % 4 < 2 else "far",
            "question": f"Question {index}?",
            "duration_s": 100,
            "fps": 1,
            "relevance": relevance.round(3).tolist(),
            "evidence": [{"clue": clue, "start_s": start, "end_s": start + 4} for clue, start in enumerate(starts_s)],
            "factors": {"clues": len(starts_s), "gap_s": index * 1.5, "loud": index % 2 == 0},
        }
