"""``temprel merge``."""

from typing import Any

import click

from temprel.cli.board_output import BoardOutput, board_options


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--data", metavar="DATA", help="The evaluated data, so that --report can draw single items.")
@board_options
def command(files: tuple[str, ...], data: str | None, baseline: str | None, metric: str | None, **options: Any) -> None:
    """Join saved results into one leaderboard.

    FILES come from temprel eval --save. They must agree in data, scorer and tolerance.
    """
    from temprel.eval.merge import merge
    from temprel.selectors.candidates import MODEL_INPUTS
    from temprel.splits.source import open_source

    output = BoardOutput.take(options)
    board = merge(*files, baseline=baseline, metric=metric)
    source = open_source(data, tier=board.provenance.tier, split=board.provenance.split) if data else None
    scoring = [run for run in board.runs if run.listed and (run.max_scored or MODEL_INPUTS & set(run.reads))]
    output.deliver(board, source, [run.max_scored for run in scoring])
