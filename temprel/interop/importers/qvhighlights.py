"""The format ``qvhighlights``: JSONL annotations, and predictions whose saliency scores become relevance."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from temprel.errors import TempRelError
from temprel.interop.importers.request import Imported, ImportRequest
from temprel.progress import notice
from temprel.splits.checks import check_item
from temprel.splits.item import Floats, Item, Span
from temprel.splits.records import at, label, number, numbers, optional_text, parse_record, text_lines, wrong_value

_SCORES_PER_SECOND = 0.5


def read_qvhighlights(request: ImportRequest) -> Imported:
    """Annotation and prediction files in any order, joined by ``qid``. Each window is a clue."""
    imported = Imported()
    curves: dict[str, tuple[str, Floats]] = {}
    for path in request.files:
        for line_number, line in text_lines(path):
            with at(place := f"{path}, line {line_number}"):
                record = parse_record(line)
                qid = label("qid", record.get("qid"))
                if (scores := record.get("pred_saliency_scores")) is not None:
                    if qid in curves:
                        raise TempRelError(f"a second pred_saliency_scores for qid {qid}. Import one method at a time.")
                    curves[qid] = place, numbers("pred_saliency_scores", scores)
                if scores is None or "relevant_windows" in record:
                    imported.add(_item(qid, record))
    if curves and not imported.items:
        raise TempRelError(f"{request.files[0]} holds predictions alone. Add the file with relevant_windows.")
    if curves and (odd := curves.keys() ^ imported.items.keys()):
        unknown = len(odd.intersection(curves))
        notice(f"{len(odd) - unknown:,} items have no scores; {unknown:,} scores have no annotation and are skipped.")
    for qid in imported.items.keys() & curves.keys():
        place, curve = curves[qid]
        imported.items[qid] = replace(imported.items[qid], fps=_SCORES_PER_SECOND, relevance=curve)
        with at(place):
            check_item(imported.items[qid])
    return imported


def _item(qid: str, record: Mapping[str, Any]) -> Item:
    windows = record.get("relevant_windows")
    if not isinstance(windows, list) or not all(isinstance(window, list) and len(window) == 2 for window in windows):
        raise wrong_value("relevant_windows", windows, "a list of [start, end] in seconds")
    spans = tuple(Span(clue, number("start", start), number("end", end)) for clue, (start, end) in enumerate(windows))
    item = Item(
        qid,
        spans,
        duration_s=number("duration", record.get("duration")),
        question=optional_text(record, "query"),
        video_path=label("vid", record.get("vid")),
    )
    check_item(item)
    return item
