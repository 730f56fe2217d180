"""``publish``: a release on the Hub, with a reference leaderboard in its card."""

from pathlib import Path

from temprel.eval.evaluate import evaluate
from temprel.eval.rows import ALL
from temprel.splits.card import Reference, ReferenceRow
from temprel.splits.hub.publisher import Publication, carry_out, plan_publication
from temprel.splits.item import CURVES
from temprel.splits.manifest import Manifest


def publish(
    data: str | Path,
    *,
    repo: str,
    version: str,
    public: bool = False,
    licence: str | None = None,
    dry_run: bool = False,
    workers: int | None = None,
) -> Publication:
    """Release a dataset folder on the Hugging Face Hub as the tag ``vX.Y.Z``. The folder is not changed.

    The tag is either absent or complete, and calling again after a failure finishes the job. The token is the one
    that ``huggingface_hub`` finds.

    Args:
        data: A dataset folder. Only the files in its manifest are sent.
        repo: ``ORG/NAME``. It is created if need be.
        version: ``X.Y.Z``. Publishing the same content again does nothing, and other content is refused.
        public: Create a public repository, or allow publishing to one. A new one is private otherwise.
        licence: The Hub's identifier of a licence. Needed where the data holds your own footage or was imported.
        dry_run: Make the checks and return the plan, without changing anything.
        workers: Processes for the card's leaderboard.

    Returns:
        What was sent and removed, or with ``dry_run`` what would be.
    """
    plan = plan_publication(Path(data), repo, version, public=public, licence=licence, dry_run=dry_run)
    if not dry_run and not plan.already_published:
        carry_out(plan, _reference(plan.folder, plan.manifest, workers))
    return plan


def _reference(folder: Path, manifest: Manifest, workers: int | None) -> Reference | None:
    """The default leaderboard of the first table with stored curves. Publishing never runs a model."""
    table = next((table for table in manifest.tables if set(table.inputs) & set(CURVES)), None)
    if table is None:
        return None
    board = evaluate(folder, tier=table.tier, split=table.split, workers=workers)
    rows = []
    for row in board.rows:
        if row.regime == ALL and (hits := row.metrics.get("hit_rate")):
            by_regime = {regime: board.row(row.selector, row.k, regime).hit_rate for regime in board.regimes}
            rows.append(ReferenceRow(row.selector, row.k, hits.mean, hits.low, hits.high, by_regime, row.ours))
    return Reference(table.tier, table.split, board.provenance.digest, tuple(rows)) if rows else None
