"""Handing an evaluation's items to this process, a pool or a cluster."""

import math
import pickle
import time
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from temprel.errors import TempRelError
from temprel.eval.job import Job, Task
from temprel.eval.predictions import Predictions
from temprel.parallel import run_tasks
from temprel.progress import notice, progress_bar
from temprel.splits.source import Chunk

# A pool takes a second or two to start, so it is worth it only for more work than this.
_POOL_WORTH_S = 4.0
# This many picks of even the fastest selector are that much work, so there is no need to time a trial.
_POOL_WORTH_RUNS = 40_000
# Stated durations are often rounded, so a pick must pass one by this much to look like a mistake.
_END_MARGIN_S = 1.0


def tasks_for(chunks: Iterable[Chunk], supplied: Sequence[Predictions], *, some_regimes: bool) -> Iterator[Task]:
    """Give each chunk its share of the predictions, and in the end count aloud those that did not fit."""
    total, joined, late = 0, [0] * len(supplied), [0] * len(supplied)
    for chunk in chunks:
        items, share = chunk.items() if supplied else [], {}
        for at, group in enumerate(supplied):
            for item in items:
                if (picks_s := group.picks_s.get(item.id)) is not None:
                    share[at, item.id] = picks_s
                    joined[at] += 1
                    late[at] += int((picks_s > (item.known_duration_s or math.inf) + _END_MARGIN_S).sum())
        total += len(items)
        yield Task(chunk, share)
    for group, count, late_count in zip(supplied, joined, late, strict=True):
        place = f"{group.path}: {group.selector} at K = {group.k}"
        if count == 0:
            raise TempRelError(
                f"{place}: none of its ids, such as {next(iter(group.picks_s))!r}, is among the data's, such as "
                f"{items[0].id!r}.\nCheck DATA, --tier, --split and --regime."
            )
        if count < total:
            notice(f"{place}: {total - count:,} of {total:,} items are missing, and score as no picks.")
        if unknown := len(group.picks_s) - count:
            notice(f"{place}: skipped {unknown:,} ids that are unknown{' or of other regimes' * some_regimes}.")
        if late_count:
            notice(f"{place}: {late_count:,} picks lie past their video's end. Picks are seconds, not frame numbers.")


def run_job(
    job: Job, tasks: Iterator[Task], total: int, workers: int | None, scheduler: str | None
) -> Iterator[pa.RecordBatch]:
    """Do the tasks in order. Left to itself, a small job starts in this process and calls a pool in once that pays."""
    with progress_bar("Evaluating", total, "items") as bar:
        if workers is None and scheduler is None:
            if total * len(job.runs) < _POOL_WORTH_RUNS:
                done, first_done_s, first_count = 0, math.nan, 0
                for task in tasks:
                    yield job(task)
                    done += task.chunk.count
                    bar.update(task.chunk.count)
                    # The first task also pays for imports and compilation, so the rate is taken from those after it.
                    if not first_count:
                        first_done_s, first_count = time.perf_counter(), done
                    elif (time.perf_counter() - first_done_s) * (total - done) / (done - first_count) > _POOL_WORTH_S:
                        break
                else:
                    return
            workers = None if _can_travel(job) else 1
        for batch in run_tasks(job, tasks, workers=workers, scheduler=scheduler):
            bar.update(len(batch))
            yield batch


def _can_travel(job: Job) -> bool:
    """Whether a job can be sent to another process. A selector that holds a lock or a connection cannot."""
    import cloudpickle

    try:
        cloudpickle.dumps(job)
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
    return True
