import json
from pathlib import Path

import cv2
import pytest

import temprel
from temprel.generators.cast import KINDS, MAT_NAMES
from temprel.generators.picture import pictures
from temprel.generators.plan import Plan
from tests.generators.plans import plans, views
from tests.generators.test_video import assert_labels_match_pixels, decoded

# Items that TempRel 0.1.0 generated: one of each regime, with a mat or a mishap in the answer.
RELEASED = [json.loads(line) for line in Path(__file__).with_name("generator_1.jsonl").read_text().splitlines()]


def test_a_stored_plan_has_names_for_its_fields_and_values():
    (plan,) = plans("hierarchical", 1)
    stored = json.loads(plan.text)
    thing = next(actor for actor in plan.actors if KINDS[actor.kind].group == "thing")
    assert stored["actors"][plan.actors.index(thing)] == thing._asdict() | {
        "kind": KINDS[thing.kind].name,
        "side": ("left", "right")[thing.side],
        "mat": MAT_NAMES[thing.mat],
    }
    assert stored["questions"][0]["sightings"][0].keys() == {"clue", "start_frame", "end_frame", "role"}


@pytest.mark.parametrize("item", RELEASED, ids=lambda item: item["regime"])
def test_a_plan_of_generator_1_keeps_its_question_evidence_and_answer(item):
    plan = Plan.from_json(item["plan"])
    question, shown = plan.questions[0], views(plan)
    assert Plan.from_json(plan.text) == plan
    assert (question.text, question.answer_text) == (item["question"], item["answer_text"])
    assert [[span.clue, span.start_s, span.end_s] for span in plan.evidence(question)] == item["evidence"]
    firsts = [shown[start] for start in {clue: start for clue, start, _, _ in question.sightings}.values()]
    if item["regime"] == "sparse":
        assert (firsts[0][3].name, item["answer_text"]) == ("tornado", "gets caught in a tornado")
    elif item["regime"] == "hierarchical":
        _, (_, mat), _, _ = next(shown[start] for _, start, _, role in question.sightings if role == "dominant")
        assert item["answer_text"].startswith(f"{mat}; ")
    else:
        pairs = [view[item["regime"] == "extended"] for view in firsts]
        assert ", ".join(f"{name} on {mat}" for name, mat in pairs) == item["answer_text"]


def test_a_plan_of_generator_1_renders_with_true_labels(tmp_path):
    for item in RELEASED[:-1]:
        plan = Plan.from_json(item["plan"])
        frames = [cv2.cvtColor(packed, cv2.COLOR_YUV2RGB_I420) for packed in pictures(plan)]
        assert assert_labels_match_pixels(plan, frames) >= 2
    temprel.render_plan(RELEASED[0]["plan"], tmp_path / "again.mp4")
    assert assert_labels_match_pixels(Plan.from_json(RELEASED[0]["plan"]), decoded(tmp_path / "again.mp4")) >= 2


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"version": 1}', '{"version": 2, "footage": 3}', "[" * 5000])
def test_what_is_no_plan_is_refused(text):
    with pytest.raises(temprel.TempRelError, match="Cannot read the plan"):
        Plan.from_json(text)
