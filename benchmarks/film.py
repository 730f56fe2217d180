"""The model-labelled queries of film_queries.tsv."""

import csv
from pathlib import Path
from typing import NamedTuple


class FilmQuery(NamedTuple):
    """A query, its half (tuning or held-out), and every (start, end) in which it is visible."""

    text: str
    half: str
    intervals_s: list[tuple[float, float]]


def film_queries() -> list[FilmQuery]:
    """All queries. Each labelled frame stands for the half second on either side of it."""
    lines = Path(__file__).with_name("film_queries.tsv").read_text(encoding="utf-8").splitlines()
    return [
        FilmQuery(row["query"], row["half"], [_interval_s(run) for run in row["seconds"].split()])
        for row in csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    ]


def _interval_s(run: str) -> tuple[float, float]:
    first, last = map(int, run.split("-"))
    return first - 0.5, last + 0.5
