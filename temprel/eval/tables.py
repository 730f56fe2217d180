"""What the leaderboard's tables say, apart from how each format draws them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from temprel.eval.leaderboard import FramesNeeded, Leaderboard
from temprel.eval.rows import ALL, Row
from temprel.eval.statistics import Estimate

ABSENT = "-"
OURS_MARK = "*"
_PLAIN_METRICS = {"any_hit": "any hit", "solved": "solved", "precision": "precision", "localization_ap": "loc. AP"}


@dataclass(frozen=True, slots=True)
class Column:
    """A column of cells. Neighbours with the same ``group`` share a heading; ``short`` is for narrow terminals."""

    heading: str
    cells: Sequence[str]
    group: str = ""
    short: str = ""


@dataclass(frozen=True, slots=True)
class Table:
    """One line for each selector. ``ranks`` is empty in a table that does not rank."""

    title: str
    selectors: Sequence[str]
    columns: Sequence[Column]
    ranks: Sequence[str] = ()


def heading(board: Leaderboard) -> str:
    """The data and settings in one line."""
    about = board.provenance
    parts = [
        " ".join(filter(None, (about.data, about.tier, about.split))),
        f"{board.results.count:,} items",
        f"tolerance {about.tolerance_s:g} s",
        f"scorer {about.scorer}" if about.scorer else "",
        f"digest {about.digest[:8]}",
    ]
    return ", ".join(filter(None, parts))


def main_tables(board: Leaderboard) -> list[Table]:
    """For each K, the ranking; then the differences from the baseline, if there is one."""
    tables = []
    for k in board.ks:
        rows = _aligned([row for row in board.rows if row.k == k])
        tables.append(_ranking(rows, k))
        if board.baseline and rows[ALL][0].difference:
            tables.append(_differences(rows, f"K = {k}: hit rate less that of {board.baseline}, paired"))
    return tables


def factor_tables(board: Leaderboard, factor: str) -> list[Table]:
    """For each K, hit rate at each level of a factor."""
    by_level = board.by(factor)
    tables = []
    for k in board.ks:
        overall = [row for row in board.rows if (row.k, row.regime) == (k, ALL)]
        order = {row.selector: place for place, row in enumerate(overall)}
        levels: dict[str, list[Row]] = {}
        for row in sorted((row for row in by_level if row.k == k), key=lambda row: order[row.selector]):
            levels.setdefault(row.regime, []).append(row)
        columns = [
            Column(f"n={rows[0].n}", [with_margin(row.metrics.get("hit_rate")) for row in rows], group=level)
            for level, rows in levels.items()
        ]
        tables.append(Table(f"K = {k}: hit rate by {factor}", [_name(row) for row in overall], columns))
    return tables


def frames_table(needs: Sequence[FramesNeeded]) -> Table:
    """The budget at which each selector reaches a hit rate."""
    columns = [
        Column("reached at K", [str(need.k or f"> {need.largest_k}") for need in needs]),
        Column(
            "interpolated", [ABSENT if need.interpolated_k is None else f"{need.interpolated_k:.1f}" for need in needs]
        ),
    ]
    return Table(f"Frames needed for a hit rate of {needs[0].hit_rate:g}", [need.selector for need in needs], columns)


def notes(board: Leaderboard) -> list[str]:
    """How to read the tables, and what they leave out."""
    overall = [row for row in board.rows if row.regime == ALL]
    lines = ["Intervals (±) are 95%, resampling videos. A range of ranks is a tie (Holm, 5%)."]
    if any(row.ours for row in overall):
        lines.append(f"{OURS_MARK} Designed by the benchmark's authors.")
    if any(not run.ranked for run in board.runs):
        lines.append("oracle reads the evidence; it bounds hit rate only and is not ranked.")
    count = board.results.count
    with_evidence, localized = (
        max(row.metrics[name].n if name in row.metrics else 0 for row in overall)
        for name in ("hit_rate", "localization_ap")
    )
    if with_evidence < count:
        lines.append(f"{count - with_evidence:,} of {count:,} items have no evidence and are left out.")
    if 0 < localized < with_evidence:
        lines.append(f"{with_evidence - localized:,} items with no candidate in evidence are left out of localization.")
    return lines


def rank_text(row: Row) -> str:
    """A rank such as ``1``, or a tie such as ``2-4``."""
    if row.rank is None:
        return ""
    return str(row.rank) if row.rank == row.worst_rank else f"{row.rank}-{row.worst_rank}"


def _aligned(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """One budget's rows by regime, each in the overall order."""
    order = {row.selector: place for place, row in enumerate(rows) if row.regime == ALL}
    by_regime: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: order[row.selector]):
        by_regime.setdefault(row.regime, []).append(row)
    return by_regime


def _ranking(rows: dict[str, list[Row]], k: int) -> Table:
    overall = rows[ALL]
    regimes = [name for name in rows if name != ALL]
    columns = [
        Column(ALL, [_mean(row, "hit_rate", 3) for row in overall], "hit rate"),
        Column("±", [_margin(row.metrics.get("hit_rate")) for row in overall], "hit rate"),
    ]
    if len(regimes) > 1:
        shorts = _abbreviations(regimes)
        for metric, group in (("hit_rate", "hit rate by regime"), ("localization_ap", "localization AP")):
            if any(metric in row.metrics for row in overall):
                columns += [
                    Column(name, [_mean(row, metric, 2) for row in rows[name]], group, shorts[name]) for name in regimes
                ]
    else:
        columns += [Column(text, [_mean(row, name, 3) for row in overall]) for name, text in _PLAIN_METRICS.items()]
        columns.append(Column("UKSS", [_mean(row, "ukss", 3) for row in overall]))
    if any(row.ms_per_item is not None for row in overall):
        columns.append(Column("ms", [_milliseconds(row.ms_per_item) for row in overall]))
    # On clips with fewer candidates than K even uniform falls short, which says nothing about any selector.
    usual = next((row.frames for row in overall if row.selector == "uniform"), k)
    names = [_name(row) + (f" ({row.frames:.1f} frames)" if row.frames < usual - 1e-9 else "") for row in overall]
    return Table(f"K = {k}", names, columns, [rank_text(row) for row in overall])


def _differences(rows: dict[str, list[Row]], title: str) -> Table:
    columns = [Column(ALL, [interval_text(row.difference) for row in rows[ALL]])]
    if len(rows) > 2:
        shown = {name: level for name, level in rows.items() if name != ALL}
        columns += [Column(name, [with_margin(row.difference, "+") for row in level]) for name, level in shown.items()]
    return Table(title, [_name(row) for row in rows[ALL]], columns)


def _abbreviations(names: Sequence[str]) -> dict[str, str]:
    for length in range(4, max(map(len, names)) + 1):
        if len({name[:length] for name in names}) == len(names):
            return {name: name[:length] for name in names}
    return {name: name for name in names}


def _name(row: Row) -> str:
    return row.selector + (OURS_MARK if row.ours else "")


def _mean(row: Row, metric: str, digits: int) -> str:
    return f"{row.metrics[metric].mean:.{digits}f}" if metric in row.metrics else ABSENT


def _margin(estimate: Estimate | None, digits: int = 3) -> str:
    """The longer arm of the interval, without its leading zero."""
    if estimate is None or math.isnan(estimate.low):
        return ABSENT
    return f"{max(estimate.high - estimate.mean, estimate.mean - estimate.low, 0):.{digits}f}".removeprefix("0")


def with_margin(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return ABSENT
    return f"{estimate.mean:{sign}.2f}" + ("" if math.isnan(estimate.low) else f"±{_margin(estimate, 2)}")


def interval_text(estimate: Estimate | None) -> str:
    if estimate is None:
        return ABSENT
    return f"{estimate.mean:+.3f}" + (
        "" if math.isnan(estimate.low) else f" [{estimate.low:+.3f}, {estimate.high:+.3f}]"
    )


def _milliseconds(value: float | None) -> str:
    return ABSENT if value is None else f"{value:.{2 if value < 10 else 0}f}"
