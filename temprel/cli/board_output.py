"""The options that ``eval`` and ``merge`` share: what to print, and which files to write."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from temprel.eval.leaderboard import Leaderboard
    from temprel.splits.source import Source

_FILE = click.Path(dir_okay=False, path_type=Path)
_OPTIONS = (
    click.option("--baseline", metavar="SPEC", help="Show paired differences from this selector."),
    click.option("--by", multiple=True, metavar="FACTOR", help="Hit rate by a factor, regime or duration_s."),
    click.option(
        "--frames-for",
        type=click.FloatRange(0, 1, min_open=True),
        metavar="HIT_RATE",
        help="Show the K at which each selector reaches this hit rate.",
    ),
    click.option("--format", type=click.Choice(["table", "markdown", "latex", "csv", "json"]), default="table"),
    click.option("--json", "as_json", is_flag=True, help="Short for --format json."),
    click.option("--per-item", type=_FILE, metavar="FILE.jsonl", help="Write each item's picks and metrics."),
    click.option("--save", type=_FILE, metavar="FILE.parquet", help="Save the results for temprel merge."),
    click.option("--report", type=_FILE, metavar="FILE.html", help="Write a self-contained page."),
)


def board_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add ``--baseline`` and an option for each field of ``BoardOutput``."""
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@dataclass(frozen=True)
class BoardOutput:
    """What the user asked to see. A file that may not be written is refused at once, before any long work."""

    by: tuple[str, ...]
    frames_for: float | None
    format: str
    as_json: bool
    per_item: Path | None
    save: Path | None
    report: Path | None

    @classmethod
    def take(cls, options: dict[str, Any]) -> "BoardOutput":
        """Remove this class's fields from a command's options."""
        from temprel import outputs

        output = cls(**{name: options.pop(name) for name in cls.__dataclass_fields__})
        marks = (outputs.PER_ITEM_MARK, outputs.RESULTS_MARK, outputs.REPORT_MARK)
        paths = (output.per_item, output.save, output.report)
        for path, mark in zip(paths, marks, strict=True):
            if path:
                if sum(other.resolve() == path.resolve() for other in paths if other) > 1:
                    raise click.ClickException(f"{path} is named for two outputs. Give each its own file.")
                if any(Path(read).resolve() == path.resolve() for read in options.get("predictions", ())):
                    raise click.ClickException(f"{path} is read as predictions, so it cannot be an output. Rename one.")
                outputs.check_output(path, mark)
        return output

    def deliver(self, board: "Leaderboard", source: "Source | None", scorer: str | None = None) -> None:
        """Write the files and print the board."""
        from temprel.eval.formats import format_board
        from temprel.progress import notice

        if self.save:
            board.save(self.save)
        if self.per_item:
            board.write_per_item(self.per_item)
        if self.report:
            from temprel.report.html.page import write_report

            write_report(board, self.report, source, scorer)
        click.echo(format_board(board, "json" if self.as_json else self.format, by=self.by, frames_for=self.frames_for))
        for path in filter(None, (self.save, self.per_item, self.report)):
            notice(f"Wrote {path}")
