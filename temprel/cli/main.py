"""The ``temprel`` command. Each ``NAME_command.py`` beside this file adds its ``command`` as ``temprel NAME``."""

import errno
import faulthandler
import gc
import importlib
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any

import click

from temprel.errors import TempRelError
from temprel.version import __version__

_SUFFIX = "_command"


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TempRelError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="temprel")
def main() -> None:
    """Generate videos with exact evidence, rank frame selectors on them, and pick frames from your own."""


def run() -> None:
    """Run the command as a process of its own, in which only results reach standard output."""
    # A crash in a selector or a library then shows where it happened.
    faulthandler.enable()
    # Whatever a subprocess or a C library writes to descriptor 1 goes with the notices.
    sys.stdout = os.fdopen(os.dup(1), "w", buffering=1, encoding=sys.stdout.encoding, errors=sys.stdout.errors)
    os.dup2(2, 1)
    # Importing torch makes a million objects, which the collector would walk again and again.
    # Skipping its last pass too would save a second, but Triton then prints a long report of leaks.
    gc.set_threshold(100_000)
    main(prog_name="temprel")


for _module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if _module.name.endswith(_SUFFIX):
        main.add_command(
            importlib.import_module(f"temprel.cli.{_module.name}").command, _module.name.removesuffix(_SUFFIX)
        )
