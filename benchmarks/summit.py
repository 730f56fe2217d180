"""The figures of docs/summit.md, printed as Markdown.

Usage: python -m benchmarks.summit real FOLDER [HALF]     qvhighlights_long.jsonl, its embeddings and qmsum.jsonl
       python -m benchmarks.summit film VIDEO [HALF]      Big Buck Bunny, scored with SigLIP
       python -m benchmarks.summit generated DATA [SPLIT]
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import temprel
from benchmarks.curves import half_of
from benchmarks.film import film_queries
from benchmarks.validity import signed, table
from temprel.eval.metrics import Evidence
from temprel.eval.statistics import mean_interval
from temprel.measure.video import measure_video
from temprel.scorers.registry import load_scorer
from temprel.selectors.registry import registered, resolve
from temprel.selectors.scoring import ScoreCap
from temprel.splits.item import Item, Span
from temprel.splits.source import open_source

BUDGETS = (4, 8, 32)
MEAN = "Mean of both"
ARRAYS = ("relevance", "motion", "audio", "change", "embeddings", "query_embedding")
# Runs at K = 8 under a cap, each with the uncapped rival that it is compared with. None is that rival's own cost.
CAPPED = [("5%", "crest"), ("10%", "crest"), ("25%", "aks"), (None, "focus"), (None, "growing-pool")]


class Study(NamedTuple):
    """Each item's set and video, and its hit rate and share scored in each run, by (selector, K, cap)."""

    sets: np.ndarray
    videos: np.ndarray
    hits: dict[tuple[str, int, str], np.ndarray]
    shares: dict[tuple[str, int, str], np.ndarray]

    def weights(self, name: str) -> np.ndarray:
        """One set's items; or all items, where the sets count alike in ``MEAN`` and else by their sizes."""
        if name == MEAN:
            _, which, sizes = np.unique(self.sets, return_inverse=True, return_counts=True)
            return sizes.mean() / sizes[which]
        return (self.sets == name) * 1.0 if name in self.sets else np.ones(len(self.sets))

    def compared(self, name: str, ours: tuple[str, int, str], theirs: tuple[str, int, str]) -> list[str]:
        weights = self.weights(name)
        kept, gaps = weights > 0, self.hits[ours] - self.hits[theirs]
        gap = mean_interval(gaps[kept], self.videos[kept], weights=weights[kept], limits=(-1, 1))
        rates = [np.average(self.hits[run][kept], weights=weights[kept]) for run in (ours, theirs)]
        return [f"{rates[0]:.3f}", f"`{theirs[0]}` {rates[1]:.3f}", signed(gap)]

    def best_other(self, name: str, k: int) -> tuple[str, int, str]:
        weights = self.weights(name)
        kept = weights > 0
        rates = {run: hits[kept] @ weights[kept] for run, hits in self.hits.items() if run[1:] == (k, "")}
        return max((run for run, rate in rates.items() if run[0] != "summit" and rate >= 0), key=rates.get)


def run_all(items: Iterable[Item]) -> Study:
    """Run every published selector that the items can feed, and summit. An item's regime names its set."""
    selectors = [selector for selector in registered() if not selector.ours or selector.name == "summit"]
    labels, rows = [], []
    for seed, item in enumerate(item for item in items if item.evidence):
        candidates = temprel.Candidates(fps=item.fps, seed=seed, **{name: getattr(item, name) for name in ARRAYS})
        runs = {
            (selector.name, k, ""): selector.run(candidates, k)
            for selector in selectors
            for k in BUDGETS
            if selector.reads <= candidates.inputs
        }
        for cap, rival in CAPPED:
            limit = ScoreCap.parse(cap or runs[rival, 8, ""].frames_scored)
            runs["summit", 8, cap or rival] = resolve("summit").run(candidates, 8, limit)
        clues = Evidence.of(item.evidence).clues_at(candidates.times_s)
        rows.append(
            {key: (clues[run.picks].any(0).mean(), run.frames_scored / len(clues)) for key, run in runs.items()}
        )
        labels.append((item.regime, item.video_id))
    columns = {key: np.array([row.get(key, (np.nan, np.nan)) for row in rows]).T for key in set().union(*rows)}
    hits, shares = ({key: columns[key][part] for key in sorted(columns)} for part in (0, 1))
    return Study(*np.array(labels).T, hits, shares)


def report(study: Study, whole: str, rivals: Sequence[str] = ()) -> None:
    names = [whole, *(sorted(set(study.sets)) if len(set(study.sets)) > 1 else ())]
    print(f"{len(study.sets)} items, {len(set(study.videos))} groups\n")
    rows = [
        [name, str(k), *study.compared(name, ("summit", k, ""), other)]
        for name in names
        for k in BUDGETS
        for other in dict.fromkeys([study.best_other(name, k), *((rival, k, "") for rival in rivals)])
    ]
    table(["Items", "K", "`summit`", "Best other", "Difference"], rows)
    rows = []
    for cap, rival in CAPPED:
        ours = ("summit", 8, cap or rival)
        share = np.average(study.shares[ours], weights=study.weights(whole))
        rows.append([whole, f"{share:.0%}", *study.compared(whole, ours, (rival, 8, ""))])
    table(["Items, K = 8", "Scored", "`summit`", "Uncapped rival", "Difference"], rows)


def real(folder: str, half: str = "held out") -> None:
    def items() -> Iterator[Item]:
        vectors = np.load(Path(folder, "qvhighlights_long_embeddings.npz"))
        for item in half_of(open_source(Path(folder, "qvhighlights_long.jsonl")).items(), half):
            frames, query = vectors[f"video/{item.video_id}"], vectors[f"query/{item.id}"]
            yield replace(item, regime="QVHighlights", embeddings=frames, query_embedding=query)
        for item in half_of(open_source(Path(folder, "qmsum.jsonl")).items(), half):
            yield replace(item, regime="QMSum")

    report(run_all(items()), MEAN)


def film(video: str, half: str = "held-out") -> None:
    """There is one video, so the intervals treat its queries as independent."""
    scorer, queries = load_scorer(), [query for query in film_queries() if half in (query.half, "all")]
    frames = measure_video(video, (), fps=1, query=queries[0].text, scorer=scorer).embeddings
    items = []
    for query in queries:
        spans, text = tuple(Span(0, *span) for span in query.intervals_s), scorer.embed_text(query.text)
        arrays = {"relevance": frames @ text, "embeddings": frames, "query_embedding": text}
        items.append(Item(query.text, spans, video_id=query.text, regime="Film", fps=1, **arrays))
    report(run_all(items), "Film", rivals=["nms"])


def generated(data: str, split: str = "test") -> None:
    report(run_all(open_source(data, tier="signals", split=split).items()), "All regimes")


if __name__ == "__main__":
    {study.__name__: study for study in (real, film, generated)}[sys.argv[1]](*sys.argv[2:])
