from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

import temprel
from temprel.generators.art import actor_image, mishap_image
from temprel.generators.cast import KINDS, MISHAPS, NO_MAT
from temprel.generators.picture import actor_corner, actor_size_px, mishap_square, pictures
from temprel.generators.plan import LEFT, SLIDE_FRAMES, Actor, Plan
from temprel.generators.video import render_video
from temprel.measure.video import measure_video
from temprel.splits.source import open_source
from tests.generators.plans import plans


def decoded(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def sprite_of(plan, actor):
    mirrored = KINDS[actor.kind].group == "animal" and actor.side == LEFT
    return actor_image(actor.kind, actor.mat, actor_size_px(plan, actor), mirrored)


def matching_share(frame, sprite, x, y):
    """The share of a sprite's solid pixels that a decoded frame shows at this corner."""
    rgba = np.asarray(sprite).astype(int)
    rows, columns = np.nonzero(cv2.erode((rgba[..., 3] == 255).astype(np.uint8), np.ones((3, 3))))
    inside = (columns + x >= 0) & (columns + x < frame.shape[1]) & (rows + y >= 0) & (rows + y < frame.shape[0])
    rows, columns = rows[inside], columns[inside]
    return np.sum(np.abs(frame[rows + y, columns + x] - rgba[rows, columns, :3]).mean(axis=1) < 25) / len(inside)


def assert_labels_match_pixels(plan, frames):
    assert len(frames) == plan.frames
    spans = {span[1:3] for question in plan.questions for span in question.sightings}
    labelled = [actor for actor in plan.actors if actor[:2] in spans]
    for actor in labelled:
        for frame in (actor.start_frame - 1, actor.start_frame, actor.end_frame - 1, actor.end_frame):
            if 0 <= frame < plan.frames:
                share = matching_share(frames[frame], sprite_of(plan, actor), *actor_corner(plan, actor, frame))
                assert (share >= 0.8) == (actor.start_frame <= frame < actor.end_frame), (actor, frame, share)
    return len(labelled)


@pytest.mark.parametrize("regime", ["extended", "hierarchical", "dense", "moment"])
def test_things_are_visible_on_the_first_and_last_frame_of_their_spans_and_not_beyond(smoke, regime):
    item = next(open_source(smoke, tier="videos").items([regime], plans=True))
    assert assert_labels_match_pixels(Plan.from_json(item.plan), decoded(smoke / item.video_path)) >= 4


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_mishap_is_visible_exactly_during_its_span(tmp_path):
    (plan,) = plans("sparse", 1, 12, cue="stealthy", clues=1, decoys=0)
    render_video(plan, tmp_path / "a.mp4")
    frames, ((_, start, end, _),) = decoded(tmp_path / "a.mp4"), plan.questions[0].sightings
    (animal,) = (a for a in plan.actors if a.start_frame < start < a.end_frame and KINDS[a.kind].group == "animal")
    mishap = next(effect.value for effect in plan.effects if effect.what == "mishap")
    for frame in (start - 1, start, end - 1, end):
        x, y, side = mishap_square(plan, animal, *actor_corner(plan, animal, frame))
        art = mishap_image(animal.kind, mishap, actor_size_px(plan, animal), side, animal.side == LEFT)
        assert (matching_share(frames[frame], art, x, y) >= 0.8) == (start <= frame < end)


@pytest.mark.parametrize("size_px", [8, 150])
def test_each_mishap_has_a_picture_of_its_own_in_which_the_animal_shows(size_px):
    side_px = round(1.8 * size_px)
    drawn = [
        [np.asarray(mishap_image(kind, m, size_px, side_px, False)) for kind in (0, 9)] for m in range(len(MISHAPS))
    ]
    assert len({dog.tobytes() for dog, _ in drawn}) == len(MISHAPS)
    assert all((dog != elephant).any(axis=2).sum() > 0.5 * size_px**2 for dog, elephant in drawn)


@pytest.mark.parametrize(("width", "size_pct"), [(640, 20), (480, 65)])
def test_every_kind_is_at_least_80_percent_on_screen_exactly_during_its_span(width, size_pct):
    plan = replace(plans("extended", 1)[0], width=width)
    for kind in range(len(KINDS)):
        for side in (0, 1):
            actor = Actor(10, 30, kind, side, size_pct, (NO_MAT, 0)[side ^ kind % 2])
            columns = np.asarray(sprite_of(plan, actor))[..., 3].sum(axis=0)
            for frame in range(10 - SLIDE_FRAMES, 30 + SLIDE_FRAMES):
                x, y = actor_corner(plan, actor, frame)
                own_half = (np.arange(len(columns)) + x) // (width // 2) == side
                share = columns[own_half].sum() / columns.sum()
                assert y >= 0
                assert share == 1 if 10 <= frame < 30 else share < 0.8


@pytest.mark.parametrize(
    ("cue", "moves", "sounds"), [("both", 1, 1), ("motion", 1, 0), ("audio", 0, 1), ("stealthy", 0, 0)]
)
def test_the_file_carries_the_cue(tmp_path, cue, moves, sounds):
    (plan,) = plans("sparse", 1, 16, cue=cue, clues=1, clue_s=3, decoys=0)
    render_video(plan, tmp_path / "a.mp4")
    measured, (span,) = measure_video(tmp_path / "a.mp4", fps=4), plan.evidence(plan.questions[0])
    during = (measured.times_s >= span.start_s) & (measured.times_s < span.end_s)
    for curve, expected in ((measured.motion, moves), (measured.audio, sounds)):
        assert (np.median(curve[during]) > 1.5 * np.percentile(curve[~during], 85)) == expected


@pytest.mark.parametrize("what", ["card", "bang"])
def test_a_distraction_outdoes_the_event(tmp_path, what):
    drawn = plans("sparse", 8, 16, cue="distracted", clues=1, decoys=0)
    plan = next(plan for plan in drawn if any(effect.what == what for effect in plan.effects))
    render_video(plan, tmp_path / "a.mp4")
    measured = measure_video(tmp_path / "a.mp4", fps=4)
    peak = 2 * np.argmax(measured.motion if what == "card" else measured.audio)
    distraction = max((effect for effect in plan.effects if effect.what == what), key=lambda effect: effect.value)
    assert distraction.start_frame <= peak <= distraction.end_frame + 1


def test_a_stored_plan_renders_the_same_file(smoke, tmp_path):
    item = next(open_source(smoke, tier="videos").items(["sparse"], plans=True))
    temprel.render_plan(item.plan, tmp_path / "again.mp4")
    assert (tmp_path / "again.mp4").read_bytes() == (smoke / item.video_path).read_bytes()
    with pytest.raises(temprel.TempRelError, match="exists"):
        temprel.render_plan(item.plan, tmp_path / "again.mp4")
    with pytest.raises(temprel.TempRelError, match="generator version 99"):
        temprel.render_plan(replace(Plan.from_json(item.plan), version=99).text, tmp_path / "old.mp4")
    assert [path.name for path in tmp_path.iterdir()] == ["again.mp4"]


def test_a_plan_is_an_editable_moviepy_clip(tmp_path):
    (plan,) = plans("sparse", 1, 12, cue="audio")
    clip, drawn = temprel.plan_clip(plan.text), list(pictures(plan))
    for frame in (40, 41, 7):
        assert np.array_equal(clip.get_frame(frame / 8), cv2.cvtColor(drawn[frame], cv2.COLOR_YUV2RGB_I420))
    clip.subclipped(2, 4).write_videofile(str(tmp_path / "cut.mp4"), temp_audiofile_path=str(tmp_path), logger=None)
    assert len(decoded(tmp_path / "cut.mp4")) == 16
    assert measure_video(tmp_path / "cut.mp4", fps=1).audio.min() > 0.003
