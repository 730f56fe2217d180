"""``temprel publish``."""

from typing import Any

import click


@click.command(short_help="Release a dataset on the Hugging Face Hub.")
@click.argument("data", default="temprel-data")
@click.option("--repo", required=True, metavar="ORG/NAME", help="The repository; it is created if need be.")
@click.option("--version", required=True, metavar="X.Y.Z", help="The release, which becomes the tag vX.Y.Z.")
@click.option("--public", is_flag=True, help="Create a public repository, or allow publishing to one.")
@click.option("--licence", "--license", metavar="ID", help="Such as cc-by-4.0. Needed for footage and imported data.")
@click.option("--dry-run", is_flag=True, help="List what would be sent and removed, and change nothing.")
@click.option("--workers", type=int, metavar="N", help="Processes for the card's leaderboard.")
def command(data: str, dry_run: bool, **options: Any) -> None:
    """Validate the folder DATA, upload it, check the upload and then tag it. A tag never changes.

    After a failure, run the same command again.
    """
    from temprel.release import publish

    plan = publish(data, dry_run=dry_run, **options)
    name = f"{plan.repo}@{plan.tag}"
    if plan.already_published:
        click.echo(f"{name} is already published with this content. Nothing was changed.")
        return
    if dry_run:
        for path, size_bytes in plan.uploads.items():
            click.echo(f"upload  {path}  ({size_bytes:,} bytes)")
        for path in plan.removals:
            click.echo(f"remove  {path}")
    click.echo(
        f"{'Would publish' if dry_run else 'Published'} {name} ({'public' if plan.public else 'private'}): "
        f"{len(plan.uploads):,} files up, {sum(plan.uploads.values()) / 1e6:,.1f} MB; {len(plan.removals):,} removed."
    )
