"""The regimes. Each module here defines one, as ``REGIME``."""

import importlib
import pkgutil

from temprel.generators.regime import Regime

REGIMES: dict[str, Regime] = {
    module.name: importlib.import_module(f"{__name__}.{module.name}").REGIME
    for module in pkgutil.iter_modules(__path__)
}
