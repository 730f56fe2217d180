import temprel
from temprel.progress import progress_bar


def test_bars_can_be_silenced(monkeypatch, capsys):
    monkeypatch.setenv("TEMPREL_PROGRESS", "1")
    for shown in (False, True):
        temprel.show_progress(shown)
        with progress_bar("Working", 3, "items") as bar:
            bar.refresh()
        assert ("Working" in capsys.readouterr().err) == shown
