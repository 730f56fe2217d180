"""The result of an evaluation, and the questions that can be put to it."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.eval import captions
from temprel.eval.accuracy import accuracy_tables, by_evidence
from temprel.eval.curves import Curve, FramesNeeded, Point, curves_of, frames_needed
from temprel.eval.factors import Levels, factor_names, levels_of
from temprel.eval.metrics import Floats, Mask
from temprel.eval.results import ItemResult, Results
from temprel.eval.rows import ALL, Row, estimates_of, means_of, metric_fields, rows_of, video_sums
from temprel.eval.runs import Provenance, Run
from temprel.eval.statistics import LEVEL, Estimate, paired_interval
from temprel.eval.tables import Tables
from temprel.outputs import PER_ITEM
from temprel.progress import progress_bar
from temprel.selectors.spec import without_local_paths
from temprel.splits.item import FactorValue
from temprel.tables import Table
from temprel.version import __version__

if TYPE_CHECKING:
    import pandas

Regimes = str | Iterable[str] | None


class Leaderboard:
    """Ranked rows with intervals, and the per-item results behind them. Print it for the table.

    Wherever a method takes ``regimes``, give one name or several; all items count by default.

    Attributes:
        selectors: The rows' names.
        ks: The budgets that were asked for.
        shown: The positions in ``runs`` of those selectors at those budgets. The others only trace curves.
        metric: What ranks the rows: accuracy where every row has it, and otherwise hit rate.
    """

    def __init__(self, results: Results, baseline: str | None = None, metric: str | None = None) -> None:
        self.results = results
        self.runs: tuple[Run, ...] = results.runs
        self.provenance: Provenance = results.provenance
        self.selectors = tuple(dict.fromkeys(run.name for run in self.runs if run.listed))
        self.ks = tuple(sorted({run.k for run in self.runs if run.listed}))
        self.shown = sorted(position for k in self.ks for position in self._at_budget(k))
        self.baseline = None if baseline is None else self._name(baseline, "baseline")
        answered = None not in means_of(results, "accuracy", self.shown, self.choose())
        self.metric = _known(metric or ("accuracy" if answered else "hit_rate"), results.metrics)
        self._factor_values: dict[str, list[FactorValue]] = {}

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        """For each K, the rows over all items and then those of each regime, best first."""
        return self._rows([(ALL, self.choose()), *self._regimes])

    @cached_property
    def by_evidence(self) -> dict[str, Estimate]:
        """A reader's accuracy over all rows, by the clues that their picks hold. Empty if no model read them."""
        return by_evidence(self.results, self.shown)

    @property
    def regimes(self) -> tuple[str, ...]:
        """The regimes that the items name."""
        return self.provenance.regimes

    def row(self, selector: str, k: int, regime: str = ALL) -> Row:
        """One row."""
        position = self.run_position(selector, k)
        key = (self.runs[position].name, k, regime)
        if found := next((row for row in self.rows if (row.name, row.k, row.regime) == key), None):
            return found
        runs = sorted({position, *self._at_budget(k)})
        rows = self._rows_of(runs, regime, self.choose(regime))
        return next(row for row in rows if row.name == key[0])

    def pooled(self, regimes: Regimes, k: int) -> list[Row]:
        """The ranked rows of one budget over several regimes taken together."""
        names = several(regimes)
        return self._rows_of(self._at_budget(k), "+".join(names) or ALL, self.choose(names))

    def by(self, factor: str, regimes: Regimes = None) -> tuple[Row, ...]:
        """Rows for each level of a factor, ``regime`` or ``duration_s``. A row's ``regime`` names its level."""
        return self._rows([(level, chosen) for level, chosen in self.levels(factor, regimes) if chosen.any()])

    def factors(self) -> list[str]:
        """The names that ``by`` takes."""
        return [*(["regime"] if self.regimes else []), *factor_names(self.results.factors())]

    def levels(self, factor: str, regimes: Regimes = None) -> Levels:
        """How a factor divides the items."""
        chosen = self.choose(regimes)
        if factor == "regime":
            levels = Levels(self.regimes, np.where(chosen, self._regimes.of_item, -1))
        else:
            if factor not in self._factor_values:
                self._factor_values[factor] = [factors.get(factor) for factors in self.results.factors()]
            values = zip(self._factor_values[factor], chosen, strict=True)
            levels = levels_of(factor, [value if counts else None for value, counts in values])
        if not levels.names:
            raise unknown_name("factor", factor, factor_names(compress(self.results.factors(), chosen)))
        return levels

    def ids(self, regimes: Regimes = None) -> list[str]:
        """The items' ids, in the order of ``values``."""
        return list(compress(self.results.texts("id"), self.choose(regimes)))

    def videos(self, regimes: Regimes = None) -> NDArray[np.uint64]:
        """A number for each item's video: the ``groups`` that the functions in ``statistics`` take."""
        return self.results.videos()[self.choose(regimes)]

    def values(self, selector: str, k: int, metric: str = "hit_rate", regimes: Regimes = None) -> Floats:
        """One metric, or a cost such as ``frames_scored``, for each item. It is NaN where undefined."""
        figure, runs = _known(metric, self.results.figures), [self.run_position(selector, k)]
        return np.concatenate([block[:, 0] for block in self.results.blocks(figure, runs, self.choose(regimes))])

    def difference(
        self, a: str, b: str, k: int | Sequence[int], metric: str | None = None, regimes: Regimes = None
    ) -> Estimate:
        """Selector ``a`` minus selector ``b``, paired by item. Give two budgets to compare across them."""
        k_a, k_b = k if isinstance(k, Sequence) else (k, k)
        regimes, metric = several(regimes), metric or self.metric
        first, second = self.values(a, k_a, metric, regimes), self.values(b, k_b, metric, regimes)
        return paired_interval(first, second, self.videos(regimes))

    def differences(self, k: int, regimes: Regimes = None) -> dict[str, dict[str, Estimate]]:
        """Every pair of rows of one budget: ``[b][a]`` is a minus b."""
        runs = self._at_budget(k)
        sums, names = (
            video_sums(self.results, self.metric, runs, self.choose(regimes)),
            [self.runs[r].name for r in runs],
        )
        return {b: dict(zip(names, sums.differences(at), strict=True)) for at, b in enumerate(names)}

    def curves(
        self, against: str = "k", regimes: Regimes = None, k: int | None = None, metric: str | None = None
    ) -> list[Curve]:
        """A metric against ``"k"``, ``"scored"`` or a factor. The last two give a curve for each K, or ``k``."""
        regimes, figure = several(regimes), _known(metric or self.metric, self.results.metrics)
        ks, chosen = self.ks if k is None else [k], self.choose(regimes)
        positions = [position for each in ks for position in self._at_budget(each)]

        def points(positions: list[int], chosen: Mask) -> Iterator[tuple[Run, Estimate]]:
            estimates = estimates_of(self.results, figure, positions, chosen)
            return zip((self.runs[position] for position in positions), estimates, strict=True)

        if against == "k":
            positions = [position for position, run in enumerate(self.runs) if run.name in self.selectors]
            return curves_of((run.name, None, Point(run.k, str(run.k), of)) for run, of in points(positions, chosen))
        if against == "scored":
            positions = [position for position, run in enumerate(self.runs) if run.k in ks]
            shares = means_of(self.results, "scored_share", positions, chosen)
            return curves_of(
                (run.selector, run.k, Point(share, run.max_scored or f"{share:.0%}", estimate))
                for (run, estimate), share in zip(points(positions, chosen), shares, strict=True)
                if share is not None
            )
        levels = self.levels(against, regimes)
        return curves_of(
            (run.name, run.k, Point(levels.medians[at] if levels.medians else None, level, estimate))
            for at, (level, at_level) in enumerate(levels)
            for run, estimate in points(positions, at_level)
        )

    def hit_rate_by_k(self, regimes: Regimes = None) -> dict[str, dict[int, float]]:
        """Each selector's mean hit rate at every budget that ran, in ascending order of K."""
        curves: dict[str, dict[int, float]] = {name: {} for name in self.selectors}
        means = means_of(self.results, "hit_rate", range(len(self.runs)), self.choose(regimes))
        for run, mean in sorted(zip(self.runs, means, strict=True), key=lambda pair: pair[0].k):
            curves.get(run.name, {})[run.k] = math.nan if mean is None else mean
        return curves

    def frames_needed(self, hit_rate: float, regimes: Regimes = None) -> list[FramesNeeded]:
        """Each selector's budget for a mean hit rate, fewest first. Evaluate with ``sweep_k=True`` for K up to 64."""
        return frames_needed(self.hit_rate_by_k(regimes), hit_rate)

    def per_item(self) -> Iterator[ItemResult]:
        """The picks and metrics of every row, item by item."""
        return self.results.items(self.shown)

    def write_per_item(self, path: str | Path) -> None:
        """Write ``per_item`` as JSON Lines, which ``predictions=`` reads back."""
        with PER_ITEM.file(path) as partial, partial.open("w", encoding="utf-8") as stream:
            for result in progress_bar("Writing", self.results.count * len(self.shown), "lines", self.per_item()):
                stream.write(json.dumps(result.to_dict()) + "\n")

    def save(self, path: str | Path) -> None:
        """Write everything to one Parquet file, for ``merge``."""
        self.results.save(Path(path))

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        about = ("function", "parameters", "version", "source_sha256", "ours", "predictions", "temprel_version")
        provenance = {
            **asdict(self.provenance),
            "temprel_version": __version__,
            "metric": self.metric,
            "baseline": self.baseline,
            "level": LEVEL,
            "selectors": {run.selector: {name: getattr(run, name) for name in about} for run in self.runs},
        }
        document = {"rows": [row.to_dict(self.results.metrics) for row in self.rows], "provenance": provenance}
        return document | ({"by_evidence": metric_fields(self.by_evidence)} if self.by_evidence else {})

    def to_pandas(self, *, per_item: bool = False) -> "pandas.DataFrame":
        """The rows as a DataFrame, or with ``per_item`` a line for each item and row, with the item's factors."""
        from temprel.eval.dataframes import item_frame, row_frame

        return item_frame(self.results, self.shown) if per_item else row_frame(self.rows, self.results.metrics)

    def caption(self) -> str:
        """What is needed to reproduce the figures, in a few sentences."""
        return captions.caption(self.provenance, self.results.count, [self.runs[at] for at in self.shown])

    def notes(self) -> list[str]:
        """How to read the tables, and what they leave out."""
        return captions.notes(self.rows)

    def layout(self, format: str = "table", columns: Sequence[str] = (), more: Sequence[Table] = ()) -> str:
        """The main tables and ``more``, with their captions, in a format of ``format_table``."""
        tables = Tables(self.rows, self.metric, self.baseline)
        more = [*tables.by_cap(joined=format != "table"), *accuracy_tables(self.rows, self.by_evidence), *more]
        if format == "table":
            heading = captions.heading(self.provenance, self.results.count)
            return captions.for_terminal(heading, [*tables.by_budget(columns), *more], self.notes())
        notes = captions.notes(self.rows, ranks="rank" in columns)
        return captions.for_paper([tables.for_paper(columns), *more], format, self.caption(), notes)

    def __repr__(self) -> str:
        return self.layout()

    def _repr_html_(self) -> str:
        return self.layout("html")

    def run_position(self, selector: str, k: int) -> int:
        """Where a row's name and budget stand in ``runs``."""
        name = self._name(selector, "selector")
        positions = {run.k: position for position, run in enumerate(self.runs) if run.name == name}
        if k not in positions:
            raise TempRelError(f"{name} did not run at K = {k}. Choose from: {', '.join(map(str, positions))}.")
        return positions[k]

    def choose(self, regimes: Regimes = None) -> Mask:
        """Which items belong to these regimes."""
        names = several(regimes)
        if not names or names == [ALL]:
            return np.ones(self.results.count, dtype=np.bool_)
        for name in names:
            if name not in self.regimes:
                raise unknown_name("regime", name, self.regimes)
        return np.isin(self._regimes.of_item, [self.regimes.index(name) for name in names])

    @cached_property
    def _regimes(self) -> Levels:
        positions = {name: position for position, name in enumerate(self.regimes)}
        of_item = np.fromiter((positions.get(name, -1) for name in self.results.texts("regime")), dtype=np.intp)
        return Levels(self.regimes, of_item)

    def _name(self, given: str, what: str) -> str:
        """A row's name. A SPEC with its path serves too, and so does a selector that is shown under one cap only."""
        names, short = {run.name for run in self.runs}, without_local_paths(str(given))
        if given != short and f"{short}#2" in names:
            raise unknown_name(what, given, self.selectors)
        if len(shown := {run.name for run in self.runs if run.listed and run.selector == short}) == 1:
            return shown.pop()
        for name in (given, short.removesuffix("@100%")):
            if name in names:
                return name
        raise unknown_name(what, given, self.selectors)

    def _at_budget(self, k: int) -> list[int]:
        if positions := [at for at, run in enumerate(self.runs) if run.k == k and run.name in self.selectors]:
            return positions
        raise unknown_name("K", str(k), map(str, sorted({run.k for run in self.runs})))

    def _rows(self, subsets: Sequence[tuple[str, Mask]]) -> tuple[Row, ...]:
        steps = [(self._at_budget(k), label, chosen) for k in self.ks for label, chosen in subsets]
        bar = progress_bar("Resampling", len(steps), "tables", steps)
        return tuple(row for runs, label, chosen in bar for row in self._rows_of(runs, label, chosen))

    def _rows_of(self, runs: Sequence[int], label: str, chosen: Mask) -> list[Row]:
        return rows_of(self.results, runs, label, chosen, self.metric, self.baseline)


def _known(metric: str, names: Sequence[str]) -> str:
    if metric not in names:
        raise unknown_name("metric", metric, names)
    return metric
