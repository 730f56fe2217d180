"""``temprel show``."""

import re
from typing import Any

import click


@click.command()
@click.argument("data")
@click.argument("item_id", metavar="ID")
@click.option("--selector", "selectors", multiple=True, metavar="SPEC", help="Default: uniform, topk and crest.")
@click.option("--predictions", multiple=True, metavar="FILE", help="Picks made elsewhere, as eval reads them.")
@click.option("-k", type=int, metavar="N", help="Frames to pick. Default: 8, or the predictions' own.")
@click.option("--start", "start_s", metavar="TIME", help="Zoom in from this time, in seconds or m:ss.")
@click.option("--end", "end_s", metavar="TIME", help="Zoom in up to this time.")
@click.option("--tier", help="By default the first tier that has the item.")
@click.option("--scorer", metavar="NAME", help="The model that measures relevance from a video.")
@click.option("--out", metavar="FILE", help="The figure, as PNG, SVG or PDF. Default: ID.png, unless --reel is given.")
@click.option("--reel", metavar="FILE", help="An MP4 or GIF in which a cursor runs along the evidence and picks.")
def command(data: str, item_id: str, out: str | None, reel: str | None, **options: Any) -> None:
    """Picture one item: curves, evidence, and each selector's picks and frames.

    DATA is a dataset folder, org/name[@tag] on the Hub, or a JSONL file of items. Prints the files written.
    """
    from temprel.interop.importers.sheet import seconds
    from temprel.report.show.show import show

    if out is None and reel is None:
        out = re.sub(r"[^\w-]", "_", item_id)[:60] + ".png"
    for name in ("start", "end"):
        if options[f"{name}_s"] is not None:
            options[f"{name}_s"] = seconds(name, options[f"{name}_s"])
    show(data, item_id, out=out, reel=reel, **options)
    click.echo("\n".join(filter(None, (out, reel))))
