"""``temprel list``: what can be named on the command line."""

import json

import click

_TOPICS = ("selectors", "scorers", "regimes", "presets", "settings")

Rows = list[dict[str, object]]


@click.command()
@click.argument("topics", nargs=-1, metavar="[TOPIC]...", type=click.Choice(_TOPICS))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, keyed by topic.")
def command(topics: tuple[str, ...], as_json: bool) -> None:
    """List selectors, scorers, regimes, presets and settings.

    TOPIC narrows the list to one of those five.
    """
    listers = dict(zip(_TOPICS, (_selectors, _scorers, _regimes, _presets, _settings), strict=True))
    listing = {topic: listers[topic]() for topic in topics or _TOPICS}
    if as_json:
        click.echo(json.dumps(listing, default=str))
        return
    page = click.HelpFormatter(max_width=120)
    for topic, rows in listing.items():
        with page.section(topic.capitalize()):
            lines = []
            for row in rows:
                name, summary, *details = row.items()
                facts = [f"{key.replace('_', ' ')}: {_words(value)}" for key, value in details if value]
                lines += [(str(name[1]), str(summary[1])), *(("", fact) for fact in facts)]
            page.write_dl(lines)
    click.echo(page.getvalue(), nl=False)


def _words(value: object) -> str:
    from temprel.selectors.parameters import as_text

    if isinstance(value, dict):
        return ", ".join(f"{key}={as_text(part)}" for key, part in value.items())
    return ", ".join(value) if isinstance(value, list) else str(value)


def _selectors() -> Rows:
    from temprel.selectors.registry import registered

    return [
        {
            "name": selector.name,
            "summary": selector.summary + (" Designed by the benchmark's authors." if selector.ours else ""),
            "version": selector.version,
            "reads": sorted(selector.reads),
            "reads_if_present": sorted(selector.reads_if_present),
            "parameters": dict(selector.parameters),
        }
        for selector in registered()
    ]


def _scorers() -> Rows:
    from temprel.scorers.registry import known_scorers

    return [{"name": name, "summary": summary} for name, summary in known_scorers()]


def _regimes() -> Rows:
    from temprel.generators.regimes import REGIMES

    return [{"name": name, "summary": regime.summary} for name, regime in REGIMES.items()]


def _presets() -> Rows:
    from temprel.generators.presets import PRESETS

    return [{"name": name, "summary": preset.summary} for name, preset in PRESETS.items()]


def _settings() -> Rows:
    from temprel.generators.regimes import REGIMES
    from temprel.generators.settings import show_value

    rows: Rows = []
    for name, key in {name: key for regime in REGIMES.values() for name, key in regime.keys.items()}.items():
        defaults = {r.name: show_value(getattr(r.defaults, name)) for r in REGIMES.values() if name in r.keys}
        same = len(defaults) == len(REGIMES) and len(set(defaults.values())) == 1
        default = defaults.popitem()[1] if same else defaults
        bounds = None if key.form == "choices" else str(key.bounds)
        rows.append({"name": name, "summary": key.summary, "default": default, "bounds": bounds})
    return rows
