import ast
import subprocess
import sys
from pathlib import Path

import pytest

import temprel

MAY_IMPORT = {
    "selectors": set(),
    "media": set(),
    "splits": set(),
    "scorers": {"media"},
    "keyframes": {"selectors", "media", "scorers"},
    "generators": {"splits", "media"},
    "eval": {"selectors", "media", "splits", "scorers", "keyframes", "generators"},
}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    files = Path(temprel.__file__).with_name(package).rglob("*.py")
    nodes = [
        node for path in files for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)
    ]
    imported = {node.module.split(".")[1] for node in nodes if node.module.startswith("temprel.")}
    assert imported & {*MAY_IMPORT, "cli", "release"} <= MAY_IMPORT[package] | {package}


def test_every_public_name_loads():
    assert [name for name in temprel.__all__ if not callable(getattr(temprel, name))] == ["__version__"]


def test_the_command_starts_without_heavy_libraries():
    script = "import sys, temprel.cli.main; print(*{'numpy', 'av', 'pyarrow', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
