"""Which selectors the data can feed, and from where."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from temprel.errors import TempRelError
from temprel.eval.oracle import ORACLE, oracle_picks
from temprel.limits import MAX_K, check_limit
from temprel.measure.items import measured_candidates, stored_candidates
from temprel.progress import notice
from temprel.selectors.candidates import ACTIVITY_INPUTS, INPUTS, MODEL_INPUTS, Candidates, whole_number
from temprel.selectors.registry import SelectorLike, registered, resolve, resolve_sweep
from temprel.selectors.selector import Selector
from temprel.selectors.steps import Picks
from temprel.splits.item import Item
from temprel.splits.source import Source

if TYPE_CHECKING:
    from temprel.scorers.base import Scorer
    from temprel.scorers.registry import ScorerSpec


@dataclass(frozen=True, slots=True)
class Feed:
    """A selector with the inputs that it will get, either stored with the items or ``measured`` from their videos."""

    selector: Selector
    needs: frozenset[str]
    measured: bool


class Supply:
    """The inputs that a source stores, and those that can be measured from its videos."""

    def __init__(self, source: Source, scorer: "ScorerSpec | None", *, open_videos: bool = True) -> None:
        self.source = source
        self.scorer = scorer
        self.stored = source.inputs.intersection(INPUTS)
        self.has_videos = open_videos and "video_path" in source.inputs
        # What reads no curve still needs the candidates' times, and takes them from the video where none are stored.
        self.measures = self.has_videos and not self.stored
        self.has_candidates = bool(self.stored) or self.has_videos or "duration_s" in source.inputs
        self._lacking_ids: dict[str, str] = {}

    @cached_property
    def model(self) -> "Scorer":
        """The scorer. Its weights are not loaded here."""
        from temprel.scorers.registry import DEFAULT_SCORER, load_scorer

        return load_scorer(self.scorer or DEFAULT_SCORER)

    def feed(self, selector: Selector) -> Feed:
        """Feed a selector that the user named, or say why that cannot be done."""
        if obstacle := self._obstacle(selector, may_measure=self.has_videos):
            raise TempRelError(f"Selector {selector.spec!r} cannot run on {self.source.provenance.name}:\n{obstacle}")
        if not self.measures and selector.reads <= self.stored:
            return Feed(selector, selector.reads | (selector.reads_if_present & self.stored), measured=False)
        optional = {name for name in selector.reads_if_present if not self._cannot_measure(name)}
        return Feed(selector, selector.reads | optional, measured=True)

    def feed_named(self, spec: SelectorLike) -> Feed:
        """Feed one SPEC or function. The oracle sees the candidates that ``uniform`` sees."""
        return self.feed(replace(resolve("uniform"), spec=ORACLE) if spec == ORACLE else resolve(spec))

    def pick(self, item: Item, feed: Feed, k: int) -> tuple[Candidates, Picks]:
        """One item's candidates, and the picks among them."""
        check_limit("K", whole_number("K", k, least=1), MAX_K, "Ask for fewer frames.")
        if feed.measured:
            estimator = feed.selector.motion_estimator
            candidates, _ = measured_candidates(item, self.source.root, feed.needs, self.scorer, k, estimator)
        else:
            candidates = stored_candidates(item)
        if feed.selector.spec == ORACLE:
            return candidates, oracle_picks(item.evidence, candidates.times_s, k)
        return candidates, run_selector(feed.selector, item, candidates, k)

    def can_feed(self, selector: Selector) -> bool:
        """Whether a selector can run without measuring anything that the items already store."""
        return self._obstacle(selector, may_measure=self.measures) is None

    def feed_all(self) -> list[Feed]:
        """Feed every registered selector that can be fed, and say why the others cannot."""
        if not self.has_candidates:
            raise TempRelError(f"No selector can run on {self.source.provenance.name}:\n{self._no_candidates()}")
        feeds, left_out = [], defaultdict(list)
        for selector in registered():
            if obstacle := self._obstacle(selector, may_measure=self.measures) or self._query_obstacle(selector):
                left_out[obstacle].append(selector.spec)
            else:
                feeds.append(self.feed(selector))
        for obstacle, names in left_out.items():
            notice(f"Left out {', '.join(names)}: {obstacle}")
        return feeds

    def _obstacle(self, selector: Selector, *, may_measure: bool) -> str | None:
        if not self.has_candidates:
            return self._no_candidates()
        if not (lacking := sorted(selector.reads - self.stored)):
            return None
        if may_measure:
            return next(filter(None, map(self._cannot_measure, sorted(selector.reads))), None)
        if self.source.tier == "signals":
            return f"the items have no {' or '.join(lacking)}. Use --tier videos or --tier measured."
        remedy = "Name it with --selector to measure the videos." if self.has_videos else "Add it, or video_path."
        return f"not every item has {' and '.join(lacking)}, such as {self._first_without(lacking[0])!r}. {remedy}"

    def _first_without(self, name: str) -> str:
        if name not in self._lacking_ids:
            self._lacking_ids[name] = next(item.id for item in self.source.items() if getattr(item, name) is None)
        return self._lacking_ids[name]

    def _no_candidates(self) -> str:
        remedy = "--tier videos for those with a video, or " * (self.source.tier == "imported") + "--predictions"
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
        return None if name in ACTIVITY_INPUTS else self._model_obstacles.get(name)

    @cached_property
    def _model_obstacles(self) -> dict[str, str]:
        from temprel.scorers.base import DualEncoder

        if "question" not in self.source.inputs:
            return dict.fromkeys(MODEL_INPUTS, "not every item has a question to score its frames against. Add them.")
        try:
            model = self.model
        except TempRelError as error:
            if self.scorer is not None:
                raise
            return dict.fromkeys(MODEL_INPUTS, str(error).replace("\n", " "))
        if isinstance(model, DualEncoder):
            return {}
        return {"embeddings": f"the scorer {model.name} gives no embeddings. Choose another with --scorer."}


def run_selector(selector: Selector, item: Item, candidates: Candidates, k: int) -> Picks:
    """The selector's picks, or an error that also names the item."""
    try:
        return selector(candidates, k)
    except TempRelError as error:
        raise TempRelError(f"Item {item.id!r}, K = {k}: {error}") from error


def resolve_all(specs: Iterable[SelectorLike]) -> list[Selector]:
    """Expand sweeps and drop repeats. Different functions of one name, such as lambdas, are numbered."""
    selectors: dict[str, Selector] = {}
    for selector in (selector for spec in specs if spec != ORACLE for selector in resolve_sweep(spec)):
        if any(_same(selector, other) for other in selectors.values()):
            continue
        name, number = selector.spec, 1
        while name in selectors or name == ORACLE:
            number += 1
            name = f"{selector.spec}#{number}"
        selectors[name] = replace(selector, spec=name)
    return list(selectors.values())


def _same(a: Selector, b: Selector) -> bool:
    # A file's function is loaded afresh for each SPEC that names it, so the SPEC decides.
    return a.spec == b.spec and (a.function is b.function or ":" in a.name)
