"""The options that ``eval`` and ``merge`` share: what to print, and which files to write."""

from collections.abc import Callable, Sequence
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
    click.option("--metric", metavar="NAME", help="The metric that ranks the rows. Default: hit_rate."),
    click.option("--by", multiple=True, metavar="FACTOR", help="Hit rate by a factor, regime or duration_s."),
    click.option(
        "--frames-for",
        type=click.FloatRange(0, 1, min_open=True),
        metavar="HIT_RATE",
        help="Show the K at which each selector reaches this hit rate.",
    ),
    click.option("--format", type=click.Choice(["table", "markdown", "latex", "csv", "json"]), default="table"),
    click.option("--json", "as_json", is_flag=True, help="Short for --format json."),
    click.option(
        "--columns", multiple=True, metavar="A,B", help="A table's columns, such as hit_rate,solved,regimes,rank."
    ),
    click.option("--per-item", type=_FILE, metavar="FILE.jsonl", help="Write each item's picks and metrics."),
    click.option("--save", type=_FILE, metavar="FILE.parquet", help="Save the results for temprel merge."),
    click.option("--report", type=_FILE, metavar="FILE.html", help="Write a self-contained page."),
    click.option("--plot", type=_FILE, metavar="FILE", help="Plot hit rate to a PDF, SVG or PNG file."),
    click.option(
        "--against",
        metavar="k|scored|FACTOR",
        help="The plot's x axis. Default: the first --by factor, frames scored under several caps, or else K.",
    ),
)


def board_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add ``--baseline``, ``--metric`` and an option for each field of ``BoardOutput``."""
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@dataclass(frozen=True)
class BoardOutput:
    """What the user asked to see. A file that may not be written is refused at once, before any long work."""

    by: tuple[str, ...]
    frames_for: float | None
    format: str
    columns: tuple[str, ...]
    per_item: Path | None
    save: Path | None
    report: Path | None
    plot: Path | None
    against: str | None

    @classmethod
    def take(cls, options: dict[str, Any]) -> "BoardOutput":
        """Remove this class's fields from a command's options."""
        from temprel import outputs

        if options.pop("as_json"):
            options["format"] = "json"
        output = cls(**{name: options.pop(name) for name in cls.__dataclass_fields__})
        if output.against and not output.plot:
            raise click.UsageError("--against chooses a plot's x axis. Add --plot FILE.")
        kinds = (outputs.RESULTS, outputs.PER_ITEM, outputs.REPORT, outputs.PLOT)
        for path, kind in zip(output.paths, kinds, strict=True):
            if path:
                if sum(other.resolve() == path.resolve() for other in output.paths if other) > 1:
                    raise click.ClickException(f"{path} is named for two outputs. Give each its own file.")
                if any(Path(read).resolve() == path.resolve() for read in options.get("predictions", ())):
                    raise click.ClickException(f"{path} is read as predictions, so it cannot be an output. Rename one.")
                kind.check(path)
        if output.plot:
            from temprel.report.style import check_picture_path

            check_picture_path(output.plot, outputs.PLOT)
        return output

    @property
    def paths(self) -> tuple[Path | None, ...]:
        """The files to write."""
        return self.save, self.per_item, self.report, self.plot

    @property
    def factors(self) -> list[str]:
        """The factors that the items must have."""
        return [*self.by, *([] if self.against in (None, "k", "scored") else [str(self.against)])]

    def axis(self, caps: Sequence[str | None]) -> str | None:
        """What the plot, if there is one, is drawn against."""
        usual = self.by[0] if self.by else "scored" if len(set(caps)) > 1 else "k"
        return (self.against or usual) if self.plot else None

    def deliver(
        self, board: "Leaderboard", source: "Source | None", caps: Sequence[str | None], scorer: str | None = None
    ) -> None:
        """Save the results first, so that no later failure loses them. Then print the board and write the rest."""
        from temprel.eval.formats import format_board
        from temprel.progress import notice

        try:
            if self.save:
                board.save(self.save)
        finally:
            click.echo(format_board(board, self.format, by=self.by, frames_for=self.frames_for, columns=self.columns))
        if self.per_item:
            board.write_per_item(self.per_item)
        if self.report:
            from temprel.report.html.page import write_report

            write_report(board, self.report, source, scorer)
        if axis := self.axis(caps):
            from temprel.report.plots import plot

            plot(board, axis, self.plot)
        for path in filter(None, self.paths):
            notice(f"Wrote {path}")
