"""Answer accuracy of a vision-language model on each selector's frames."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from temprel.arguments import several
from temprel.eval.metrics import Evidence, Floats, fill_beliefs, ranking_quality, score_picks
from temprel.eval.oracle import ORACLE
from temprel.eval.picking import pick_frames
from temprel.eval.readers import prompts
from temprel.eval.readers.answer_board import NO_FRAMES, AnswerBoard, ItemAnswer
from temprel.eval.readers.asking import DEFAULT_MAX_SIDE, Prompt, Reader
from temprel.eval.readers.backend import Backend, Reply
from temprel.eval.readers.local import DEFAULT_MODEL
from temprel.eval.readers.replies import read_choice, read_yes_no
from temprel.eval.readers.study import Study, open_videos
from temprel.measure.items import video_number
from temprel.selectors.candidates import whole_number
from temprel.selectors.registry import SelectorLike
from temprel.splits.item import Item
from temprel.splits.source import Source

if TYPE_CHECKING:
    from temprel.scorers.registry import ScorerSpec

DEFAULT_SELECTORS = ("uniform", "aks", "crest")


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
    per_frame: bool = False,
    events: bool = True,
    oracle: bool = True,
    max_tokens: int = 64,
    max_side: int = DEFAULT_MAX_SIDE,
) -> AnswerBoard:
    """Have a model answer each item's question from each selector's frames, from the oracle's, and from none.

    Args:
        data: A dataset folder, ``org/name[@tag]`` on the Hub, or a JSONL file of items with videos.
        selectors: SPECs or functions; by default uniform, AKS and CREST.
        k: Budgets; by default 8.
        model: A folder or Hub name to run locally, or a ``Backend`` such as an ``Endpoint``.
        tier: ``videos`` by default.
        split: ``test`` by default.
        regimes: Only the items of these regimes.
        limit: At most this many items, shared evenly among the regimes.
        scorer: The model that measures relevance.
        per_frame: Show one frame at a time, and let the frames vote.
        events: Also ask the yes/no question of items that have one, of the picks and of each pick alone.
        oracle: Also read the oracle's frames.
        max_tokens: The longest reply.
        max_side: Larger frames are shrunk to this many pixels.
    """
    ks = sorted({whole_number("K", value, least=1) for value in (k if isinstance(k, Iterable) else [k])}) or [8]
    named = several(selectors)
    specs = [*(named or DEFAULT_SELECTORS), *([ORACLE] if oracle else [])]
    study = Study(open_videos(data, tier, split), specs, regimes, limit, scorer)
    reader = Reader(model, max_tokens, max_side)
    usable = study.items("Answering", lambda item: any(_questions(item, events)), "options and an answer")
    answers = [result for item in usable for result in _read_item(item, study, reader, ks, per_frame, events)]
    return AnswerBoard(tuple(answers), study.provenance() | {"model": reader.describe(), "per_frame": per_frame})


def _questions(item: Item, events: bool) -> tuple[str | None, str | None]:
    """The item's multiple-choice prompt and its yes/no prompt, where it has them."""
    choice = None
    if item.options and item.answer:
        choice = prompts.choice_prompt(str(item.question), item.options)
    event = item.factors.get("event_question") if events else None
    return choice, prompts.event_prompt(str(event)) if event else None


def _read_item(
    item: Item, study: Study, reader: Reader, ks: list[int], per_frame: bool, events: bool
) -> Iterator[ItemAnswer]:
    choice, event = _questions(item, events)
    runs: list[tuple[str, int, tuple[float, ...], Floats | None]] = []
    for k in ks:
        for each in study.selectors:
            candidates, picks = pick_frames(study.candidates, item, each, k)
            runs.append((each.spec, k, tuple(candidates.times_s[picks].tolist()), candidates.times_s))
    runs.append((NO_FRAMES, 0, (), None))

    def views(text: str | None, picks_s: tuple[float, ...], singly: bool) -> list[Prompt]:
        groups = [(time_s,) for time_s in picks_s] if singly and picks_s else [picks_s]
        return [Prompt(text, group) for group in groups] if text else []

    asked = [
        (views(choice, picks_s, per_frame), views(event, picks_s, per_frame), views(event, picks_s, singly=True))
        for _, _, picks_s, _ in runs
    ]
    replies = reader.ask(study.video(item), (prompt for run in asked for group in run for prompt in group))
    for (selector, k, picks_s, times_s), (of_choice, of_event, of_each) in zip(runs, asked, strict=True):
        hit_rate = score_picks(picks_s, item.evidence)["hit_rate"] if item.evidence else None
        result = ItemAnswer(item.id, video_number(item), item.regime, selector, k, picks_s, hit_rate)
        if choice:
            said = [replies[prompt] for prompt in of_choice]
            chosen = prompts.vote((read_choice(reply.text, item.options), reply) for reply in said)
            result = replace(result, answer=item.answer, choice=chosen, replies=tuple(reply.text for reply in said))
        if event:
            verdicts = _verdicts(of_each, replies) if picks_s else ()
            result = replace(
                result,
                event=bool(item.evidence),
                event_said=_any_yes(_verdicts(of_event, replies)),
                event_replies=tuple(replies[prompt].text for prompt in of_event),
                frame_verdicts=verdicts,
                localization_ap=None if times_s is None else _localization_ap(item, picks_s, verdicts, times_s),
            )
        yield result


def _verdicts(asked: list[Prompt], replies: Mapping[Prompt, Reply]) -> tuple[bool | None, ...]:
    readings = (read_yes_no(replies[prompt].text) for prompt in asked)
    return tuple(None if reading is None else reading == "yes" for reading in readings)


def _any_yes(verdicts: tuple[bool | None, ...]) -> bool | None:
    """One yes decides; a no needs every reply to be read."""
    return True if any(verdicts) else None if None in verdicts else False


def _localization_ap(
    item: Item, picks_s: tuple[float, ...], verdicts: tuple[bool | None, ...], times_s: Floats
) -> float | None:
    """The leaderboard's localization AP, with the model's verdicts in place of the truth about each pick."""
    read = [at for at, verdict in enumerate(verdicts) if verdict is not None]
    said_yes = np.array([verdicts[at] for at in read], dtype=np.bool_)
    beliefs, length_s = np.empty((1, len(times_s))), float(item.duration_s or times_s[-1] or 1)
    fill_beliefs(beliefs, np.array([picks_s[at] for at in read]), said_yes, np.array([0, len(read)]), times_s, length_s)
    precision = ranking_quality(beliefs, Evidence.of(item.evidence).labels(times_s))[0][0]
    return None if np.isnan(precision) else float(precision)
