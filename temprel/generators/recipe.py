"""A recipe: all that was asked of `generate`, merged from preset, TOML file and arguments, and checked once."""

import shlex
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.files import open_text
from temprel.generators.footage import FootageSource, footage_for
from temprel.generators.planner import check_fit
from temprel.generators.presets import PRESETS, Preset
from temprel.generators.regime import SHARED_FACTORS, Regime
from temprel.generators.regimes import REGIMES, find_regimes
from temprel.generators.settings import Settings, read_value, show_value
from temprel.limits import MAX_ITEMS, check_limit
from temprel.splits.layout import SPLITS
from temprel.splits.records import at, wrong_value

MADE_TIERS = ("signals", "videos")
_OPTIONS = ("preset", "seed", "tiers", "regimes", "splits", "items")
# Enough for a seed of 128 bits.
_MOST_DIGITS = 39


@dataclass(frozen=True)
class Part:
    """The items of one tier, regime and split."""

    tier: str
    regime: str
    split: str
    items: int
    items_per_video: int
    settings: Settings


@dataclass(frozen=True)
class Recipe:
    """Checked instructions for one dataset. ``changes`` holds each ``regime.key=value`` that the user set."""

    preset: str
    seed: int
    items: int | None
    changes: tuple[str, ...]
    parts: tuple[Part, ...]
    footage: tuple[FootageSource, ...]
    regimes: Mapping[str, Regime[Any]]

    @cached_property
    def factor_types(self) -> dict[str, type]:
        """The dataset's factor columns. Those of TempRel's own regimes are always there, so that datasets join."""
        types = dict(SHARED_FACTORS)
        for regime in (REGIMES | dict(self.regimes)).values():
            for name, kind in regime.factors.items():
                if kind not in (int, float, str, bool) or types.setdefault(name, kind) is not kind:
                    raise TempRelError(
                        f"{regime.name}: the factor {name} must be an int, float, str or bool, as in other regimes."
                    )
        return types

    def describe(self) -> dict[str, Any]:
        """The settings as the manifest records them."""
        return {
            "seed": self.seed,
            "parts": [
                {"tier": part.tier, "regime": part.regime, "split": part.split, "items": part.items}
                | {key: show_value(getattr(part.settings, key)) for key in self.regimes[part.regime].keys}
                for part in self.parts
            ],
            "footage": [{"name": s.name, "sha256": s.sha256, "split": s.split} for s in self.footage],
        }

    def command(self) -> str:
        """The command that builds this dataset again."""
        words = ["temprel", "generate", "--preset", self.preset, "--seed", str(self.seed)]
        usual = {"tier": MADE_TIERS, "regime": REGIMES, "split": PRESETS[self.preset].videos}
        for option, names in usual.items():
            chosen = dict.fromkeys(getattr(part, option) for part in self.parts)
            if set(chosen) != set(names):
                for name in chosen:
                    words += [f"--{option}", f"{name}.py" if option == "regime" and name not in REGIMES else name]
        words += ["--items", str(self.items)] if self.items else []
        words += [word for change in self.changes for word in ("--set", change)]
        return shlex.join(words + (["--footage", "FOOTAGE_DIR"] if self.footage else []))


def make_recipe(
    preset: str | None = None,
    seed: int | None = None,
    tiers: Sequence[str] = (),
    regimes: Sequence[str | Path | Regime[Any]] = (),
    splits: Sequence[str] = (),
    items: int | None = None,
    duration_s: float | str | None = None,
    settings: Mapping[str, object] | None = None,
    recipe: str | Path | None = None,
    footage: str | Path | None = None,
) -> Recipe:
    """Merge and check the arguments of ``generate``. Arguments win over the ``recipe`` file, and it over the preset."""
    given = find_regimes(regimes)
    known = REGIMES | given
    filed, filed_settings = _read_toml(Path(recipe), known) if recipe is not None else ({}, {})
    (preset_name,) = _names("preset", str(preset or filed.get("preset", "default")), PRESETS)
    sizes = PRESETS[preset_name]
    seed = _whole("seed", filed.get("seed", 0) if seed is None else seed, least=0)
    items = filed.get("items") if items is None else items
    items = None if items is None else _whole("items", items, least=1)
    tiers = _names("tier", tiers or filed.get("tiers") or MADE_TIERS, MADE_TIERS)
    chosen = given or find_regimes(filed.get("regimes") or list(REGIMES))
    splits = _names("split", splits or filed.get("splits") or list(sizes.videos), SPLITS)
    if items is None and (missing := [split for split in splits if split not in sizes.videos]):
        raise TempRelError(f"The preset {preset_name} has no size for the split {missing[0]}. Give a number of items.")

    if duration_s is not None and "duration_s" in (settings or {}):
        raise TempRelError("The length is given twice, as the duration and as the setting duration_s. Keep one.")
    typed = dict(settings or {}) | ({} if duration_s is None else {"duration_s": duration_s})
    changes: dict[str, dict[str, Any]] = {name: {} for name in chosen}
    with at(str(recipe)):
        _read_changes(filed_settings, known, changes)
    _read_changes(typed, known, changes)
    parts = []
    for tier in tiers:
        for name in chosen:
            merged = _settings(chosen[name], sizes, tier, changes[name], over_footage=footage is not None)
            each = chosen[name].questions(merged)
            for split in splits:
                count = items or (sizes.signal_items[split] if tier == "signals" else each * sizes.videos[split])
                parts.append(Part(tier, name, split, count, each, merged))
    check_limit("The number of items", sum(part.items for part in parts), MAX_ITEMS, "Ask for fewer items.")

    sources = () if footage is None else footage_for(Path(footage), splits)
    listed = tuple(f"{name}.{key}={show_value(value)}" for name in chosen for key, value in changes[name].items())
    return Recipe(preset_name, seed, items, listed, tuple(parts), sources, chosen)


def _read_toml(path: Path, regimes: Mapping[str, Regime[Any]]) -> tuple[dict[str, Any], dict[str, object]]:
    """A recipe file's options, and its settings under the keys that ``--set`` takes."""
    with open_text(path) as stream:
        text = stream.read()
    try:
        table = tomllib.loads(text)
        # Dotted keys nest tables without recursion in the parser, and hexadecimal numbers have no limit there.
        repr(table)
    except tomllib.TOMLDecodeError as error:
        raise TempRelError(f"{path}: not valid TOML: {error}.") from error
    except (RecursionError, ValueError) as error:
        raise TempRelError(f"{path}: a value is nested too deeply or has too many digits.") from error
    options = {key: table.pop(key) for key in _OPTIONS if key in table}
    settings: dict[str, object] = {}
    with at(str(path)):
        for key, known in {"preset": PRESETS, "tiers": MADE_TIERS, "regimes": regimes, "splits": SPLITS}.items():
            _names(key.removesuffix("s"), options.get(key), known)
        for key, least in {"seed": 0, "items": 1}.items():
            _whole(key, options.get(key, least), least)
        for key, value in table.items():
            if key in _keys(regimes):
                settings[key] = value
            elif key not in regimes:
                raise unknown_name("key", key, [*_OPTIONS, *_keys(regimes), *regimes])
            elif not isinstance(value, dict):
                raise TempRelError(f"{key} is a regime. Write [{key}] on a line, with its settings below.")
            elif misplaced := [option for option in _OPTIONS if option in value]:
                raise TempRelError(f"{misplaced[0]} stands under [{key}]. Move it above the first table.")
            else:
                settings |= {f"{key}.{name}": each for name, each in value.items()}
    return options, settings


def _keys(regimes: Mapping[str, Regime[Any]]) -> list[str]:
    return list(dict.fromkeys(key for regime in regimes.values() for key in regime.keys))


def _read_changes(
    settings: Mapping[str, object], regimes: Mapping[str, Regime[Any]], changes: dict[str, dict[str, Any]]
) -> None:
    """Add each setting to the regimes that read it. ``regime.key`` wins over a plain ``key``."""
    for dotted in sorted(settings, key=lambda name: "." in name):
        prefix, _, key = dotted.strip().rpartition(".")
        _names("setting", key, _keys(regimes))
        owners = [name for name in _names("regime", prefix or list(regimes), regimes) if key in regimes[name].keys]
        if not owners or not (prefix or set(owners) & set(changes)):
            users = ", ".join(name for name, regime in regimes.items() if key in regime.keys)
            raise TempRelError(f"{dotted} would change nothing: {key} is a setting of {users} only.")
        for name in (name for name in owners if name in changes):
            # Each regime has families of its own, so a family that one lacks may be right for another.
            with at(f"For {name} (REGIME.family sets one regime's)") if key == "family" else nullcontext():
                changes[name][key] = read_value(key, regimes[name].keys[key], settings[dotted])


def _settings(regime: Regime[Any], sizes: Preset, tier: str, changes: dict[str, Any], over_footage: bool) -> Settings:
    settings: Settings = regime.defaults
    duration_s = sizes.signal_s if tier == "signals" else sizes.video_s
    if duration_s and duration_s.high < settings.duration_s.high:
        settings = replace(settings, duration_s=duration_s)
    if over_footage:
        if set(changes.get("family", ())) & set(regime.place_families):
            raise TempRelError(f"{regime.name}: footage has no painted places to ask about. Choose another family.")
        settings = replace(settings, family=tuple(f for f in settings.family if f not in regime.place_families))
    settings = replace(settings, **changes)
    if settings.clues.low < regime.least_clues:
        raise TempRelError(f"clues is {settings.clues}, but {regime.name} needs at least {regime.least_clues}.")
    if settings.stories > regime.most_stories:
        raise TempRelError(f"stories is {settings.stories}, but {regime.name} takes at most {regime.most_stories}.")
    if settings.width % 2 or settings.height % 2 or 3 * settings.width < 4 * settings.height:
        raise TempRelError(
            f"The picture is {settings.width}x{settings.height}. Width and height must be even, and two objects "
            "must fit side by side: 4:3 or wider."
        )
    if settings.video_fps % 4:
        raise TempRelError(f"video_fps is {settings.video_fps}; it must be a multiple of 4, so candidates are frames.")
    check_fit(regime, settings, list(changes))
    return settings


def _names(what: str, chosen: object, known: Iterable[str]) -> list[str]:
    """The chosen names, once each and in the order of ``known``."""
    names = [str(name) for name in several(chosen)]
    for name in names:
        if name not in known:
            raise unknown_name(what, name, known)
    return [name for name in known if name in names]


def _whole(name: str, value: object, least: int) -> int:
    if not str(value).isdecimal() or len(str(value)) > _MOST_DIGITS or int(str(value)) < least:
        raise wrong_value(name, value, f"a whole number, {least} or more, of at most {_MOST_DIGITS} digits")
    return int(str(value))
