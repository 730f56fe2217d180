"""Answer accuracy by the evidence that the picks found, and the tables of a leaderboard that a model has read."""

from collections.abc import Sequence

import numpy as np

from temprel.eval import cells
from temprel.eval.metrics import Floats
from temprel.eval.results import Results
from temprel.eval.rows import ALL, Row
from temprel.eval.statistics import Estimate, mean_interval, paired_interval
from temprel.tables import Column, Table, plural

BY_EVIDENCE = {"accuracy_found": "every clue", "accuracy_partly": "some", "accuracy_missed": "none"}
EVENT_METRICS = {
    "event_accuracy": "accuracy",
    "event_precision": "precision",
    "event_recall": "recall",
    "event_f1": "F1",
    "event_localization_ap": "localization AP",
}


def by_evidence(results: Results, runs: Sequence[int]) -> dict[str, Estimate]:
    """Accuracy over all these runs by what they found, and ``found_minus_missed``. Empty if no model read them.

    That difference is taken within each item that some runs solved and others missed, so it is not confounded by
    easy questions also being easy to find.
    """
    pooled, videos, every = {}, results.videos(), np.ones(results.count, dtype=np.bool_)
    means: dict[str, Floats] = {}
    for name in filter(results.figures.__contains__, BY_EVIDENCE):
        table = np.ma.masked_invalid(np.concatenate(list(results.blocks(name, runs, every))))
        pooled[name] = mean_interval(table.filled(np.nan).ravel(), videos.repeat(len(runs)))
        means[name] = table.mean(axis=1).filled(np.nan)
    if means:
        pooled["found_minus_missed"] = paired_interval(means["accuracy_found"], means["accuracy_missed"], videos)
    return pooled


def accuracy_tables(rows: Sequence[Row], pooled: dict[str, Estimate]) -> list[Table]:
    """Accuracy by evidence, and the yes/no metrics, for the rows that have them."""
    tables, overall = [], [row for row in rows if row.regime == ALL]
    if answered := [row for row in overall if row.metrics.keys() & BY_EVIDENCE]:
        figures = [*(row.metrics for row in answered), pooled]
        columns = [Column(text, [_counted(of.get(name)) for of in figures]) for name, text in BY_EVIDENCE.items()]
        gap = pooled["found_minus_missed"]
        caption = f"Found minus missed, within the {plural(gap.n, 'item')} with both: {cells.interval_text(gap)}"
        title = "Accuracy by the clues that the picks hold (number of answers)"
        tables.append(Table([*_keys(answered, "pooled"), *columns], title, 2, caption if gap.n else ""))
    if asked := [row for row in overall if "event_accuracy" in row.metrics]:
        columns = [
            Column(text, [cells.mean_text(row.metrics.get(name), 2) for row in asked])
            for name, text in EVENT_METRICS.items()
        ]
        columns.append(Column("unparsed", [str(row.counts["event_unparsed"]) for row in asked]))
        count, recall = asked[0].metrics["event_accuracy"].n, asked[0].metrics.get("event_recall")
        always = (recall.n if recall else 0) / count
        title = f"Does the event happen? Yes or no, on {count:,} items; always yes scores {always:.2f}"
        tables.append(Table([*_keys(asked), *columns], title, 2))
    return tables


def _keys(rows: Sequence[Row], *more: str) -> list[Column]:
    budgets = [*(str(row.k) for row in rows), *[""] * len(more)]
    return [Column("selector", [*map(cells.name_text, rows), *more]), Column("K", budgets)]


def _counted(estimate: Estimate | None) -> str:
    return f"{cells.with_margin(estimate)} ({estimate.n:,})" if estimate and estimate.n else cells.ABSENT
