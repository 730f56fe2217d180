"""Which selectors can run on some data, and whether their inputs are read from the items or measured from videos."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from temprel.errors import TempRelError
from temprel.measure.items import CandidateLoader, Inputs
from temprel.progress import notice
from temprel.selectors.candidates import INPUTS, MODEL_INPUTS, WHOLE_CURVE_INPUTS
from temprel.selectors.registry import registered
from temprel.selectors.selector import Selector
from temprel.splits.source import Source

if TYPE_CHECKING:
    from temprel.scorers.base import Scorer
    from temprel.scorers.registry import ScorerSpec


class CandidateSource:
    """The inputs that a source's items store, and those that can be measured from its videos.

    Attributes:
        loader: Turns an item and the ``inputs`` found here into candidates.
        stored: The arrays that every item holds.
        times_only: The inputs of whatever reads no curve: the oracle, and picks made elsewhere.
        has_candidates: Whether every item has candidates at all.
    """

    def __init__(self, source: Source, scorer: "ScorerSpec | None" = None, *, open_videos: bool = True) -> None:
        self.source = source
        self.loader = CandidateLoader(source.root, scorer)
        self.stored = source.inputs.intersection(INPUTS)
        self._has_videos = open_videos and "video_path" in source.inputs
        self._at_hand = (
            self.stored | (source.inputs & {"question"}) | ({"scores"} if "relevance" in self.stored else set())
        )
        self._lacking_ids: dict[str, str] = {}
        self.times_only = Inputs(frozenset(), measured=self._has_videos and not self.stored)
        self.has_candidates = bool(self.stored) or self._has_videos or "duration_s" in source.inputs

    @cached_property
    def model(self) -> "Scorer":
        """The scorer. Its weights are not loaded here."""
        from temprel.scorers.registry import DEFAULT_SCORER, load_scorer

        return load_scorer(self.loader.scorer or DEFAULT_SCORER)

    def inputs(self, selector: Selector, *, capped: bool = False) -> Inputs:
        """What a selector will get, or an error that says why it cannot run.

        Args:
            selector: One that the user named, for which videos are measured if the stored curves do not suffice.
            capped: Whether it runs under a cap, so that a video's frames are scored only when it asks.
        """
        if obstacle := self._obstacle(selector, may_measure=self._has_videos):
            raise TempRelError(f"Selector {selector.spec!r} cannot run on {self.source.provenance.name}:\n{obstacle}")
        if not self.times_only.measured and selector.reads <= self._at_hand:
            return Inputs(selector.inputs & self._at_hand, measured=False)
        names = frozenset(name for name in selector.inputs if not self._cannot_measure(name))
        if capped and names & WHOLE_CURVE_INPUTS:
            names = names - WHOLE_CURVE_INPUTS | {"scores"}
        return Inputs(names, True, selector.motion_estimator)

    def can_run(self, selector: Selector) -> bool:
        """Whether a selector can run without measuring videos whose items already store curves."""
        return self._obstacle(selector, may_measure=self.times_only.measured) is None

    def runnable(self) -> list[Selector]:
        """Every registered selector that can run in that way. A notice says why the others cannot."""
        if not self.has_candidates:
            raise TempRelError(f"No selector can run on {self.source.provenance.name}:\n{self._no_candidates()}")
        by_obstacle = defaultdict(list)
        for selector in registered():
            obstacle = self._obstacle(selector, may_measure=self.times_only.measured) or self._query_obstacle(selector)
            by_obstacle[obstacle].append(selector)
        selectors = by_obstacle.pop(None, [])
        for obstacle, left_out in by_obstacle.items():
            notice(f"Left out {', '.join(selector.spec for selector in left_out)}: {obstacle}")
        return selectors

    def _obstacle(self, selector: Selector, *, may_measure: bool) -> str | None:
        if not self.has_candidates:
            return self._no_candidates()
        if not (lacking := sorted(name.replace("scores", "relevance") for name in selector.reads - self._at_hand)):
            return None
        if may_measure:
            return next(filter(None, map(self._cannot_measure, sorted(selector.reads))), None)
        if self.source.tier == "signals" or "thumbnails" in lacking:
            return f"the items have no {' or '.join(lacking)}. Use the tier videos (--tier videos)."
        remedy = "Name the selector to measure the videos." if self._has_videos else "Add it, or video_path."
        return f"not every item has {' and '.join(lacking)}, such as {self._first_without(lacking[0])!r}. {remedy}"

    def _first_without(self, name: str) -> str:
        if name not in self._lacking_ids:
            self._lacking_ids[name] = next(item.id for item in self.source.items() if getattr(item, name, None) is None)
        return self._lacking_ids[name]

    def _no_candidates(self) -> str:
        remedy = "the tier videos for those with a video, or " * (self.source.tier == "imported") + "predictions"
        return f"the items must all have the same curve, or all a duration_s or a video_path; else use {remedy}."

    def _query_obstacle(self, selector: Selector) -> str | None:
        """The published methods compare embeddings with the query's, which a user's own items may lack."""
        if "embeddings" in selector.reads & self.stored and self._lacks_query_embedding:
            return "not every item has a query_embedding beside its embeddings. Add it."
        return None

    @cached_property
    def _lacks_query_embedding(self) -> bool:
        return self.source.tier is None and any(item.query_embedding is None for item in self.source.items())

    def _cannot_measure(self, name: str) -> str | None:
        if name in {*MODEL_INPUTS, "question"} and "question" not in self.source.inputs:
            return "not every item has a question to score its frames against. Add them."
        return self._model_obstacles.get(name) if name in MODEL_INPUTS else None

    @cached_property
    def _model_obstacles(self) -> dict[str, str]:
        from temprel.scorers.base import DualEncoder

        try:
            model = self.model
        except TempRelError as error:
            if self.loader.scorer is not None:
                raise
            return dict.fromkeys(MODEL_INPUTS, str(error).replace("\n", " "))
        if isinstance(model, DualEncoder):
            return {}
        return {"embeddings": f"the scorer {model.name} gives no embeddings. Choose another scorer."}
