"""``python -m temprel``."""

from temprel.cli.main import run

run()
