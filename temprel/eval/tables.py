"""A leaderboard's rows as tables: one for each budget in a terminal, and one for all budgets in a paper."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from temprel.errors import unknown_name
from temprel.eval import cells
from temprel.eval.curves import FramesNeeded
from temprel.eval.results import COSTS, COUNTS
from temprel.eval.rows import ALL, Row
from temprel.tables import Column, Table, fits

EACH_REGIME = "regimes"

_HEADINGS = {
    "localization_ap": "localization AP",
    "localization_auc": "localization AUC",
    "signal_ap": "signal AP",
    "ukss": "UKSS",
    "scored_share": "scored",
    "ms_per_item": "ms",
}
# What a terminal shows beside the defaults, while there is room.
_EXTRAS = ("solved", "precision", "localization_ap", "ukss", "any_hit")


def heading_of(name: str) -> str:
    """A figure's name in words."""
    return _HEADINGS.get(name, name.replace("_", " "))


def check_columns(columns: Iterable[str], metrics: Sequence[str], regimes: Sequence[str]) -> None:
    """A column is a figure, a regime, ``regimes`` for each of them, or ``METRIC:REGIME``."""
    places = [*regimes, EACH_REGIME]
    known = [*metrics, *COSTS, *COUNTS, "rank", "difference", *places]
    for column in columns:
        figure, _, place = column.partition(":")
        if column not in known and not (figure in (*metrics, "difference") and place in places):
            raise unknown_name("column", column, known)


class Tables:
    """Lays out the rows over all items, and those of each regime. ``metric`` is the one that ranks."""

    def __init__(self, rows: Sequence[Row], metric: str, baseline: str | None) -> None:
        self._metric, self._baseline = metric, baseline
        self._rows = {(row.name, row.k, row.regime): row for row in rows}
        self._overall = [row for row in rows if row.regime == ALL]
        self._ks = sorted({row.k for row in rows})
        self._regimes = list(dict.fromkeys(row.regime for row in rows if row.regime != ALL))

    def by_budget(self, columns: Sequence[str] = ()) -> list[Table]:
        """For each K, the ranking; then the differences from the baseline, if there is one."""
        tables = []
        by_regime = len(self._regimes) > 1
        for k in self._ks:
            rows = [row for row in self._overall if row.k == k]
            names = [row.name for row in rows]
            lead = [Column("rank", list(map(cells.rank_text, rows))), _name_column(rows)]
            chosen = [name for name in columns if name != "rank"] or [
                *self._defaults(rows),
                "scored_share",
                *[EACH_REGIME] * by_regime,
            ]
            table = Table([*lead, *self._columns(chosen, names, k, hide_empty=not columns)], f"K = {k}", keys=2)
            for extra in () if columns else (*(() if by_regime else _EXTRAS), "ms_per_item"):
                wider = replace(table, columns=[*table.columns, *self._columns([extra], names, k, hide_empty=True)])
                table = wider if fits(wider) else table
            tables.append(table)
            if any(row.difference for row in rows):
                gaps = self._columns(["difference", *[f"difference:{EACH_REGIME}"] * by_regime], names, k)
                title = f"K = {k}: {heading_of(self._metric)} minus that of {self._baseline}, paired"
                tables.append(Table([lead[1], *gaps], title))
        return tables

    def for_paper(self, columns: Sequence[str] = ()) -> Table:
        """One table, with a group of columns for each budget."""
        if not columns:
            frugal = any(0 < (row.scored_share or 0) < 1 or row.max_scored for row in self._overall)
            columns = [
                *self._defaults(self._overall),
                *["scored_share"] * frugal,
                *["difference"] * bool(self._baseline),
            ]
        first: dict[str, Row] = {}
        # Rows go by their rank at the smallest budget that they ran at.
        for row in sorted(self._overall, key=lambda row: row.rank is None):
            first.setdefault(row.name, row)
        grouped = [
            replace(column, group=", ".join(filter(None, (f"K = {k}", column.group))))
            for k in self._ks
            for column in self._columns(columns, list(first), k)
        ]
        return Table([_name_column(first.values()), *grouped], "Selectors by budget")

    def by_factor(self, factor: str, rows: Sequence[Row], *, joined: bool) -> list[Table]:
        """The ranking metric at each level of a factor, from rows whose ``regime`` is a level."""
        found = {(row.name, row.k, row.regime): row for row in rows}
        sizes = {row.regime: row.n for row in rows}

        def columns(names: Sequence[str], k: int) -> list[Column]:
            return [
                self._column(self._metric, [found.get((name, k, level)) for name in names], f"{level} (n={n})", 2, True)
                for level, n in sizes.items()
            ]

        return self._across(f"{heading_of(self._metric)} by {factor}", columns, joined)

    def by_cap(self, *, joined: bool) -> list[Table]:
        """The ranking metric of each selector under each cap, if any ran under several."""
        found = {(row.selector, row.k, row.max_scored): row for row in self._overall}
        shares: dict[str | None, float] = {None: 2.0}
        for row in self._overall:
            shares[row.max_scored] = max(shares.get(row.max_scored, 0), row.scored_share or 0)
        capped = {row.selector: replace(row, name=row.selector) for row in self._overall if row.max_scored}
        caps = sorted({cap for selector, _, cap in found if selector in capped}, key=shares.__getitem__)

        def columns(names: Sequence[str], k: int) -> list[Column]:
            return [
                self._column(self._metric, [found.get((name, k, cap)) for name in names], cap or "100%", 3, True)
                for cap in caps
            ]

        title = f"{heading_of(self._metric)} by the most frames scored"
        return self._across(title, columns, joined, list(capped.values())) if len(caps) > 1 else []

    def _across(
        self, title: str, columns: Callable[[Sequence[str], int], list[Column]], joined: bool, rows: Sequence[Row] = ()
    ) -> list[Table]:
        by_k = {k: rows or [row for row in self._overall if row.k == k] for k in self._ks}
        parts = {k: [_name_column(of), *columns([row.name for row in of], k)] for k, of in by_k.items()}
        if not joined:
            return [Table(part, f"K = {k}: {title}") for k, part in parts.items()]
        budgets = Column("K", [str(k) for k, of in by_k.items() for _ in of])
        return [Table([budgets, *map(_stacked, zip(*parts.values(), strict=True))], title[0].upper() + title[1:], 2)]

    def _defaults(self, rows: Sequence[Row]) -> list[str]:
        """The ranking metric, and whatever would make it misleading if it were left out."""
        # On clips with fewer candidates than K even uniform falls short, which says nothing about any selector.
        usual = {row.k: row.frames or 0 for row in rows if row.name == "uniform"}
        short = any(row.rank and (row.frames or 0) < usual.get(row.k, row.k) - 0.05 for row in rows)
        counts = [name for name in ("missing", "unparsed", "refused") if any(row.counts.get(name) for row in rows)]
        others = [name for name in ("hit_rate", "accuracy") if any(name in row.metrics for row in rows)]
        return list(dict.fromkeys([self._metric, *others, *counts, *["frames"] * short]))

    def _columns(self, chosen: Sequence[str], names: Sequence[str], k: int, hide_empty: bool = False) -> list[Column]:
        columns = []
        for entry in chosen:
            figure, _, place = (
                (self._metric, "", entry) if entry in (*self._regimes, EACH_REGIME) else entry.partition(":")
            )
            for regime in self._regimes if place == EACH_REGIME else [place or ALL]:
                rows = [self._rows.get((name, k, regime)) for name in names]
                if place:
                    column = self._column(figure, rows, regime, 2, False)
                    columns.append(replace(column, group=f"{heading_of(figure)} by regime"))
                else:
                    columns.append(self._column(figure, rows, heading_of(figure), 3, figure == self._metric))
        return [column for column in columns if not hide_empty or set(column.cells) != {cells.ABSENT}]

    def _column(self, figure: str, rows: Sequence[Row | None], heading: str, digits: int, margin: bool) -> Column:
        def text(row: Row) -> str:
            if figure == "rank":
                return cells.rank_text(row)
            if figure == "difference":
                return cells.interval_text(row.difference) if digits > 2 else cells.with_margin(row.difference, "+")
            if figure in (*COSTS, *COUNTS):
                return cells.cost_text(figure, getattr(row, figure) if figure in COSTS else row.counts.get(figure))
            estimate = row.metrics.get(figure)
            return cells.with_margin(estimate, digits=digits) if margin else cells.mean_text(estimate, digits)

        means = {
            at: round(row.metrics[figure].mean, digits)
            for at, row in enumerate(rows)
            if row and row.rank and figure in row.metrics
        }
        best = [at for at, mean in means.items() if mean == max(means.values())]
        return Column(heading, [text(row) if row else cells.ABSENT for row in rows], bold=best)


def frames_table(needs: Sequence[FramesNeeded]) -> Table:
    """The budget at which each selector reaches a hit rate."""
    columns = [
        Column("selector", [need.selector for need in needs]),
        Column("reached at K", [str(need.k or f"> {need.largest_k}") for need in needs]),
        Column("interpolated", [cells.cost_text("frames", need.interpolated_k) for need in needs]),
    ]
    return Table(columns, f"Frames needed for a hit rate of {needs[0].hit_rate:g}")


def _stacked(parts: Sequence[Column]) -> Column:
    texts: list[str] = []
    bold: list[int] = []
    for part in parts:
        bold += [len(texts) + row for row in part.bold]
        texts += part.cells
    return Column(parts[0].heading, texts, bold=bold)


def _name_column(rows: Iterable[Row]) -> Column:
    return Column("selector", list(map(cells.name_text, rows)))
