"""``temprel judge``."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from temprel.cli.reader_options import ReaderOptions, reader_options
from temprel.errors import TempRelError


@click.command()
@click.option("--selector", "selectors", multiple=True, metavar="SPEC", help="Give two. Default: crest and aks.")
@click.option("-k", default=8, metavar="N", help="Frames to pick. Default: 8.")
@click.option("--judge", "judges", multiple=True, metavar="NAME", help="A judging model; may repeat. Default: --model.")
@click.option("--judge-endpoint", multiple=True, metavar="URL", help="One, or one for each judge. Default: --endpoint.")
@click.option("--judge-api-key-env", multiple=True, metavar="NAME", help="One, or one for each judge.")
@click.option("--runs", default=3, metavar="N", help="Verdicts on each pair, each in a random order. Default: 3.")
@click.option("--seed", default=0, metavar="N", help="Decides those orders. Default: 0.")
@click.option("--max-tokens", default=256, metavar="N", help="The longest description or verdict. Default: 256.")
@reader_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--per-item", type=click.Path(path_type=Path), metavar="FILE.jsonl", help="Write the models' words.")
def command(
    judges: tuple[str, ...],
    judge_endpoint: tuple[str, ...],
    judge_api_key_env: tuple[str, ...],
    as_json: bool,
    per_item: Path | None,
    **options: Any,
) -> None:
    """Compare two selectors by the descriptions their frames support.

    A model describes each selector's frames, and judges choose the better description. DATA is a dataset with
    videos (by default ./temprel-data), org/name[@tag] on the Hub, or a JSONL file of items.
    """
    from temprel.eval.readers.judge import judge
    from temprel.outputs import PER_ITEM
    from temprel.progress import notice

    if per_item:
        PER_ITEM.check(per_item)
    shared = ReaderOptions.take(options)
    urls = _one_each("--judge-endpoint", judge_endpoint, judges, shared.endpoint)
    variables = _one_each("--judge-api-key-env", judge_api_key_env, judges, None)
    # A key is meant for one server, so it reaches no other unless the user says so.
    if len(judge_api_key_env) == 1 < len(set(urls)):
        raise TempRelError("One --judge-api-key-env for several servers. Give one for each judge, or '' for no key.")
    keyed_url = shared.endpoint or (urls[0] if len(set(urls)) == 1 else None)
    panel = [
        replace(
            shared, model=name, endpoint=url, api_key_env=variable or (shared.api_key_env if url == keyed_url else None)
        )
        for name, url, variable in zip(judges, urls, variables, strict=True)
    ]
    board = judge(model=shared.backend(), judges=[member.backend() for member in panel], **options)
    click.echo(json.dumps(board.to_dict(), indent=2) if as_json else board)
    if per_item:
        board.write_per_item(per_item)
        notice(f"Wrote {per_item}")


def _one_each(option: str, values: tuple[str, ...], judges: tuple[str, ...], default: str | None) -> list[str | None]:
    if len(values) == len(judges):
        return list(values)
    if len(values) > min(1, len(judges)):
        raise TempRelError(f"{len(values)} {option} for {len(judges)} --judge. Give one in all, or one for each judge.")
    return [values[0] if values else default] * len(judges)
