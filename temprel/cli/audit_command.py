"""``temprel audit``."""

import json
from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from temprel.auditing.checks import Check


@click.command(short_help="Check that a dataset is a fair test.")
@click.argument("data", default="temprel-data")
@click.option("--tier", help="The tier to audit.  [default: signals, where there is one]")
@click.option("--regime", "regimes", multiple=True, metavar="FILE.py", help="Run your own regime's checks too.")
@click.option("--json", "as_json", is_flag=True, help="Print the checks as JSON.")
def command(data: str, tier: str | None, regimes: tuple[str, ...], as_json: bool) -> None:
    """Look for leaks in DATA, and check that each regime is as hard as it is meant to be.

    A statistical check fails only when its interval lies wholly outside its band. The exit status is 1 if any fails.
    """
    from temprel.auditing.run import audit

    result = audit(data, tier=tier, regimes=regimes)
    counts = Counter[str](check.verdict for check in result.checks)
    if not result.checks:
        raise click.ClickException(f"{data} has nothing to audit: no options, no splits and none of TempRel's regimes.")
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        for regime, checks in groupby(result.checks, lambda check: check.regime):
            click.echo(f"{_table(regime, list(checks))}\n")
        click.echo(f"{result.items:,} items. Each interval is at {result.level:.2%}, which gives 95% over all checks.")
        click.echo("A blind trick's value is its accuracy minus chance.")
        click.echo(", ".join(f"{counts[verdict]} {verdict}" for verdict in ("pass", "fail", "inconclusive")))
    if not result.ok:
        raise click.ClickException(f"{data} is not a fair test: {counts['fail']} check(s) failed.")


def _table(regime: str, checks: "list[Check]") -> str:
    from temprel.tables import Column, Table, format_table, format_text

    columns = zip((regime, "value", "interval", "band", "verdict"), zip(*map(_cells, checks), strict=True), strict=True)
    faults = [format_text(f"Failed: {check.name}, {check.note}.") for check in checks if check.note and not check.band]
    return "\n".join([format_table(Table([Column(*column) for column in columns])), *faults])


def _cells(check: "Check") -> tuple[str, ...]:
    if not check.band:
        return check.name, f"{check.value:.0f}", "", "0", check.verdict
    value = "-" if check.value is None else f"{check.value:.3f}"
    interval = "{:.3f}..{:.3f}".format(*check.interval) if check.interval else check.note
    return check.name, value, interval, "{:g}..{:g}".format(*check.band), check.verdict
