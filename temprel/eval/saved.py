"""Opening saved results, and migrating those of format 1."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from temprel.errors import TempRelError
from temprel.eval.results import HEADER_KEY, RESULTS_VERSION, ROWS_AT_ONCE, Results, make_batch
from temprel.eval.runs import CURVES_OF_TIER, Provenance, Run
from temprel.selectors.spec import without_local_paths

# Format 1 had three columns for each run, among them one list of these figures.
_FORMAT_1_FIGURES = (
    *("hit_rate", "any_hit", "solved", "precision", "localization_ap", "localization_auc", "ukss", "signal_ap"),
    "frames",
)


def load_results(path: Path) -> Results:
    """Open a file that ``Leaderboard.save`` wrote, in this release or an earlier one."""
    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream, pre_buffer=False)
            header = json.loads(file.schema_arrow.metadata[HEADER_KEY])
            if header["version"] == 1:
                return _from_format_1(file, header)
        if header["version"] > RESULTS_VERSION:
            raise TempRelError(
                f"{path}: results format {header['version']} is newer than {RESULTS_VERSION}. Upgrade TempRel."
            )
        return Results(path.open("rb"))
    except FileNotFoundError as error:
        raise TempRelError(f"{path}: no such file. Check the path.") from error
    except (IsADirectoryError, pa.ArrowInvalid, KeyError, TypeError, json.JSONDecodeError) as error:
        raise TempRelError(f"{path}: not saved results. Write them with board.save (eval --save).") from error


def _from_format_1(file: pq.ParquetFile, header: dict[str, Any]) -> Results:
    old_runs = [Run(**run) for run in header["runs"]]
    names: dict[str, str] = {}
    for old in dict.fromkeys(run.selector for run in old_runs):
        name = without_local_paths(old)
        names[old] = f"{name}#{len(names) + 1}" if name in names.values() else name
    runs = [
        replace(
            run,
            selector=names[run.selector],
            parameters=json.loads(without_local_paths(json.dumps(run.parameters))),
            version=None if run.predictions else 1,
        )
        for run in old_runs
    ]
    about = header["provenance"]
    curves = "measured" if about["scorer"] else CURVES_OF_TIER.get(about["tier"])
    batches = (_named_columns(batch, runs) for batch in file.iter_batches(ROWS_AT_ONCE))
    return Results.collect(batches, runs, Provenance(**about, curves=curves))


def _named_columns(batch: pa.RecordBatch, runs: Sequence[Run]) -> pa.RecordBatch:
    def by_item(name: str) -> pa.Array:
        by_run = pa.concat_arrays([batch[f"{run}:{name}"] for run in range(len(runs))])
        return by_run.take(np.arange(len(by_run)).reshape(len(runs), -1).T.ravel())

    values = by_item("values").flatten().to_numpy().reshape(-1, len(_FORMAT_1_FIGURES))
    columns = {"picks_s": by_item("picks_s"), **dict(zip(_FORMAT_1_FIGURES, values.T, strict=True))}
    # That format kept an item without a line of predictions as one without picks.
    missing = (columns["frames"] == 0) & np.tile([run.predictions is not None for run in runs], len(batch))
    columns |= {
        "frames": np.where(missing, np.nan, columns["frames"]),
        "ms_per_item": by_item("ms"),
        "missing": missing.astype(np.float64),
    }
    return make_batch(batch, {name: pa.array(column) for name, column in columns.items()}, len(runs))
