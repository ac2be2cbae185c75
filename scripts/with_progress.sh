#!/usr/bin/env bash
# Runs a build with its output in a log, behind one line that shows how far it is. A failure prints the log's end.
# Usage: scripts/with_progress.sh LOG COMMAND...
set -euo pipefail
log=$1
shift
mkdir -p "$(dirname "$log")"

# A terminal's line is rewritten. Elsewhere, a dot is added for each step.
show() {
  if [ -t 1 ]; then printf '\r\033[KBuilding hullspeed: %s' "$1"; else printf .; fi
}

[ -t 1 ] || printf 'Building hullspeed '
show "getting ready"
if NINJA_STATUS='[%f/%t] ' "$@" 2>&1 | tee "$log" | while IFS= read -r line; do
  case $line in
    "setup: installing"*) show "installing packages" ;;
    \[*/*\]\ *) step=${line%%]*} && show "step ${step#[}, $SECONDS s" ;;
  esac
done; then
  show "done in $SECONDS s."
  echo
else
  printf '\nThe build failed. The end of %s:\n' "$log" >&2
  tail -n 40 "$log" >&2
  exit 1
fi
