import os
import subprocess
import sys
import time

import psutil
import pytest

import temprel
from temprel.parallel import run_tasks


def test_results_keep_their_order():
    assert list(run_tasks(lambda n: (time.sleep(0.02 * (n % 3)), n)[1], range(20), workers=2)) == list(range(20))


def test_a_dead_worker_is_a_clear_error():
    with pytest.raises(temprel.TempRelError, match="worker process died"):
        list(run_tasks(os._exit, [1], workers=2))


def test_workers_end_with_a_parent_that_is_killed():
    script = "import time, temprel.parallel as p\nfor _ in p.run_tasks(time.sleep, [0, 99], workers=2): print(flush=1)"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
    _, alive = psutil.wait_procs(children, timeout=20)
    assert len(children) >= 2
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_a_worker_that_makes_a_bar_leaves_nothing_to_warn_of():
    script = "import temprel.parallel as p, temprel.progress as b\n"
    script += "list(p.run_tasks(lambda n: b.progress_bar('Work', n, 'items').close(), [1, 2], workers=2))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr == ""
