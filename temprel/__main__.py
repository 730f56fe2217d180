"""``python -m temprel``."""

from temprel.cli.main import main

main()
