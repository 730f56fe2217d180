"""Farneback's optical flow (Two-Frame Motion Estimation Based on Polynomial Expansion, 2003) with EARS's settings.

It gives the flow of ``cv2.calcOpticalFlowFarneback(a, b, None, 0.5, 3, 15, 3, 5, 1.2, 0)`` in a fraction of the time:
each picture is expanded once though it is in two pairs, and the filters run on planes, where they vectorise.
"""

from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from temprel.jit import kernel

Planes: TypeAlias = NDArray[np.float32]

_LEVELS = 3
_SMALLEST_SIDE = 32
_ITERATIONS = 3
_TERMS = 5
_REACH = 7
# OpenCV's conventions: the pixels nearest an edge count for less, and a flat window gives no flow.
_EDGE_WEIGHTS = np.array([0.14, 0.14, 0.4472, 0.4472, 0.4472], np.float32)
_FLATNESS = 1e-3 * (2 * _REACH + 1) ** 4
_HALF, _ONE = np.float32(0.5), np.float32(1)


def _fitting_kernels(radius: int = 5, sigma: float = 1.2) -> list[tuple[Planes, Planes]]:
    """Filters, across and down, whose outputs are the Gaussian-weighted least-squares terms in x, y, xx, yy and xy."""
    x = np.arange(-radius, radius + 1)
    mean = cv2.getGaussianKernel(len(x), sigma).ravel()
    variance = x**2 @ mean
    slope = x * mean / variance
    bend = (x**2 - variance) * mean / (x**4 @ mean - variance**2)
    pairs = [(slope, mean), (mean, slope), (bend, mean), (mean, bend), (slope, slope)]
    return [(across.astype(np.float32), down.astype(np.float32)) for across, down in pairs]


_KERNELS = _fitting_kernels()


def expand(grey: NDArray[np.uint8]) -> list[Planes]:
    """The quadratic that fits around each pixel, as five planes for each level of the pyramid, coarsest first."""
    picture = grey.astype(np.float32)
    pyramid = []
    for level in range(_LEVELS, -1, -1):
        height, width = (side / 2**level for side in grey.shape)
        if level and min(height, width) < _SMALLEST_SIDE:
            continue
        sigma = (2**level - 1) / 2
        taps = max(3, round(5 * sigma) | 1)
        reduced = cv2.resize(cv2.GaussianBlur(picture, (taps, taps), sigma), (round(width), round(height)))
        planes = np.empty((_TERMS, *reduced.shape), np.float32)
        for plane, (across, down) in zip(planes, _KERNELS, strict=True):
            cv2.sepFilter2D(reduced, -1, across, down, plane, borderType=cv2.BORDER_REPLICATE)
        pyramid.append(planes)
    return pyramid


def flow_between(before: list[Planes], after: list[Planes]) -> Planes:
    """The flow from one expanded picture to the next, in pixels, as a plane across and a plane down."""
    flow = np.zeros((2, 1, 1), np.float32)
    for first, second in zip(before, after, strict=True):
        _, height, width = first.shape
        flow = np.array([cv2.resize(2 * plane, (width, height)) for plane in flow])
        _refine(first, second, _edge_weights(height), _edge_weights(width), flow)
    return flow


def _edge_weights(length: int) -> Planes:
    weights = np.ones(length, np.float32)
    weights[: len(_EDGE_WEIGHTS)] = _EDGE_WEIGHTS
    return weights * weights[::-1]


@kernel
def _refine(first: Planes, second: Planes, row_weights: Planes, column_weights: Planes, flow: Planes) -> None:
    """Improve ``flow`` in place. The work goes row by row, in short loops that the compiler can vectorise."""
    _, height, width = first.shape
    equations = np.empty((height, _TERMS, width), np.float32)
    row = np.empty((_TERMS, width), np.float32)
    scratch = np.empty((2, width + 2 * _REACH), np.float32)
    column_sums = np.empty((_TERMS, width), np.float64)
    for _ in range(_ITERATIONS):
        for y in range(height):
            _warp_row(first, second, flow, y, row)
            _set_up_row(first, row, flow, y, row_weights[y], column_weights)
            for term in range(_TERMS):
                _sum_across(row[term], scratch[0], scratch[1], equations[y, term])
        # The window slides down in double precision: in single, a strong edge would leave its rounding behind.
        column_sums.fill(0)
        for y in range(-2 * _REACH, height):
            entering, leaving = equations[min(max(y + _REACH, 0), height - 1)], equations[max(y - _REACH - 1, 0)]
            for term in range(_TERMS):
                for x in range(width):
                    column_sums[term, x] += np.float64(entering[term, x]) - (y > 0) * np.float64(leaving[term, x])
            if y >= 0:
                _solve_row(column_sums, flow[0, y], flow[1, y])


@kernel
def _warp_row(first: Planes, second: Planes, flow: Planes, y: int, moved: Planes) -> None:
    """Read the second picture's quadratics where the flow so far points. Outside it, there is no linear term."""
    _, height, width = first.shape
    flat = second.reshape(_TERMS, height * width)
    for x in range(width):
        to_x, to_y = np.float32(x) + flow[0, y, x], np.float32(y) + flow[1, y, x]
        if 0 <= to_x < np.float32(width - 1) and 0 <= to_y < np.float32(height - 1):
            left, top = np.floor(to_x), np.floor(to_y)
            across, down = to_x - left, to_y - top
            both = across * down
            # Unsigned indices spare Numba its test for negative ones.
            upper, step = np.uint64(np.int64(top) * width + np.int64(left)), np.uint64(1)
            lower = upper + np.uint64(width)
            for term in range(_TERMS):
                moved[term, x] = (
                    (_ONE - across - down + both) * flat[term, upper]
                    + (across - both) * flat[term, upper + step]
                    + (down - both) * flat[term, lower]
                    + both * flat[term, lower + step]
                )
        else:
            for term in range(_TERMS):
                moved[term, x] = first[term, y, x] if term >= 2 else np.float32(0)


@kernel
def _set_up_row(first: Planes, row: Planes, flow: Planes, y: int, row_weight: float, column_weights: Planes) -> None:
    """Turn the warped quadratics in ``row`` into the normal equations of A d = b."""
    for term in range(_TERMS):
        own, warped, sign = first[term, y], row[term], np.float32(-1 if term < 2 else 1)
        for x in range(len(own)):
            warped[x] = (own[x] + sign * warped[x]) * _HALF * row_weight * column_weights[x]
    r0, r1, r2, r3, r4, flow_x, flow_y = row[0], row[1], row[2], row[3], row[4], flow[0, y], flow[1, y]
    for x in range(len(flow_x)):
        a_xx, a_yy, a_xy = r2[x], r3[x], r4[x] * _HALF
        b_x = r0[x] + a_xx * flow_x[x] + a_xy * flow_y[x]
        b_y = r1[x] + a_xy * flow_x[x] + a_yy * flow_y[x]
        r0[x], r1[x], r2[x] = a_xx * a_xx + a_xy * a_xy, (a_xx + a_yy) * a_xy, a_yy * a_yy + a_xy * a_xy
        r3[x], r4[x] = a_xx * b_x + a_xy * b_y, a_xy * b_x + a_yy * b_y


@kernel
def _sum_across(values: Planes, padded: Planes, threes: Planes, sums: Planes) -> None:
    """Sums over a window of 15 with the ends repeated, as five sums of three."""
    width = len(values)
    for x in range(width):
        padded[x + _REACH] = values[x]
    for x in range(_REACH):
        padded[x], padded[width + _REACH + x] = values[0], values[width - 1]
    for x in range(len(padded) - 2):
        threes[x] = padded[x] + padded[x + 1] + padded[x + 2]
    for x in range(width):
        sums[x] = threes[x] + threes[x + 3] + threes[x + 6] + threes[x + 9] + threes[x + 12]


@kernel
def _solve_row(sums: NDArray[np.float64], flow_x: Planes, flow_y: Planes) -> None:
    """Cramer's rule on the equations summed over each pixel's window."""
    g_xx, g_xy, g_yy, h_x, h_y = sums[0], sums[1], sums[2], sums[3], sums[4]
    for x in range(len(flow_x)):
        inverse = 1 / (max(g_xx[x] * g_yy[x] - g_xy[x] * g_xy[x], 0.0) + _FLATNESS)
        flow_x[x] = (g_yy[x] * h_x[x] - g_xy[x] * h_y[x]) * inverse
        flow_y[x] = (g_xx[x] * h_y[x] - g_xy[x] * h_x[x]) * inverse
