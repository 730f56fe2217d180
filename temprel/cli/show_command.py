"""``temprel show``."""

import re

import click


@click.command()
@click.argument("data")
@click.argument("item_id", metavar="ID")
@click.option("--selector", "selectors", multiple=True, metavar="SPEC", help="Default: uniform, topk and crest.")
@click.option("-k", default=8, metavar="N", help="Frames to pick. Default: 8.")
@click.option("--tier", help="By default the first tier that has the item.")
@click.option("--scorer", metavar="NAME", help="The model that measures relevance from a video.")
@click.option("--out", metavar="FILE", help="The figure, as PNG, SVG or PDF. Default: ID.png, unless --reel is given.")
@click.option("--reel", metavar="FILE", help="An MP4 or GIF in which a cursor runs along the evidence and picks.")
def command(
    data: str,
    item_id: str,
    selectors: tuple[str, ...],
    k: int,
    tier: str | None,
    scorer: str | None,
    out: str | None,
    reel: str | None,
) -> None:
    """Picture one item: curves, evidence, and each selector's picks and frames.

    DATA is a dataset folder, org/name[@tag] on the Hub, or a JSONL file of items. Prints the files written.
    """
    from temprel.report.show.show import show

    if out is None and reel is None:
        out = re.sub(r"[^\w-]", "_", item_id)[:60] + ".png"
    show(data, item_id, selectors, k, tier=tier, scorer=scorer, out=out, reel=reel)
    click.echo("\n".join(filter(None, (out, reel))))
