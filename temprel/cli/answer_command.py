"""``temprel answer``."""

from typing import Any

import click

from temprel.cli.board_output import BoardOutput, board_options
from temprel.cli.reader_options import ReaderOptions, reader_options


@click.command()
@click.option("--selector", "selectors", multiple=True, metavar="SPEC", help="Default: aks and crest.")
@click.option("-k", type=int, multiple=True, metavar="N", help="Frames to pick. Default: 8.")
@click.option("--predictions", multiple=True, metavar="FILE", help="Picks made elsewhere.")
@click.option("--max-scored", multiple=True, metavar="CAP", help="The most frames that a selector may score.")
@click.option("--per-frame", is_flag=True, help="Show one frame at a time and let the frames vote; for small models.")
@click.option("--events/--no-events", default=True, help="Also ask sparse items' yes/no question (the default).")
@click.option("--oracle/--no-oracle", default=True, help="Also read the oracle's frames (the default).")
@click.option("--max-tokens", default=64, metavar="N", help="The longest reply. Default: 64.")
@reader_options
@board_options
def command(data: str, tier: str | None, split: str | None, **options: Any) -> None:
    """Measure a model's answer accuracy on each selector's frames.

    DATA is a dataset with videos (by default ./temprel-data), org/name[@tag] on the Hub, or a JSONL file of items.
    Selectors are shown beside uniform, the oracle and no frames. Replies are cached, so a run resumes.
    """
    from temprel.eval.entries import parse_caps
    from temprel.eval.factors import check_factors
    from temprel.eval.readers.answer import answer
    from temprel.eval.readers.items import open_videos

    output, model = BoardOutput.take(options), ReaderOptions.take(options).backend()
    source = open_videos(data, tier, split)
    check_factors(output.factors, source.items(options["regimes"] or None))
    output.deliver(answer(source, model=model, **options), source, parse_caps(options["max_scored"]), options["scorer"])
