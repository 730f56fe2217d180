"""Run `python -m tests.splits.test_card` to bring DATASET_CARD.md up to date."""

from dataclasses import fields, replace
from pathlib import Path

import yaml

from temprel.generators.build import origin_of
from temprel.generators.recipe import make_recipe
from temprel.generators.regimes import REGIMES
from temprel.splits.card import describe, render_card
from temprel.splits.item import Item
from temprel.splits.manifest import Footage, Manifest, SplitTable, read_manifest

CARD = Path(__file__).parents[2] / "DATASET_CARD.md"


def default_card():
    """The default preset's card, from the recipe's counts, so that nothing has to be rendered."""
    recipe = make_recipe()
    counts = {(tier, split): {} for tier in ("signals", "videos") for split in ("test", "validation")}
    for part in recipe.parts:
        counts[part.tier, part.split][part.regime] = part.items
    tables = tuple(SplitTable(*key, (), sum(regimes.values()), regimes, ()) for key, regimes in counts.items())
    return describe(Manifest(origin_of(recipe), tables, {}))


def test_the_repository_card_is_current():
    assert CARD.read_text(encoding="utf-8") == default_card(), __doc__


def test_the_card_covers_every_field_and_regime():
    card = default_card()
    assert all(f"`{name}`" in card for name in [*(field.name for field in fields(Item)), *REGIMES])
    assert "**not comparable**" in card and "Twemoji" in card


def test_no_licence_is_claimed_for_footage(releases):
    manifest = read_manifest(releases[0])
    with_footage = replace(manifest, origin=replace(manifest.origin, footage=(Footage("a.mp4", "0" * 64, 9, "test"),)))
    cards = [render_card(m) for m in (manifest, with_footage, replace(with_footage, licence="mit"))]
    assert [yaml.safe_load(card.split("---\n")[1]).get("license") for card in cards] == ["cc-by-4.0", None, "mit"]
    assert "claims no licence" in cards[1] and "released under" not in cards[1]


def test_users_text_stays_text(releases):
    card = render_card(replace(read_manifest(releases[0]), scorer="<img src=x>\n[a](b)", scorer_revision="1"))
    assert r"\<img src=x\> \[a\](b)" in card


if __name__ == "__main__":
    CARD.write_text(default_card(), encoding="utf-8")
