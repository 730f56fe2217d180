import numpy as np
import pytest

from temprel import TempRelError
from temprel.splits.checks import item_from_record
from temprel.splits.item import Item
from temprel.splits.tables import table_chunks, table_schema, write_table


@pytest.mark.parametrize("tier", ["signals", "measured"])
def test_embeddings_of_any_shape_come_back_and_can_be_left_unread(tmp_path, tier):
    rng = np.random.default_rng(0)
    matrices = [None, rng.random((5, 3), "f"), rng.random((1, 7), "f"), None, rng.random((4, 3), "f")]
    items = [Item(str(n), (), embeddings=rows, change=np.array([0, 0.25 * n])) for n, rows in enumerate(matrices)]
    write_table(tmp_path / "t.parquet", items, table_schema(tier, {}))
    (chunk,) = table_chunks(tmp_path, "t.parquet", None, by_video=False)
    for written, read, light in zip(items, chunk.items(), chunk.items(embeddings=False), strict=True):
        assert np.array_equal(written.embeddings, read.embeddings)
        assert np.array_equal(written.change, light.change)
        assert light.embeddings is None


def test_whole_numbers_too_long_for_a_column():
    with pytest.raises(TempRelError, match=r"factors\.size is .*at most 18 digits"):
        item_from_record({"id": 1, "evidence": [], "factors": {"size": 10**400}})
    spans = [{"clue": clue, "start_s": 0, "end_s": 1} for clue in (10**400, 5, 10**400)]
    assert [span.clue for span in item_from_record({"id": 1, "evidence": spans}).evidence] == [0, 1, 0]
