"""Small videos whose every frame says which it is, in many codecs and containers."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

RATE = 16_000
FAST = {
    "libx264": {"preset": "veryfast", "crf": "16"},
    "libx265": {"preset": "ultrafast", "crf": "16", "x265-params": "log-level=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "16", "b": "0"},
    "libsvtav1": {"preset": "12", "crf": "16"},
    "mpeg4": {"qmax": "3", "bf": "2"},
}
_TEXTURE = np.random.default_rng(0).integers(0, 255, (5, 5, 1), np.uint8).repeat(8, 0).repeat(8, 1)


def picture(index, shift=0, size=(160, 96)):
    """Red in the top left corner, the index as twelve bits along the bottom, and a square moved by ``shift``."""
    pixels = np.full((96, 160, 3), 120, np.uint8)
    pixels[:16, :16] = (220, 30, 30)
    pixels[24:64, 20 + shift : 60 + shift] = _TEXTURE
    for bit in range(12):
        pixels[88:, 8 * bit : 8 * bit + 8] = 140 if index >> bit & 1 else 100
    rows, columns = (np.arange(new) * old // new for new, old in zip(size[::-1], (96, 160), strict=True))
    return pixels[rows][:, columns]


def index_in(pixels):
    """The index that an upright picture of any size shows."""
    pixels = np.asarray(pixels)
    height, width = pixels.shape[:2]
    return sum((pixels[height * 92 // 96, width * (8 * bit + 4) // 160].mean() > 120) << bit for bit in range(12))


@dataclass
class Clip:
    """Four seconds by default. The square moves, with a beep, during ``event_s``."""

    codec: str = "libx264"
    pixel_format: str = "yuv420p"
    times_s: list = field(default_factory=lambda: [index / 10 for index in range(40)])
    rate: Fraction = Fraction(10)
    size: tuple = (160, 96)
    event_s: tuple = (2, 3)
    offset_s: float = 0
    first_index: int = 0
    sound: str | None = "aac"
    sound_from_s: float = 0
    sound_until_s: float = 4
    loudness: float = 0.5
    right_gain: float = 1
    hiss: float = 0
    moves: bool = True
    options: dict = field(default_factory=dict)
    container_options: dict = field(default_factory=dict)

    def write(self, path, before=None, adjust=None) -> Path:
        """``before(container)`` may add streams ahead of ours, and ``adjust(video_stream)`` may tag ours."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with av.open(f"file:{path}", "w", options=self.container_options) as container:
            extra = before(container) if before else list
            video = self.add_video(container)
            if adjust:
                adjust(video)
            audio = self.add_audio(container) if self.sound else None
            packets = [*extra(), *self.video_packets(video), *(self.audio_packets(audio) if audio else ())]
            container.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
        return path

    def add_video(self, container):
        video = container.add_stream(self.codec, self.rate, FAST.get(self.codec, {}) | self.options)
        (video.cctx.width, video.cctx.height), video.cctx.pix_fmt = self.size, self.pixel_format
        if container.format.name != "avi":
            video.cctx.time_base = Fraction(1, 1000)
        return video

    def add_audio(self, container):
        return container.add_stream(self.sound, RATE, layout="stereo")

    def video_packets(self, video):
        context, packets = video.cctx, []
        time_base = context.time_base or 1 / self.rate
        for index, time_s in enumerate(self.times_s):
            shift = round(self.moves * 40 * np.clip(time_s - self.event_s[0], 0, 1))
            frame = av.VideoFrame.from_ndarray(picture(self.first_index + index, shift, self.size))
            frame = frame.reformat(
                format=self.pixel_format,
                dst_color_range="JPEG" if context.color_range == 2 or "j" in self.pixel_format else "MPEG",
                dst_colorspace="ITU709" if context.colorspace == 1 else "ITU601",
            )
            frame.pts, frame.time_base = round((time_s + self.offset_s) / time_base), time_base
            packets += video.encode(frame)
        return packets + video.encode()

    def audio_packets(self, audio):
        times_s = np.arange(round(self.sound_from_s * RATE), round(self.sound_until_s * RATE)) / RATE
        wave = self.loudness * np.sin(2 * np.pi * 440 * times_s) * (times_s >= self.event_s[0])
        wave = wave * (times_s < self.event_s[1]) + np.random.default_rng(0).normal(0, self.hiss, len(times_s))
        frame = av.AudioFrame.from_ndarray(np.array([wave, self.right_gain * wave], np.float32), "fltp", "stereo")
        frame.sample_rate, frame.time_base = RATE, Fraction(1, RATE)
        frame.pts = round((self.sound_from_s + self.offset_s) * RATE)
        return audio.encode(frame) + audio.encode()
