"""Answer accuracy of a vision-language model on each selector's frames."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from temprel.arguments import several
from temprel.eval.accuracy import BY_EVIDENCE, EVENT_METRICS
from temprel.eval.evaluate import evaluate
from temprel.eval.job import Reading
from temprel.eval.leaderboard import Leaderboard
from temprel.eval.metrics import Evidence, Floats, localization, score_picks
from temprel.eval.readers import prompts
from temprel.eval.readers.asking import DEFAULT_MAX_SIDE, Prompt, Reader
from temprel.eval.readers.backend import Backend, Reply
from temprel.eval.readers.items import choose_ids, open_videos
from temprel.eval.readers.local import DEFAULT_MODEL
from temprel.eval.readers.replies import read_choice, read_yes_no
from temprel.eval.runs import Run
from temprel.selectors.registry import SelectorLike
from temprel.splits.item import Item
from temprel.splits.source import Source

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

DEFAULT_SELECTORS = ("aks", "crest")
CHOICE_FIGURES = ("accuracy", *BY_EVIDENCE, "unparsed", "refused")
EVENT_FIGURES = (*EVENT_METRICS, "event_f1_weight", "event_unparsed")


def answer(
    data: str | Path | Source = "temprel-data",
    selectors: SelectorLike | Iterable[SelectorLike] = (),
    k: int | Iterable[int] = (),
    *,
    model: Backend | str | Path = DEFAULT_MODEL,
    tier: str | None = None,
    split: str | None = None,
    regimes: str | Iterable[str] = (),
    limit: int | None = None,
    scorer: "ScorerSpec | None" = None,
    max_scored: str | int | Iterable[str | int] = (),
    predictions: str | Path | Iterable[str | Path] = (),
    baseline: str | None = None,
    metric: str | None = None,
    per_frame: bool = False,
    events: bool = True,
    oracle: bool = True,
    max_tokens: int = 64,
    max_side: int = DEFAULT_MAX_SIDE,
) -> Leaderboard:
    """Have a model answer each item's question from each selector's frames, from the oracle's, and from none.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, or a JSONL file of items with videos.
        selectors: SPECs or functions; by default AKS and CREST. They run beside ``uniform``.
        k: Budgets; by default 8.
        model: A folder or Hub name to run locally, or a ``Backend`` such as an ``Endpoint``.
        tier: ``videos`` by default.
        split: ``test`` by default.
        regimes: Only the items of these regimes.
        limit: At most this many items, shared evenly among the regimes.
        scorer: The model that measures relevance.
        max_scored: Caps on the frames that a selector may score, as in ``evaluate``.
        predictions: Files of picks that were made elsewhere.
        baseline: The row that each paired difference is taken against.
        metric: What ranks the rows; by default accuracy.
        per_frame: Show one frame at a time, and let the frames vote.
        events: Also ask the yes/no question of items that have one, of the picks and of each pick alone.
        oracle: Also read the oracle's frames.
        max_tokens: The longest reply.
        max_side: Larger frames are shrunk to this many pixels.
    """
    source, regimes, predictions = open_videos(data, tier, split), several(regimes), several(predictions)
    reader = Reader(model, max_tokens, max_side)
    ids = choose_ids(source, regimes, limit, lambda item: any(_questions(item, events)), "options and an answer")

    def read(
        item: Item, _: Sequence[Run], picks_s: Sequence[Floats], times_s: Sequence[Floats]
    ) -> list[dict[str, Any]]:
        choice, event = _questions(item, events)
        kinds = ((choice, per_frame), (event, per_frame), (event, True))
        asked = [[_prompts(text, picks, singly) for text, singly in kinds] for picks in picks_s]
        replies = reader.ask(source.root / str(item.video_path), (one for run in asked for of in run for one in of))
        records = []
        for run, picks, times in zip(asked, picks_s, times_s, strict=True):
            of_choice, of_event, of_each = ([replies[prompt] for prompt in group] for group in run)
            record, details = _score_choice(item, picks, of_choice) if choice else ({}, {})
            more, words = _score_event(item, picks, times, of_event, of_each) if event else ({}, {})
            records.append(record | more | {"details": details | words})
        return records

    about = reader.describe() | {"per_frame": per_frame}
    return evaluate(
        source,
        several(selectors) or (() if predictions else DEFAULT_SELECTORS),
        several(k) or (() if predictions else 8),
        regimes=regimes,
        scorer=scorer,
        max_scored=max_scored,
        predictions=predictions,
        baseline=baseline,
        metric=metric,
        reading=Reading(read, (*CHOICE_FIGURES, *EVENT_FIGURES), about, ids, oracle),
    )


def _questions(item: Item, events: bool) -> tuple[str | None, str | None]:
    """The item's multiple-choice prompt and its yes/no prompt, where it has them."""
    choice = None
    if item.options and item.answer:
        choice = prompts.choice_prompt(str(item.question), item.options)
    event = item.factors.get("event_question") if events else None
    return choice, prompts.event_prompt(str(event)) if event else None


def _prompts(text: str | None, picks_s: Floats, singly: bool) -> list[Prompt]:
    times_s = tuple(picks_s.tolist())
    groups = [(time_s,) for time_s in times_s] if singly and times_s else [times_s]
    return [Prompt(text, group) for group in groups] if text else []


def _score_choice(item: Item, picks_s: Floats, replies: list[Reply]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The figures of a multiple-choice question, and the words behind them. A reply that names no option is wrong."""
    choice = prompts.vote((read_choice(reply.text, item.options), reply) for reply in replies)
    correct, refused = choice == item.answer, choice is None and any(reply.refused for reply in replies)
    figures = {"accuracy": correct, "refused": refused, "unparsed": choice is None and not refused}
    evidence = None
    if item.evidence and len(picks_s):
        evidence = {1.0: "found", 0.0: "missed"}.get(score_picks(picks_s, item.evidence)["hit_rate"], "partly")
        figures[f"accuracy_{evidence}"] = correct
    details = {"answer": item.answer, "choice": choice, "correct": correct, "evidence": evidence}
    return figures, details | {"replies": [reply.text for reply in replies]}


def _score_event(
    item: Item, picks_s: Floats, times_s: Floats, of_all: list[Reply], of_each: list[Reply]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The same for a yes/no question. Precision, recall and F1 are each a mean over the items that they count."""
    verdicts, of_frames = _verdicts(of_all), _verdicts(of_each) if len(picks_s) else []
    # One yes decides; a no needs every reply to be read.
    happens, said = bool(item.evidence), True if any(verdicts) else None if None in verdicts else False
    figures = {
        "event_accuracy": said == happens,
        "event_precision": happens if said else None,
        "event_recall": bool(said) if happens else None,
        "event_f1": bool(said and happens) if said or happens else None,
        "event_f1_weight": (bool(said) + happens) / 2,
        "event_localization_ap": _localization_ap(item, picks_s, of_frames, times_s),
        "event_unparsed": said is None,
    }
    words = [reply.text for reply in of_all]
    return figures, {"event": happens, "event_said": said, "event_replies": words, "frame_verdicts": of_frames}


def _verdicts(replies: list[Reply]) -> list[bool | None]:
    return [None if (reading := read_yes_no(reply.text)) is None else reading == "yes" for reply in replies]


def _localization_ap(item: Item, picks_s: Floats, verdicts: list[bool | None], times_s: Floats) -> float | None:
    """The leaderboard's localization AP, with the model's verdicts in place of the truth about each pick."""
    if not (verdicts and len(times_s)):
        return None
    is_read, said_yes = np.array([[verdict is not None, bool(verdict)] for verdict in verdicts]).T
    labels, duration_s = Evidence.of(item.evidence).labels(times_s), float(item.known_duration_s or times_s[-1] or 1)
    return float(localization(picks_s[is_read], said_yes[is_read], times_s, labels, duration_s)[0][0])
