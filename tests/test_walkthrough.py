import json
import re
import shlex
import shutil
from pathlib import Path

import temprel

PAGE = (Path(__file__).parents[1] / "docs/walkthrough.md").read_text(encoding="utf-8")


def write_downloads(data):
    """Files of the shape of AKS's and KFS-Bench's."""
    temprel.export_aks(data, "exported")
    for name, copy in {"scores": "scores", "frames": "frames", "questions": "lvb_val"}.items():
        shutil.copy(f"exported/{name}.json", f"{copy}.json")
    rows = ["id,segment_id,scene_id,start,end"]
    for item in temprel.open_source(data).items():
        for number, span in enumerate(item.evidence):
            start, end = (f"{int(time_s) // 60}:{int(time_s) % 60:02}" for time_s in (span.start_s, span.end_s))
            rows.append(f"{item.id},{number},{span.clue},{start},{end}")
    Path("lvb_anno.csv").write_text("\n".join(rows))
    assert len(json.loads(Path("scores.json").read_text())) == temprel.open_source(data).count


def test_the_walkthrough_runs_at_smoke_size(cli, smoke, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    write_downloads(smoke)
    for line in re.findall(r"^temprel (.*)", PAGE, re.M):
        words, _, file = line.partition(" > ")
        result = cli(*shlex.split(words), *(["--preset", "smoke", "--tier", "signals"] if line == "generate" else []))
        assert result.exit_code == 0, (line, result.output)
        if file:
            Path(file).write_text(result.stdout)
    table = Path("table.tex").read_text()
    assert table.count(r"\begin{tabular}") == 1 and "Ours" in table and "moment" in table
    assert Path("cost.pdf").read_bytes().startswith(b"%PDF")
    assert "Ours" in result.stdout and "difference" in result.stdout
