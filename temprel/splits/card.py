"""The dataset card: the YAML that ``datasets`` reads, and a description made from the manifest."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from string import Template
from typing import Any

import yaml
from tqdm import tqdm

from temprel.splits import layout
from temprel.splits.manifest import Manifest, digest_of
from temprel.tables import Column, Table, format_table, format_text

GENERATED_LICENCE = "cc-by-4.0"

_TIERS = {
    "signals": "Curves and embeddings *simulated* from each plan, without videos. No model was run.",
    "imported": "The items as another benchmark's files gave them, with any curves those held.",
    "measured": "Curves and embeddings *measured* from the videos.",
    "videos": "Video files, with one row for each question. `video_path` is relative to the dataset's root.",
}
_REGIMES = {
    "moment": "Usually one brief scene, among others that look like it. It imitates the typical real question.",
    "extended": "One long window in stages; each stage is a clue. It exposes clustering on one peak.",
    "hierarchical": "A dominant event, weaker clues and decoys. It exposes wide suppression and chasing scores.",
    "sparse": "One or two brief events, or none. It exposes trust in motion and sound.",
    "dense": "Clues all along the video, with weak relevance. It exposes selectors that lose to uniform.",
}


@dataclass(frozen=True, slots=True)
class ReferenceRow:
    """One selector's hit rate at one K, with its 95% interval and by regime."""

    selector: str
    k: int
    hit_rate: float
    low: float
    high: float
    by_regime: Mapping[str, float | None]
    ours: bool


@dataclass(frozen=True, slots=True)
class Reference:
    """A leaderboard to print in the card."""

    tier: str
    split: str
    digest: str
    rows: tuple[ReferenceRow, ...]


@dataclass(frozen=True, slots=True)
class Edition:
    """Where and as which tag a dataset is published."""

    repo: str
    tag: str
    reference: Reference | None = None


def render_card(manifest: Manifest, edition: Edition | None = None) -> str:
    """The whole ``README.md`` of a dataset."""
    front = yaml.safe_dump(_front_matter(manifest), sort_keys=False)
    return f"---\n{front}---\n\n{describe(manifest, edition)}"


def _front_matter(manifest: Manifest) -> dict[str, Any]:
    configs: dict[str, list[dict[str, str]]] = {}
    for table in manifest.tables:
        digest = digest_of(manifest.files[path] for path in table.paths)
        pattern = layout.shard_path(table.tier, table.split, None, digest)
        configs.setdefault(table.tier, []).append({"split": table.split, "path": pattern})
    for split in layout.SPLITS:
        if layout.preview_path(split) in manifest.files:
            configs.setdefault("preview", []).append({"split": split, "path": layout.preview_path(split)})
    # `datasets` keys a local folder's cache by this YAML, and the names of the videos' tables never change.
    description = f"content {manifest.digest()}"
    entries = [
        {"config_name": name, "description": description, "data_files": data_files}
        for name, data_files in configs.items()
    ]
    licence = manifest.licence or (None if manifest.origin.holds_others_work else GENERATED_LICENCE)
    return {
        "pretty_name": "TempRel",
        **({"license": licence} if licence else {}),
        "task_categories": ["video-text-to-text"],
        "tags": ["temprel", "keyframe-selection", "temporal-grounding"],
        "configs": [{**entries[0], "default": True}, *entries[1:]],
    }


def describe(manifest: Manifest, edition: Edition | None = None) -> str:
    """The card's Markdown."""
    origin, first = manifest.origin, manifest.tables[0]
    kind = "imported" if origin.imported_from else "generated"
    location = f'"{edition.repo}"' if edition else '"temprel-data"'
    revision = f', revision="{edition.tag}"' if edition else ""
    version = "" if origin.imported_from else f", with generator version {_text(origin.generator_version)}"
    return Template(_part("card")).substitute(
        title=f"TempRel {edition.tag}" if edition else "TempRel",
        summary=Template(_part(f"{kind}_summary")).substitute(format=_text(origin.imported_from)).strip(),
        load=f'{location}, "{first.tier}", split="{first.split}"{revision}',
        data=f"{edition.repo}@{edition.tag}" if edition else "temprel-data",
        options="" if first.split == "test" else f" --split {first.split}",
        contents=_contents(manifest),
        leaderboard=_leaderboard(edition.reference) if edition and edition.reference else "",
        rebuild="\n".join(f"    {line}" for line in origin.command.splitlines()),
        version=version,
        licence=_licence(manifest),
        limits=_part(f"{kind}_limits").strip(),
    )


def _part(name: str) -> str:
    return (files("temprel.splits") / "card_parts" / f"{name}.md").read_text(encoding="utf-8")


def _text(value: object) -> str:
    return format_text(str(value), "markdown")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]], keys: int) -> str:
    """A Markdown table of plain text. The columns after the first ``keys`` hold figures."""
    columns = [Column(heading, cells) for heading, *cells in zip(header, *rows, strict=True)]
    return format_table(Table(columns, keys=keys), "markdown")


def _contents(manifest: Manifest) -> str:
    regimes = list(dict.fromkeys(regime for table in manifest.tables for regime in table.regimes))
    counts = (
        [table.tier, table.split, f"{table.items:,}", *(f"{table.regimes.get(name, 0):,}" for name in regimes)]
        for table in manifest.tables
    )
    blocks = [
        "\n".join(f"- `{tier}`: {_TIERS[tier]}" for tier in manifest.tiers),
        _table(["Config", "Split", "Items", *regimes], counts, keys=2),
    ]
    if videos := manifest.videos():
        size = tqdm.format_sizeof(sum(manifest.files[path].size_bytes for path in videos), "B")
        blocks.append(f"There are {len(videos):,} videos, {size} in all.")
    if any(path.startswith("preview/") for path in manifest.files):
        blocks.append("The config `preview` embeds a few of them for the Hub's viewer; do not evaluate on it.")
    if manifest.scorer:
        blocks.append(f"`measured` was scored by {_text(manifest.scorer)}, revision {_text(manifest.scorer_revision)}.")
    if known := [name for name in regimes if name in _REGIMES]:
        blocks += [
            "A clue is one fact that a question needs, and a regime is a way of placing clues in a video:",
            "\n".join(f"- `{name}`: {_REGIMES[name]}" for name in known),
        ]
    return "\n\n".join(blocks)


def _leaderboard(reference: Reference) -> str:
    regimes = list(dict.fromkeys(regime for row in reference.rows for regime in row.by_regime))
    rows = (
        [
            row.selector + "*" * row.ours,
            str(row.k),
            f"{row.hit_rate:.3f}" + ("" if math.isnan(row.low) else f" [{row.low:.3f}, {row.high:.3f}]"),
            *("-" if (rate := row.by_regime.get(name)) is None else f"{rate:.3f}" for name in regimes),
        ]
        for row in reference.rows
    )
    return (
        "\n## Reference leaderboard\n\n"
        f"Hit rate, the share of clues with at least one pick, on the split `{reference.split}` of `{reference.tier}`, "
        f"with no tolerance (digest `{reference.digest[:8]}`). The 95% intervals resample videos. "
        "`oracle` sees the evidence, and \\* marks a selector designed by the benchmark's authors.\n\n"
        f"{_table(['Selector', 'K', 'Hit rate', *regimes], rows, keys=1)}\n"
    )


def _licence(manifest: Manifest) -> str:
    origin = manifest.origin
    lines = []
    if origin.imported_from:
        lines.append("The items and any videos come from another source. TempRel claims no licence for them.")
    elif origin.footage:
        lines.append(
            f"The backgrounds come from {len(origin.footage):,} videos of the dataset's maker, listed in the manifest. "
            "TempRel claims no licence for that footage. Labels are exact for what is overlaid on it; the footage "
            "itself may show the things that a question names."
        )
    elif not manifest.licence:
        lines.append("The data is released under [CC BY 4.0](https://creativecommons.org/licenses/by/4.0/).")
    if manifest.licence:
        lines.append(f"Its publisher states the licence {_text(manifest.licence)}.")
    if not origin.imported_from:
        lines.append(_part("art_credit").strip())
    return "\n\n".join(lines)
