"""A frame that is reached by seeking is the very frame that decoding in order gives."""

import gc
import io
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from temprel.errors import TempRelError
from temprel.media.decode import Decoder, frames_at
from temprel.media.index import read_index
from temprel.media.packets import Track
from temprel.media.spool import Spool
from tests.media.clips import Clip, index_in


def long_clip(codec="libx264", pixel_format="yuv420p", start=0, **options):
    times_s = [index / 10 for index in range(start, 300)]
    return Clip(codec, pixel_format, times_s, event_s=(14, 15), sound=None, options={"g": "25"} | options)


def described(frames):
    return [(frame.time_s, frame.frame_index, frame.rgb().tobytes()) for frame in frames]


def assert_same_as_in_order(path):
    every = described(Decoder(path).frames())
    rng = np.random.default_rng(0)
    for count in (1, 2, 2, 3, 40):
        wanted = [every[index] for index in np.sort(rng.integers(len(every), size=count))]
        assert described(frames_at(path, [time_s for time_s, *_ in wanted])) == wanted
    assert set(described(Decoder(path).samples(0.7))) < set(every)
    return every


@pytest.mark.parametrize(
    ("clip", "suffix"),
    [
        (long_clip(), "mp4"),
        (long_clip(), "mkv"),
        (long_clip(start=-13), "mp4"),
        (long_clip(**{"x264-params": "repeat-headers=1"}), "mov"),
        (long_clip("libx265"), "mp4"),
        (long_clip("libx265", **{"x265-params": "log-level=none:temporal-layers=3"}), "mkv"),
        (long_clip("libvpx", deadline="realtime"), "webm"),
        (long_clip("libvpx-vp9"), "webm"),
        (long_clip("libsvtav1"), "mp4"),
        (long_clip("mjpeg", "yuvj420p"), "mov"),
    ],
)
def test_seeking_gives_the_same_frames_from_few_packets(tmp_path, monkeypatch, clip, suffix):
    path = clip.write(tmp_path / f"clip.{suffix}")
    every = assert_same_as_in_order(path)
    assert read_index(path).times_s.tolist() == [time_s for time_s, *_ in every]

    read, packets = [], Track.packets
    monkeypatch.setattr(Track, "packets", lambda track: (read.append(1) or packet for packet in packets(track)))
    assert described(frames_at(path, [14.6, 28])) == [every[146], every[280]]
    assert len(read) < 120


@pytest.mark.parametrize("parameters", ["intra-refresh=1:bframes=0", "open-gop=1:b-adapt=0:bframes=5"])
def test_a_keyframe_flag_is_not_taken_for_a_clean_start(tmp_path, parameters):
    path = long_clip(**{"x264-params": parameters}).write(tmp_path / "clip.mp4")
    with av.open(path) as container:
        flagged = sum(packet.is_keyframe for packet in container.demux())
    assert len(set(read_index(path).starts)) < flagged
    assert_same_as_in_order(path)


@pytest.mark.parametrize("codec", ["libx264", "libx265", "libvpx-vp9", "libsvtav1"])
def test_a_file_that_flags_every_frame_as_a_keyframe(tmp_path, codec):
    path = long_clip(codec).write(tmp_path / "clip.mp4")
    path.write_bytes(path.read_bytes().replace(b"stss", b"free"))
    assert_same_as_in_order(path)


def copied(sources, path):
    """The packets of bare streams, one after another in a container, stamped in the order of decoding."""
    with av.open(path, "w") as output:
        stream, number = None, 0
        for source in sources:
            with av.open(source) as container:
                stream = stream or output.add_stream_from_template(container.streams.video[0])
                for packet in container.demux():
                    if packet.size:
                        packet.stream, packet.time_base = stream, Fraction(1, 10)
                        packet.pts, packet.dts, packet.duration = number, number, 1
                        output.mux(packet)
                        number += 1
    return path


def test_timestamps_in_the_order_of_decoding_are_not_trusted(tmp_path):
    path = copied([long_clip().write(tmp_path / "bare.h264")], tmp_path / "copied.mp4")
    assert read_index(path) is None
    assert_same_as_in_order(path)


def test_settings_that_change_midway_are_not_skipped(tmp_path):
    first = long_clip(bf="0").write(tmp_path / "a.h264")
    second = long_clip(bf="0", coder="0", crf="30").write(tmp_path / "b.h264")
    # Only the second recording's first keyframe keeps its settings.
    units, seen = [], set()
    for unit in second.read_bytes().split(b"\0\0\1"):
        kind = unit[0] & 31 if unit else 0
        if kind not in (7, 8) or kind not in seen:
            units.append(unit)
        seen.add(kind)
    second.write_bytes(b"\0\0\1".join(units))
    path = copied([first, second], tmp_path / "joined.mp4")
    assert read_index(path).starts[-1] == 300
    assert_same_as_in_order(path)


def test_damage_falls_back_to_decoding_in_order(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    path = long_clip().write(tmp_path / "clip.mp4")
    with av.open(path) as container:
        start, size = [(packet.pos, packet.size) for packet in container.demux() if packet.is_keyframe][6]
    content = np.fromfile(path, np.uint8)
    content[start + size // 2 : start + size] = 0xAA
    content.tofile(path)
    every = assert_same_as_in_order(path)
    assert described(frames_at(path, [1, 15.5, 25])) == [every[10], every[155], every[250]]
    assert described(Decoder(path).samples(1)) == every[::10]


@pytest.mark.parametrize("suffix", ["mp4", "ts"])
@pytest.mark.parametrize(
    ("start_s", "end_s", "expected"),
    [(12, 15, [120, 130, 140]), (12.25, 14.5, [123, 132, 142]), (28.5, 99, [285, 295]), (31, 40, [])],
)
def test_a_range_keeps_the_files_own_times_and_indices(tmp_path, suffix, start_s, end_s, expected):
    frames = list(Decoder(long_clip().write(tmp_path / f"clip.{suffix}")).samples(1, start_s, end_s))
    assert [(round(10 * frame.time_s), frame.frame_index, index_in(frame.rgb())) for frame in frames] == [
        (index, index, index) for index in expected
    ]


def test_a_range_within_one_held_frame_gives_that_frame(tmp_path):
    path = Clip(times_s=[0, 0.1, 20, 20.1], sound=None).write(tmp_path / "held.mkv")
    assert [frame.frame_index for frame in Decoder(path).samples(1, 5, 5.5)] == [1]


def test_a_file_that_is_replaced_is_indexed_again(tmp_path):
    assert len(read_index(Clip().write(tmp_path / "clip.mp4")).times_s) == 40
    assert len(read_index(long_clip().write(tmp_path / "clip.mp4")).times_s) == 300


def test_bytes_and_file_objects_outlive_their_source_and_leave_nothing(tmp_path):
    path = Clip().write(tmp_path / "clip.mp4")
    with path.open("rb") as file:
        copies = [Spool(file.read()), Spool(file)]
    path.unlink()
    assert [index_in(next(frames_at(copy, [2])).rgb()) for copy in copies] == [20, 20]
    assert [str(copy) for copy in copies] == ["upload", str(path)]
    places = [Path(copy) for copy in copies]
    del copies
    gc.collect()
    assert not any(place.parent.exists() for place in places)


def test_an_upload_that_is_no_video_is_called_by_its_name():
    with pytest.raises(TempRelError, match=r"^upload: not a video file"):
        next(frames_at(Spool(b"hello"), [0]))
    with pytest.raises(TempRelError, match="binary mode"):
        Spool(io.StringIO("hello"))
