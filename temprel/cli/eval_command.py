"""``temprel eval``."""

from typing import Any

import click

from temprel.cli.board_output import BoardOutput, board_options


@click.command()
@click.argument("data", default="temprel-data")
@click.option(
    "--selector",
    "selectors",
    multiple=True,
    metavar="SPEC",
    help="name, name:key=value, a sweep name:key=1/2/3, or file.py:function. Default: all that the data can feed.",
)
@click.option("-k", type=int, multiple=True, metavar="N", help="Frames to pick. Default: 8 and 32.")
@click.option("--tier", help="signals (the default where there is one), videos or measured.")
@click.option("--split", help="test (the default), or validation for tuning.")
@click.option("--regime", "regimes", multiple=True, help="Score only this regime.")
@click.option("--scorer", metavar="NAME", help="The model that measures relevance from videos.")
@click.option("--predictions", multiple=True, metavar="FILE", help="Picks made elsewhere: JSONL, or KFS-Bench's JSON.")
@click.option("--tolerance", "tolerance_s", default=0.0, metavar="SECONDS", help="Widen every span. Default: 0.")
@board_options
@click.option("--workers", type=int, metavar="N", help="Local processes. Default: one for each core, if that pays.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def command(data: str, tier: str | None, split: str | None, **options: Any) -> None:
    """Rank frame selectors by the evidence that they find.

    DATA is a dataset folder (by default ./temprel-data), org/name[@tag] on the Hub, or a JSONL file of items.
    Named selectors are shown beside uniform and oracle. Options that name things may be repeated.
    """
    from temprel.eval.evaluate import evaluate
    from temprel.eval.factors import check_factors
    from temprel.splits.source import open_source

    output = BoardOutput.take(options)
    source = open_source(data, tier=tier, split=split)
    check_factors(output.by, source.items(options["regimes"] or None))
    board = evaluate(source, sweep_k=bool(output.report or output.frames_for), **options)
    output.deliver(board, source, options["scorer"])
