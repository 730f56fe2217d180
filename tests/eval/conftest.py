import pytest

from temprel.eval.evaluate import evaluate
from tests.eval.toy_items import toy_items, write_lines


@pytest.fixture(scope="session")
def items_file(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("items") / "items.jsonl", toy_items(140))


@pytest.fixture(scope="session")
def board(items_file):
    return evaluate(items_file, ["crest", "topk", "random"], k=[2, 8], baseline="topk", sweep_k=True)
