import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import temprel
from temprel.cli.main import main
from tests.eval.toy_items import toy_items, write_lines
from tests.splits.folders import generate_tiny


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEMPREL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def samples():
    if "TEMPREL_SAMPLES" not in os.environ:
        pytest.skip("TEMPREL_SAMPLES does not name a folder of third-party samples")
    return Path(os.environ["TEMPREL_SAMPLES"])


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """The smoke preset, both tiers. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("smoke") / "temprel-data"
    temprel.generate(folder, preset="smoke", workers=1)
    return folder


@pytest.fixture
def cli():
    return lambda *args: CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)


@pytest.fixture(scope="session")
def items_file(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("items") / "items.jsonl", toy_items(140))


@pytest.fixture(scope="session")
def board(items_file):
    return temprel.evaluate(items_file, ["crest", "topk", "random"], k=[2, 8], baseline="topk", sweep_k=True)


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    """Two tiny datasets that share no data. Copy them before changing them."""
    folders = [tmp_path_factory.mktemp("release") / "data" for _ in range(2)]
    for seed, folder in enumerate(folders):
        generate_tiny(folder, seed=seed)
    return folders


@pytest.fixture
def tiny(releases, tmp_path):
    return shutil.copytree(releases[0], tmp_path / "data")
