"""The look of every Matplotlib figure. It is set only while one is drawn, so users' own figures do not change."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from temprel.errors import TempRelError
from temprel.outputs import Output
from temprel.progress import no_font_warnings
from temprel.tables import printable

INK, FAINT, RULE = "#1f2430", "#6b7280", "#d9dde3"
SUFFIXES = (".pdf", ".svg", ".png")

_STYLE: dict[Any, Any] = {
    # Both come with Matplotlib. STIX matches the Times of most papers, and DejaVu has the letters that it lacks.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 9,
    # Publishers refuse Type 3 fonts, which are the default.
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.hashsalt": "temprel",
    # A dollar sign or an underscore in a name or a question is not mathematics.
    "text.parse_math": False,
    "text.usetex": False,
}


@contextmanager
def paper_style() -> Iterator[None]:
    """Make or save figures inside it."""
    with mpl.rc_context(_STYLE), no_font_warnings():
        yield


class PaperFigure(Figure):
    """A figure that keeps its fonts when a user saves it, and that a notebook shows without pyplot."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """As in Matplotlib."""
        with paper_style():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(stream := io.BytesIO(), format="png", dpi=160)
        return stream.getvalue()


def wrap_name(name: str, width: int) -> list[str]:
    """A name in lines of at most ``width`` letters, broken after a SPEC's punctuation where that is possible."""
    return [line.strip() for line in re.findall(rf".{{1,{width}}}(?:$|(?<=[:, ]))|.{{1,{width}}}", printable(name))]


def check_picture_path(path: str | Path, output: Output, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    """Refuse a file that cannot or may not be written. Call it before long work."""
    if Path(path).suffix.lower() not in suffixes:
        raise TempRelError(f"{path}: cannot write this kind of file. End its name in {' or '.join(suffixes)}.")
    output.check(path)


def save_figure(figure: Figure, path: str | Path, output: Output, dpi: int) -> None:
    """Write a figure in the format that its name ends in. It holds no date, so the same figure has the same bytes."""
    kind = Path(path).suffix.lower().removeprefix(".")
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
    with output.file(path) as partial:
        figure.savefig(partial, format=kind, dpi=dpi, metadata=undated)
