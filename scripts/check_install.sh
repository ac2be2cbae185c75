#!/usr/bin/env bash
# Installs hullspeed in a new virtual environment outside the checkout, and there runs the README's Python
# example and its hullspeed commands.
# Usage: scripts/check_install.sh WHEEL | git+URL
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH

python3 -m venv "$scratch/venv"
PATH="$scratch/venv/bin:$PATH"
# pip clones under TMPDIR. A build folder named as for `make wheel` lets ccache recognise the same sources.
TMPDIR=$scratch CCACHE_BASEDIR=$scratch pip install -q --no-compile --disable-pip-version-check \
  --constraint "$root/requirements/python.txt" --config-settings build-dir=build-wheel "$1"

if [[ $1 == *.whl ]]; then
  libraries=$(ldd "$scratch"/venv/lib/*/site-packages/hullspeed/_core*.so)
  if grep -vE 'hullspeed\.libs/|linux-vdso|ld-linux|lib(c|m|z|dl|rt|pthread|gcc_s|stdc\+\+)\.so' <<<"$libraries"; then
    echo "The wheel does not carry the libraries above." >&2
    exit 1
  fi
fi

mkdir -p "$scratch/work/tests/data"
cd "$scratch/work"
cp -r "$root/examples" .
cp "$root/tests/data/paper-gbm.csv.gz" tests/data
awk '/^```python/ { inside = 1; next } inside && /^```/ { exit } inside' "$root/README.md" >example.py
awk '/^```/ { inside = !inside } inside' "$root/README.md" |
  sed -nE 's#^(\$ )?(\./)?(build/)?(hullspeed [a-z]+( .*)?)$#\4#p' >commands.sh
[[ -s example.py && -s commands.sh ]] || { echo "README.md lacks a Python example or a command." >&2; exit 1; }

python example.py
bash -ex commands.sh >/dev/null
# Only this form of the command has pyarrow.
hullspeed synth --bars 1000 -o bars.parquet
hullspeed sweep examples/sma_cross.strategy bars.parquet -o rows.feather
hullspeed synth --bars 1000 -o bars.csv
hullspeed sweep examples/sma_cross.strategy bars.csv --engine reference -o reference.csv
hullspeed compare reference.csv rows.feather
# A row that was worked out apart from hullspeed, in exact arithmetic.
printf 'length,pnl_pct,trades\n6,-5165.584358,57029\n' >expected.csv
hullspeed sweep examples/hull_cross.strategy tests/data/paper-gbm.csv.gz -p length=6 -o published.csv
hullspeed compare expected.csv published.csv
# The comparison itself must be able to fail, which is status 1.
sed 's/57029/57030/' expected.csv >wrong.csv
status=0
hullspeed compare wrong.csv published.csv >/dev/null || status=$?
[[ $status == 1 ]] || { echo "compare gave status $status for results that differ." >&2; exit 1; }
echo "Installed from $1, hullspeed runs the README's examples."
