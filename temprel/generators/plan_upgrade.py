"""Plans of generator 1 in today's form. Their rows were arrays, which held positions where there are now names."""

from typing import Any

from temprel.generators.cast import KINDS, MAT_NAMES, MISHAPS
from temprel.generators.places import PLACES


def upgrade_plan(data: dict[str, Any]) -> dict[str, Any]:
    """A plan's parsed JSON with named fields. Every time, character, place and question stays as it was."""
    if data["version"] != 1:
        return data
    return data | {
        "version": 2,
        "shots": [
            {"start_frame": start, "place": place if data["footage"] else PLACES[place].name, "seed": seed, "pan": pan}
            for start, place, seed, pan in data["shots"]
        ],
        "actors": [
            {
                "start_frame": start,
                "end_frame": end,
                "kind": KINDS[kind].name,
                "side": ("left", "right")[side],
                "size_pct": size_pct,
                "mat": MAT_NAMES[mat],
            }
            for start, end, kind, side, size_pct, mat in data["actors"]
        ],
        "effects": [
            {
                "start_frame": start,
                "end_frame": end,
                "what": what,
                "value": MISHAPS[value].name if what == "mishap" else value,
            }
            for start, end, what, value in data["effects"]
        ],
        "questions": [_question(row) for row in data["questions"]],
    }


def _question(row: list[Any]) -> dict[str, Any]:
    text, options, answer, answer_text, kinds, mishaps, sightings, factors = row
    return {
        "text": text,
        "options": options,
        "answer": answer,
        "answer_text": answer_text,
        "kinds": [KINDS[kind].name for kind in kinds],
        "places": [],
        "mishaps": [MISHAPS[mishap].name for mishap in mishaps],
        # Generator 1 did not record these. Only simulation reads them, and its curves are stored.
        "groups": [],
        "wording": factors.get("wording") or "direct",
        "sightings": [dict(zip(("clue", "start_frame", "end_frame", "role"), each, strict=True)) for each in sightings],
        "factors": factors,
    }
