import json
import pickle
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest

from temprel import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.splits.item import Item, Span
from temprel.splits.manifest import read_manifest
from temprel.splits.schema import check_schema
from temprel.splits.source import find_item, open_source
from temprel.splits.tables import table_chunks, table_schema, write_table
from tests.splits.folders import add_measured, edit_manifest, generate_tiny, rewrite_first_item, write_jsonl

GOOD = {"id": "a", "evidence": [{"clue": 0, "start_s": 1, "end_s": 2}], "fps": 1, "relevance": [0.1, 0.9, 0.2]}


def span(start_s, end_s):
    return {"evidence": [{"clue": 0, "start_s": start_s, "end_s": end_s}]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "a"}, "duplicate id 'a', first used on line 1"),
        ({"id": None}, "id is missing"),
        ({"evidence": None}, "evidence is missing"),
        ({"evidence": [[1, 2]]}, "a list of spans such as"),
        ({"evidence": [{"start": 1, "end": 2}]}, r"evidence\[0\].start_s is missing"),
        (span(5, 2), "ends at 2 s, before it starts at 5 s"),
        (span(2, 2), "empty"),
        (span(-1, 2), "Count seconds from 0"),
        (span("1", 2), "without quotes"),
        (span(0, float("inf")), "finite"),
        (span(1e9, 2e9), "past the limit"),
        (span(90, 120) | {"duration_s": 3}, "the video lasts 3 s"),
        ({"relevance": [0.1, float("nan"), 0.2]}, r"relevance\[1\] is NaN"),
        ({"relevance": [0.1, None, 0.2]}, r"relevance\[1\] is missing"),
        ({"relevance": [[0.1], [0.2, 0.3]]}, "a list of numbers"),
        ({"relevance": []}, "relevance is empty"),
        ({"motion": [1, 2]}, "relevance has 3, motion has 2"),
        ({"fps": None}, "fps is missing"),
        ({"fps": 0}, "above 0"),
        ({"embeddings": [[1, 2]] * 3, "query_embedding": [1]}, "2 wide"),
        ({"question": "cut \ud83d"}, "half of a character"),
        ({"regime": "all"}, "another name"),
    ],
)
def test_bad_item_is_refused_with_its_line(tmp_path, change, message):
    path = write_jsonl(tmp_path / "items.jsonl", GOOD, GOOD | {"id": "b"} | change)
    with pytest.raises(TempRelError, match=rf"items.jsonl, line 2: .*{message}"):
        open_source(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no items"),
        ('{"id": "a", ', "line 1: not valid JSON"),
        (json.dumps([GOOD]), "one whole JSON object on each line"),
        (json.dumps(GOOD, indent=1), "one whole JSON object on each line"),
        ('{"id": "a", "id": "b", "evidence": []}', "'id' appears twice"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_bad_file_names_the_cause(tmp_path, text, message):
    (tmp_path / "items.jsonl").write_text(text)
    with pytest.raises(TempRelError, match=message):
        open_source(tmp_path / "items.jsonl")


def test_jsonl_as_people_write_it(tmp_path):
    spans = [
        {"clue": "dog", "start_s": 0, "end_s": 1},
        {"start_s": 1, "end_s": 2},
        {"clue": "dog", "start_s": 2, "end_s": 3},
    ]
    records = [GOOD | {"id": 7, "evidence": spans, "regime": "x", "note": {}}, GOOD | {"question": "why?"}]
    path = tmp_path / "items.jsonl"
    path.write_bytes(("\ufeff" + "\r\n\r\n".join(map(json.dumps, records))).encode())
    source = open_source(path)
    assert (source.count, source.regimes, source.inputs, source.tier) == (2, ("x",), {"relevance"}, None)
    (item,) = source.items(["x"])
    assert (item.id, [span.clue for span in item.evidence]) == ("7", [0, 1, 0])
    assert find_item(path, "a")[1].question == "why?"
    for record in records:
        check_schema("item", record)


def test_chunks_are_small_and_picklable(tmp_path):
    source = open_source(write_jsonl(tmp_path / "many.jsonl", *(GOOD | {"id": n} for n in range(700))))
    chunks = pickle.loads(pickle.dumps(list(source.chunks())))
    assert max(chunk.count for chunk in chunks) <= 200
    assert [item.id for chunk in chunks for item in chunk.items()] == [str(n) for n in range(700)]


@pytest.mark.parametrize("data", ["nowhere", "clips/items.jsonl", "tests/nowhere"])
def test_a_missing_path_is_not_looked_up_on_the_hub(hub, tmp_path, monkeypatch, data):
    (tmp_path / "tests").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TempRelError, match="no such file or folder"):
        open_source(data)
    assert not hub.requests


def test_tables_give_back_what_was_written(tmp_path):
    rng = np.random.default_rng(1)
    items = []
    for number in range(300):
        count = rng.integers(1, 9)
        arrays = {"relevance": rng.normal(size=count), "embeddings": rng.random((count, 4), "f")}
        spans = tuple(Span(clue, clue, clue + rng.random(), "event") for clue in range(number % 3))
        described = {"regime": "ab"[number % 2], "options": ("é", "b")[: number % 3], "plan": "{}"}
        factors = {"size": rng.random()} if number % 5 else {}
        items.append(Item(str(number), spans, factors=factors, **described, **(arrays if number % 7 else {})))
    write_table(tmp_path / "t.parquet", items, table_schema("measured", {"size": float}))
    read = [item for chunk in table_chunks(tmp_path, "t.parquet", ["b"], by_video=False) for item in chunk.items(True)]
    for written, found in zip(items[1::2], read, strict=True):
        for field in fields(Item):
            np.testing.assert_equal(getattr(found, field.name), getattr(written, field.name))


def test_folder_defaults_and_provenance(tiny):
    signals, videos = open_source(tiny), open_source(tiny, tier="videos", split="validation")
    assert (signals.tier, signals.split, signals.count, signals.provenance.name) == ("signals", "test", 2, "data")
    assert signals.inputs == {"relevance", "motion", "audio", "change", "embeddings", "question", "duration_s"}
    assert videos.inputs == {"video_path", "question", "duration_s"}
    assert signals.provenance.command.startswith("temprel generate --preset smoke --seed 0")
    assert signals.provenance.digest != videos.provenance.digest
    assert [len({item.video_id for item in chunk.items()}) for chunk in videos.chunks()] == [1, 1]
    item = next(videos.items())
    assert item.plan is None and (videos.root / item.video_path).is_file()
    source, found = find_item(tiny, item.id, "videos")
    assert (source.split, found.evidence) == ("validation", item.evidence) and found.plan


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: open_source(data, tier="signal"), "Did you mean 'signals'"),
        (lambda data: open_source(data, tier="measured"), "temprel score"),
        (lambda data: open_source(data, split="train"), "only test, validation"),
        (lambda data: open_source(data).chunks(["spars"]), "Did you mean 'sparse'"),
        (lambda data: open_source(data / "videos"), "holds no manifest.json"),
        (lambda data: find_item(data, "nope"), "Ids look like 'sparse-"),
    ],
)
def test_wrong_names_get_a_remedy(releases, call, message):
    with pytest.raises(TempRelError, match=message):
        call(releases[0])


def test_a_swapped_table_is_never_evaluated(tiny):
    test, validation = (table.paths[0] for table in read_manifest(tiny).tables[:2])
    (tiny / test).write_bytes((tiny / validation).read_bytes())
    with pytest.raises(TempRelError, match="has changed"):
        open_source(tiny)


def test_a_newer_format_is_refused(tiny):
    edit_manifest(tiny, lambda manifest: manifest.update(format_version=2, tables="anything"))
    with pytest.raises(TempRelError, match=r"format version 2.*Upgrade TempRel"):
        open_source(tiny)


@pytest.mark.parametrize("path", ["videos/test/../../../secret.mp4", "/videos/test/secret.mp4", "videos/test/link.mp4"])
def test_an_item_cannot_point_outside_its_folder(tiny, path):
    (tiny / "videos/test/link.mp4").symlink_to(tiny.parent / "secret.mp4")
    rewrite_first_item(tiny, "videos", video_path=path)
    with pytest.raises(TempRelError, match="points outside"):
        list(open_source(tiny, tier="videos").items())


@pytest.mark.parametrize("path", ["../secret", "videos/../../secret", "notes.txt"])
def test_a_manifest_cannot_claim_other_files(tiny, path):
    edit_manifest(tiny, lambda manifest: manifest["files"].update({path: manifest["files"]["README.md"]}))
    with pytest.raises(TempRelError, match="breaks the manifest schema"):
        open_source(tiny)


def test_reading_imports_nothing_slow(releases):
    script = (
        "import sys; from temprel.splits.source import *; list(open_source(sys.argv[1]).items()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, releases[0]], text=True).split()
    assert "pyarrow" in loaded and not {"datasets", "pandas", "huggingface_hub"} & set(loaded)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        *[({"options": ["x", "y"], "answer": answer}, "capital letter") for answer in ("b", "C", "(B)", "AB", 1)],
        ({"fps": 1, "relevance": [1, 2], "times_s": [0, 7]}, "times_s cannot be stored"),
    ],
)
def test_fields_that_would_be_misread_are_refused(tmp_path, fields, message):
    with pytest.raises(TempRelError, match=f"line 1.*{message}"):
        open_source(write_jsonl(tmp_path / "items.jsonl", {"id": "a", "evidence": [], **fields}))


def test_curves_that_do_not_fit_the_duration_are_counted_in_a_warning(tmp_path, caplog):
    items = [{"id": fps, "evidence": [], "duration_s": 60, "fps": fps, "relevance": [0] * 59} for fps in (1, 2)]
    open_source(write_jsonl(tmp_path / "items.jsonl", *items))
    assert "in 1 items, such as '2'" in caplog.text


@pytest.mark.parametrize("tier", ["signals", "videos"])
def test_a_folder_that_is_replaced_meanwhile_is_named_as_the_cause(tiny, tier):
    source = open_source(tiny, tier=tier)
    chunks = list(source.chunks())
    generate_tiny(tiny, seed=5, overwrite=True)
    with pytest.raises(TempRelError, match="was replaced while it was being read"), source.unchanged():
        chunks[0].items()
    with pytest.raises(TempRelError, match="was replaced"):
        next(source.items())


def test_the_same_data_written_again_is_no_replacement(tiny):
    source = open_source(tiny, tier="videos")
    generate_tiny(tiny)
    add_measured(tiny)
    assert len(list(source.items())) == 2


def test_a_file_that_is_rewritten_meanwhile_is_refused(tmp_path):
    source = open_source(write_jsonl(tmp_path / "items.jsonl", GOOD))
    write_jsonl(tmp_path / "items.jsonl", GOOD | {"id": "other"})
    with pytest.raises(TempRelError, match="was replaced"):
        list(source.items())


def test_regimes_in_two_spellings_are_refused(tmp_path):
    path = write_jsonl(tmp_path / "items.jsonl", GOOD | {"regime": "ROAD"}, GOOD | {"id": "b", "regime": " road "})
    with pytest.raises(TempRelError, match="line 2: regime is ' road ' here and 'ROAD' above"):
        open_source(path)


def test_items_in_memory_score_as_their_file_does(items_file):
    records = [json.loads(line) for line in items_file.read_text().splitlines()]
    with_arrays = ({**record, "relevance": np.array(record["relevance"])} for record in records)
    sources = [open_source(data) for data in (items_file, records, with_arrays, open_source(items_file).items())]
    hit_rates = [evaluate(source, "crest", 4, workers=1).values("crest", 4).tolist() for source in sources]
    np.testing.assert_equal(hit_rates[1:], hit_rates[:1] * 3)
    assert len({source.provenance.digest for source in sources[1:]}) == 1
    assert len({(source.count, source.regimes, source.inputs) for source in sources}) == 1
    assert sum(chunk.count for chunk in pickle.loads(pickle.dumps(list(sources[1].chunks())))) == len(records)


def test_items_in_memory_are_copied_and_their_digest_follows_their_content():
    item = Item("a", (Span(np.int64(0), np.float32(1), 2),), fps=1, relevance=np.array([1.0, 2, 3]))
    source = open_source([item])
    item.relevance[0] = 9
    assert find_item(source, "a")[1].relevance.tolist() == [1, 2, 3]
    digests = {open_source(data).provenance.digest for data in (source, [item], [replace(item, fps=2)])}
    assert len(digests) == 3


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no items"),
        (GOOD, "data is a dict"),
        (["id", "evidence"], "position 0: the entry is 'id'.*to_dict"),
        ([GOOD, GOOD], "position 1: duplicate id 'a', first used on position 0"),
        ([GOOD | {"relevance": np.array([1, np.nan])}], r"position 0: relevance\[1\] is NaN"),
        ([GOOD | {"relevance": np.ones((3, 1))}], "a list of numbers"),
        ([GOOD | {"factors": {"a": {1}}}], "it holds a set"),
        ([Item("a", (Span(0, 5, 2),))], "before it starts"),
    ],
)
def test_bad_items_in_memory_are_refused(data, message):
    with pytest.raises(TempRelError, match=message):
        open_source(data)
