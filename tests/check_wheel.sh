#!/usr/bin/env bash
# Uses TempRel as a newcomer gets it: a wheel in a new environment outside the checkout, with the newest versions that
# pyproject.toml allows. EXTRAS=models adds a query with real SigLIP.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
export TEMPREL_CACHE="$work/cache"

"${PYTHON:-python3}" -m venv env
PATH="$work/env/bin:$PATH"
pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
pip install --quiet "$(echo dist/*.whl)${EXTRAS:+[$EXTRAS]}"
pip list 2>/dev/null | grep -iE '^(temprel|av|datasets|numba|numpy|pyarrow|torch|transformers) '

temprel generate --preset smoke
temprel eval --selector crest --plot budgets.pdf --report report.html | grep crest
temprel eval --tier videos --selector ears | grep ears
video=$(find temprel-data/videos -name '*.mp4' | sort | sed -n 1p)
temprel select "$video" -k 2 --out picks
test "$(find picks -name 'frame-*' | wc -l)" -eq 2
if [ -n "${EXTRAS:-}" ]; then
  temprel select "$video" --query "An Animal" -k 1 --fps 0.1 --out asked 2>&1 | tee asked.log
  test "$(grep -ci leaked asked.log)" -eq 0
  test "$(find asked -name 'frame-*' | wc -l)" -eq 1
fi
