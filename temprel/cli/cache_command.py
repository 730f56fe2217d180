"""``temprel cache``."""

import click


@click.command()
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
def command(action: str) -> None:
    """Show or clear the cache of embeddings and curves."""
    from temprel.cache import cache_folder, cache_usage, clear_cache

    usage = clear_cache() if action == "clear" else cache_usage()
    entries, size_mb = sum(kind.entries for kind in usage), sum(kind.size_bytes for kind in usage) / 1e6
    if action == "clear":
        click.echo(f"Removed {entries:,} entries ({size_mb:,.1f} MB) from {cache_folder()}")
        return
    click.echo(f"{cache_folder()}: {entries:,} entries, {size_mb:,.1f} MB")
    for kind in usage:
        click.echo(f"  {kind.kind:<11}{kind.entries:>8,} entries {kind.size_bytes / 1e6:>9,.1f} MB")
