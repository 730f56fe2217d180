"""CREST's pairwise protocol: a model describes two selectors' frames, and judges choose the better description."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from temprel.arguments import several, whole_number
from temprel.errors import TempRelError
from temprel.eval.evaluate import provenance_of
from temprel.eval.picking import pick_frames, resolve_all
from temprel.eval.readers import prompts
from temprel.eval.readers.asking import DEFAULT_MAX_SIDE, Prompt, Reader
from temprel.eval.readers.backend import Backend
from temprel.eval.readers.items import choose_ids, open_videos
from temprel.eval.readers.judge_board import Ballot, Comparison, JudgeBoard
from temprel.eval.readers.local import DEFAULT_MODEL
from temprel.eval.readers.replies import lettered, read_winner
from temprel.measure.items import stable_number, video_number
from temprel.measure.source import CandidateSource
from temprel.progress import progress_bar
from temprel.selectors.registry import SelectorLike
from temprel.splits.item import Item
from temprel.splits.source import Source
from temprel.version import __version__

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

DEFAULT_PAIR = ("crest", "aks")

Model = Backend | str | Path


def judge(
    data: str | Path | Source = "temprel-data",
    selectors: Iterable[SelectorLike] = (),
    k: int = 8,
    *,
    model: Model = DEFAULT_MODEL,
    judges: Model | Iterable[Model] = (),
    runs: int = 3,
    seed: int = 0,
    tier: str | None = None,
    split: str | None = None,
    regimes: str | Iterable[str] = (),
    limit: int | None = None,
    scorer: "ScorerSpec | None" = None,
    max_tokens: int = 256,
    max_side: int = DEFAULT_MAX_SIDE,
) -> JudgeBoard:
    """Find which of two selectors gives the frames that support the better description.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, or a JSONL file of items with videos.
        selectors: Two SPECs or functions; by default CREST and AKS. ``oracle`` may be one.
        k: The budget.
        model: Writes the descriptions: a folder or Hub name to run locally, or a ``Backend`` such as an ``Endpoint``.
        judges: Models that compare the descriptions without seeing frames; by default ``model``.
        runs: How often each pair is judged, each time in a random order.
        seed: Decides those orders.
        tier: ``videos`` by default.
        split: ``test`` by default.
        regimes: Only the items of these regimes.
        limit: At most this many items, shared evenly among the regimes.
        scorer: The model that measures relevance.
        max_tokens: The longest description, and the longest verdict.
        max_side: Larger frames are shrunk to this many pixels.
    """
    runs, seed = whole_number("runs", runs, least=1), whole_number("seed", seed, least=0)
    pair = resolve_all(selectors or DEFAULT_PAIR, oracle=True)
    names = [selector.spec for selector in pair]
    if len(names) != 2:
        raise TempRelError(f"A comparison takes two different selectors, and got {', '.join(names)}. Name exactly two.")
    source, regimes = open_videos(data, tier, split), several(regimes)
    candidate_source = CandidateSource(source, scorer)
    uses_model = any(candidate_source.inputs(selector).uses_model for selector in pair)
    ids = choose_ids(source, regimes, limit)
    source.check_videos(items=(item for item in source.items(regimes) if item.id in ids))
    describer = Reader(model, max_tokens, max_side)
    panel = _panel(several(judges), describer)
    provenance = {
        **asdict(provenance_of(candidate_source, regimes, 0.0, uses_model)),
        "model": describer.describe(),
        "judges": {name: reader.describe() for name, reader in panel.items()},
        "selectors": {selector.spec: selector.recorded_parameters for selector in pair},
        **{"k": k, "runs": runs, "seed": seed, "limit": limit, "temprel_version": __version__},
    }

    comparisons = []
    for item in progress_bar("Judging", len(ids), "items", (one for one in source.items(regimes) if one.id in ids)):
        video = source.root / str(item.video_path)
        picks = [pick_frames(candidate_source, item, selector, k) for selector in pair]
        picks_s = [tuple(candidates.times_s[chosen].tolist()) for candidates, chosen in picks]
        asked = [Prompt(prompts.description_prompt(str(item.question)), times_s) for times_s in picks_s]
        replies = describer.ask(video, asked)
        descriptions = {name: replies[prompt].text for name, prompt in zip(names, asked, strict=True)}
        # Equal descriptions are a tie, and an empty one is the describer's failure, not the selector's.
        is_contest = all(descriptions.values()) and len(set(descriptions.values())) == 2
        ballots = {
            name: _ballots(item, descriptions, reader, video, [seed, stable_number(name)], runs)
            for name, reader in panel.items()
            if is_contest
        }
        by_name = dict(zip(names, picks_s, strict=True))
        comparisons.append(Comparison(item.id, video_number(item), item.regime, by_name, descriptions, ballots))
    return JudgeBoard(names[0], names[1], tuple(panel), tuple(comparisons), provenance)


def _panel(judges: Iterable[Model], describer: Reader) -> dict[str, Reader]:
    """The distinct judges, by name. Different ones that share a name are numbered."""
    readers = [Reader(model, describer.max_tokens) for model in judges] or [describer]
    panel: dict[str, Reader] = {}
    for reader in {reader.backend.identity: reader for reader in readers}.values():
        name = reader.backend.name
        panel[f"{name}#{len(panel) + 1}" if name in panel else name] = reader
    return panel


def _ballots(
    item: Item, descriptions: dict[str, str], reader: Reader, video: Path, seeds: list[int], runs: int
) -> tuple[Ballot, ...]:
    # Each judge has its own orders, or two that favour the first description would seem to agree.
    swaps = np.random.default_rng([*seeds, stable_number(item.id)]).integers(2, size=runs)
    orders = [list(descriptions)[:: -1 if swap else 1] for swap in swaps]
    asked = [
        Prompt(prompts.judge_prompt(str(item.question), _true_answer(item), descriptions[first], descriptions[second]))
        for first, second in orders
    ]
    replies = reader.ask(video, asked)
    ballots = []
    for order, prompt in zip(orders, asked, strict=True):
        number = read_winner(replies[prompt].text)
        ballots.append(Ballot(order[0], order[int(number) - 1] if number else None, replies[prompt].text))
    return tuple(ballots)


def _true_answer(item: Item) -> str | None:
    return item.answer_text or lettered(item.options).get(item.answer or "")
