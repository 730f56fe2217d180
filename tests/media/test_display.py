"""Pictures come out as a player shows them."""

import av
import numpy as np
import pytest
from av.codec.context import Flags

from temprel.media.decode import sample_frames


def first_frame(path, codec, frame, **settings):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, {"qmax": "2"} if codec == "mpeg2video" else {})
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = frame.width, frame.height, frame.format.name
        for name, value in settings.items():
            setattr(stream.cctx, name, value)
        for _ in range(10):
            container.mux(stream.encode(frame))
            frame.pts = None
        container.mux(stream.encode())
    return next(sample_frames(path, 1))


def test_interlaced_frames_are_not_combed(tmp_path):
    fields = np.zeros((96, 160, 3), np.uint8)
    fields[0::2, 20:60] = fields[1::2, 100:140] = 255
    woven = av.VideoFrame.from_ndarray(fields).reformat(format="yuv420p")
    frame = first_frame(tmp_path / "a.ts", "mpeg2video", woven, flags=Flags.interlaced_dct | Flags.interlaced_me)
    shown = frame.rgb().astype(int)
    assert np.abs(np.diff(shown, axis=0)).mean() < 2
    assert sorted([shown[:, 40].mean(), shown[:, 120].mean()]) == pytest.approx([0, 255], abs=10)


@pytest.mark.parametrize(("codec", "pixel_format"), [("qtrle", "argb"), ("prores_ks", "yuva444p10le")])
@pytest.mark.parametrize("ink", [0, 255])
def test_a_title_on_a_transparent_ground_is_legible(tmp_path, codec, pixel_format, ink):
    title = np.full((64, 96, 4), ink, np.uint8)
    title[..., 3] = 0
    title[16:48, 16:48, 3] = 255
    stored = av.VideoFrame.from_ndarray(title, "rgba").reformat(format=pixel_format)
    frame = first_frame(tmp_path / "a.mov", codec, stored)
    for shown in (frame.rgb()[..., 0], frame.grey((96, 64))):
        assert [shown[32, 32], shown[32, 80]] == pytest.approx([ink, 128], abs=3)


def test_an_unused_alpha_channel_hides_nothing(tmp_path):
    stored = av.VideoFrame.from_ndarray(np.full((64, 96, 4), (200, 30, 30, 0), np.uint8), "rgba")
    assert first_frame(tmp_path / "a.mov", "png", stored).rgb()[0, 0].tolist() == [200, 30, 30]


def test_ycgco_has_its_true_colours(tmp_path):
    red, green, blue = colour = np.array([200, 40, 80])
    planes = np.array([green / 2 + (red + blue) / 4, green / 2 - (red + blue) / 4, (red - blue) / 2])
    planes = (planes * 219 / 255 + [16, 128, 128]).round().astype(np.uint8)
    stored = av.VideoFrame.from_ndarray(np.tile(planes[:, None, None], (1, 64, 96)), "yuv444p")
    stored.colorspace = 8
    assert first_frame(tmp_path / "a.mp4", "libx264", stored, colorspace=8).rgb()[9, 9] == pytest.approx(colour, abs=4)


@pytest.mark.parametrize("transfer", [1, 16])
@pytest.mark.parametrize("matrix", [8, 10, 11, 12, 13, 14])
def test_every_colour_matrix_gives_frames(tmp_path, matrix, transfer):
    stored = av.VideoFrame.from_ndarray(np.full((64, 96, 3), 120, np.uint8)).reformat(format="yuv420p")
    stored.colorspace = matrix
    frame = first_frame(tmp_path / "a.mp4", "libx264", stored, colorspace=matrix, color_trc=transfer)
    assert np.ptp(frame.rgb()) < 4 and frame.rgb().min() > 110
    assert frame.grey((24, 16)) == pytest.approx(120, abs=3)
