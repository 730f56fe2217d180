import socket
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition

from temprel.errors import TempRelError
from temprel.measure.video import measure_video
from temprel.media.decode import Decoder, find_videos, frames_at, probe, sample_frames
from tests.media.clips import Clip, index_in, picture


def assert_right(path, first_index=0):
    """Sampled at 2 a second, the times, indices and pictures agree, and both curves peak in the event."""
    frames, times_s, indices = list(sample_frames(path, 2)), np.arange(8) / 2, range(0, 40, 5)
    assert [frame.time_s for frame in frames] == pytest.approx(times_s, abs=1e-3)
    assert [frame.frame_index for frame in frames] == list(indices)
    assert [index_in(frame.image()) - first_index for frame in frames] == list(indices)
    assert np.abs(frames[0].rgb((160, 96))[8, 8] - np.array([220, 30, 30])).max() < 8
    measured = measure_video(path, fps=4)
    assert 2 < measured.times_s[measured.motion.argmax()] <= 3
    assert measured.times_s[measured.audio.argmax()] == 2.5
    assert measured.audio.max() == pytest.approx(0.5 * 2 / np.pi, rel=0.1)


@pytest.mark.parametrize(
    ("codec", "pixel_format", "suffix", "sound"),
    [
        *[("libx264", "yuv420p", suffix, "aac") for suffix in ("mp4", "mov", "mkv", "ts")],
        ("libx264", "yuv420p", "avi", "pcm_s16le"),
        ("libx264", "yuvj420p", "mp4", "aac"),
        ("libx264", "yuv444p", "mkv", "flac"),
        *[("libx265", "yuv420p", suffix, "aac") for suffix in ("mp4", "ts")],
        *[("libx265", "yuv420p10le", suffix, "aac") for suffix in ("mov", "mkv")],
        ("libvpx-vp9", "yuv420p", "webm", "libopus"),
        ("libvpx-vp9", "yuv420p", "mp4", "aac"),
        ("libsvtav1", "yuv420p", "mp4", "aac"),
        ("libsvtav1", "yuv420p", "webm", "libopus"),
        ("mpeg4", "yuv420p", "avi", "pcm_u8"),
        *[("mpeg4", "yuv420p", suffix, "aac") for suffix in ("mp4", "mkv", "ts")],
    ],
)
def test_codecs_and_containers(tmp_path, caplog, codec, pixel_format, suffix, sound):
    assert_right(Clip(codec, pixel_format, sound=sound).write(tmp_path / f"clip.{suffix}"))
    assert not caplog.records


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize(
    "change", [{"offset_s": 50}, {"sound_from_s": 1.5}, {"offset_s": 5, "sound_from_s": -3}, {"sound_until_s": 9}]
)
def test_picture_and_sound_need_not_start_or_end_together(tmp_path, caplog, suffix, change):
    assert_right(Clip(**change).write(tmp_path / f"clip.{suffix}"))
    assert not caplog.records


def test_an_edit_list_hides_the_frames_before_it(tmp_path, caplog):
    clip = Clip(times_s=[index / 10 for index in range(-13, 40)], sound_from_s=-1.3)
    assert_right(clip.write(tmp_path / "trimmed.mp4"), first_index=13)
    assert not caplog.records


def test_the_default_tracks_are_chosen_among_several(tmp_path):
    def others(container):
        decoy = Clip(size=(320, 192), first_index=500, event_s=(0, 1))
        video, audio = decoy.add_video(container), decoy.add_audio(container)
        return lambda: decoy.video_packets(video) + decoy.audio_packets(audio)

    class Marked(Clip):
        def add_audio(self, container):
            stream = super().add_audio(container)
            stream.disposition = Disposition.default
            return stream

    def mark(video):
        video.disposition = Disposition.default

    assert_right(Marked().write(tmp_path / "several.mkv", others, mark))


def cover_art(container):
    cover = Clip("mjpeg", "yuvj420p", times_s=[0], size=(640, 384))
    stream = cover.add_video(container)
    stream.disposition = Disposition.attached_pic
    return lambda: cover.video_packets(stream)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_cover_art_is_not_the_video(tmp_path, suffix):
    assert_right(Clip().write(tmp_path / f"covered.{suffix}", cover_art))


def test_a_song_with_cover_art_has_no_video(tmp_path):
    with av.open(tmp_path / "song.mp4", "w") as container:
        audio, cover = Clip().add_audio(container), cover_art(container)
        container.mux(cover() + Clip().audio_packets(audio))
    with pytest.raises(TempRelError, match="no video track"):
        probe(tmp_path / "song.mp4")


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_frames_are_upright_with_square_pixels(tmp_path, turns, mirrored):
    def tag(video):
        video.cctx.sample_aspect_ratio = Fraction(2)
        video.set_display_rotation(90 * turns, hflip=mirrored)

    path = Clip(size=(80, 96), times_s=[0], sound=None).write(tmp_path / "turned.mp4", adjust=tag)
    expected = np.rot90(picture(0), turns)[:, :: -1 if mirrored else 1]
    (frame,) = sample_frames(path, 1)
    assert frame.image().size == (probe(path).width, probe(path).height) == expected.shape[1::-1]
    assert np.abs(frame.rgb() - expected.astype(float)).mean() < 3


@pytest.mark.parametrize(("codec", "suffix"), [("libvpx-vp9", "mkv"), ("libx264", "mp4")])
@pytest.mark.parametrize("color_range", [1, 2])
def test_range_and_matrix_follow_the_tags(tmp_path, codec, suffix, color_range):
    def tag(video):
        video.cctx.color_range, video.cctx.colorspace = color_range, 1

    assert_right(Clip(codec).write(tmp_path / f"tagged.{suffix}", adjust=tag))


def test_hdr_is_brought_to_the_ordinary_range(tmp_path):
    def tag(video):
        video.cctx.color_trc, video.cctx.color_primaries = 16, 9

    # With fewer than three frames, x265 takes its decode timestamps from uninitialised memory.
    clip = Clip("libx265", "yuv420p10le", times_s=[0, 0.1, 0.2], sound=None)
    (plain,) = sample_frames(clip.write(tmp_path / "plain.mp4"), 1)
    (hdr,) = sample_frames(clip.write(tmp_path / "hdr.mp4", adjust=tag), 1)
    # A PQ signal of 120 / 255 is about 70 nits: a light grey, where the same signal is a dark one in SDR.
    assert hdr.rgb()[80, 140].min() > plain.rgb()[80, 140].max() + 10


@pytest.mark.parametrize("second_offset_s", [3, 1], ids=["continuing", "restarting"])
def test_joined_recordings_may_change_size_and_restart_their_clock(tmp_path, second_offset_s):
    half = {"times_s": [index / 10 for index in range(20)], "sound_until_s": 2}
    first = Clip(offset_s=1, **half).write(tmp_path / "a.ts")
    second = Clip(size=(320, 192), offset_s=second_offset_s, first_index=20, event_s=(0, 1), **half)
    joined = tmp_path / "joined.ts"
    joined.write_bytes(first.read_bytes() + second.write(tmp_path / "b.ts").read_bytes())
    frames = list(sample_frames(joined, 1))
    assert [(frame.time_s, index_in(frame.rgb())) for frame in frames] == [(0, 0), (1, 10), (2, 20), (3, 30)]
    assert [frame.size[0] for frame in frames] == [160, 160, 320, 320]
    measured = measure_video(joined, fps=4)
    assert 2 < measured.times_s[measured.motion.argmax()] <= 3
    assert measured.times_s[measured.audio.argmax()] == 2.5


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_under_one_frame_a_second_gives_each_frame_once(tmp_path, caplog, suffix):
    path = Clip(times_s=[0, 5, 10, 15], rate=Fraction(1, 5), sound=None).write(tmp_path / f"slow.{suffix}")
    assert measure_video(path, fps=4, min_candidates=8).times_s.tolist() == [0, 5, 10, 15]
    assert not caplog.records


@pytest.mark.parametrize("seed", range(5))
def test_a_candidate_is_the_frame_on_screen_at_each_tick(tmp_path, seed):
    rng = np.random.default_rng(seed)
    times_ms = np.concatenate([[0], np.cumsum(rng.choice([10, 40, 250, 1300], 30))])
    path = Clip(times_s=list(times_ms / 1000), sound=None).write(tmp_path / "variable.mkv")
    step_ms = int(rng.choice([100, 250, 1000]))
    expected = np.unique([*np.searchsorted(times_ms, np.arange(0, times_ms[-1], step_ms), "right") - 1, 30])
    frames = list(sample_frames(path, 1000 / step_ms))
    assert [frame.frame_index for frame in frames] == expected.tolist()
    again = frames_at(path, [frame.time_s for frame in frames])
    assert all(np.array_equal(a.rgb(), b.rgb()) for a, b in zip(frames, again, strict=True))


def test_frames_at_gives_one_frame_for_each_time(tmp_path):
    frames = frames_at(Clip().write(tmp_path / "clip.mp4"), [99, 0.25, 0.3, 0])
    assert [frame.frame_index for frame in frames] == [0, 2, 3, 39]


def test_sampling_can_start_late(tmp_path):
    def keyframes(video):
        video.cctx.gop_size = 8

    frames = list(sample_frames(Clip(offset_s=3).write(tmp_path / "clip.mp4", adjust=keyframes), 2, start_s=2.25))
    assert [(frame.time_s, index_in(frame.rgb())) for frame in frames] == [(2.3, 23), (2.7, 27), (3.2, 32), (3.7, 37)]


@pytest.mark.parametrize("name", ["my holiday.mp4", "видео 動画 فيديو.mp4", "12:30.mp4", "http:x.mp4", "100%d.mp4"])
def test_any_file_name(tmp_path, monkeypatch, name):
    Clip().write(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert_right(name)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_cut_file_gives_its_readable_part_and_says_what_is_lost(tmp_path, caplog, suffix):
    options = {"movflags": "faststart"} if suffix == "mp4" else {}
    clip = Clip(times_s=[index / 10 for index in range(400)], sound=None, container_options=options)
    path = clip.write(tmp_path / f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    for _ in ("measured", "cached"):
        caplog.clear()
        measured = measure_video(path, fps=1)
        assert 3 < measured.duration_s < 39
        assert f"only the first {measured.duration_s:.1f} s of 40.0 s" in caplog.text


def test_random_damage_gives_frames_or_a_short_error(tmp_path):
    whole = np.frombuffer(Clip().write(tmp_path / "whole.mkv").read_bytes(), np.uint8)
    readable = 0
    for seed in range(15):
        rng, damaged = np.random.default_rng(seed), whole.copy()
        damaged[rng.integers(len(whole), size=20)] = rng.integers(256, size=20)
        (tmp_path / f"{seed}.mkv").write_bytes(damaged.tobytes())
        try:
            measured = measure_video(tmp_path / f"{seed}.mkv", fps=2)
        except TempRelError as error:
            assert f"{seed}.mkv" in str(error)
        else:
            readable += 1
            assert (np.diff(measured.times_s) > 0).all() and np.isfinite(measured.motion + measured.audio).all()
    assert readable > 5


def test_no_file_opens_a_url_or_another_file(tmp_path):
    Clip().write(tmp_path / "other.ts")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n"
        texts = [playlist.format(url), playlist.format("other.ts"), "ffconcat version 1.0\nfile other.ts\n"]
        for text in texts:
            for name in ("list.m3u8", "list.mp4"):
                (tmp_path / name).write_text(text)
                with pytest.raises(TempRelError, match="not a video file"):
                    probe(tmp_path / name)
        with pytest.raises(TempRelError, match="must be downloaded"):
            probe(url)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_files_past_the_limits_are_refused(tmp_path):
    with pytest.raises(TempRelError, match=r"length in seconds.*limit"):
        probe(Clip(times_s=[0, 45_000, 90_000], sound=None).write(tmp_path / "day.mkv"))
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W12000 H9000 F1:1\nFRAME\n")
    with pytest.raises(TempRelError, match=r"pixels in a frame.*limit"):
        probe(tmp_path / "huge.y4m")


def test_folders_are_searched_for_videos(tmp_path):
    for name in ("b.MP4", "deep/a.mkv", "notes.txt", "._b.mp4", ".hidden/c.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_videos([tmp_path, tmp_path / "b.MP4"]) == [tmp_path / "b.MP4", tmp_path / "deep/a.mkv"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(TempRelError, match="no videos"):
        find_videos([tmp_path / "empty"])


class Mute(Clip):
    def audio_packets(self, audio):
        return []


@pytest.mark.parametrize(
    "before",
    [
        [Clip(offset_s=1, sound_until_s=1)],
        [Mute(offset_s=1)],
        [Clip(offset_s=1, loudness=0), Mute(offset_s=1)],
        [Clip(offset_s=100, loudness=0)],
    ],
    ids=["sound ends early", "mute first", "mute between", "far later clock"],
)
def test_joined_sound_stays_with_its_picture(tmp_path, before):
    parts = [clip.write(tmp_path / "part.ts").read_bytes() for clip in (*before, Clip(offset_s=1))]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    measured = measure_video(tmp_path / "joined.ts", fps=4)
    assert measured.duration_s == pytest.approx(4 * len(parts))
    assert measured.times_s[measured.audio.argmax()] == 4 * len(before) + 2.5


def test_a_clock_that_wraps_runs_on(tmp_path):
    assert_right(Clip(offset_s=2**33 / 90_000 - 1.2).write(tmp_path / "wrap.ts"))


@pytest.mark.parametrize("suffix", ["mkv", "ts"])
def test_reading_goes_on_past_a_hole_and_says_where_it_is(tmp_path, caplog, suffix):
    times_s = [index / 10 for index in range(600)]
    clip = Clip("mpeg4", times_s=times_s, event_s=(55, 56), sound=None)
    path = clip.write(tmp_path / f"hole.{suffix}")
    content = np.fromfile(path, np.uint8)
    content[len(content) * 3 // 10 : len(content) * 7 // 10] = 0
    content.tofile(path)
    times_s = measure_video(path, fps=1).times_s
    before_s, after_s = times_s[np.diff(times_s).argmax() :][:2]
    assert times_s[-1] >= 59 and after_s - before_s > 15
    assert f"between {before_s:.1f} s and {after_s:.1f} s" in caplog.text


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_tags_need_not_be_utf8(tmp_path, suffix):
    def tag(video):
        video.metadata["title"] = video.container.metadata["title"] = "caf@@"

    path = Clip(sound="pcm_s16le" if suffix == "avi" else "aac").write(tmp_path / f"latin.{suffix}", adjust=tag)
    assert b"caf@@" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"caf@@", b"caf\xe9\xff"))
    assert_right(path)


@pytest.mark.parametrize("fps", [0.5, 1, 4])
def test_a_recording_that_writes_only_changes_gives_each_finished_screen(tmp_path, fps):
    times_s = [10 * burst + 0.02 + step / 30 for burst in range(3) for step in range(6)]
    path = Clip(times_s=times_s, rate=Fraction(30), sound=None).write(tmp_path / "screen.mp4")
    assert {5, 11, 17} <= {index_in(frame.rgb()) for frame in sample_frames(path, fps)}


@pytest.mark.parametrize(
    ("suffix", "container", "codec", "pixel_format"),
    [
        ("h264", "h264", "libx264", "yuv420p"),
        ("264", "h264", "libx264", "yuv420p"),
        ("h265", "hevc", "libx265", "yuv420p"),
        ("mjpeg", "mjpeg", "mjpeg", "yuvj420p"),
    ],
)
def test_a_cameras_bare_stream_is_found_and_read(tmp_path, suffix, container, codec, pixel_format):
    path = Clip(codec, pixel_format, sound=None).write(tmp_path / f"cam.{container}").rename(tmp_path / f"cam.{suffix}")
    assert find_videos([tmp_path]) == [path]
    assert [index_in(frame.rgb()) for frame in Decoder(path).frames()] == list(range(40))


def test_a_dahua_recording_is_read(tmp_path):
    """FFmpeg cannot write the format: each packet has a header of 24 bytes, two extensions, and its length again."""
    with av.open(Clip(sound=None).write(tmp_path / "bare.h264")) as bare:
        packets = [(bytes(packet), packet.is_keyframe) for packet in bare.demux() if packet.size]
    with (tmp_path / "cam.dav").open("wb") as recording:
        for number, (data, is_key) in enumerate(packets):
            kind, length, date = 0xFD if is_key else 0xFC, len(data) + 40, 24 << 26 | 1 << 22 | 1 << 17
            recording.write(struct.pack("<4sB3xIIIHBx", b"DHAV", kind, number, length, date, number * 100, 8))
            recording.write(bytes([0x80, 0, 20, 12, 0x81, 0, 2, 10]) + data + struct.pack("<4sI", b"dhav", length))
    assert tmp_path / "cam.dav" in find_videos([tmp_path])
    assert [index_in(frame.rgb()) for frame in Decoder(tmp_path / "cam.dav").frames()] == list(range(40))


def test_a_recording_begun_mid_stream_has_lost_its_start(tmp_path):
    def keyframes(video):
        video.cctx.gop_size, video.cctx.max_b_frames = 20, 0

    path = Clip(sound=None).write(tmp_path / "late.ts", adjust=keyframes)
    with av.open(path) as container:
        cut = [packet.pos for packet in container.demux()][4]
    path.write_bytes(path.read_bytes()[cut:])
    decoder = Decoder(path)
    assert [index_in(frame.rgb()) for frame in decoder.samples(1)] == [20, 30]
    assert decoder.lost_start_s == pytest.approx(1.6)
