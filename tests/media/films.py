"""Thumbnails of lectures, still cameras and edits, at two a second, drawn from a seed."""

import cv2
import numpy as np

FPS = 2


def times_of(thumbnails):
    return np.arange(len(thumbnails)) / FPS


def texture(rng, size=(96, 54), cells=(8, 5)):
    return cv2.resize(rng.integers(0, 256, (*cells[::-1], 3), np.uint8), size, interpolation=cv2.INTER_CUBIC)


def slide(title, bullets):
    """Drawn at 540p, so that its text is as faint in the thumbnail as a real slide's."""
    page = np.full((540, 960, 3), 250, np.uint8)
    page[:80] = (20, 40, 110)
    cv2.putText(page, title, (40, 55), cv2.FONT_HERSHEY_SIMPLEX, 1.3, (255, 255, 255), 2)
    for line, text in enumerate(bullets):
        cv2.putText(page, f"- {text}", (60, 150 + 55 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (30, 30, 30), 2)
    return cv2.resize(page, (96, 54), interpolation=cv2.INTER_AREA)


SLIDES = [
    slide("Agenda", ["Indexes", "Locks"]),
    slide("Indexes", ["Sorted pages"]),
    slide("Indexes", ["Sorted pages", "Few reads"]),
    slide("Locks", ["Readers share", "Writers wait"]),
    slide("Questions?", []),
]


def lecture(rng, order=(0, 1, 2, 0, 3, 4), inset=True):
    """With noise, a cursor that jumps and an inset that never rests. Also each thumbnail's slide."""
    labels = np.repeat(order, rng.integers(8, 60, len(order)))
    thumbnails = np.array(SLIDES)[labels]
    row, column = 30, 40
    for thumbnail in thumbnails:
        if rng.random() < 0.2:
            row, column = rng.integers(10, 50), rng.integers(5, 90)
        thumbnail[row : row + 2, column : column + 2] = 90
        if inset:
            thumbnail[39:52, 74:94] = texture(rng, (20, 13), (4, 3))
    return noisy(rng, thumbnails), labels


def camera(rng, visits=4):
    """People walk in, stand and sway, and leave, while the light drifts. Also each thumbnail's visit, or -1."""
    room, thumbnails, labels = texture(rng) // 3 + 120, [], []
    for visit in range(visits + 1):
        wait = rng.integers(10, 80)
        thumbnails += [room] * wait
        labels += [-1] * wait
        person, spot = texture(rng, (12, 30), (3, 5)) // 3, rng.integers(35, 55)
        path = [2, 18, *(spot + rng.integers(-1, 2, rng.integers(6, 30))), 68, 84] if visit < visits else []
        for column in path:
            thumbnails.append(room.copy())
            thumbnails[-1][15:45, column : column + 12] = person
            labels.append(visit)
    light = np.linspace(0.94, 1.06, len(labels))[:, None, None, None]
    return noisy(rng, np.array(thumbnails) * light), np.array(labels)


def edit(rng, joins=("cut", "dissolve", "black", "wipe", "white", "cut")):
    """Slow pans. Also each thumbnail's shot, or -1 within a transition, or -2 if it is blank."""
    thumbnails, labels = [], []
    for shot, join in enumerate(("cut", *joins)):
        scenery = texture(rng, (140, 54), (12, 5))
        pan = [scenery[:, step : step + 96] for step in range(rng.integers(10, 40))]
        between, kinds = [], []
        if join in ("black", "white"):
            plain = np.full_like(pan[0], 255 * (join == "white"))
            between = [*mixes(thumbnails[-1], plain), plain, plain, *mixes(plain, pan[0])]
            kinds = [-1, -1, -2, -2, -1, -1]
        elif join == "dissolve":
            between, kinds = mixes(thumbnails[-1], pan[0]), [-1, -1]
        elif join == "wipe":
            between, kinds = [np.hstack([pan[0][:, :x], thumbnails[-1][:, x:]]) for x in (32, 64)], [-1, -1]
        thumbnails += between + pan
        labels += kinds + [shot] * len(pan)
    return noisy(rng, np.array(thumbnails)), np.array(labels)


def mixes(one, other, shares=(1 / 3, 2 / 3)):
    return [cv2.addWeighted(one, 1 - share, other, share, 0) for share in shares]


def noisy(rng, thumbnails):
    return (thumbnails + rng.integers(-2, 3, (*thumbnails.shape[:3], 1), np.int8)).clip(0, 255).astype(np.uint8)
