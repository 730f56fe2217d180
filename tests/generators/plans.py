"""Plans for tests, and an ideal reader of their frames that shares no code with the questions."""

from functools import cache
from itertools import groupby

from temprel.generators.cast import KINDS, MAT_NAMES, MISHAPS
from temprel.generators.places import PLACES
from temprel.generators.recipe import make_recipe
from temprel.generators.views import signal_items, video_items

NOTHING = "no, that does not happen"


@cache
def plans(regime, count, duration_s="120..180", seed=1, **settings):
    recipe = make_recipe(None, seed, ["videos"], [regime], ["validation"], 10**6, duration_s, settings)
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
            shown[frame][slot] = (KINDS[actor.kind].name, MAT_NAMES[actor.mat])
    for shot, end in zip(plan.shots, plan.shot_ends(), strict=True):
        for frame in range(shot.start_frame, end):
            shown[frame][2] = PLACES[shot.place].name
    for effect in plan.effects:
        for frame in range(effect.start_frame, effect.end_frame) if effect.what == "mishap" else ():
            shown[frame][3] = MISHAPS[effect.value]
    return shown


def named(question):
    """The kinds that the text refers to, by name or by description, in order."""
    text = question.text.replace("The ", "the ").replace("?", " ").replace(",", " ").replace(".", " ")
    if question.factors["wording"] == "indirect":
        phrases = {f"the {kind.description} ".replace(",", " "): kind.name for kind in KINDS}
    else:
        phrases = {f"the {kind.name} ": kind.name for kind in KINDS}
    return [name for _, name in sorted((text.find(phrase), name) for phrase, name in phrases.items() if phrase in text)]


def read(regime, question, seen):
    """The open answer that follows from the views ``seen``, in order of time."""
    family = question.factors["family"]
    if regime == "dense":
        if family == "places":
            return ", ".join(runs(place for _, _, place, _ in seen))
        form = {"animals": "{0}", "mats": "{0} on {1}", "homes": "{0} {3} the {2}"}[family]
        prepositions = {place.name: place.preposition for place in PLACES}
        return ", ".join(
            runs(form.format(*animal, place, prepositions[place]) for animal, _, place, _ in seen if animal)
        )
    if regime == "sparse":
        events = runs((animal, thing, mishap) for animal, thing, _, mishap in seen if mishap)
        if family == "how":
            found = [mishap.happens for animal, _, mishap in events if animal[0] == named(question)[0]]
        else:
            asked = [event for event in events if f"anything {event[2].does}?" in question.text]
            found = [event[family == "beside"][0] for event in asked]
        return ", ".join(found) or NOTHING
    lead, *anchor = named(question)
    met = runs(thing for animal, thing, _, _ in seen if animal and thing and animal[0] == lead)
    names = [name for name, _ in met]
    if family in ("order", "set"):
        return ", ".join(sorted(names) if family == "set" else names)
    if family == "mats":
        return ", ".join(f"{name} on {mat}" for name, mat in met)
    if anchor[0] not in names:
        return None
    at = names.index(anchor[0])
    if family == "mat":
        return f"{met[at][1]}; {', '.join(names[:at] + names[at + 1 :])}"
    return f"before: {', '.join(names[:at]) or 'none'}; after: {', '.join(names[at + 1 :]) or 'none'}"


def runs(values):
    return [value for value, _ in groupby(values)]
