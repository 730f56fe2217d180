"""Results as pandas DataFrames."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from temprel.eval.results import Results
from temprel.eval.rows import Row, flat_record


def row_frame(rows: Sequence[Row], metrics: Sequence[str]) -> pd.DataFrame:
    """A line for each row, with the columns of the CSV format."""
    frame = pd.DataFrame([flat_record(row.to_dict(metrics)) for row in rows])
    empty = frame.columns[frame.isna().all()].drop("max_scored", errors="ignore")
    return frame.astype(dict.fromkeys(empty, float))


def item_frame(results: Results, runs: Sequence[int]) -> pd.DataFrame:
    """A line for each item and run. A factor whose name another column has gets ``factor_`` before it."""
    everyone = np.ones(results.count, np.bool_)
    regimes = [name or None for name in results.texts("regime")]
    items = pd.DataFrame({"id": list(results.texts("id")), "video": results.videos(), "regime": regimes})
    names = ("name", "selector", "k", "max_scored")
    about = pd.DataFrame([{name: getattr(results.runs[run], name) for name in names} for run in runs])
    frame = items.merge(about, how="cross")
    wanted = (np.arange(results.count)[:, None] * len(results.runs) + runs).ravel()
    picks_s = [batch["picks_s"].flatten().to_numpy(zero_copy_only=False) for batch in results.batches(["picks_s"])]
    frame["picks_s"] = np.concatenate(picks_s)[wanted]
    for figure in results.figures:
        frame[figure] = np.concatenate(list(results.blocks(figure, runs, everyone))).ravel()
    factors = pd.DataFrame(results.factors()).rename(columns=lambda name: "factor_" * (name in frame) + name)
    return frame.join(factors.loc[factors.index.repeat(len(runs))].reset_index(drop=True))
