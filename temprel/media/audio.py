"""The audio curve of EARS: mean absolute mono amplitude in blocks of one second."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import av
import numpy as np
from numpy.typing import NDArray

from temprel.media.container import VideoPath, main_audio, open_video
from temprel.media.packets import Clock, Track

# About -66 dBFS. A track that never gets louder holds only dither or codec noise, which scaling to [0, 1] would
# blow up into false events.
SILENCE_LEVEL = 5e-4

# A correlation between channels that ordinary stereo stays above.
_REVERSED = -0.7


def block_levels(
    path: VideoPath, origins_s: Sequence[float], restarts: Sequence[int], duration_s: float
) -> NDArray[np.float64] | None:
    """The level of each second of the video, with full scale at 1; None if there is no sound track.

    Args:
        path: A local video file.
        origins_s: Those of the picture's ``Clock``. Sound is placed by its own timestamps against them.
        restarts: Those of the picture's ``Track``. They tell which recording a sound is from, though some are mute.
        duration_s: The length of the picture. Sound outside it is ignored, and gaps in the sound are silence.
    """
    edges_s = np.minimum(np.arange(max(1, math.ceil(duration_s - 1e-3)) + 1), duration_s)
    totals = np.zeros(len(edges_s) - 1)
    with open_video(path) as (container, video):
        stream = main_audio(container)
        if stream is None:
            return None
        if container.format.name == "avi":
            # An AVI's picture is timed by decoding, which lags where there are B-frames. Its tracks start together.
            origins_s = [float((video.start_time or 0) * (video.time_base or 0))]
        track, tick_s = Track(container, stream), float(stream.time_base or 0)
        for start_s, rate, mono in _mono_pieces(track, tick_s, Clock(origins_s), restarts):
            end_s = start_s + len(mono) / rate
            for block in range(max(0, math.floor(start_s)), min(len(totals), math.ceil(end_s))):
                first, last = (max(0, round((edge_s - start_s) * rate)) for edge_s in (block, edges_s[block + 1]))
                totals[block] += float(np.abs(mono[first:last]).sum()) / rate
    levels = np.nan_to_num(totals / np.diff(edges_s), posinf=0.0)
    return levels if levels.max() >= SILENCE_LEVEL else np.zeros_like(levels)


def audio_curve(levels: NDArray[np.float64] | None, times_s: NDArray[np.float64]) -> NDArray[np.float64]:
    """Block levels, placed at the blocks' centres and interpolated at ``times_s``. No track is silence."""
    if levels is None:
        return np.zeros(len(times_s))
    return np.asarray(np.interp(times_s, np.arange(len(levels)) + 0.5, levels))


def _mono_pieces(
    track: Track, tick_s: float, clock: Clock, restarts: Sequence[int]
) -> Iterator[tuple[float, int, NDArray[np.float32]]]:
    """Each decoded piece of sound as its start, its sample rate and the mean of its channels."""
    converters: dict[tuple[str, str, int], av.AudioResampler] = {}
    for sound in track.frames():
        rate = sound.sample_rate
        clock.reach(bisect_right(restarts, track.position))
        start_s = clock.place(None if sound.pts is None else sound.pts * tick_s, sound.samples / rate)
        # Broadcasts change their layout mid-stream, and a converter takes only one.
        kind = (sound.format.name, sound.layout.name, rate)
        if kind not in converters:
            converters[kind] = av.AudioResampler(format="fltp")
        for planar in converters[kind].resample(sound):
            planes = [np.frombuffer(memoryview(plane), np.float32, planar.samples) for plane in planar.planes]
            yield start_s, rate, _mixed(planes)


def _mixed(channels: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
    """The mean of the channels. One that is wired in reverse would cancel the others, so it is turned back."""
    total = channels[0]
    for channel in channels[1:]:
        overlap = float(total @ channel)
        reversed_ = overlap < 0 and overlap < _REVERSED * math.sqrt(float(total @ total) * float(channel @ channel))
        total = total - channel if reversed_ else total + channel
    return total / np.float32(len(channels))
