"""Selectors against literal versions of their papers' algorithms, and how each grows with T and K."""

import heapq
import math
import timeit

import numpy as np

from benchmarks.timing import print_row
from temprel.selectors.candidates import Candidates
from temprel.selectors.registry import registered, resolve


def literal_crest(scores, k, rho=0.5):
    """Algorithm 1 line by line: suppress a neighbourhood, then restore what each shrinking radius lets go."""
    s = np.asarray(scores)
    s = s / s.max() if s.min() >= 0 and s.max() > 0 else _scaled(s)
    kappa = np.pad(np.abs(s[2:] - 2 * s[1:-1] + s[:-2]), 1, mode="edge") if len(s) > 2 else np.zeros(len(s))
    frames, picks = np.arange(len(s)), []
    while len(picks) < k:
        working = s.copy()
        for age, j in enumerate(reversed(picks)):
            radius = len(s) / k / (1 + kappa[j]) * 2 ** (-age / (rho * k))
            working[np.abs(frames - j) <= radius] = -np.inf
        if working.max() == -np.inf:
            working = s.copy()
            working[picks] = -np.inf
        picks.append(int(working.argmax()))
    return sorted(picks)


def literal_aks(scores, k, threshold=0.8, max_depth=5):
    """Judge and split, taking each segment's best frames with a heap."""
    z = _scaled(np.asarray(scores))
    deepest = min(max_depth, int(math.log2(k)))

    def pick(start, stop, depth):
        top = heapq.nlargest(k, range(start, stop), key=z.__getitem__)
        if depth == deepest or np.mean(z[top]) - np.mean(z[start:stop]) > threshold:
            return top[: k // 2**depth]
        middle = start + (stop - start) // 2
        return pick(start, middle, depth + 1) + pick(middle, stop, depth + 1)

    picks = pick(0, len(z), 0)
    if len(picks) < k:
        picks += heapq.nlargest(k - len(picks), sorted(set(range(len(z))) - set(picks)), key=z.__getitem__)
    return sorted(picks)


def _scaled(s):
    return (s - s.min()) / (np.ptp(s) or 1)


def _candidates(count, width=0):
    """Shots of about ten seconds with noise on top, and one event every five minutes."""
    rng = np.random.default_rng(0)

    def curve():
        shots = rng.normal(0.03, 0.01, count // 10 + 1) + 0.1 * rng.random(count // 10 + 1) ** 30
        return shots.repeat(10)[:count] + rng.normal(0, 0.002, count)

    vectors = {"embeddings": rng.normal(1, 1, (count, width)), "query_embedding": rng.normal(1, 1, width)}
    curves = {"relevance": curve(), "motion": curve(), "audio": curve(), "change": np.abs(curve())}
    return Candidates(fps=1, **curves, **(vectors if width else {}))


def _milliseconds(function, *args):
    function(*args)
    calls = max(1, round(0.02 / timeit.timeit(lambda: function(*args), number=1)))
    return 1000 * min(timeit.repeat(lambda: function(*args), number=calls, repeat=5)) / calls


def main():
    hour = _candidates(3600)
    for name, literal in (("aks", literal_aks), ("crest", literal_crest)):
        assert resolve(name)(hour, 32).tolist() == literal(hour.relevance, 32)
        ours, theirs = _milliseconds(resolve(name), hour, 32), _milliseconds(literal, hour.relevance, 32)
        print_row(f"`{name}`, 3,600 scores, K = 32", f"{ours:.3f} ms", f"{theirs:.2f} ms", theirs / ours, "10x")

    print_row("`summit`, 3,600 scores, K = 32", f"{_milliseconds(resolve('summit'), hour, 32):.2f} ms", target="3 ms")

    curves, vectors = (hour, _candidates(36_000)), (_candidates(3600, 768), _candidates(36_000, 768))
    for selector in registered():
        usual, longer = vectors if "embeddings" in selector.reads else curves
        base = _milliseconds(selector, usual, 32)
        more_frames, more_picks = _milliseconds(selector, longer, 32), _milliseconds(selector, usual, 320)
        print_row(
            f"`{selector.name}`, 10x the scores / 10x K",
            f"{more_frames:.2f} / {more_picks:.2f} ms",
            f"{base:.3f} ms",
            max(more_frames, more_picks) / base,
            "at most 13x",  # What T log T gives.
        )


if __name__ == "__main__":
    main()
