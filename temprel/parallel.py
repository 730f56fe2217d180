"""One ordered, streaming map that runs in this process, on a local pool or on a Dask cluster."""

import os
import re
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import TypeVar

import loky
from tqdm import tqdm

from temprel.errors import TempRelError, import_extra

Task = TypeVar("Task")
Result = TypeVar("Result")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """Yield ``function(task)`` for each task, in order, with only a few tasks in flight.

    Args:
        function: Sent by cloudpickle, so closures and notebook functions work. It must be safe to run twice,
            because Dask repeats the tasks of a worker that dies.
        tasks: Consumed lazily.
        workers: Local processes; one per core by default. With 1, everything runs in this process.
        scheduler: Address of a Dask scheduler, to use in place of local processes.
    """
    if workers is not None and workers < 1:
        raise TempRelError(f"workers is {workers}; it must be at least 1.")
    workers = workers or loky.cpu_count()
    if scheduler is None and workers == 1:
        yield from map(function, tasks)
        return
    with _cluster(scheduler) if scheduler else _pool(workers) as (executor, count_slots):
        running: deque[Future[Result]] = deque()
        for task in tasks:
            running.append(executor.submit(function, task))
            if len(running) >= 4 * count_slots():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def _pool(workers: int) -> Iterator[tuple[Executor, Callable[[], int]]]:
    executor = loky.ProcessPoolExecutor(workers, env=_ONE_THREAD, initializer=_serve, initargs=(os.getpid(),))
    try:
        yield executor, lambda: workers
    except BrokenExecutor as error:
        # loky lists how the workers ended. The system kills with SIGKILL when memory runs out.
        ending = re.search(r"\{([A-Z]+)\(-?\d+\)", str(error))
        if ending is None or ending[1] == "SIGKILL":
            raise TempRelError("A worker process died, perhaps for lack of memory. Use fewer workers.") from error
        raise TempRelError(
            f"A worker process died ({ending[1]}): a selector or a library crashed or exited. "
            "A traceback above, if there is one, shows where."
        ) from error
    finally:
        executor.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, which ends its workers, and end with a parent that is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    # tqdm's own lock is a named semaphore, which Python would report as leaked when the worker is ended.
    tqdm.set_lock(threading.RLock())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, Callable[[], int]]]:
    distributed = import_extra("distributed", "cluster", "A Dask scheduler")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TempRelError(f"No Dask scheduler answers at {address}. Check the address and that it runs.") from error
    with client:
        yield client.get_executor(pure=False), lambda: max(1, sum(client.nthreads().values()))
