"""Videos and signals with exact evidence intervals, for ranking and running frame selectors."""

import lazy_loader

# The public names are those in __init__.pyi. Each loads on first use, so that the import and the command start at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
