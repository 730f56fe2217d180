import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

import temprel

ROOT = Path(temprel.__file__).parent
# Exactly what each package imports. The modules beside the packages serve them all, and import none.
IMPORTS = {
    "media": set(),
    "splits": set(),
    "scorers": set(),
    "selectors": {"media"},
    "generators": {"media", "splits"},
    "measure": {"media", "scorers", "selectors", "splits"},
    "keyframes": {"measure", "media", "scorers", "selectors"},
    "eval": {"keyframes", "measure", "media", "scorers", "selectors", "splits"},
    "auditing": {"eval", "generators", "measure", "splits"},
    "report": {"eval", "generators", "measure", "scorers", "selectors", "splits"},
    "interop": {"eval", "generators", "keyframes", "measure", "media", "scorers", "selectors", "splits"},
}
ON_TOP = {"cli", "release", "__main__"}


@pytest.fixture(scope="module")
def graph():
    """Every module's imports, also those inside functions and those for type checkers."""
    paths = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.rglob("*.py")}
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    imports = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{name} has a relative import"
                for alias in node.names:
                    full = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                    if full.startswith("temprel."):
                        inner = full.removeprefix("temprel.")
                        imports[name].add(inner if inner in paths else inner.rpartition(".")[0] or "cli")
    return imports


def test_each_package_imports_only_those_that_it_stands_on(graph):
    found = {}
    for module, imported in graph.items():
        package = module.partition(".")[0]
        others = {name.partition(".")[0] for name in imported} & {*IMPORTS, *ON_TOP} - {package}
        if package in IMPORTS or (others and package not in ON_TOP):
            found.setdefault(package, set()).update(others)
    assert found == IMPORTS
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == {*IMPORTS, "cli"}
    graphlib.TopologicalSorter(IMPORTS).prepare()


def test_no_modules_import_each_other(graph):
    graphlib.TopologicalSorter(graph).prepare()


def test_every_public_name_loads():
    assert [name for name in temprel.__all__ if not callable(getattr(temprel, name))] == ["__version__"]


def test_the_command_starts_without_heavy_libraries():
    script = "import sys, temprel.cli.main; print(*{'numpy', 'av', 'pyarrow', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_no_module_hides_a_public_name():
    assert {path.stem for path in ROOT.iterdir()}.isdisjoint(temprel.__all__)
