"""Rendering beside MoviePy, and beside the encoder alone. Each side gets one process a core.

Usage: python -m benchmarks.render
"""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import av
import cv2
import moviepy
import numpy as np
from PIL import Image

from benchmarks.timing import best_seconds, print_row
from temprel.generators import scenery
from temprel.generators.art import actor_image, emoji_image
from temprel.generators.backgrounds import camera_px
from temprel.generators.canvas import Pixels
from temprel.generators.picture import actor_corner, actor_size_px, is_mirrored, pictures
from temprel.generators.plan import SLIDE_FRAMES, Actor, Plan, Shot
from temprel.generators.recipe import make_recipe
from temprel.generators.sound import SAMPLE_RATE_HZ, sound_seconds
from temprel.generators.video import X264_OPTIONS, encode, render_video
from temprel.generators.views import video_items
from temprel.parallel import run_tasks

VERYFAST = {"preset": "veryfast", "crf": "23"}


def with_moviepy(plan: Plan, path: Path, x264: Mapping[str, str]) -> None:
    """The usual way: a clip for each shot's background, a masked image clip for each actor, and one composite."""
    rate = plan.video_fps

    def background(shot: Shot, end_frame: int) -> moviepy.VideoClip:
        picture = Image.fromarray(scenery.panorama(shot.place, shot.seed % scenery.VIEWS, plan.width, plan.height))
        for prop in scenery.props(shot.place, shot.seed, plan.clutter, plan.width, plan.height):
            art = emoji_image(prop.emoji, prop.size_px)
            for x in (prop.x, prop.x - picture.width):
                picture.paste(art, (x, prop.y), art)
        twice = np.tile(np.asarray(picture), (1, 2, 1))

        def frame_at(time_s: float) -> Pixels:
            x = camera_px(plan, shot, shot.start_frame + round(time_s * rate)) % picture.width
            return twice[:, x : x + plan.width]

        return moviepy.VideoClip(frame_at, duration=(end_frame - shot.start_frame) / rate)

    def layer(actor: Actor) -> moviepy.VideoClip:
        art = np.asarray(actor_image(actor.kind, actor.mat, actor_size_px(plan, actor), is_mirrored(actor)))
        first, end = max(0, actor.start_frame - SLIDE_FRAMES), min(plan.frames, actor.end_frame + SLIDE_FRAMES)
        clip = moviepy.ImageClip(art, duration=(end - first) / rate).with_start(first / rate)
        return clip.with_position(lambda time_s: actor_corner(plan, actor, first + round(time_s * rate)))

    scenes = moviepy.concatenate_videoclips(list(map(background, plan.shots, plan.shot_ends())))
    track = np.concatenate(list(sound_seconds(plan)))
    clip = moviepy.CompositeVideoClip([scenes, *map(layer, plan.actors)], use_bgclip=True)
    clip = clip.with_duration(plan.duration_s).with_audio(moviepy.AudioArrayClip(np.c_[track, track], SAMPLE_RATE_HZ))
    clip.write_videofile(
        str(path),
        fps=rate,
        preset=x264["preset"],
        ffmpeg_params=[word for key in x264.keys() - {"preset"} for word in (f"-{key}", x264[key])],
        threads=1,
        audio_codec="aac",
        audio_fps=SAMPLE_RATE_HZ,
        audio_bitrate="32k",
        temp_audiofile_path=str(path.parent),
        logger=None,
    )


def timed(render: Callable[[Plan, Path], None] | None, task: tuple[Plan, Path]) -> float:
    """Seconds that a render takes. With None, only the encoding of frames that are drawn beforehand."""
    plan, path = task
    work = partial(render, plan, path) if render else None
    work = work or partial(encode, plan, list(pictures(plan)), list(sound_seconds(plan)), path)
    return best_seconds(work)


def luma_ssim(first: Pixels, second: Pixels) -> float:
    a, b = first.astype(np.float32), second.astype(np.float32)
    mean_a, mean_b, squares, product = (cv2.GaussianBlur(x, (11, 11), 1.5) for x in (a, b, a * a + b * b, a * b))
    cross, power = mean_a * mean_b, mean_a**2 + mean_b**2
    return float(np.mean((2 * cross + 6.5) * (2 * (product - cross) + 58.5) / (power + 6.5) / (squares - power + 58.5)))


def ssims(plan: Plan, path: Path) -> Iterator[float]:
    with av.open(str(path)) as container:
        for index, (frame, drawn) in enumerate(zip(container.decode(video=0), pictures(plan), strict=True)):
            if index % 29 == 0:
                yield luma_ssim(frame.to_ndarray()[: plan.height], drawn[: plan.height])


def main() -> None:
    recipe = make_recipe(seed=43, tiers=["videos"], regimes=["extended", "hierarchical"], splits=["test"])
    plans = [video_items(recipe, part, index)[0] for part in recipe.parts for index in range(2)]
    ways: dict[str, Callable[[Plan, Path], None] | None] = {
        "ours": render_video,
        "encoder": None,
        "moviepy": partial(with_moviepy, x264=X264_OPTIONS),
        "moviepy-veryfast": partial(with_moviepy, x264=VERYFAST),
        "veryfast": lambda plan, path: encode(plan, pictures(plan), sound_seconds(plan), path, VERYFAST),
    }
    with tempfile.TemporaryDirectory() as folder:
        tasks = {way: [(plan, Path(folder, f"{way}-{plan.video_id}.mp4")) for plan in plans] for way in ways}
        rates = {}
        for way, render in ways.items():
            busy_s = sum(run_tasks(partial(timed, render), tasks[way], workers=2))
            rates[way] = sum(plan.frames for plan in plans) / (busy_s / 2)
        for way, work, target in (
            ("moviepy", "Rendering, beside MoviePy with the same encoder settings", "3.5x"),
            ("moviepy-veryfast", "Rendering, beside MoviePy at `veryfast`, CRF 23", "6x"),
            ("encoder", "Rendering, beside encoding ready-made frames", "0.75x"),
        ):
            ours, theirs = rates["ours"], rates[way]
            print_row(work, f"{ours:.0f} frames/s", f"{theirs:.0f} frames/s", ours / theirs, target)
        ours, theirs = (np.mean([s for task in tasks[way] for s in ssims(*task)]) for way in ("ours", "veryfast"))
        print_row("Luma SSIM, beside `veryfast`, CRF 23", f"{ours:.4f}", f"{theirs:.4f}", target="no worse")
        ours, theirs = (sum(path.stat().st_size for _, path in tasks[way]) / 1e6 for way in ("ours", "veryfast"))
        print_row("File size, beside the same", f"{ours:.1f} MB", f"{theirs:.1f} MB", ours / theirs, "at most 1.5x")


if __name__ == "__main__":
    main()
