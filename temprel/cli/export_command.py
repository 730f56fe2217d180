"""``temprel export``."""

from collections.abc import Callable
from typing import Any

import click

_OPTIONS = (
    click.argument("data", default="temprel-data"),
    click.option("--out", required=True, metavar="DIR", help="The folder. An earlier export there is replaced."),
    click.option("--selector", default="crest", metavar="SPEC", help="A selector, or oracle. Default: crest."),
    click.option("--split", help="Default: test."),
    click.option("--scorer", metavar="NAME", help="The model that measures relevance from videos."),
)


def _shared_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@click.group()
def command() -> None:
    """Write picks and tasks for other tools."""


@command.command("aks")
@_shared_options
@click.option("-k", default=32, metavar="N", help="Frames to pick. Default: 32.")
@click.option("--tier", help="Default: signals, where there is one.")
@click.option("--fps", type=float, help="The videos' own frame rate, where the items do not tell it.")
def aks(**options: Any) -> None:
    """Scores, frames and picks as the files of AKS."""
    from temprel.interop.export.aks import export_aks

    click.echo(f"Wrote {export_aks(**options)}")


@command.command("lmms-eval")
@_shared_options
@click.option("-k", default=8, metavar="N", help="Frames to pick. Default: 8.")
@click.option("--tier", help="videos (the default), or measured, which needs no model.")
def lmms_eval(**options: Any) -> None:
    """Tasks for lmms-eval: whole videos, and a selector's frames."""
    import shlex

    from temprel.interop.export.lmms_eval import export_lmms_eval
    from temprel.progress import notice

    out = export_lmms_eval(**options)
    click.echo(f"Wrote {out}")
    include = f"--include_path {shlex.quote(str(out))}"
    notice(f"Next: python -m lmms_eval {include} --tasks temprel_video,temprel_frames --model MODEL")
