import random
import re
from collections import Counter

import pytest

from temprel.generators.cast import KINDS
from temprel.generators.places import PLACES
from temprel.generators.questions import NUMBERS
from temprel.generators.regimes import REGIMES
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
        if question.sightings:
            count = question.factors["clues"] - (regime == "hierarchical")
            assert re.search(rf"\b{NUMBERS[count]} (other )?(thing|animal|place|mishap)", question.text)
        else:
            assert (question.factors["cue"], question.answer_text) == ("absent", NOTHING)


def test_indirect_wording_describes_and_never_names():
    for plan in plans("hierarchical", 40, wording="indirect"):
        for question in plan.questions:
            assert named(question) == [KINDS[kind].name for kind in question.kinds]
    assert not [kind.name for kind in KINDS if re.search(rf"\b{kind.name}\b", kind.description)]


def test_the_cast_is_large_and_no_prop_can_be_an_answer():
    for field in ("name", "emoji", "description"):
        assert len({getattr(kind, field) for kind in KINDS}) == len(KINDS) >= 150
    assert len(PLACES) >= 12
    assert not {emoji for place in PLACES for emoji in place.props + place.aloft} & {kind.emoji for kind in KINDS}


@pytest.mark.parametrize("regime", ["extended", "hierarchical", "dense"])
def test_a_siblings_options_say_nothing_of_the_answer(regime):
    """Two questions share no name, or else each shared name is in as many options of the one as of the other."""
    names = [kind.name for kind in KINDS] + [place.name for place in PLACES]
    for plan in plans(regime, 60):
        facts = [
            Counter(
                name
                for option in question.options
                for name in re.split("[,;:] | (?:on|in|at) (?:the )?", option)
                if name in names
            )
            for question in plan.questions
        ]
        assert all(facts)
        shared = facts[0].keys() & facts[1].keys()
        assert not shared or (regime == "dense" and all(facts[0][name] == facts[1][name] for name in shared))
