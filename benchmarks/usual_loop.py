"""The baseline for a query: seek to every candidate, and embed it alone in float32."""

import time
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

import temprel
from benchmarks.timing import print_row
from temprel.cache import clear_cache
from temprel.scorers.base import DualEncoder
from temprel.scorers.hardware import best_hardware

SAMPLE = 24


class UsualLoop:
    def __init__(self, name: str) -> None:
        self.processor = AutoImageProcessor.from_pretrained(name)
        self.model = AutoModel.from_pretrained(name).eval().to(best_hardware().device)
        self._embedding(Image.new("RGB", (64, 64)))

    def embed(self, path: Path, frame_indices: np.ndarray) -> np.ndarray:
        capture, rows = cv2.VideoCapture(str(path)), []
        for index in frame_indices.tolist():
            capture.set(cv2.CAP_PROP_POS_FRAMES, index)
            rows.append(self._embedding(Image.fromarray(cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2RGB))))
        capture.release()
        return np.array(rows)

    @torch.no_grad()
    def _embedding(self, image: Image.Image) -> np.ndarray:
        inputs = self.processor(images=image, return_tensors="pt").to(self.model.device)
        features = self.model.get_image_features(**inputs).pooler_output[0]
        return (features / features.norm()).cpu().numpy()

    def compare(self, what: str, video: Path, query: str, scorer: DualEncoder, target: str) -> None:
        """Print the time of a first answer beside this loop's, which is timed on ``SAMPLE`` frames and scaled."""
        scorer.embed_images([Image.new("RGB", (64, 64))])
        clear_cache()
        start_s = time.perf_counter()
        keyframes = temprel.select_video(video, 8, query, scorer=scorer)
        middle_s = time.perf_counter()
        frames = keyframes.measurement.frame_indices
        self.embed(video, np.sort(np.random.default_rng(0).choice(frames, SAMPLE, replace=False)))
        ours_s, usual_s = middle_s - start_s, (time.perf_counter() - middle_s) * len(frames) / SAMPLE
        ours = f"{ours_s:.1f} s, {keyframes.frames_scored} of {len(frames):,} frames scored"
        baseline = f"{usual_s:.0f} s (the usual loop, scaled from {SAMPLE} random frames)"
        print_row(f"First answer: {what}, in {scorer.precision}", ours, baseline, usual_s / ours_s, target)
