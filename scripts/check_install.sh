#!/usr/bin/env bash
# Installs hullspeed in a new virtual environment outside the checkout, and there runs check_package.py and
# the README's examples.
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

python "$root/scripts/check_package.py"

mkdir "$scratch/work"
cd "$scratch/work"
cp -r "$root/examples" .
awk '/^```python/ { inside = 1; next } inside && /^```/ { exit } inside' "$root/README.md" >example.py
awk '/^```/ { inside = !inside } inside' "$root/README.md" |
  sed -nE 's#^(\$ )?(\./)?(build/)?(hullspeed [a-z]+( .*)?)$#\4#p' >commands.sh
[[ -s example.py && -s commands.sh ]] || { echo "README.md lacks a Python example or a command." >&2; exit 1; }

python example.py
bash -ex commands.sh >/dev/null
echo "Installed from $1, hullspeed passes its checks and runs the README's examples."
