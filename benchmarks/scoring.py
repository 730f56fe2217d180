"""Scoring beside a bare loop over the model, and a query on the film beside the usual loop and every frame's score.

Usage: ``python -m benchmarks.scoring``, with ``TEMPREL_SAMPLES`` set. Every model is loaded before the clock starts.
"""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from transformers import AutoModel

import temprel
from benchmarks.film import film_queries
from benchmarks.timing import best_seconds, print_row
from benchmarks.usual_loop import UsualLoop
from temprel.cache import clear_cache
from temprel.eval.statistics import paired_interval
from temprel.media.decode import sample_frames
from temprel.scorers import hardware
from temprel.scorers.registry import load_scorer
from temprel.scorers.transformers_models import TransformersDualEncoder
from temprel.scorers.weights import hub_weights


def beside_a_bare_loop(video: Path, usual: UsualLoop) -> None:
    """All of ``select`` with every candidate scored, against the image tower alone on frames that are ready for it."""
    scorer, device = load_scorer(), hardware.best_hardware().device
    dtype = getattr(torch, scorer.precision)
    model = AutoModel.from_pretrained(scorer.name, dtype=dtype).eval().to(device)
    images = [frame.image() for frame in sample_frames(video, 2)]
    pixels = usual.processor(images=images, return_tensors="pt").pixel_values.to(device, dtype)

    @torch.no_grad()
    def bare() -> None:
        for batch in pixels.split(scorer.batch_size):
            model.get_image_features(pixel_values=batch).pooler_output.cpu()

    def ours() -> temprel.Keyframes:
        clear_cache()
        return temprel.select_video(video, 8, "a red car", selector="topk", fps=2)

    measured = ours().measurement
    ours_s, bare_s, count = best_seconds(ours, 2), best_seconds(bare, 2), len(images)
    work = f"`select` scoring all {count} candidates, {device} in {scorer.precision}"
    print_row(work, f"{count / ours_s:.1f} frames/s", f"{count / bare_s:.1f} (bare model)", bare_s / ours_s, "0.9x")
    cosine = np.vecdot(measured.embeddings[::6], usual.embed(video, measured.frame_indices[::6])).min()
    print_row("Lowest cosine of a frame to the usual loop's", f"{cosine:.4f}", target="0.995")


def hit_rates(film: Path, half: str = "held-out") -> None:
    """The default, which skips frames, against the same selector with every frame scored."""
    queries = [query for query in film_queries() if query.half == half]

    def hits(k: int, selector: str | None) -> np.ndarray:
        results = temprel.select_videos(film, k, [query.text for query in queries], selector=selector)
        found = (
            any(start_s <= time_s <= end_s for time_s in keyframes.times_s for start_s, end_s in query.intervals_s)
            for query, keyframes in zip(queries, results, strict=True)
        )
        return np.fromiter(found, float)

    for k in (1, 4, 8):
        ours, every = hits(k, None), hits(k, "summit")
        gain = paired_interval(ours, every, np.arange(len(queries)))
        baseline = f"{every.mean():.3f} (every frame scored; difference {gain.low:+.2f} to {gain.high:+.2f})"
        work = f"Hit rate on the film at K = {k}, {len(queries)} {half} model-labelled queries"
        print_row(work, f"{ours.mean():.3f}", baseline, target="within 0.03")


def main() -> None:
    samples, scorer = Path(os.environ["TEMPREL_SAMPLES"]), load_scorer()
    film, usual = samples / "long/big_buck_bunny.mp4", UsualLoop(scorer.name)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEMPREL_CACHE"] = folder
        beside_a_bare_loop(samples / "videos/intel_cars.mp4", usual)
        usual.compare("the film", film, "a red apple", scorer, "6x" if scorer.precision == "bfloat16" else "2x")
        hit_rates(film)
        if scorer.precision == "bfloat16":
            plain = replace(hardware.best_hardware(), precision="float32")
            with mock.patch.object(hardware, "best_hardware", lambda: plain):
                usual.compare("the film", film, "a red apple", TransformersDualEncoder(hub_weights(scorer.name)), "2x")


if __name__ == "__main__":
    main()
