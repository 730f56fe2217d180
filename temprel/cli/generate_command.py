"""``temprel generate``."""

import shlex
from typing import Any

import click


def _settings(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.ClickException(f"--set {pair}: write it as KEY=VALUE, such as clues=3.")
        if settings.setdefault(key, value) != value:
            raise click.ClickException(f"--set {key} is given twice, as {settings[key]} and {value}. Keep one.")
    return settings


@click.command(short_help="Build a dataset of signals and videos.")
@click.option("--out", default="temprel-data", show_default=True, metavar="DIR", help="The dataset's folder.")
@click.option("--preset", metavar="smoke|default|full", help="How much to generate.  [default: default]")
@click.option("--seed", type=int, metavar="N", help="[default: 0]")
@click.option("--tier", "tiers", multiple=True, metavar="T", help="signals or videos; both by default. Repeatable.")
@click.option("--regime", "regimes", multiple=True, metavar="R", help="A name or FILE.py; all by default. Repeatable.")
@click.option("--split", "splits", multiple=True, metavar="S", help="train, validation or test. Repeatable.")
@click.option("--items", type=int, metavar="N", help="Items for each tier, regime and split.")
@click.option("--duration", "duration_s", metavar="SECONDS", help="The length of every item.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", callback=_settings, help="See temprel list.")
@click.option("--recipe", metavar="FILE.toml", help="Read choices from a file; options win over it.")
@click.option("--footage", metavar="DIR", help="Use your own videos as backgrounds.")
@click.option("--workers", type=int, metavar="N", help="Local processes.  [default: one per core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster that shares the file system.")
@click.option("--overwrite", is_flag=True, help="Allow deleting data that this run does not make again.")
def command(out: str, **options: Any) -> None:
    """Build a dataset whose evidence intervals are known exactly.

    Files that it did not make are never touched. An interrupted run resumes when it is run again.
    """
    from temprel.generators.build import generate

    manifest = generate(out, **options)
    click.echo(f"Wrote {out}\n{manifest.summary()}")
    split = manifest.tables[0].split
    words = [
        "temprel",
        "eval",
        *([] if out == "temprel-data" else [out]),
        *([] if split == "test" else ["--split", split]),
    ]
    click.echo(f"Next: {shlex.join(words)}", err=True)
