import errno

import pytest

from temprel import TempRelError
from temprel.outputs import RECORD, REPORT, Output

NOTES = Output("notes")


def write(path, text, kind=NOTES):
    with kind.file(path) as partial:
        partial.write_text(text)


def write_folder(out, files):
    with NOTES.folder(out) as staging:
        for name, text in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_text(text)


def contents(out):
    files = (path for path in out.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(out).as_posix(): path.read_text() for path in files}


def test_only_unchanged_output_of_the_same_kind_is_replaced(tmp_path):
    path = tmp_path / "new" / "out"
    write(path, "first")
    write(path, "second")
    with pytest.raises(TempRelError, match="not an earlier report file"):
        write(path, "third", REPORT)
    path.write_text("second, edited")
    with pytest.raises(TempRelError, match="has been changed"):
        write(path, "third")
    assert contents(tmp_path) == {"new/out": "second, edited"}


def test_a_link_or_a_folder_is_never_replaced(tmp_path):
    write(tmp_path / "a", "text")
    (tmp_path / "a").rename(tmp_path / "b")
    (tmp_path / "a").symlink_to("b")
    for path in (tmp_path / "a", tmp_path):
        with pytest.raises(TempRelError, match="exists"):
            NOTES.check(path)
    with pytest.raises(TempRelError, match="is a file, where a folder is needed"):
        NOTES.check(tmp_path / "b" / "c" / "d")


def test_a_name_may_not_promise_another_format(tmp_path):
    with pytest.raises(TempRelError, match=r"End the name in \.html"):
        REPORT.check(tmp_path / "k.PDF")
    for name in ("k.HTML", "k", "k.v2"):
        write(tmp_path / name, "page", REPORT)


def test_a_folder_swaps_its_own_files_and_keeps_the_rest(tmp_path):
    write_folder(tmp_path, {"a": "1", "deep/b": "2"})
    (tmp_path / "mine").write_text("kept")
    write_folder(tmp_path, {"a": "3", "c": "4"})
    assert contents(tmp_path) == {"a": "3", "c": "4", "mine": "kept"}


@pytest.mark.parametrize("name", ["a", "c"])
def test_a_folder_with_an_edited_file_or_one_in_the_way_stays_as_it_is(tmp_path, name):
    write_folder(tmp_path, {"a": "1", "b": "2"})
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(TempRelError, match="Move it away"):
        write_folder(tmp_path, {"b": "3", "c": "4"})
    assert contents(tmp_path) == before


def test_a_full_disk_is_named_and_the_earlier_file_survives(tmp_path):
    write(tmp_path / "out", "first")
    with pytest.raises(TempRelError, match="out: No space left"), NOTES.file(tmp_path / "out") as partial:
        partial.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert contents(tmp_path) == {"out": "first"}


def test_a_record_that_was_cut_short_still_serves(tmp_path):
    (tmp_path / RECORD).write_text('["notes", "ou')
    write(tmp_path / "out", "first")
    write(tmp_path / "out", "second")
    assert contents(tmp_path) == {"out": "second"}
