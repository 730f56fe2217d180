"""``temprel select``."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from temprel.keyframes.result import Keyframes


def _count(text: str) -> int | str:
    if text.lower() == "auto":
        return "auto"
    if not re.fullmatch(r"-?\d+", text):
        raise ValueError(f"{text!r} is neither a whole number nor auto.")
    return int(text)


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d+(:[0-5]\d){0,2}(\.\d*)?|\.\d+", text.strip()):
        raise ValueError(f"{text!r} is not a time. Write seconds, m:ss or h:mm:ss, such as 90, 1:30 or 0:01:30.5.")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))


@click.command()
@click.argument("videos", metavar="VIDEO...", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--query", metavar="TEXT", multiple=True, help="What to look for; repeat it for a result for each.")
@click.option("-k", metavar="N", type=_count, default="8", show_default=True, help="Frames to choose, or auto.")
@click.option("--selector", metavar="SPEC", help="The method; see temprel list.  [default: summit, or summary]")
@click.option("--scorer", metavar="NAME", help="The model for the query.  [default: siglip]")
@click.option("--fps", metavar="F", type=float, help="Candidates a second.  [default: 1 with a query, else 2]")
@click.option("--start", "start_s", metavar="TIME", type=_seconds, help="Start here: seconds, m:ss or h:mm:ss.")
@click.option("--end", "end_s", metavar="TIME", type=_seconds, help="Stop here.")
@click.option("--max-scored", metavar="N", help="Score at most this many frames, or a share such as 10%.")
@click.option("--out", metavar="DIR", type=click.Path(path_type=Path), help="Save frames, a contact sheet and JSON.")
@click.option("--format", "image_format", metavar="png|jpeg", help="Of the saved frames.  [default: png]")
@click.option("--max-side", metavar="PIXELS", type=int, help="Shrink the saved frames to this.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each video and query.")
def command(videos: tuple[Path, ...], as_json: bool, **options: Any) -> None:
    """Choose keyframes from video files, or folders of them: those that match a query, or else a summary."""
    from temprel.keyframes.video import Failure, select_videos

    tried, failed = set(), 0
    for result in select_videos(videos, **{name: value for name, value in options.items() if value is not None}):
        tried.add(result.video)
        if isinstance(result, Failure):
            failed += 1
            click.echo(f"Error: {result.message}", err=True)
        else:
            click.echo(json.dumps(result.to_dict()) if as_json else _table(result))
    if failed and len(tried) > 1:
        click.echo(f"{failed} of {len(tried)} videos failed.", err=True)
    if failed:
        raise click.exceptions.Exit(1)


def _table(keyframes: "Keyframes") -> str:
    from temprel.keyframes.chat import time_label

    heading = f"{click.format_filename(keyframes.video)} ({keyframes.selector})"
    if keyframes.frames_scored:
        count = len(keyframes.measurement.times_s)
        heading += f": {keyframes.query!r}, {keyframes.frames_scored:,} of {count:,} candidates scored"
    lines = [heading]
    for frame in keyframes:
        score = "" if frame.score is None else f"score {frame.score:6.3f}  "
        path = click.format_filename(frame.path) if frame.path else ""
        lines.append(f"{time_label(frame.time_s):>12}  frame {frame.frame_index:<7} {score}{path}".rstrip())
    if keyframes.folder:
        lines.append(f"Contact sheet and JSON: {click.format_filename(keyframes.folder)}")
    return "\n".join(lines)
