"""Slow, plain versions of the methods that have no stored vectors."""

import itertools

import numpy as np
import pywt
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks


def scaled(s):
    return (s - s.min()) / (np.ptp(s) or 1)


def ridge(s, k):
    u = gaussian_filter1d(scaled(s), 2)
    du = np.gradient(u)
    ddu, c = np.abs(np.gradient(du)), 16 / 24
    labels = [None] * len(u)
    for p in list(find_peaks(u, prominence=0.15, distance=5)[0]) or [u.argmax()]:
        w = int(np.clip(round(3 / np.sqrt(max(ddu[p] / np.median(ddu), 0.25))), 2, 10))
        for t in range(max(0, p - w), min(len(u), p + w + 1)):
            labels[t] = "peak"
    theta, most = (0.5 * (1 - c) + 0.1 * c) * du.std(), min(round(8 * (1 + c)), len(u) // 4)
    for p in [t for t, label in enumerate(labels) if label == "peak"]:
        for way, name in ((-1, "rising"), (1, "falling")):
            t = p + way
            while abs(t - p) <= most and 0 <= t < len(u) and labels[t] is None and -way * du[t] > theta:
                labels[t], t = name, t + way
    rest = [abs(du[t]) for t, label in enumerate(labels) if label is None] or [0]
    steep = np.median(rest) + 2 * np.std(rest)
    labels = [label or ("boundary" if abs(du[t]) > steep else "background") for t, label in enumerate(labels)]

    weights = {"boundary": 12, "peak": 8, "rising": 8, "falling": 5, "background": 3}
    frames = {name: [t for t, label in enumerate(labels) if label == name] for name in weights if name in labels}
    quota = {}
    for name in frames:
        share = k if name == list(frames)[-1] else round(k * weights[name] / sum(map(weights.get, frames)))
        quota[name] = min(share, len(frames[name]), k - sum(quota.values()))
    for name in frames:
        quota[name] = min(len(frames[name]), quota[name] + k - sum(quota.values()))
    picks = []
    for name, members in frames.items():
        ranked = sorted(members, key=lambda t: -(abs(du[t]) if name == "boundary" else u[t]))
        if name in ("rising", "falling") and quota[name] >= 3:
            ranked = [group[u[group].argmax()] for group in np.array_split(members, quota[name])]
        else:
            apart = []
            for t in ranked:
                apart += [t] * all(abs(t - other) >= 2 for other in apart)
            ranked = apart + [t for t in ranked if t not in apart]
        picks += ranked[: quota[name]]
    return sorted(picks)


def wfs(s, k, e=None):
    z, count = scaled(s), len(s)
    level = int(np.clip(np.floor(np.log2(count) - 3), 1, pywt.dwt_max_level(count, "db4")))
    d = np.abs(pywt.mra(z, "db4", level, transform="dwt", mode="symmetric")[1])
    spacing = max(5, int(0.02 * count))
    cuts = find_peaks(d, height=d.mean() + 0.5 * d.std(), prominence=0.05 * np.ptp(d), distance=spacing)[0]
    parts = np.split(np.arange(count), cuts)
    worth = [0.4 * len(p) / count + 0.2 * z[p].mean() + 0.3 * z[p].max() + 0.1 * z[p].var() / z.var() for p in parts]
    floor = max(0.05, np.mean(worth) - 1.2 * np.std(worth)) if len(parts) > 3 else -1
    parts, worth = zip(*[pair for pair in zip(parts, worth, strict=True) if pair[1] >= floor], strict=True)
    exact = k * np.exp(worth) / np.exp(worth).sum()
    quotas = np.floor(exact).astype(int)
    quotas[np.argsort(quotas - exact, kind="stable")[: k - quotas.sum()]] += 1

    def grow(picks, among, size):
        def value(t):
            alike = [np.exp(-abs(t - p) / 10) if e is None else e[t] @ e[p] for p in picks]
            return 0.5 * (2 * z[t] - 1) - 0.5 * max(alike, default=0)

        while len(picks) < min(size, len(among)):
            picks.append(max((t for t in among if t not in picks), key=value))
        return picks

    picks = [t for part, quota in zip(parts, quotas, strict=True) for t in grow([], part, quota)]
    return sorted(grow(picks, range(count), k))


def omp(e, q, k):
    picks, residual = [], q
    while len(picks) < k:
        picks.append(max((t for t in range(len(e)) if t not in picks), key=lambda t: e[t] @ residual))
        residual = q - np.linalg.lstsq(e[picks].T, q)[0] @ e[picks]
    return sorted(picks)


def mmr(e, q, k):
    picks = []
    while len(picks) < k:
        free = (t for t in range(len(e)) if t not in picks)
        picks.append(max(free, key=lambda t: e[t] @ q - max((e[t] @ e[p] for p in picks), default=0)))
    return sorted(picks)


def mdp3(e, q, k):
    def kernel(x, y):
        squares = ((x[:, None] - y[None]) ** 2).sum(axis=2)
        return sum(np.exp(-squares / (2 * a)) for a in (1 / 8, 1 / 4, 1 / 2, 1, 2))

    r, matrix = kernel(q[None], e)[0], kernel(e, e)

    def score(members):
        return 10 * np.log(r[members]).sum() + np.linalg.slogdet(matrix[np.ix_(members, members)])[1]

    states = {0: (0, [])}
    for start in range(0, len(e), 32):
        segment = range(start, min(start + 32, len(e)))
        for used, (total, picks) in list(states.items()):
            last, chosen = sorted(picks)[-1:], []
            for size in itertools.islice(itertools.count(used + 1), min(len(segment), k - used)):
                chosen.append(max((score([*last, *chosen, t]), t) for t in segment if t not in chosen)[1])
                states[size] = max(states.get(size, (-np.inf, [])), (total + score(last + chosen), picks + chosen))
    return sorted(states[k][1])


def growing_pool(s, k):
    frames, pool, before = np.arange(len(s)), [], 0

    def greedy(chosen, among, logs, size):
        while len(chosen) < size:
            distance = np.abs(among[:, None] - chosen).min(axis=1) if chosen else np.ones(len(among))
            chosen = sorted([*chosen, int(among[np.argmax(np.exp(logs) * distance)])])
        return chosen

    picks = attention = None
    for budget in [*(size for size in (4, 8, 16, 32) if size < k), k]:
        more = int(4 * (budget - before) * np.clip(np.sqrt(len(s) / 120), 1, 4))
        if pool:
            pool = greedy(pool, frames, attention[np.abs(frames[:, None] - picks).argmin(axis=1)] / 2, len(pool) + more)
        else:
            pool = np.linspace(0, len(s) - 1, more, dtype=int).tolist()
        x = (s - s[pool].mean()) / (s[pool].std() + 1e-6)
        picks = greedy([], np.array(pool), x[pool], budget)
        attention, before = x[picks], budget
    return picks, pool
