"""``temprel audit``."""

import json
from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from temprel.audit.checks import Check

_COLOURS = {"pass": "green", "fail": "red", "inconclusive": "yellow"}


@click.command(short_help="Check that a dataset is a fair test.")
@click.argument("data", default="temprel-data")
@click.option("--tier", help="The tier to audit.  [default: signals, where there is one]")
@click.option("--regime", "regimes", multiple=True, metavar="FILE.py", help="Run your own regime's checks too.")
@click.option("--json", "as_json", is_flag=True, help="Print the checks as JSON.")
def command(data: str, tier: str | None, regimes: tuple[str, ...], as_json: bool) -> None:
    """Look for leaks in DATA, and check that each regime is as hard as it is meant to be.

    A statistical check fails only when its interval lies wholly outside its band. The exit status is 1 if any fails.
    """
    from temprel.audit.run import audit

    result = audit(data, tier=tier, regimes=regimes)
    counts = Counter[str](check.verdict for check in result.checks)
    if not result.checks:
        raise click.ClickException(f"{data} has nothing to audit: no options, no splits and none of TempRel's regimes.")
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        for regime, checks in groupby(result.checks, lambda check: check.regime):
            click.secho(f"{regime:<36}{'value':>6}  {'interval':<14}band", bold=True)
            for check in checks:
                click.echo(_line(check))
        click.echo(f"\n{result.items:,} items. Intervals at {result.level:.2%}, which is 95% over all checks.")
        click.echo("Blind tricks show accuracy less chance.")
        click.echo(", ".join(f"{counts[verdict]} {verdict}" for verdict in _COLOURS))
    if not result.ok:
        raise click.ClickException(f"{data} is not a fair test: {counts['fail']} check(s) failed.")


def _line(check: "Check") -> str:
    value = "-" if check.value is None else f"{check.value:.3f}" if check.band else f"{check.value:.0f}"
    interval = "{:.3f}..{:.3f}".format(*check.interval) if check.interval else check.note if check.band else ""
    band = "{:g}..{:g}".format(*check.band) if check.band else "0"
    verdict = click.style(check.verdict, fg=_COLOURS[check.verdict])
    return (
        f"  {check.name:<34}{value:>6}  {interval:<14}{band:<12}{verdict} {'' if check.band else check.note}".rstrip()
    )
