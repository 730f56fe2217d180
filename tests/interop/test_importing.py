import json
import math
import shutil
from fractions import Fraction

import av
import pytest

from temprel import TempRelError
from temprel.eval.evaluate import evaluate
from temprel.interop.export.aks import export_aks
from temprel.interop.importing import import_dataset
from temprel.splits.item import Span
from temprel.splits.manifest import read_manifest
from temprel.splits.schema import check_schema
from temprel.splits.source import open_source
from temprel.splits.validation import validate
from tests.media.clips import Clip
from tests.splits.folders import generate_tiny, write_jsonl


@pytest.fixture
def read(tmp_path):
    def imported_items(format, files, **options):
        files = files if isinstance(files, dict) else {"labels.txt": files}
        for name, content in files.items():
            (tmp_path / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        import_dataset(format, [tmp_path / name for name in files], tmp_path / "out", **options)
        assert validate(tmp_path / "out").problems == []
        return list(open_source(tmp_path / "out").items())

    return imported_items


@pytest.mark.parametrize(
    "text",
    [
        "id,start,end,clue\n007,1.5,75,x\nb,3,4,\n007,80,90,x\n007,0,1,",
        "\ufeffsep=;\r\nMy labels\r\n\r\nID;Start (s);End (s);Clue;\r\n"
        "007;1,5;75;x;\r\n;;;;\r\nb;3;4\r\n007;80;90;x\r\n007;0;1",
        'note\tclue\tend\tstart\tid\n"a\nb"\tx\t1:15\t0:01.5\t007\n\t\t4\t3\t b \n\tx\t0:01:30\t80\t007\n\t\t1\t0\t007',
    ],
    ids=["plain", "spreadsheet", "tabs and clock times"],
)
def test_csv_as_people_save_it(read, text):
    assert {item.id: item.evidence for item in read("csv", text)} == {
        "007": (Span(0, 1.5, 75), Span(0, 80, 90), Span(1, 0, 1)),
        "b": (Span(0, 3, 4),),
    }


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("csv", "name,from,to\na,1,2", "no header with the columns id, start, end"),
        ("csv", "id,start,end\n", "no items"),
        ("csv", "id,start,end,start_s\na,1,2,3", "two columns give start"),
        ("csv", "id,start,end\na,1,2\nb,9,3", "line 3: a span ends at 3 s, before it starts"),
        ("csv", "id,start,end\na,1,5,2,5", "line 2: 5 cells under 3 columns"),
        ("csv", 'id,start,end\na,1,"1,234"', "thousands or decimals"),
        ("csv", "id,start,end\na,1,nan", "end is 'nan'"),
        ("csv", "id,start,end\na,1,2\nby me,,", "line 3: start is missing"),
        ("csv", "id,start,end\na,1,2\nTotal,1,2", "line 3: 'Total' looks like"),
        ("csv", "id,start,end\na,1,2\n,3,4", "line 3: id is missing"),
        ("csv", 'id,start,end,question\na,1,2,"why\nb,1,2,how', "quotes come in pairs"),
        ("csv", "id,start,end,question\na,1,2,why\na,3,4,how", "its own id"),
        ("csv", "id,start,end\na,1,1:75", "line 2: end is '1:75', but a part after a colon must be under 60"),
        ("csv", "id,start,end\na,1,1:60:00", "under 60"),
        ("csv", "id,start,end,regime\na,1,2,ROAD\nb,1,2, road ", "line 3: regime is 'road' here and 'ROAD' above"),
        ("csv", "id,start,end,clue\na,1,2,Red car\na,3,4,red  car", "line 3: clue is 'red  car' here"),
        (
            "csv",
            "id,start,end,clue_id,Video Name,question_text\na,1,2,x,v.mp4,q",
            r"'clue_id' \(for clue\), 'Video Name' \(for video\), 'question_text' \(for question\)",
        ),
        ("csv", "id,start,end,quesiton,VideoID,scene_id\na,1,2,q,v,0", "for question.*for video_id.*for clue"),
        ("ucf-crime", "a.mp4 1 2 -1 -1", "a class"),
        ("ucf-crime", "a.mp4 Abuse 5 -1", "from frame 5 to frame -1"),
        ("xd-violence", "a 1 2 3", "in pairs"),
        ("xd-violence", "a Abuse 1 2", "a frame number is 'Abuse'"),
        ("xd-violence", "a 1 2\na.mp4 3 4", "line 2: duplicate id"),
        ("qvhighlights", '{"qid": 1, "vid": "v", "duration": 9}', "relevant_windows is missing"),
        ("qvhighlights", '{"qid": 1, "pred_saliency_scores": [1]}', "predictions alone"),
        ("kfs", "", "Choose from: kfs-bench"),
    ],
)
def test_bad_files_name_the_cause_and_write_nothing(read, tmp_path, format, text, message):
    with pytest.raises(TempRelError, match=message):
        read(format, text)
    assert not (tmp_path / "out").exists()


def test_kfs_segments_are_closed_and_a_second_longer(read, tmp_path):
    (item,) = read("kfs-bench", "id,segment_id,scene_id,start,end\n1-2,0,0a, 0:49,0:55 \n1-2,1,0,1:00: 01,1:00:01")
    assert item.evidence == (Span(0, 49, math.nextafter(56, 99)), Span(1, 3601, math.nextafter(3602, 9999)))
    (tmp_path / "result.json").write_text(json.dumps([{"id": "1-2", "frame_timestamps": [56.0, 3602.001]}]))
    rows = evaluate(tmp_path / "out", predictions=tmp_path / "result.json").rows
    assert rows[0].hit_rate == 0.5 and "localization_ap" not in rows[0].metrics


def test_anomaly_frames_become_seconds(read):
    abuse, normal = read("ucf-crime", "Abuse1_x264.mp4  Abuse  30  59  -1  -1  \nNormal1.mp4  Normal  -1  -1  -1  -1\n")
    assert (abuse.id, abuse.evidence, abuse.factors) == ("Abuse1_x264", (Span(0, 1, 2),), {"class": "Abuse"})
    assert normal.evidence == ()
    (item,) = read("xd-violence", "A.Film.2001__#00-01_label_B1 0 23 48 71", overwrite=True)
    assert (item.id, item.evidence) == ("A.Film.2001__#00-01_label_B1", (Span(0, 0, 1), Span(1, 2, 3)))


def test_qvhighlights_joins_by_qid(read):
    labels = [
        {"qid": n, "query": "q", "vid": "v.1", "duration": 6, "relevant_windows": [[0, 2], [4, 6]]} for n in (1, 2)
    ]
    scores = [{"qid": str(n), "pred_saliency_scores": [n, 0.1, 0]} for n in (3, 2, 1)]
    files = {name: "\n".join(map(json.dumps, rows)) for name, rows in (("p.jsonl", scores), ("a.jsonl", labels))}
    items = read("qvhighlights", files)
    assert [(item.id, item.fps, item.relevance.tolist()) for item in items] == [
        (str(n), 0.5, [n, 0.1, 0]) for n in (1, 2)
    ]
    assert (items[0].video_id, items[0].evidence) == ("v.1", (Span(0, 0, 2), Span(1, 4, 6)))


def test_real_qvhighlights_scores_the_same_once_imported(read, samples, tmp_path):
    lines = []
    for item in open_source(samples / "qvhighlights_curves.jsonl").items():
        record = {"qid": item.id, "vid": item.id, "duration": item.duration_s}
        record["relevant_windows"] = [[span.start_s, span.end_s] for span in item.evidence]
        lines.append(json.dumps(record | {"pred_saliency_scores": item.relevance.tolist()}))
    read("qvhighlights", "\n".join(lines))
    assert evaluate(tmp_path / "out", "crest", 4).row("crest", 4).hit_rate == pytest.approx(0.8386, abs=0.002)


AKS = {"frames.json": [[29.0 * n for n in range(3720)], [0, 25, 50]], "scores.json": [[0.5] * 3720, [1, 2, 3]]}


def test_aks_times_do_not_drift(read, tmp_path):
    questions = [{"id": "z", "duration": 3600, "question": "q"}, {"question_id": "a", "duration": "short", "fps": 25}]
    evidence = write_jsonl(tmp_path / "labels.jsonl", {"id": "a", "evidence": [{"start_s": 1, "end_s": 2}]})
    files = AKS | {"val.json": questions, "selected_frames.json": [[29.0 * 3719], [25]]}
    hour, short = read("aks", files, evidence=evidence)
    assert 3719 / hour.fps == pytest.approx(3719 * 29 * 1001 / 30000)
    assert (hour.id, hour.factors, hour.evidence) == ("z", {"row": 0, "frame_step": 29}, ())
    assert (short.fps, short.factors, short.evidence) == (1, {"row": 1, "frame_step": 25}, (Span(0, 1, 2),))
    picks = [json.loads(line) for line in (tmp_path / "out/predictions/aks.jsonl").read_text().splitlines()]
    assert picks == [{"id": "z", "picks_s": [pytest.approx(3719 / hour.fps)]}, {"id": "a", "picks_s": [1]}]
    check_schema("predictions", picks[0])


@pytest.mark.parametrize(
    ("files", "fps", "message"),
    [
        ({"frames.json": [[0, 12]], "scores.json": [[1, 2]]}, None, "Row 0 .*: a step of 12 frames may mean any rate"),
        ({}, 30, "step by 29, which does not fit 30 fps"),
        ({"scores.json": [[1]]}, 29.97, "has 2 rows"),
        ({"scores.json": [[1], [1]]}, 29.97, "3,720 frames for 1 scores"),
        ({"frames.json": [[0, 25, 60]], "scores.json": [[1, 2, 3]]}, 25, "equal steps"),
        ({"val.json": [{"duration": 60}, {"duration": 3}]}, None, "do not fit a duration of 60 s"),
    ],
)
def test_aks_never_guesses(read, files, fps, message):
    with pytest.raises(TempRelError, match=message):
        read("aks", AKS | files, fps=fps)


def video_mme(steps, count=4):
    questions = [{"question_id": f"00{n}-1", "videoID": f"v{n}", "duration": "short"} for n in range(len(steps))]
    frames = [[step * at for at in range(count)] for step in steps]
    return {"videomme.json": questions, "frames.json": frames, "scores.json": [[0.5] * count] * len(steps)}


@pytest.mark.parametrize("fps", [None, 29.5])
def test_video_mme_rows_take_the_standard_rate_of_their_step(read, caplog, fps):
    items = read("aks", video_mme([15, 23, 24, 25, 29, 30]), fps=fps)
    rates = [item.fps * item.factors["frame_step"] for item in items]
    assert rates == pytest.approx([15, 24 / 1.001, 24, 25, fps or 30 / 1.001, 30])
    assert f"{5 if fps else 6} rows state no frame rate" in caplog.text


def test_aks_rows_take_the_rate_of_their_video(read, tmp_path, caplog):
    (tmp_path / "clips").mkdir()
    for name, rate in (("v0", Fraction(59, 2)), ("v1", Fraction(25, 2)), ("v2", 10)):
        with av.open(tmp_path / "clips" / f"{name}.mp4", "w") as container:
            stream = container.add_stream("mpeg4", rate)
            for _ in range(int(4.5 * rate)):
                container.mux(stream.encode(av.VideoFrame(64, 48)))
            container.mux(stream.encode())
    items = read("aks", video_mme([29, 12, 25]), videos=tmp_path / "clips")
    assert [item.fps * item.factors["frame_step"] for item in items] == pytest.approx([29.5, 12.5, 25])
    assert "state no frame rate" not in caplog.text


def test_columns_that_only_share_a_word_with_ours_are_passed_over(read):
    header = "id,start,end,video,video_name,question_type,start_frame,notes,label,name,region,score"
    assert read("csv", f"{header}\na,1,75:30")[0].evidence == (Span(0, 1, 4530),)


def test_videos_join_the_dataset_and_stay_apart(read, releases, tmp_path):
    for folder, path in zip(("día 1", "b"), read_manifest(releases[0]).videos(), strict=False):
        (tmp_path / folder).mkdir()
        shutil.copy(releases[0] / path, tmp_path / folder / "my clip.mp4")
    text = "id,start,end,video\na,1,2,día 1/my clip.mp4\nb,,,b\\my clip.mp4\nc,3,4,./día 1/my clip.mp4"
    items = read("csv", text)
    assert [item.video_id for item in items] == ["my clip", "my clip~2", "my clip"] and items[1].evidence == ()
    assert (tmp_path / "out" / items[1].video_path).read_bytes() == (tmp_path / "b/my clip.mp4").read_bytes()
    assert evaluate(tmp_path / "out", "ears", 2, workers=1).row("ears", 2).n == 3
    with pytest.raises(TempRelError, match="may be the video"):
        read("csv", "id,start,end,video\na,1,2,my clip", videos=tmp_path)
    read("csv", text + "\nd,1,2,lost.mp4", overwrite=True)
    assert [(t.tier, t.items) for t in read_manifest(tmp_path / "out").tables] == [("imported", 4), ("videos", 3)]


def test_another_dataset_is_replaced_only_on_request(read, cli, tmp_path):
    for _ in range(2):
        read("csv", "id,start,end\na,1,2")
    with pytest.raises(TempRelError, match="imported, test: 1 items"):
        generate_tiny(tmp_path / "out")
    (tmp_path / "labels.txt").write_text("id,start,end\nb,1,2")
    command = ("import", "csv", tmp_path / "labels.txt", "--out", tmp_path / "out")
    assert "would delete" in cli(*command).stderr
    assert "1 test items" in cli(*command, "--overwrite").stdout
    assert "claims no licence" in (card := (tmp_path / "out/README.md").read_text()) and "license:" not in card


@pytest.fixture
def clips(tmp_path):
    for path in ("day2/cam.mp4", "road.mp4"):
        Clip(sound=None, first_index=len(path)).write(tmp_path / "clips" / path)
    return tmp_path / "clips"


def test_a_missing_video_is_not_replaced_by_its_namesake(read, clips, tmp_path, caplog):
    read("csv", "id,start,end,video\na,1,2,day1/cam.mp4\nb,1,2,day2/cam.mp4\nc,1,2,old/road.avi", videos=tmp_path)
    assert [item.id for item in open_source(tmp_path / "out", tier="videos").items()] == ["b", "c"]
    assert "1 of 3 videos were not found, such as day1/cam.mp4" in caplog.text


def test_a_video_that_changed_through_its_link_is_refused(read, clips, tmp_path):
    read("csv", "id,start,end,video\na,1,2,road.mp4", videos=clips)
    (clips / "road.mp4").write_bytes((clips / "day2/cam.mp4").read_bytes())
    with pytest.raises(TempRelError, match=r"Item 'a'.*has changed"):
        evaluate(tmp_path / "out", "ears", 1)


def test_other_videos_of_the_same_size_do_not_replace_imported_ones(read, clips):
    read("csv", "id,start,end,video\na,1,2,road.mp4", videos=clips)
    content = (clips / "road.mp4").read_bytes()
    (clips / "road.mp4").unlink()
    (clips / "road.mp4").write_bytes(content[::-1])
    with pytest.raises(TempRelError, match="videos, test: 1 items in 1 videos"):
        read("csv", "id,start,end,video\na,1,2,road.mp4", videos=clips)


def test_splits_are_imported_one_by_one_and_stay_apart(read, clips, tmp_path):
    def ids():
        return {
            table.split: [item.id for item in open_source(out, split=table.split).items()]
            for table in read_manifest(out).tables
        }

    out, header = tmp_path / "out", "id,start,end,video\n"
    read("csv", header + "a,1,2,road.mp4", videos=clips)
    read("csv", header + "b,1,2,cam", videos=clips, split="validation")
    assert ids() == {"test": ["a"], "validation": ["b"]}
    for row, message in [
        ("a,1,2,", "id 'a' is in the split test"),
        ("c,1,2,road.mp4", "video 'road' is in the split test"),
    ]:
        with pytest.raises(TempRelError, match=message):
            read("csv", header + row, split="train")
    with pytest.raises(TempRelError, match="videos, validation: 1 items in 1 videos"):
        read("csv", header + "c,1,2,", split="validation")
    read("csv", header + "c,1,2,", split="validation", overwrite=True)
    assert ids() == {"test": ["a"], "validation": ["c"]} and len(list(out.rglob("*.mp4"))) == 1
    assert read_manifest(out).origin.command.count("temprel import") == 2


def test_a_sheet_can_give_regimes_and_group_questions(read):
    items = read("csv", "id,start,end,Regime,Video ID\na,1,2,short,v\nb,1,2,long,v")
    assert [(item.regime, item.video_id) for item in items] == [("short", "v"), ("long", "v")]


@pytest.mark.parametrize("fps", [0.5, 4])
def test_aks_files_that_were_exported_come_back(read, tmp_path, fps):
    items = write_jsonl(tmp_path / "items.jsonl", {"id": "a", "evidence": [], "fps": fps, "relevance": [1, 5, 2, 3]})
    folder = export_aks(items, tmp_path / "aks", "topk", 1, fps=24)
    (item,) = read("aks", {path.name: path.read_text() for path in folder.glob("[!.]*.json")})
    assert (item.id, item.fps, item.relevance.tolist()) == ("a", fps, [1, 5, 2, 3])


def test_videos_of_two_splits_are_compared_by_content(read, clips, tmp_path):
    header = "id,start,end,video\n"
    read("csv", header + "a,1,2,road.mp4", videos=clips)
    shutil.copy(clips / "road.mp4", clips / "copy.mp4")
    with pytest.raises(TempRelError, match="video 'copy' is in the split test"):
        read("csv", header + "b,1,2,copy.mp4", videos=clips, split="train")
    (clips / "day2/cam.mp4").rename(clips / "day2/road.mp4")
    read("csv", header + "b,1,2,day2/road.mp4", videos=clips, split="train")
    assert [item.video_id for item in open_source(tmp_path / "out", split="train").items()] == ["road~train"]


def test_a_kfs_segment_that_ends_a_second_early_is_refused(read):
    with pytest.raises(TempRelError, match="before it starts"):
        read("kfs-bench", "id,segment_id,scene_id,start,end\n1,0,0,0:05,0:04")


def test_an_accent_typed_in_two_ways_is_one_question(read):
    (item,) = read("csv", "id,start,end,question,clue\na,1,2,caf\u00e9,\u00e9\na,3,4,cafe\u0301,e\u0301")
    assert (item.question, [span.clue for span in item.evidence]) == ("caf\u00e9", [0, 0])
