import random
import re
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len

from temprel.tables import Column, Table, format_table

TABLE = Table(
    [
        Column("selector", ["crest", "a|b_<i>&[red]"]),
        Column("hit rate", ["0.81", "0.40"], "K = 8", bold=[0]),
        Column("±", [".02", ".03"], "K = 8"),
    ],
    title="Ranking",
    caption="100% made up.",
)


def test_a_terminal_table_aligns_names_left_and_figures_right():
    assert format_table(TABLE).splitlines() == [
        "Ranking",
        "                        K = 8",
        "selector        hit rate    ±",
        "crest               0.81  .02",
        "a|b_<i>&[red]       0.40  .03",
        "100% made up.",
    ]


def test_names_stay_text_in_every_format():
    assert r"| a\|b\_\<i\>\&\[red\] | 0.40 | .03 |" in format_table(TABLE, "markdown")
    assert r"a\textbar{}b\_\textless{}i\textgreater{}\&{[}red{]} & 0.40" in format_table(TABLE, "latex")
    page = ElementTree.fromstring(f"<div>{format_table(TABLE, 'html')}</div>")
    assert page.findall(".//td")[3].text == "a|b_<i>&[red]"


@pytest.mark.parametrize(
    ("format", "bold"), [("markdown", "**0.81**"), ("latex", r"\textbf{0.81}"), ("html", "<b>0.81</b>")]
)
def test_bold(format, bold):
    assert bold in format_table(TABLE, format)


@pytest.mark.parametrize("seed", range(20))
def test_any_table_fits_80_columns_with_whole_headings_and_every_figure(seed):
    rng = random.Random(seed)
    names = [rng.choice("n名") * rng.randint(1, 70) for _ in range(3)]
    columns = [
        Column(f"h{'x' * rng.randint(1, 14)}{at} rate", [f"{at}.{row}5" for row in range(3)], f"group{at // 7}")
        for at in range(rng.randint(1, 30))
    ]
    text = format_table(Table([Column("name", names), *columns, Column("note", ["word " * 30] * 3, text=True)]))
    assert max(map(cell_len, text.splitlines())) <= 80
    words = set(re.split(r"\s+", text))
    assert words >= {word for column in columns for word in (*column.heading.split(), *column.cells)}
    assert text.count("word") == 90


@pytest.mark.parametrize(("columns", "environment"), [(4, "table"), (8, "table*")])
def test_a_latex_table_fits_a_two_column_paper(columns, environment):
    text = format_table(Table([Column("hit rate", ["0.500 ±.020"])] * columns), "latex")
    assert text.startswith(rf"\begin{{{environment}}}") and text.endswith(rf"\end{{{environment}}}")
    assert r"\resizebox{\ifdim\width>\linewidth" in text and text.count("{") == text.count("}")
