import random
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from temprel.generators.cast import KINDS
from temprel.generators.places import PLACES
from temprel.generators.planner import make_plan
from temprel.generators.questions import NUMBERS
from temprel.generators.regimes import REGIMES
from temprel.generators.settings import Range
from tests.generators.plans import NOTHING, named, plans, read, views


def asked(regime):
    return [(plan, question) for plan in plans(regime, 60) for question in plan.questions]


def clue_frames(question):
    clues = {}
    for clue, start, end, _ in question.sightings:
        clues.setdefault(clue, []).extend(range(start, end))
    return list(clues.values())


@pytest.mark.parametrize("regime", REGIMES)
def test_clues_are_together_enough_and_each_is_needed(regime):
    rng = random.Random(0)
    for plan, question in asked(regime):
        shown, clues = views(plan), clue_frames(question)
        assert read(regime, question, shown) == question.answer_text
        for pick in (min, max, rng.choice):
            assert read(regime, question, [shown[pick(frames)] for frames in clues]) == question.answer_text
        for frames in map(set, clues):
            everything_else = [view for frame, view in enumerate(shown) if frame not in frames]
            assert read(regime, question, everything_else) != question.answer_text


@pytest.mark.parametrize("regime", REGIMES)
def test_no_unlabelled_moment_gives_any_of_the_answer(regime):
    for plan, question in asked(regime):
        labelled = {frame for frames in clue_frames(question) for frame in frames}
        unlabelled = [view for frame, view in enumerate(views(plan)) if frame not in labelled]
        assert read(regime, question, unlabelled) == read(regime, question, [])


@pytest.mark.parametrize("regime", REGIMES)
def test_questions_come_in_three_families_and_say_how_many(regime):
    assert len({question.factors["family"] for _, question in asked(regime)}) >= 3
    for _, question in asked(regime):
        assert len(set(question.options)) == 4
        assert question.options["ABCD".index(question.answer)] == question.answer_text
        count = question.factors["clues"] - (regime == "hierarchical" and question.factors["family"] != "order")
        if count > 1:
            assert re.search(rf"\b({NUMBERS[count]}{'|twice' * (count == 2)})\b", question.text)
        if not question.sightings:
            assert (question.factors["cue"], question.answer_text) == ("absent", NOTHING)


@pytest.mark.parametrize("regime", REGIMES)
def test_every_question_about_order_has_two_options_that_differ_only_by_order(regime):
    about_order = [question for _, question in asked(regime) if re.search("in order|before", question.text)]
    assert len(about_order) > 10
    for question in about_order:
        facts = [frozenset(re.findall(r"\w+", option)) - {"before", "after", "and"} for option in question.options]
        assert len(set(facts)) < 4


@pytest.mark.parametrize("regime", REGIMES)
def test_a_question_records_what_its_text_mentions(regime):
    for _, question in asked(regime):
        assert named(question) == [KINDS[kind].name for kind in question.kinds]
        assert question.places == tuple(at for at, place in enumerate(PLACES) if f"{place.name}," in question.text)
        assert not re.search("meet|befall|one thing|one animal|none", " ".join([question.text, *question.options]))


def test_in_context_the_weaker_clues_show_nothing_that_the_question_names():
    for plan in plans("hierarchical", 20, family="context"):
        for question in plan.questions:
            for _, start, _, role in question.sightings:
                shown = {actor.kind for actor in plan.actors if actor.start_frame <= start < actor.end_frame}
                assert shown.isdisjoint(question.kinds) == (role == "secondary")


@pytest.mark.parametrize("footage", [(), ("a digest",)])
def test_many_questions_of_one_moment_video_are_each_exactly_labelled(footage):
    regime = REGIMES["moment"]
    families = ("animal", "thing") if footage else regime.defaults.family
    settings = replace(regime.defaults, duration_s=Range(600, 600), stories=16, family=families)
    for seed in range(3):
        plan = make_plan(regime, settings, np.random.SeedSequence(seed), footage)
        shown = views(plan)
        assert len({question.text for question in plan.questions}) == 16
        for question in plan.questions:
            assert read("moment", question, shown) == question.answer_text
            assert (
                read("moment", question, [shown[frames[0]] for frames in clue_frames(question)]) == question.answer_text
            )


def test_a_description_never_holds_the_name():
    assert not [kind.name for kind in KINDS if re.search(rf"\b{kind.name}\b", kind.description)]


def test_the_cast_is_large_and_no_prop_can_be_an_answer():
    for field in ("name", "emoji", "description"):
        assert len({getattr(kind, field) for kind in KINDS}) == len(KINDS) >= 150
    assert len(PLACES) >= 12
    assert not {emoji for place in PLACES for emoji in place.landmark + place.props + place.aloft + place.sun} & {
        kind.emoji for kind in KINDS
    }


@pytest.mark.parametrize("regime", ["extended", "hierarchical", "dense"])
def test_a_siblings_options_say_nothing_of_the_answer(regime):
    """Two questions share no name, or else each shared name is in as many options of the one as of the other."""
    names = [kind.name for kind in KINDS] + [place.name for place in PLACES]
    for plan in plans(regime, 60):
        facts = [
            Counter(name for option in question.options for name in names if re.search(rf"the {name}\b", option))
            for question in plan.questions
        ]
        assert all(facts)
        shared = facts[0].keys() & facts[1].keys()
        assert not shared or (regime == "dense" and all(facts[0][name] == facts[1][name] for name in shared))
