import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from temprel import TempRelError
from temprel.generators.plan import GAP_FRAMES, Plan
from temprel.generators.regimes import REGIMES
from tests.generators.plans import plans


def assert_sound(plan):
    for side in (0, 1):
        actors = [actor for actor in plan.actors if actor.side == side]
        assert all(later.start_frame - earlier.end_frame >= GAP_FRAMES for earlier, later in pairwise(actors))
    assert all(0 <= row.start_frame < row.end_frame <= plan.frames for row in plan.actors + plan.effects)
    step = plan.video_fps // plan.fps
    for question in plan.questions:
        assert all(any(frame % step == 0 for frame in range(start, end)) for _, start, end, _ in question.sightings)


def lengths_s(plan, question, role):
    return [span.end_s - span.start_s for span in plan.evidence(question) if span.role == role]


@pytest.mark.parametrize("regime", REGIMES)
def test_plans_are_sound_and_survive_json(regime):
    for plan in plans(regime, 60):
        assert_sound(plan)
        assert Plan.from_json(plan.text) == plan


def test_extended_has_its_shape():
    for plan in plans("extended", 60):
        for question in plan.questions:
            spans = plan.evidence(question)
            assert 3 <= len(spans) <= 6
            assert 0.099 <= (spans[-1].end_s - spans[0].start_s) / plan.duration_s <= 0.201
            assert len(set(lengths_s(plan, question, "stage"))) > 1


def test_hierarchical_has_its_shape():
    for plan in plans("hierarchical", 60):
        for question in plan.questions:
            (dominant,), weaker = (lengths_s(plan, question, role) for role in ("dominant", "secondary"))
            assert 6 <= dominant <= 20
            assert 1 <= len(weaker) <= 4
            assert all(2 <= length <= 8 for length in weaker)


def test_sparse_has_its_shape_and_every_cue():
    effects = {"both": {"shake", "bang"}, "motion": {"shake"}, "audio": {"bang"}, "stealthy": set()}
    drawn = plans("sparse", 60, None)
    assert {plan.questions[0].factors["cue"] for plan in drawn} == {*effects, "distracted", "absent"}
    for plan in drawn:
        (question,) = plan.questions
        cue, lengths = question.factors["cue"], lengths_s(plan, question, "event")
        assert 20 <= plan.duration_s <= 200
        assert len(lengths) in ((0,) if cue == "absent" else (1, 2))
        assert all(1 <= length <= 8 for length in lengths)
        if cue in effects:
            assert {effect.what for effect in plan.effects} - {"mishap", "chime"} == effects[cue]


def test_dense_has_clues_in_every_third_of_the_video():
    for plan in plans("dense", 60):
        for question in plan.questions:
            thirds = {
                3 * frame // plan.frames for _, start, end, _ in question.sightings for frame in range(start, end)
            }
            assert thirds == {0, 1, 2}


def test_cuts_fall_inside_evidence():
    spans = [(plan, span) for plan in plans("hierarchical", 60) for span in plan.questions[0].sightings]
    cut = [any(start < shot.start_frame < end for shot in plan.shots) for plan, (_, start, end, _) in spans]
    assert 0.3 < sum(cut) / len(cut) < 0.9


def test_pinned_factors_are_met_exactly_and_recorded():
    pinned = {"clues": 3, "clue_s": 4, "dominant_s": 9, "distance_s": 25, "decoys": 2, "clutter": 7, "object_size": 0.2}
    pinned |= {"stories": 2}
    for plan in plans("hierarchical", 20, 240, **pinned):
        for question in plan.questions:
            assert pinned.items() <= question.factors.items()
            assert [b.start_s - a.end_s for a, b in pairwise(plan.evidence(question))] == [25, 25]
            assert lengths_s(plan, question, "secondary") == [4, 4]


@pytest.mark.parametrize("regime", REGIMES)
def test_random_settings_are_refused_at_once_or_always_met(regime):
    rng, accepted = random.Random(2), 0
    choices = {
        "clues": ["2", "3..6", "11"],
        "clue_s": ["1", "1.1..30"],
        "decoys": ["0", "0..9"],
        "stories": [1, 3],
        "coverage": ["0.05..0.3", "0.9", "0.01..0.95"],
        "distance_s": ["1", "20..90"],
        "video_fps": [4, 12, 60],
    }
    for _ in range(60):
        settings = {k: rng.choice(v) for k, v in choices.items() if k in REGIMES[regime].keys and rng.random() < 0.5}
        duration_s = rng.choice([5, 12.3, 30, "45..50", 200])
        try:
            plans(regime, 0, duration_s, **settings)
        except TempRelError as error:
            assert "cannot fit" in str(error)
            continue
        accepted += 1
        for plan in plans(regime, 6, duration_s, **settings):
            assert_sound(plan)
    assert 10 < accepted < 60


@pytest.mark.parametrize(("factor", "span"), [("distance_s", "2..150"), ("clue_s", "1..12")])
def test_a_swept_factor_does_not_carry_the_number_of_clues_with_it(factor, span):
    drawn = [
        question.factors for plan in plans("hierarchical", 400, 900, **{factor: span}) for question in plan.questions
    ]
    clues = [factors["clues"] for factors in sorted(drawn, key=lambda factors: factors[factor])]
    assert np.reshape(clues, (5, -1)).mean(axis=1) == pytest.approx(3.5, abs=0.25)


def test_a_tracker_that_ignores_the_question_gains_little_on_extended():
    (check,) = REGIMES["extended"].checks
    drawn = [(plan, question) for plan in plans("extended", 200, None) for question in plan.questions]
    assert np.mean([check.measure(*each) for each in drawn]) < 0.1
    asked_only = [(replace(plan, actors=only_the_stay(plan, question)), question) for plan, question in drawn[:40]]
    assert np.mean([check.measure(*each) for each in asked_only]) > 0.5


def only_the_stay(plan, question):
    start, end = question.sightings[0].start_frame, question.sightings[-1].end_frame
    return tuple(actor for actor in plan.actors if start <= actor.start_frame < end)


def test_moment_has_the_shape_of_real_questions():
    """KFS-Bench's figures: the shares of one, two and three clues, and percentiles of intervals and videos."""
    drawn = plans("moment", 400, None)
    questions = [(plan, question) for plan in drawn for question in plan.questions]
    clues = np.bincount([question.factors["clues"] for _, question in questions]) / len(questions)
    intervals_s = [length for each in questions for length in lengths_s(*each, "event")]
    assert clues[1:4] == pytest.approx([0.72, 0.15, 0.08], abs=0.05)
    assert np.percentile(intervals_s, [10, 50, 90]) == pytest.approx([2, 6, 45], rel=0.2)
    assert np.percentile([plan.duration_s for plan in drawn], [10, 50, 90]) == pytest.approx([264, 952, 1950], rel=0.15)
    assert np.median([question.factors["decoys"] for _, question in questions]) >= 3
