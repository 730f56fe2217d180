"""``temprel select``."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from temprel.keyframes.result import Keyframes


@click.command()
@click.argument("videos", metavar="VIDEO...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--query", metavar="TEXT", help="What to look for. Without it, motion and sound decide.")
@click.option("-k", metavar="N", default=8, show_default=True, help="Frames to choose from each video.")
@click.option("--selector", metavar="SPEC", help="The method; see temprel list.")
@click.option("--scorer", metavar="NAME", help="The model for the query.  [default: siglip]")
@click.option("--fps", metavar="F", type=float, help="Candidates a second.  [default: 1 with a query, else 4]")
@click.option("--out", metavar="DIR", type=click.Path(path_type=Path), help="Save frames, a contact sheet and JSON.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each video.")
def command(videos: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Choose keyframes from video files, or folders of them."""
    from temprel.keyframes.video import Failure, select_videos

    total = failed = 0
    for result in select_videos(videos, **{name: value for name, value in options.items() if value is not None}):
        total += 1
        if isinstance(result, Failure):
            failed += 1
            click.echo(f"Error: {result.message}", err=True)
        else:
            click.echo(json.dumps(result.to_dict()) if as_json else _table(result))
    if failed and total > 1:
        click.echo(f"{failed} of {total} videos failed.", err=True)
    if failed:
        raise click.exceptions.Exit(1)


def _table(keyframes: "Keyframes") -> str:
    from temprel.keyframes.chat import time_label

    lines = [f"{click.format_filename(keyframes.video)} ({keyframes.selector})"]
    for frame in keyframes:
        path = click.format_filename(frame.path) if frame.path else ""
        lines.append(f"{time_label(frame.time_s):>12}  frame {frame.frame_index:<7} {path}".rstrip())
    if keyframes.folder:
        lines.append(f"Contact sheet and JSON: {click.format_filename(keyframes.folder)}")
    return "\n".join(lines)
