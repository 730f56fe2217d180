import json
from dataclasses import replace
from pathlib import Path

import pytest

import temprel
from temprel.generators.plan import Plan
from temprel.generators.regimes import find_regimes


@pytest.fixture
def needle(tmp_path):
    """The example of the manual, as a user's file."""
    page = (Path(__file__).parents[2] / "docs/generating.md").read_text()
    (path := tmp_path / "needle.py").write_text(page.rpartition("```python")[2].partition("```")[0])
    return path


def test_a_regime_from_outside_brings_its_setting_factor_and_check(cli, tmp_path, needle):
    out, options = tmp_path / "data", ["--tier", "signals", "--split", "test", "--items", 12, "--duration", 60]
    made = cli("generate", "--out", out, "--regime", needle, "--set", "zoom=0.3..1.1", *options)
    assert made.exit_code == 0, made.output
    for item in temprel.open_source(out).items(plans=True):
        sizes = [actor.size_pct for actor in Plan.from_json(item.plan).actors]
        assert item.factors["small"] == (sizes[0] < 70 * item.factors["object_size"])
    by_factor = cli("eval", out, "--selector", "topk", "-k", 4, "--by", "small").stdout
    assert "true" in by_factor and "false" in by_factor
    checks = json.loads(cli("audit", out, "--regime", needle, "--json").stdout)["checks"]
    assert "hit_rate of uniform, K = 8" in {check["name"] for check in checks}
    assert "--regime needle.py" in (manifest := (out / "manifest.json").read_text())
    assert str(tmp_path) not in manifest


def test_workers_are_sent_a_regime_from_a_file(tmp_path, needle):
    options = {"regimes": [needle], "tiers": ["signals"], "items": 2, "duration_s": 30}
    alone, pooled = (temprel.generate(tmp_path / str(workers), workers=workers, **options) for workers in (1, 2))
    assert alone.files == pooled.files


@pytest.mark.parametrize(
    ("regime", "message"),
    [
        ({"factors": {}}, "records the factor small"),
        ({"factors": {"small": bool, "cue": int}}, "the factor cue must be"),
        ({"name": "dense"}, "Two regimes are named dense"),
        ({"name": "a/b"}, "lower-case letters"),
        ("absent.py", "no such file"),
        (__file__, "defines no regime"),
    ],
)
def test_a_faulty_regime_is_refused(tmp_path, needle, regime, message):
    if isinstance(regime, dict):
        regime = replace(find_regimes(needle)["needle"], **regime)
    with pytest.raises(temprel.TempRelError, match=message):
        temprel.generate(tmp_path / "data", regimes=[regime], tiers=["signals"], items=1, duration_s=30)
