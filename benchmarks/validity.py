"""The studies of docs/validity.md and docs/summit.md, printed as Markdown.

Usage: python -m benchmarks.validity STUDY DATA...
"""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from scipy.stats import kendalltau

import temprel
from temprel.eval.metrics import Evidence, ranking_quality, score_picks
from temprel.eval.statistics import Estimate, paired_interval
from temprel.generators.cast import THINGS
from temprel.generators.plan import Plan
from temprel.selectors.registry import registered

QUERIED = ("extended", "hierarchical", "dense")
PUBLISHED = [selector.spec for selector in registered() if not selector.ours]
SCORE_BASED = [selector.spec for selector in registered() if not selector.ours and selector.reads <= {"relevance"}]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def signed(estimate: Estimate) -> str:
    text = f"{estimate.mean:+.3f} [{estimate.low:+.3f}, {estimate.high:+.3f}]"
    return f"**{text}**" if estimate.low > 0 or estimate.high < 0 else text


def hit_rate(board: temprel.Leaderboard, selector: str, k: int, regimes: Sequence[str] | None = None) -> float:
    return float(np.nanmean(board.values(selector, k, regimes=regimes)))


def agreement(columns: dict[str, list[float]]) -> None:
    """Hit rates of the score-based selectors, and Kendall's tau within each pair of neighbouring columns."""
    values = list(columns.values())
    rows = [[f"`{name}`", *(f"{column[at]:.3f}" for column in values)] for at, name in enumerate(SCORE_BASED)]
    taus = [kendalltau(a, b).statistic for a, b in zip(values[::2], values[1::2], strict=True)]
    last = ["Kendall's tau", *chain.from_iterable(("", f"**{tau:.2f}**") for tau in taus)]
    table(["Selector", *columns], [*sorted(rows, key=lambda row: row[2], reverse=True), last])


def simulation(data: str) -> None:
    """Simulated against measured curves of the same plans."""
    ks, tiers = (4, 8, 16), {"simulated": "signals", "measured": "measured"}
    boards = {name: temprel.evaluate(data, SCORE_BASED, ks, tier=tier) for name, tier in tiers.items()}
    if boards["simulated"].ids() != boards["measured"].ids():
        raise SystemExit("The tiers hold different plans. Generate them with one --duration and --items.")
    agreement({f"{n}, K = {k}": [hit_rate(b, s, k) for s in SCORE_BASED] for k in ks for n, b in boards.items()})
    for regime in boards["measured"].regimes:
        rates = [[hit_rate(board, name, 8, [regime]) for name in SCORE_BASED] for board in boards.values()]
        print(f"tau on {regime} at K = 8: {kendalltau(*rates).statistic:.2f}")
    levels: dict[str, dict[str, list[float]]] = {}
    for name, tier in tiers.items():
        for item in temprel.open_source(data, tier=tier).items(["extended", "hierarchical"]):
            times_s = np.arange(len(item.relevance)) / item.fps
            inside = Evidence.of(item.evidence).labels(times_s)
            found = {"outside evidence": item.relevance[~inside].mean()}
            for role in {span.role for span in item.evidence}:
                spans = [span for span in item.evidence if span.role == role]
                found[f"role `{role}`"] = item.relevance[Evidence.of(spans).labels(times_s)].mean()
            found["AUC"] = ranking_quality(item.relevance[None].astype(float), inside)[1][0]
            for what, value in found.items():
                levels.setdefault(what, {}).setdefault(name, []).append(value)
    spread = "{:.3f} / {:.3f} / {:.3f}".format
    rows = [[what, *(spread(*np.percentile(v[n], [10, 50, 90])) for n in tiers)] for what, v in sorted(levels.items())]
    table(["Relevance", *tiers], rows)


def realism(data: str, qvhighlights: str) -> None:
    """Generated items of 150 candidates against real ones of 75, at equal ratios of K to length."""
    ours, real = temprel.evaluate(data, SCORE_BASED, [8, 16]), temprel.evaluate(qvhighlights, SCORE_BASED, [4, 8])
    columns = {}
    for k in (4, 8):
        columns[f"TempRel, K = {2 * k}"] = [hit_rate(ours, name, 2 * k) for name in SCORE_BASED]
        columns[f"real, K = {k}"] = [hit_rate(real, name, k) for name in SCORE_BASED]
    agreement(columns)


def crest(data: str) -> None:
    """CREST against AKS and against its own ablations."""
    rivals = {"over AKS": "aks", "curvature adds": "crest:curvature=false", "decay adds": "crest:decay=false"}
    cases = [(regime, k) for regime in QUERIED[:2] for k in (8, 32)]
    board = temprel.evaluate(data, ["crest", *rivals.values()], [8, 32], regimes=QUERIED[:2])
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


def summit(data: str, tier: str = "", budgets: str = "8,16,32") -> None:
    """Summit against whichever other selector does best on each set of items."""
    source, ks = temprel.open_source(data, tier=tier or None), [int(k) for k in budgets.split(",")]
    regimes = [regime for regime in QUERIED if regime in source.regimes]
    board = temprel.evaluate(source, k=ks, regimes=regimes)
    rivals = [name for name in PUBLISHED if name in board.selectors]
    rows = []
    for label, chosen in [("all", regimes), *((f"`{regime}`", [regime]) for regime in regimes)]:
        for k in ks:
            rates = {name: hit_rate(board, name, k, chosen) for name in rivals}
            best = max(rates, key=rates.__getitem__)
            gap = board.difference("summit", best, k, regimes=chosen)
            rows.append([label, str(k), f"{rates[best] + gap.mean:.3f}", f"`{best}` {rates[best]:.3f}", signed(gap)])
    table(["Items", "K", "`summit`", "Best other", "Difference"], rows)
    for name in ("crest", "aks"):
        print(
            f"summit at K = {ks[0]} less {name} at K = {ks[1]}:", signed(board.difference("summit", name, (*ks[:2],)))
        )


def tracker(data: str) -> None:
    """On ``extended``, a perfect tracker that ignores the question: it picks the meetings of the longest stays."""
    rates = []
    for item in temprel.open_source(data).items(["extended"], plans=True):
        plan = Plan.from_json(item.plan)
        things = [actor for actor in plan.actors if actor.kind in THINGS]
        stays = sorted(set(plan.actors) - set(things), key=lambda actor: (actor.start_frame - actor.end_frame, actor))
        met = [thing for stay in stays for thing in things if stay.start_frame <= thing.start_frame < stay.end_frame]
        picks_s = [(thing.start_frame + thing.end_frame) / 2 / plan.video_fps for thing in met[:8]]
        rates.append(score_picks(picks_s, item.evidence)["hit_rate"])
    print(f"Hit rate at K = 8: {np.mean(rates):.3f}")


if __name__ == "__main__":
    {study.__name__: study for study in (simulation, realism, crest, ears, summit, tracker)}[sys.argv[1]](*sys.argv[2:])
