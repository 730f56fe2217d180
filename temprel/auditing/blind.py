"""Answering without the video."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from temprel.splits.item import Item

_POSITIONS = 4


class BlindGuesser:
    """Tries each trick on each item. It learns words only from the answers about earlier videos.

    Of the earlier questions about the same video it sees the options, as a model would if asked them in one chat.
    """

    def __init__(self) -> None:
        self._answer_words: Counter[str] = Counter()
        self._pending: list[str] = []
        self._sibling_words: Counter[str] = Counter()
        self._video: str | None = None

    def gains(self, item: Item) -> dict[str, float]:
        """For each trick, its chance of being right minus that of a random guess. Empty without options."""
        if not item.options or item.answer is None:
            return {}
        if (video := item.video_id or item.id) != self._video:
            self._answer_words.update(self._pending)
            self._pending, self._sibling_words, self._video = [], Counter(), video
        right = ord(item.answer) - ord("A")
        words = [re.findall(r"\w+", option.lower()) or [""] for option in item.options]
        self._pending += words[right]
        # Pairs of neighbouring words count too, so that likeness sees order.
        features = [{*option, *pairwise(option)} for option in words]
        likeness = [sum(len(own & other) / len(own | other) for other in features) for own in features]
        lengths = [len(option) for option in item.options]
        preferences: dict[str, Sequence[float]] = {
            **{f"always {chr(ord('A') + at)}": [i == at for i in range(len(words))] for at in range(_POSITIONS)},
            "longest option": lengths,
            "shortest option": [-length for length in lengths],
            "most frequent words": [fmean(self._answer_words[word] for word in option) for option in words],
            "most like the others": likeness,
            "least like the others": [-value for value in likeness],
        }
        if self._sibling_words:
            shared = [sum(self._sibling_words[word] for word in set(option)) for option in words]
            preferences["most like a sibling's"] = shared
            preferences["least like a sibling's"] = [-count for count in shared]
        self._sibling_words.update(word for option in words for word in set(option))
        return {f"blind: {name}": _credit(scores, right) - 1 / len(words) for name, scores in preferences.items()}


def _credit(scores: Sequence[float], right: int) -> float:
    """The chance of being right when the best option is taken, and ties are broken at random."""
    best = [score >= max(scores) - 1e-9 for score in scores]
    return best[right] / sum(best)
