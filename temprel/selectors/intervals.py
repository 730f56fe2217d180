"""Intervals of candidates: those that a curve marks out, and the frames that cover the most weight of them.

An interval is a start and a stop, and holds the candidates from its start to before its stop.
"""

import heapq

import numpy as np

from temprel.jit import compiled
from temprel.selectors.candidates import Curve
from temprel.selectors.steps import Picks


@compiled
def segments(totals: Curve, threshold: float) -> tuple[Picks, Picks, Curve]:
    """Join neighbouring segments by Ward's rule, from single frames up, and return every segment on the way.

    Args:
        totals: The running sums of a curve, from zero.
        threshold: The rise in squared error at which a join is as likely wrong as right.

    Returns:
        Starts, stops, and the chance that each segment is a whole scene: that its own joins are right, and the one
        that absorbs it is wrong.
    """
    count = len(totals) - 1
    starts, stops, chances = np.empty(2 * count, np.int64), np.empty(2 * count, np.int64), np.empty(2 * count)
    # The open segments lie between these edges. Each has the chance that the worst of its joins is wrong.
    edges, doubts, last, found = np.zeros(count + 1, np.int64), np.zeros(count + 1), 0, 0

    def cost(at: int) -> float:
        a, b, c = edges[at - 1], edges[at], edges[at + 1]
        step = (totals[b] - totals[a]) / (b - a) - (totals[c] - totals[b]) / (c - b)
        return float(step * step * (b - a) * (c - b) / (c - a))

    for stop in range(1, count + 1):
        last += 1
        edges[last], doubts[last] = stop, 0
        while last > 1:
            # Two segments are joined once each is the other's nearer neighbour, so one pass does it.
            at = last - 1
            while at > 1 and cost(at - 1) <= cost(at):
                at -= 1
            if at == last - 1 and stop < count:
                break
            doubt = max(1 - 1 / (1 + (cost(at) / threshold) ** 2), doubts[at], doubts[at + 1])
            for part in (at, at + 1):
                starts[found], stops[found], chances[found] = edges[part - 1], edges[part], doubt - doubts[part]
                found += 1
            doubts[at + 1], last = doubt, last - 1
            for part in range(at, last + 1):
                edges[part], doubts[part] = edges[part + 1], doubts[part + 1]
    return starts[:found], stops[:found], chances[:found]


@compiled
def windows(count: int) -> tuple[Picks, Picks, Picks]:
    """Intervals of 1, 2, 4, ... candidates, a quarter of their length apart: starts, stops and that distance."""
    starts, stops, steps = np.empty(5 * count, np.int64), np.empty(5 * count, np.int64), np.empty(5 * count, np.int64)
    length, found = 1, 0
    while length <= count:
        step = max(1, length // 4)
        for start in range((count - length) % step // 2, count - length + 1, step):
            starts[found], stops[found], steps[found] = start, start + length, step
            found += 1
        length *= 2
    return starts[:found], stops[:found], steps[:found]


@compiled
def cover(starts: Picks, stops: Picks, weights: Curve, may_be_first: Curve, k: int) -> Picks:
    """Take the frame inside the most weight, strike out the intervals that hold it, and repeat ``k`` times.

    ``may_be_first`` has one entry for each frame, and the first pick is among those where it is highest.
    """
    order, rises, gains = np.arange(len(starts)), np.zeros(len(may_be_first) + 1), np.zeros(len(may_be_first))

    def gap(left: int, right: int, low: int, high: int) -> tuple[float, int, int, int, int, int]:
        """The best of the frames from ``left`` to before ``right``, whose intervals are ``order[low:high]``."""
        rises[left : right + 1] = 0
        for at in range(low, high):
            rises[starts[order[at]]] += weights[order[at]]
            rises[stops[order[at]]] -= weights[order[at]]
        gain, most, pick = 0.0, -1.0, left
        for t in range(left, right):
            gain += rises[t]
            gains[t] = gain
            if gain > most:
                most, pick = gain, t
        return -most, pick, left, right, low, high

    gap(0, len(gains), 0, len(order))
    first = int(np.where(may_be_first == may_be_first.max(), gains, -1.0).argmax())
    gaps, picks = [(0.0, first, 0, len(gains), 0, len(order))], np.empty(k, np.int64)
    for count in range(k):
        _, pick, left, right, low, high = heapq.heappop(gaps)
        picks[count] = pick
        # Sort the gap's intervals into those before the pick, those that hold it, and those after it.
        before, at, after = low, low, high
        while at < after:
            if starts[order[at]] > pick:
                after -= 1
                order[at], order[after] = order[after], order[at]
                continue
            if stops[order[at]] <= pick:
                order[at], order[before] = order[before], order[at]
                before += 1
            at += 1
        heapq.heappush(gaps, gap(left, pick, low, before))
        heapq.heappush(gaps, gap(pick + 1, right, after, high))
    return picks
