"""Small datasets, and ways to look at and tamper with them."""

import json
from dataclasses import replace

import numpy as np

from temprel.generators.build import generate
from temprel.generators.recipe import make_recipe
from temprel.splits.manifest import FileHash, read_manifest
from temprel.splits.measured import replace_measured
from temprel.splits.source import open_source
from temprel.splits.tables import table_schema, write_table

TINY = {
    "preset": "smoke",
    "regimes": ["sparse"],
    "items": 2,
    "duration_s": 20,
    "settings": {"width": 160, "height": 90, "video_fps": 4},
    "workers": 1,
}


def generate_tiny(folder, **changes):
    return generate(folder, **TINY | changes)


def contents(folder):
    """Every file but the hidden ones, by path."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {p.as_posix(): (folder / p).read_bytes() for p in paths if not p.parts[0].startswith(".")}


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def rewrite_first_item(folder, tier, split="test", **changes):
    """Change an item and keep the manifest's hash true, as a careless or hostile maker would."""
    manifest = read_manifest(folder)
    (path,) = next(table.paths for table in manifest.tables if (table.tier, table.split) == (tier, split))
    first, *rest = open_source(folder, tier=tier, split=split).items(plans=True)
    write_table(folder / path, [replace(first, **changes), *rest], table_schema(tier, make_recipe().factor_types))
    files = {**manifest.files, path: FileHash.of(folder / path)}
    (folder / "manifest.json").write_text(replace(manifest, files=files).to_json())


def random_curves(source):
    rng = np.random.default_rng(0)
    for item in source.items(plans=True):
        count = round(item.duration_s * item.fps)
        curves = {name: rng.random(count) for name in ("relevance", "motion", "audio")}
        yield replace(item, **curves, embeddings=rng.random((count, 3), "f"), query_embedding=rng.random(3, "f"))


def add_measured(folder, scorer="toy", **options):
    return replace_measured(folder, random_curves, scorer=scorer, scorer_revision="r1", **options)


def write_jsonl(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
