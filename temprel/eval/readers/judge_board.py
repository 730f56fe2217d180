"""The results of ``judge``: win rates, a binomial test, and agreement between judges."""

import itertools
import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from temprel.eval import cells
from temprel.eval.rows import ALL, estimate_fields
from temprel.eval.statistics import Estimate, mean_interval
from temprel.outputs import PER_ITEM
from temprel.tables import Column, Table, format_table, format_text


@dataclass(frozen=True, slots=True)
class Ballot:
    """One run of one judge. ``shown_first`` and ``winner`` are selectors; ``winner`` is None for an unparsed reply."""

    shown_first: str
    winner: str | None
    reply: str


@dataclass(frozen=True, slots=True)
class Comparison:
    """One item: picks and descriptions by selector, and ballots by judge. Equal or empty descriptions get none."""

    id: str
    video: int
    regime: str | None
    picks_s: Mapping[str, tuple[float, ...]]
    descriptions: Mapping[str, str]
    ballots: Mapping[str, tuple[Ballot, ...]]

    def share(self, judge: str, selector: str) -> float:
        """The share of a judge's parsed runs that a selector won; NaN if there are none."""
        winners = [ballot.winner for ballot in self.ballots.get(judge, ()) if ballot.winner]
        return winners.count(selector) / len(winners) if winners else math.nan


@dataclass(frozen=True, slots=True)
class JudgeRow:
    """One judge in one regime, from the first selector's side.

    Attributes:
        win_rate: The share of runs won, averaged over the items with a verdict.
        wins: Items where it won most runs; ``losses`` likewise.
        ties: Items with equal descriptions, or evenly split runs.
        unparsed: Items with an empty description, or no verdict that could be read.
        unparsed_runs: Single verdicts that could not be read.
        p_value: A two-sided binomial test of wins against losses. It counts items, as runs are not independent.
        first_shown_rate: How often the description shown first won; far from 0.5, the judge goes by position.
    """

    judge: str
    regime: str
    n: int
    win_rate: Estimate
    wins: int
    losses: int
    ties: int
    unparsed: int
    unparsed_runs: int
    p_value: float | None
    first_shown_rate: float | None


@dataclass(frozen=True, slots=True)
class Agreement:
    """The share of items on which two judges prefer the same selector, among those where both prefer one."""

    judges: tuple[str, str]
    agreement: Estimate


@dataclass(frozen=True, repr=False)
class JudgeBoard:
    """``selector`` against ``opponent``. ``print`` shows its tables."""

    selector: str
    opponent: str
    judges: tuple[str, ...]
    comparisons: tuple[Comparison, ...]
    provenance: Mapping[str, Any]

    @cached_property
    def rows(self) -> tuple[JudgeRow, ...]:
        regimes = [ALL, *dict.fromkeys(item.regime for item in self.comparisons if item.regime)]
        return tuple(self._row(judge, regime) for judge in self.judges for regime in regimes)

    @cached_property
    def agreements(self) -> tuple[Agreement, ...]:
        videos, agreements = [comparison.video for comparison in self.comparisons], []
        for pair in itertools.combinations(self.judges, 2):
            signs = [math.prod(item.share(judge, self.selector) - 0.5 for judge in pair) for item in self.comparisons]
            same = [float(sign > 0) if abs(sign) > 0 else math.nan for sign in signs]
            agreements.append(Agreement(pair, mean_interval(same, videos)))
        return tuple(agreements)

    def to_dict(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        pair = {"selector": self.selector, "opponent": self.opponent}
        rows = [pair | asdict(row) | estimate_fields("win_rate", row.win_rate) for row in self.rows]
        agreements = [
            {"judges": list(entry.judges), "n": entry.agreement.n, **estimate_fields("agreement", entry.agreement)}
            for entry in self.agreements
        ]
        return {"rows": rows, "agreements": agreements, "provenance": dict(self.provenance)}

    def write_per_item(self, path: str | Path) -> None:
        """One JSON line for each item, with both descriptions and every verdict."""
        lines = ({name: v for name, v in asdict(item).items() if name != "video"} for item in self.comparisons)
        with PER_ITEM.file(path) as partial:
            partial.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")

    def __repr__(self) -> str:
        about = self.provenance
        data = " ".join(filter(None, (about["data"], about["tier"], about["split"])))
        heading = f"{data}, {len(self.comparisons):,} items, described by {about['model']['name']}"
        notes = [
            f"Agreement of {' and '.join(entry.judges)}: {cells.with_margin(entry.agreement)} "
            f"on {entry.agreement.n:,} items."
            for entry in self.agreements
        ]
        notes.append("Intervals (±) are 95%, resampling videos. p is a two-sided binomial test of wins against losses.")
        tables = (format_table(self._table(judge)) for judge in self.judges)
        return "\n\n".join([format_text(heading), *tables, *map(format_text, notes)])

    def _table(self, judge: str) -> Table:
        rows = [row for row in self.rows if row.judge == judge]
        rows = rows[:1] if len(rows) == 2 and rows[0].n == rows[1].n else rows
        counts = ("wins", "losses", "ties", "unparsed")
        columns = [
            Column("regime", [row.regime for row in rows]),
            Column("win rate", [cells.with_margin(row.win_rate) for row in rows]),
            *(Column(name, [str(getattr(row, name)) for row in rows]) for name in counts),
            Column("p", [cells.ABSENT if row.p_value is None else f"{row.p_value:.2g}" for row in rows]),
        ]
        first = rows[0].first_shown_rate
        bias = "" if first is None else f"The description shown first won {first:.0%} of runs. "
        title = f"{self.selector} against {self.opponent} at K = {self.provenance['k']}, judged by {judge}"
        return Table(columns, title, caption=f"{bias}Unparsed runs: {rows[0].unparsed_runs:,}.")

    def _row(self, judge: str, regime: str) -> JudgeRow:
        from scipy.stats import binomtest

        items = [item for item in self.comparisons if regime in (ALL, item.regime)]
        shares = [item.share(judge, self.selector) for item in items]
        wins, losses = sum(share > 0.5 for share in shares), sum(share < 0.5 for share in shares)
        ties = shares.count(0.5) + sum(not item.ballots and all(item.descriptions.values()) for item in items)
        ballots = [ballot for item in items for ballot in item.ballots.get(judge, ())]
        firsts = [ballot.winner == ballot.shown_first for ballot in ballots if ballot.winner]
        return JudgeRow(
            judge=judge,
            regime=regime,
            n=len(items),
            win_rate=mean_interval(shares, [item.video for item in items]),
            wins=wins,
            losses=losses,
            ties=ties,
            unparsed=len(items) - wins - losses - ties,
            unparsed_runs=len(ballots) - len(firsts),
            p_value=float(binomtest(wins, wins + losses).pvalue) if wins + losses else None,
            first_shown_rate=sum(firsts) / len(firsts) if firsts else None,
        )
