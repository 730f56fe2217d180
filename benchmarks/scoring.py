"""Scoring beside the usual loop, which seeks, preprocesses and embeds one float32 frame at a time.

Usage: ``python -m benchmarks.scoring [VIDEO]``. Both sides load their model before the clock starts.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

from benchmarks.timing import best_seconds, print_row
from temprel.measure.video import measure_video
from temprel.media.decode import probe
from temprel.scorers.hardware import best_hardware
from temprel.scorers.registry import load_scorer


class UsualLoop:
    def __init__(self, name: str, device: str) -> None:
        self.processor = AutoImageProcessor.from_pretrained(name)
        self.model = AutoModel.from_pretrained(name).eval().to(device)

    def embed(self, path: Path, frame_indices: list[int]) -> np.ndarray:
        capture, rows = cv2.VideoCapture(str(path)), []
        for index in frame_indices:
            capture.set(cv2.CAP_PROP_POS_FRAMES, index)
            image = Image.fromarray(cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2RGB))
            with torch.no_grad():
                inputs = self.processor(images=image, return_tensors="pt").to(self.model.device)
                features = self.model.get_image_features(**inputs).pooler_output[0]
            rows.append((features / features.norm()).cpu().numpy())
        capture.release()
        return np.array(rows)


def compare(video: Path) -> None:
    scorer, hardware = load_scorer(), best_hardware()
    # Without bfloat16 a frame takes about a second, so fewer frames keep the run short.
    fps = min(1.0, (24 if hardware.precision == "float32" else 96) / probe(video).duration_s)
    usual = UsualLoop(scorer.name, hardware.device)
    usual.embed(video, [0])
    scorer.embed_images([Image.new("RGB", (64, 64))])
    scorer.embed_text("warm up")

    start_s = time.perf_counter()
    measured = measure_video(video, (), fps=fps, query="a red car")
    middle_s = time.perf_counter()
    expected = usual.embed(video, measured.frame_indices.tolist())
    ours_s, usual_s, count = middle_s - start_s, time.perf_counter() - middle_s, len(expected)

    work = f"SigLIP on {count} frames, {hardware.device} in {hardware.precision}"
    baseline = f"{count / usual_s:.1f} frames/s (seek and embed one at a time)"
    print_row(work, f"{count / ours_s:.1f} frames/s", baseline, usual_s / ours_s, "4x on a processor with bfloat16")
    cosine = np.vecdot(measured.embeddings, expected).min()
    print_row("Lowest cosine of a frame to the baseline's", f"{cosine:.4f}", target="0.995")
    again_s = best_seconds(lambda: measure_video(video, (), fps=fps, query="an empty road"))
    print_row("A second question about that video", f"{again_s:.2f} s", f"{usual_s:.1f} s", usual_s / again_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?", type=Path)
    video = parser.parse_args().video
    if video is None and "TEMPREL_SAMPLES" not in os.environ:
        parser.error("name a video, or set TEMPREL_SAMPLES")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEMPREL_CACHE"] = folder
        compare(video or Path(os.environ["TEMPREL_SAMPLES"], "videos", "intel_cars.mp4"))


if __name__ == "__main__":
    main()
