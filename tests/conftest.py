import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from temprel.cli.main import main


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
    import temprel

    folder = tmp_path_factory.mktemp("smoke") / "temprel-data"
    temprel.generate(folder, preset="smoke", workers=1)
    return folder


@pytest.fixture
def cli():
    return lambda *args: CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
