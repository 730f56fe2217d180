"""Plans for tests, and an ideal reader of their frames that shares no code with the questions."""

import re
from functools import cache
from itertools import groupby

from temprel.generators.cast import KINDS, MAT_NAMES, MISHAPS, NO_MAT
from temprel.generators.places import PLACES
from temprel.generators.recipe import make_recipe
from temprel.generators.views import signal_items, video_items

NOTHING = "no, that does not happen"


@cache
def plans(regime, count, duration_s="120..180", seed=1, **settings):
    recipe = make_recipe(None, seed, ["signals"], [regime], ["validation"], 10**6, duration_s, settings)
    return [video_items(recipe, recipe.parts[0], index)[0] for index in range(count)]


def signals(regime, count, duration_s=None, seed=1, **settings):
    recipe = make_recipe(None, seed, ["signals"], [regime], ["validation"], count, duration_s, settings)
    return signal_items(recipe, recipe.parts[0], 0, count)


def views(plan):
    """For each frame: the animal, the thing, the place and the mishap that it shows."""
    shown = [[None] * 4 for _ in range(plan.frames)]
    for actor in plan.actors:
        for frame in range(actor.start_frame, actor.end_frame):
            slot = 0 if KINDS[actor.kind].group == "animal" else 1
            assert shown[frame][slot] is None
            shown[frame][slot] = (KINDS[actor.kind].name, None if actor.mat == NO_MAT else MAT_NAMES[actor.mat])
    for shot, end in zip(plan.shots, plan.shot_ends(), strict=True):
        for frame in range(shot.start_frame, end):
            shown[frame][2] = PLACES[shot.place]
    for effect in plan.effects:
        for frame in range(effect.start_frame, effect.end_frame) if effect.what == "mishap" else ():
            shown[frame][3] = MISHAPS[effect.value]
    return shown


def named(question):
    """The kinds that the text refers to, by name or by description, in order."""
    text = re.sub("[?,.]", " ", question.text.replace("The ", "the "))
    phrases = {
        f"the {kind.description if question.wording == 'indirect' else kind.name} ".replace(",", " "): kind.name
        for kind in KINDS
    }
    return [name for _, name in sorted((text.find(phrase), name) for phrase, name in phrases.items() if phrase in text)]


def read(regime, question, seen):
    """The open answer that follows from the views ``seen``, in order of time."""
    return READERS[regime](question, question.factors["family"], seen)


def read_dense(question, family, seen):
    if family == "places":
        return then(runs(f"the {place.name}" for _, _, place, _ in seen))
    form = {"animals": "the {0}", "mats": "the {0} on a {1} mat", "homes": "the {0} {2.preposition} the {2.name}"}
    return then(runs(form[family].format(*animal, place) for animal, _, place, _ in seen if animal))


def read_sparse(question, family, seen):
    events = runs((animal, thing, mishap) for animal, thing, _, mishap in seen if mishap)
    if family == "how":
        found = [f"it {mishap.happens}" for animal, _, mishap in events if animal[0] == named(question)[0]]
    else:
        asked = [event for event in events if f"an animal {event[2].does}?" in question.text]
        found = [f"the {event[family == 'beside'][0]}" for event in asked]
    return then(found) or NOTHING


def read_moment(question, family, seen):
    kinds, found = set(named(question)), []
    for animal, thing, place, _ in seen:
        where = f"{place.preposition} the {place.name}"
        if animal and thing and kinds <= {animal[0], thing[0]}:
            if family == "place":
                found.append(where)
            elif question.factors["footage"] or question.text.lower().startswith(where + ","):
                found.append(f"the {(animal if family == 'animal' else thing)[0]}")
    return then(runs(found))


def things_beside(lead, seen):
    return runs((f"the {thing[0]}", thing[1]) for animal, thing, _, _ in seen if animal and thing and animal[0] == lead)


def read_extended(question, family, seen):
    shown = things_beside(named(question)[0], seen)
    if family == "mats":
        return then(f"{name} on a {mat} mat" for name, mat in shown)
    return (both_and if family == "set" else then)([name for name, _ in shown])


def read_hierarchical(question, family, seen):
    *leads, anchor = named(question)
    if family == "context":
        assert not leads
        leads = list({animal[0] for animal, thing, _, _ in seen if animal and thing and thing[0] == anchor})
    if len(leads) != 1:
        return None
    shown, anchor = things_beside(leads[0], seen), f"the {anchor}"
    names = [name for name, _ in shown]
    if family == "order":
        return then(names)
    if anchor not in names:
        return None
    at = names.index(anchor)
    before, after = names[:at], names[at + 1 :]
    if family == "context":
        return f"the {leads[0]}, with {both_and(before + after)}"
    if family == "mat":
        return f"a {shown[at][1]} mat; {both_and(before + after)}"
    parts = [f"{both_and(before)} before {anchor}"] * bool(before) + [f"{both_and(after)} after {anchor}"] * bool(after)
    return ", and ".join(parts)


READERS = {
    "dense": read_dense,
    "extended": read_extended,
    "hierarchical": read_hierarchical,
    "moment": read_moment,
    "sparse": read_sparse,
}


def then(values):
    return ", then ".join(values)


def both_and(names):
    return " and ".join(", ".join(sorted(names)).rsplit(", ", 1))


def runs(values):
    return [value for value, _ in groupby(values)]
