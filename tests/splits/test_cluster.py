"""A real Dask scheduler and two workers on 127.0.0.1, of which one is killed in each run."""

import os
import shutil
import signal

import pytest
from distributed import Client, LocalCluster, SchedulerPlugin

from temprel.eval.evaluate import evaluate
from temprel.measure.score import score
from tests.scorers.toy import ColourScorer
from tests.splits.folders import contents, generate_tiny, write_jsonl


class KillOneWorker(SchedulerPlugin):
    """Kills the worker that is handed the second task."""

    def __init__(self, pids):
        self.pids, self.tasks, self.victim = pids, 0, None

    def start(self, scheduler):
        self.scheduler = scheduler

    def transition(self, key, start, finish, *_, **__):
        self.tasks += finish == "processing"
        if finish == "processing" and self.tasks == 2:
            self.victim = self.scheduler.tasks[key].processing_on.address
            os.kill(self.pids[self.victim], signal.SIGKILL)


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        yield cluster


@pytest.fixture
def scheduler(cluster):
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        killer = KillOneWorker(client.run(os.getpid))
    killer.start(cluster.scheduler)
    cluster.scheduler.add_plugin(killer, name="killer")
    yield cluster.scheduler_address
    cluster.scheduler.remove_plugin("killer")
    assert killer.victim and killer.victim not in cluster.scheduler.workers


def test_generate_gives_the_local_bytes(scheduler, releases, tmp_path):
    generate_tiny(tmp_path, scheduler=scheduler)
    assert contents(tmp_path) == contents(releases[0])


def test_score_gives_the_local_bytes(scheduler, tiny, tmp_path):
    local = shutil.copytree(tiny, tmp_path / "local")
    score(tiny, scorer=ColourScorer(), scheduler=scheduler)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEMPREL_CACHE", str(tmp_path / "other-cache"))
        score(local, scorer=ColourScorer(), workers=1)
    assert contents(tiny) == contents(local)


def test_eval_gives_the_local_rows(scheduler, tmp_path):
    records = (
        {"id": n, "evidence": [{"start_s": n % 9, "end_s": 10}], "fps": 1, "relevance": [n * i % 7 for i in range(30)]}
        for n in range(600)
    )
    items = write_jsonl(tmp_path / "items.jsonl", *records)
    remote, local = (
        evaluate(items, ["topk", "random"], 2, **how) for how in ({"scheduler": scheduler}, {"workers": 1})
    )
    assert remote.rows == local.rows
