"""The studies of docs/validity.md, printed as Markdown.

Usage: python -m benchmarks.validity STUDY DATA...
"""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from scipy.stats import kendalltau

import temprel
from benchmarks.curves import PERCENTILES, half_of, spreads
from benchmarks.fitting import encoder_statistics, measured_videos, simulated
from temprel.eval.statistics import Estimate, paired_interval
from temprel.generators.relevance import PROFILES
from temprel.generators.signals import simulate_audio, simulate_change, simulate_motion

PUBLISHED = ["aks", "bolt", "crest", "crest-code", "ecoframe-lite", "nms", "qframe", "ridge", "topk", "wfs"]
SCORE_BASED = [*PUBLISHED, "uniform", "random"]
EMBEDDING_BASED = ["mdp3", "mmr", "omp"]
BUDGETS = (4, 8, 32)
_DRAWS = 5


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def signed(estimate: Estimate) -> str:
    text = f"{estimate.mean:+.3f} [{estimate.low:+.3f}, {estimate.high:+.3f}]"
    return f"**{text}**" if estimate.low > 0 or estimate.high < 0 else text


def joined(values: Iterable[float], digits: int = 2) -> str:
    return " / ".join(f"{value:.{digits}f}" for value in values)


def per_item(board: temprel.Leaderboard, selectors: Sequence[str]) -> np.ndarray:
    """Hit rates by selector, budget and item."""
    return np.array([[board.values(name, k) for k in BUDGETS] for name in selectors])


def taus(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Kendall's tau at each budget, between two tables of hit rates by selector and budget."""
    return np.array([kendalltau(a, b).statistic for a, b in zip(ours.T, theirs.T, strict=True)])


def tau_cell(ours: np.ndarray, theirs: np.ndarray) -> str:
    return f"**{taus(ours, theirs).mean():.2f}** ({joined(taus(ours, theirs))})"


def side_by_side(selectors: Sequence[str], columns: dict[str, np.ndarray]) -> None:
    order = np.argsort(-list(columns.values())[-1].mean(axis=1))
    rows = [[f"`{selectors[at]}`", *(joined(rates[at], 3) for rates in columns.values())] for at in order]
    table([f"K = {joined(BUDGETS, 0)}", *columns], rows)


def lengths(data: str) -> None:
    """Percentiles of the lengths in each regime, and the share of questions with one clue."""
    source, rows = temprel.open_source(data), []
    for regime in source.regimes:
        items = [item for item in source.items([regime]) if item.evidence]
        spans_s = [[span.end_s - span.start_s for span in item.evidence] for item in items]
        shares = [100 * sum(each) / item.duration_s for each, item in zip(spans_s, items, strict=True)]
        columns = (([item.duration_s for item in items], 0), (np.concatenate(spans_s), 0), (shares, 1))
        one_clue = np.mean([len({span.clue for span in item.evidence}) == 1 for item in items])
        rows.append([f"`{regime}`", *(joined(np.percentile(c, PERCENTILES), n) for c, n in columns), f"{one_clue:.0%}"])
    table(["", "Video, s", "Interval, s", "Evidence, % of video", "One clue"], rows)


def curves(data: str, *real: str) -> None:
    """Statistics of each profile's curves on `moment`, beside those of the held-out halves of real sets."""
    items = list(temprel.open_source(data).items(["moment"]))
    columns = {f"`{name}`": spreads(i for i in items if i.factors["scorer_profile"] == name) for name in PROFILES}
    for source in map(temprel.open_source, real):
        columns[source.provenance.name] = spreads(half_of(source.items(), "held out"))
    table(["", *columns], [[name, *(joined(c.get(name, ())) for c in columns.values())] for name in columns["`noisy`"]])


def forecast(data: str, *real: str) -> None:
    """How well each regime's ranking, and each profile's on `moment`, foretells the mean of some real sets."""
    halves: dict[str, list[np.ndarray]] = {"fitting": [], "held out": [], "all": []}
    for path in real:
        board = temprel.evaluate(path, SCORE_BASED, BUDGETS)
        for half, sets in halves.items():
            kept = np.isin(board.ids(), [item.id for item in half_of(temprel.open_source(path).items(), half)])
            sets.append(np.nanmean(per_item(board, SCORE_BASED)[..., kept], axis=-1))
    fitting, held_out, whole = (np.mean(sets, axis=0) for sets in halves.values())
    board = temprel.evaluate(data, SCORE_BASED, BUDGETS)
    subsets = {f"`{regime}`": board.choose(regime) for regime in board.regimes}
    subsets["All regimes"] = np.ones(len(board.ids()), bool)
    subsets |= {f"`moment`, `{name}`": subsets["`moment`"] & chosen for name, chosen in board.levels("scorer_profile")}
    one_clue = [len({span.clue for span in item.evidence}) == 1 for item in temprel.open_source(data).items()]
    subsets["`moment`, one clue"] = subsets["`moment`"] & one_clue
    hits = per_item(board, SCORE_BASED)
    ours = {name: np.nanmean(hits[..., chosen], axis=-1) for name, chosen in subsets.items()}

    def shortfall(rates: np.ndarray, truth: np.ndarray) -> str:
        return joined(truth.max(axis=0) - truth[rates.argmax(axis=0), range(len(BUDGETS))], 3)

    rows = [
        [name, *chain.from_iterable((tau_cell(r, truth), shortfall(r, truth)) for truth in (held_out, whole))]
        for name, r in ours.items()
    ]
    table(["Items", "Tau, held out", "Winner's shortfall", "Tau, all videos", "Winner's shortfall"], rows)
    print("The first real set against the last:", tau_cell(halves["all"][0], halves["all"][-1]))
    print("The fitting halves against the held-out ones:", tau_cell(fitting, held_out), "\n")
    side_by_side(SCORE_BASED, {"`moment`": ours["`moment`"], "Real, held out": held_out})
    shown = ("uniform", "topk", "aks", "crest-code")
    rows = [[name, *(f"{r[SCORE_BASED.index(s), -1]:.2f}" for s in shown)] for name, r in ours.items()]
    table([f"K = {BUDGETS[-1]}", *(f"`{name}`" for name in shown)], rows)


def simulation(*data: str) -> None:
    """The measured test split against the profile `siglip`, simulated several times from the same plans."""
    selectors, videos = [*SCORE_BASED, *EMBEDDING_BASED], measured_videos(data, "test")

    def hits(of: Iterable) -> np.ndarray:
        return per_item(temprel.evaluate([item for v in of for item in v.items], selectors, BUDGETS), selectors)

    drawn = list(simulated(videos, PROFILES["siglip"], _DRAWS))
    measured = hits(videos)
    draws = np.array([hits(drawn[at : at + len(videos)]) for at in range(0, len(drawn), len(videos))])
    regimes = np.array([item.regime for video in videos for item in video.items])
    print(f"{len(videos)} videos, {len(regimes)} questions\n")
    side_by_side(selectors, {"Simulated": draws.mean(axis=(0, 3)), "Measured": measured.mean(axis=-1)})
    for regime in ("all", *np.unique(regimes)):
        chosen = (regimes == regime) | (regime == "all")
        truth, each = measured[..., chosen].mean(axis=-1), draws[..., chosen].mean(axis=-1)
        singly = joined(sorted(taus(one, truth).mean() for one in each))
        print(f"Tau on {regime}: {tau_cell(each.mean(axis=0), truth)}; single draws {singly}")
    for name, simulate in {"motion": simulate_motion, "audio": simulate_audio, "change": simulate_change}.items():
        ours = np.concatenate([simulate(plan, screen, np.random.default_rng(plan.seed)) for plan, screen, _ in videos])
        theirs = np.concatenate([getattr(video.items[0], name) for video in videos])
        print(
            f"{name}: correlation {np.corrcoef(ours, theirs)[0, 1]:.2f}, means {ours.mean():.3f}, {theirs.mean():.3f}"
        )
    ours, theirs = encoder_statistics(drawn), encoder_statistics(videos)
    table(["", "Simulated", "Measured"], [[name, f"{ours[name]:.3f}", f"{theirs[name]:.3f}"] for name in theirs])


def crest(data: str) -> None:
    """CREST against AKS and against its own ablations."""
    rivals = {"over AKS": "aks", "curvature adds": "crest:curvature=false", "decay adds": "crest:decay=false"}
    regimes = ("extended", "hierarchical")
    cases = [(regime, k) for regime in regimes for k in (8, 32)]
    board = temprel.evaluate(data, ["crest", *rivals.values()], [8, 32], regimes=regimes)
    rows = [
        [f"`{regime}`, K = {k}", *(signed(board.difference("crest", b, k, regimes=regime)) for b in rivals.values())]
        for regime, k in cases
    ]
    table(["CREST", *rivals], rows)


def ears(data: str) -> None:
    """EARS less uniform, for each cue and on ``dense``."""
    board = temprel.evaluate(data, ["ears"], [1, 2])
    subsets = [(f"`sparse`, {cue}", chosen) for cue, chosen in board.levels("cue") if cue != "absent"]
    subsets += [("`dense`", board.choose("dense"))] if "dense" in board.regimes else []
    rows = []
    for name, chosen in subsets:
        pairs = [(board.values("ears", k)[chosen], board.values("uniform", k)[chosen]) for k in (1, 2)]
        rows.append([name, str(chosen.sum()), *(signed(paired_interval(*p, board.videos()[chosen])) for p in pairs)])
    table(["EARS less uniform", "Items", "K = 1", "K = 2"], rows)


if __name__ == "__main__":
    {study.__name__: study for study in (lengths, curves, forecast, simulation, crest, ears)}[sys.argv[1]](
        *sys.argv[2:]
    )
