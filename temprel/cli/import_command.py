"""``temprel import``."""

from typing import Any

import click


@click.command(short_help="Make a dataset from another benchmark's files.")
@click.argument("format")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--out", required=True, metavar="DIR", help="The dataset's folder.")
@click.option("--videos", metavar="DIR", help="Look for the items' videos here, and link them into the dataset.")
@click.option("--fps", type=float, metavar="F", help="The videos' own frame rate, where files count frames.")
@click.option("--evidence", metavar="DATA", help="For aks: a dataset or JSONL file with the evidence, joined by id.")
@click.option("--split", default="test", show_default=True, metavar="S", help="The split to put the items in.")
@click.option("--overwrite", is_flag=True, help="Replace another dataset in the folder.")
def command(format: str, files: tuple[str, ...], out: str, **options: Any) -> None:
    """Read FILE... into a dataset that eval, score and publish can use.

    FORMAT is kfs-bench, qvhighlights, ucf-crime, xd-violence, aks or csv.
    """
    from temprel.interop.importing import import_dataset

    manifest = import_dataset(format, files, out, **options)
    click.echo(f"Wrote {out}\n{manifest.summary()}")
