"""Handing an evaluation's items to this process, a pool or a cluster."""

import pickle
import time
from collections.abc import Iterator

import pyarrow as pa

from temprel.eval.job import Job, Task
from temprel.parallel import run_tasks
from temprel.progress import notice, progress_bar
from temprel.splits.item import Item

# A pool takes a second or two to start. This many selections, or this many videos to measure, repay that.
_POOL_WORTH_SELECTIONS = 40_000
_POOL_WORTH_VIDEOS = 8
# An item with more candidates than this counts as several.
_USUAL_CANDIDATES = 2_000
_SLOW_S = 30


def _default_workers(job: Job, total: int, first: Item) -> int | None:
    """1 to stay in this process, or None for a worker on each core. The job's size decides, and never the clock."""
    if any(inputs.measured for inputs in job.inputs):
        large = total >= _POOL_WORTH_VIDEOS
    else:
        length = (first.known_duration_s or 0) * (first.fps or 1) / _USUAL_CANDIDATES
        large = total * len(job.runs) * max(1, length) >= _POOL_WORTH_SELECTIONS
    return None if large and _can_travel(job) else 1


def run_job(
    job: Job, tasks: Iterator[Task], total: int, first: Item, workers: int | None, scheduler: str | None
) -> Iterator[pa.RecordBatch]:
    """Do the tasks in order."""
    start_s, judged_small = time.perf_counter(), False
    if workers is None and scheduler is None:
        # A model uses every core itself, and each further process would hold another copy of it.
        has_model = bool(job.reading) or any(inputs.uses_model for inputs in job.inputs)
        workers = 1 if has_model else _default_workers(job, total, first)
        judged_small = workers == 1 and not has_model
    with progress_bar("Answering" if job.reading else "Evaluating", total, "items") as bar:
        for batch in filter(None, run_tasks(job, tasks, workers=workers, scheduler=scheduler)):
            bar.update(len(batch))
            yield batch
    if judged_small and time.perf_counter() - start_s > _SLOW_S and _can_travel(job):
        notice("This ran in one process. For a slow selector, set workers (--workers N) to use more cores.")


def _can_travel(job: Job) -> bool:
    """Whether a job can be sent to another process. A selector that holds a lock or a connection cannot."""
    import cloudpickle

    try:
        cloudpickle.dumps(job)
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
    return True
