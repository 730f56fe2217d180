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
    help="name, name:key=value, a sweep name:key=1/2/3, or file.py:function; Label=SPEC names its row. Default: all.",
)
@click.option("-k", type=int, multiple=True, metavar="N", help="Frames to pick. Default: 8 and 32.")
@click.option("--tier", help="signals (the default where there is one), videos or measured.")
@click.option("--split", help="test (the default), or validation for tuning.")
@click.option("--regime", "regimes", multiple=True, help="Score only this regime.")
@click.option("--scorer", metavar="NAME", help="The model that measures relevance from videos.")
@click.option("--predictions", multiple=True, metavar="FILE", help="Picks made elsewhere: JSONL, or KFS-Bench's JSON.")
@click.option(
    "--max-scored", multiple=True, metavar="CAP", help="The most frames to score: 10%, 64, or several as 5%/10%/100%."
)
@click.option("--tolerance", "tolerance_s", default=0.0, metavar="SECONDS", help="Widen every span. Default: 0.")
@board_options
@click.option("--workers", type=int, metavar="N", help="Local processes. Default: one for each core, for a large job.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def command(data: str, tier: str | None, split: str | None, **options: Any) -> None:
    """Rank frame selectors by the evidence that they find.

    DATA is a dataset folder (by default ./temprel-data), org/name[@tag] on the Hub, or a JSONL file of items.
    Named selectors are shown beside uniform and oracle. Options that name things may be repeated.
    """
    from temprel.eval.entries import parse_caps
    from temprel.eval.evaluate import evaluate
    from temprel.eval.factors import check_factors
    from temprel.eval.formats import parse_columns
    from temprel.eval.metrics import METRICS
    from temprel.splits.source import open_source

    output, caps = BoardOutput.take(options), parse_caps(options["max_scored"])
    source = open_source(data, tier=tier, split=split)
    check_factors(output.factors, source.items(options["regimes"] or None, embeddings=False))
    regimes = [name for name in source.regimes if name in options["regimes"] or not options["regimes"]]
    parse_columns(output.columns, output.format, METRICS, regimes)
    sweep_is_free = caps == [None] or "relevance" in source.inputs
    board = evaluate(
        source,
        sweep_k=bool(output.report or output.frames_for) or (output.axis(caps) == "k" and len(options["k"]) < 3),
        sweep_scored=len(caps) == 1 and (bool(output.report and sweep_is_free) or output.axis(caps) == "scored"),
        **options,
    )
    output.deliver(board, source, caps, options["scorer"])
