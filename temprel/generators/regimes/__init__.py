"""The regimes. Each module here defines one, as ``REGIME``, and so may a user's file."""

import importlib
import pkgutil
import re
import runpy
from pathlib import Path
from typing import Any

from temprel.arguments import several
from temprel.errors import TempRelError, unknown_name
from temprel.generators.regime import Regime

REGIMES: dict[str, Regime[Any]] = {
    module.name: importlib.import_module(f"{__name__}.{module.name}").REGIME
    for module in pkgutil.iter_modules(__path__)
}


def find_regimes(chosen: object) -> dict[str, Regime[Any]]:
    """Regimes by name, TempRel's own first. Each choice is a name, a ``.py`` file that defines one, or a ``Regime``."""
    found: dict[str, Regime[Any]] = {}
    for choice in several(chosen):
        regime = choice if isinstance(choice, Regime) else _find(str(choice))
        if not re.fullmatch(r"[a-z][a-z0-9_]*", regime.name):
            raise TempRelError(f"A regime is named {regime.name!r}. Use lower-case letters, digits and underscores.")
        if (REGIMES | found).get(regime.name, regime) is not regime:
            raise TempRelError(f"Two regimes are named {regime.name}. Give yours another name.")
        found[regime.name] = regime
    return {name: regime for name, regime in REGIMES.items() if name in found} | found


def _find(choice: str) -> Regime[Any]:
    if choice in REGIMES:
        return REGIMES[choice]
    if not choice.endswith(".py"):
        raise unknown_name("regime", choice, REGIMES)
    if not Path(choice).is_file():
        raise TempRelError(f"{choice}: no such file. Check the path.")
    regime = runpy.run_path(choice).get("REGIME")
    if not isinstance(regime, Regime):
        raise TempRelError(f"{choice} defines no regime. End it with REGIME = Regime(...).")
    return regime
