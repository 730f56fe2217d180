"""``temprel score``."""

from pathlib import Path
from typing import Any

import click


@click.command()
@click.argument("data", type=click.Path(path_type=Path))
@click.option("--scorer", metavar="NAME", help="The model that scores frames against questions.  [default: siglip]")
@click.option("--split", "splits", metavar="S", multiple=True, help="Measure only this split; may be repeated.")
@click.option("--workers", metavar="N", type=int, help="Processes.  [default: one on a GPU, else one per core up to 8]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@click.option("--overwrite", is_flag=True, help="Allow losing what another scorer measured.")
def command(data: Path, **options: Any) -> None:
    """Add the tier 'measured': real curves of a dataset's videos."""
    from temprel.measure.score import score

    manifest = score(data, **{name: value for name, value in options.items() if value is not None})
    counts = ", ".join(f"{table.items:,} {table.split}" for table in manifest.tables if table.tier == "measured")
    click.echo(f"{data} now has the tier measured ({counts} items), scored by {manifest.scorer}.")
    click.echo("Rank selectors on it with temprel eval --tier measured.", err=True)
