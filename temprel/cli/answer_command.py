"""``temprel answer``."""

from typing import Any

import click

from temprel.cli.reader_options import ReaderOptions, reader_options


@click.command()
@click.option("--selector", "selectors", multiple=True, metavar="SPEC", help="Default: uniform, aks and crest.")
@click.option("-k", type=int, multiple=True, metavar="N", help="Frames to pick. Default: 8.")
@click.option("--per-frame", is_flag=True, help="Show one frame at a time and let the frames vote; for small models.")
@click.option("--events/--no-events", default=True, help="Also ask sparse items' yes/no question (the default).")
@click.option("--oracle/--no-oracle", default=True, help="Also read the oracle's frames (the default).")
@click.option("--max-tokens", default=64, metavar="N", help="The longest reply. Default: 64.")
@reader_options
def command(**options: Any) -> None:
    """Measure a model's answer accuracy on each selector's frames.

    DATA is a dataset with videos (by default ./temprel-data), org/name[@tag] on the Hub, or a JSONL file of items.
    Selectors are shown beside the oracle's frames and no frames. Replies are cached, so a run resumes.
    """
    from temprel.eval.readers.answer import answer
    from temprel.eval.readers.answer_board import PER_ITEM_MARK

    shared = ReaderOptions.take(options, PER_ITEM_MARK)
    shared.deliver(answer(model=shared.backend(), **options))
