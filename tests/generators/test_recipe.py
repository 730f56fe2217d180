import re
import shlex

import pytest

from temprel import TempRelError
from temprel.generators.recipe import make_recipe
from temprel.generators.settings import Range


def settings_of(recipe, regime):
    return next(part.settings for part in recipe.parts if part.regime == regime)


@pytest.mark.parametrize("value", ["3..5", "3-5", " 3 - 5 ", [3, 5], (3.0, 5.0)])
def test_ranges_are_read_as_people_type_them(value):
    assert settings_of(make_recipe(settings={"clues": value}), "dense").clues == Range(3, 5)


def test_arguments_win_over_the_file_and_a_regime_over_the_rest(tmp_path):
    path = tmp_path / "recipe.toml"
    text = 'preset = "smoke"\nseed = 7\nitems = 3\nclutter = 1\ndecoys = 0\n[hierarchical]\ndecoys = 1\n'
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    recipe = make_recipe(seed=0, recipe=path, settings={"clutter": "9"})
    assert (recipe.preset, recipe.seed, recipe.parts[0].items) == ("smoke", 0, 3)
    assert [settings_of(recipe, regime).decoys.high for regime in ("extended", "hierarchical")] == [0, 1]
    assert settings_of(recipe, "dense").clutter == Range(9, 9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"duration_s": 5, "settings": {"clues": 6}, "regimes": ["extended"]}, "clues=6.* cannot fit into 5 s"),
        ({"duration_s": 60, "settings": {"distance_s": "2..500"}}, "distance_s=500.* cannot fit"),
        ({"settings": {"coverage": 0.9}}, "extended: stories=2.*\nNo duration is enough"),
        ({"settings": {"family": "order"}}, r"For dense \(REGIME.family"),
        ({"settings": {"decoy": 1}}, "Did you mean 'decoys'"),
        ({"settings": {"cue": "sneaky"}}, "Unknown cue 'sneaky'"),
        ({"settings": {"cue": "both"}, "regimes": ["dense"]}, "would change nothing"),
        ({"settings": {"dense.cue": "both"}}, "would change nothing"),
        ({"settings": {"stories": 12}}, "extended takes at most 6"),
        ({"settings": {"clues": "2.5"}}, "whole number"),
        ({"settings": {"clues": "5..3"}}, "ends before it starts"),
        ({"settings": {"hierarchical.clues": 1}}, "hierarchical needs at least 2"),
        ({"settings": {"object_size": "0,3"}}, "no number"),
        ({"settings": {"clutter": "nan"}}, "no number"),
        ({"settings": {"width": 641}}, "must be even"),
        ({"settings": {"video_fps": 30}}, "multiple of 4"),
        ({"duration_s": 10**6}, "must lie within"),
        ({"items": 10**7}, "past the limit"),
        ({"duration_s": 60, "settings": {"duration_s": 90}}, "given twice"),
        ({"items": 0}, "1 or more"),
        ({"seed": -1}, "0 or more"),
        ({"splits": ["train"]}, "number of items"),
        ({"regimes": ["hierarchal"]}, "Did you mean 'hierarchical'"),
        ({"recipe": "absent.toml"}, "no such file"),
    ],
)
def test_bad_requests_are_refused_with_the_reason(arguments, message):
    with pytest.raises(TempRelError, match=message):
        make_recipe(**arguments)


def test_presets_have_the_stated_sizes():
    full = make_recipe("full").parts
    assert sum(part.items for part in full if part.tier == "signals") == 125_000
    assert sum(part.items // part.items_per_video for part in full if part.tier == "videos") == 2_500
    tests = [part for part in make_recipe().parts if part.split == "test"]
    assert [part.items for part in tests if part.tier == "signals"] == [500] * 5
    assert [part.items // part.items_per_video for part in tests if part.tier == "videos"] == [6] * 5


def test_the_recorded_command_rebuilds_the_dataset(cli, tmp_path):
    options = ["--tier", "signals", "--regime", "sparse", "--items", 2, "--duration", 33, "--set", "cue=both,audio"]
    recipe = make_recipe(None, 3, ["signals"], ["sparse"], (), 2, 33, {"cue": "both,audio"})
    assert cli("generate", "--out", tmp_path / "a", "--seed", 3, *options).exit_code == 0
    assert cli(*shlex.split(recipe.command())[1:], "--out", tmp_path / "b").exit_code == 0
    assert (tmp_path / "a/manifest.json").read_text() == (tmp_path / "b/manifest.json").read_text()


@pytest.mark.parametrize("regime", ["dense", "extended", "hierarchical", "moment", "sparse"])
def test_a_refusal_names_the_least_duration_that_fits(regime):
    with pytest.raises(TempRelError) as refusal:
        make_recipe(regimes=regime, duration_s=2)
    least_s = int(re.search(r"duration to (\d+)", str(refusal.value))[1])
    assert make_recipe(regimes=regime, duration_s=least_s).parts
    with pytest.raises(TempRelError, match="cannot fit"):
        make_recipe(regimes=regime, duration_s=least_s - 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('preset = "Smoke"', "Did you mean 'smoke'"),
        ('tiers = ["signal"]', "Did you mean 'signals'"),
        ("seed = true", "seed is True"),
        ("dense = 3", "dense is a regime"),
        ("[dense]\nclues = 4\nitems = 3", "Move it above"),
        ("[clues]\nlow = 2", "no number or range"),
        pytest.param("clues = " + "[" * 5000 + "]" * 5000, "nested too deeply", id="brackets"),
        pytest.param("clues" + ".a" * 2000 + " = 1", "nested too deeply|no number or range", id="dotted keys"),
        pytest.param("clues = " + "9" * 400, "no number or range", id="400 digits"),
        pytest.param("items = " + "9" * 400, "at most 39 digits", id="400 digits of items"),
        pytest.param("seed = " + "9" * 5000, "too many digits", id="5000 digits"),
    ],
)
def test_a_fault_in_a_recipe_names_the_file(tmp_path, text, message):
    (path := tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(TempRelError, match=rf"recipe\.toml: .*({message})"):
        make_recipe(recipe=path)


def test_list_prints_the_bounds_of_settings(cli):
    assert "bounds: 160..3840" in cli("list", "settings").stdout
