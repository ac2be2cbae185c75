#!/usr/bin/env bash
# Sweeps one strategy over a market with planted trends and over the same noise without them, and prints the two
# verdicts side by side.
# Usage: scripts/demo.sh BUILD_FOLDER
set -euo pipefail
hullspeed=$1/hullspeed
folder=$1/demo
strategy=examples/sma_cross.strategy
width=38
mkdir -p "$folder"

# study NAME TITLE EDGE writes one column of the comparison to NAME.txt.
study() {
  local files=$folder/$1
  local inputs=("$strategy" "$files.csv" -p fast=1..50 -p 'slow=5..200 step 5')
  "$hullspeed" synth --bars 5000 --interval 1d --start 2012-01-01 --price 100 --volatility 1% --edge "$3" -o "$files.csv"
  "$hullspeed" sweep "${inputs[@]}" --overfit --report "$files.html" -o "$files.best.csv" --top 1 \
    --metrics return_pct,max_drawdown_pct,sharpe >"$files.sweep.txt"
  "$hullspeed" walkforward "${inputs[@]}" --train 3y --test 1y -o "$files.folds.csv" --summary "$files.walk.csv" \
    --metrics return_pct >"$files.walk.txt"
  {
    echo "$2"
    echo
    awk -F, 'NR == 2 { printf "The best: fast=%d, slow=%d\nReturn %+.0f%%, drawdown %.0f%%\nSharpe ratio %.2f\n", $1, $2, $3, $4, $5 }' \
      "$files.best.csv"
    grep -o 'P-value: [^ ]*\( [0-9.]*%\)\?' "$files.sweep.txt" | sed 's/\.$//'
    echo
    verdict "$files.sweep.txt"
    echo
    awk 'NR == 2 { printf "Chosen anew each year: %+.0f%%\n", $1 }' "$files.walk.csv"
    verdict "$files.walk.txt"
  } >"$files.txt"
}

# A verdict's headline is the line before its first finding. It is padded to two lines, to keep the columns level.
verdict() {
  grep -m1 -B1 '^- ' "$1" | awk 'NR == 1 { print "=> " $0 }' | fold -s -w $width | awk '{ print } END { while (NR++ < 2) print "" }'
}

log=$folder/notes.txt
exec 3>&2
trap '[ $? = 0 ] || cat "$log" >&3' EXIT
{
  study edge "A MARKET WITH PLANTED TRENDS" 20%
  study noise "THE SAME NOISE WITHOUT THEM" 0
} 2>"$log"

echo "One strategy, $strategy, on two made-up markets."
grep -m1 -o '^Swept .* in [0-9.]* s' "$log" | sed 's/$/, for each./'
echo
paste "$folder/edge.txt" "$folder/noise.txt" | awk -F '\t' -v width=$width '{ line = sprintf("%-" width "s  %s", $1, $2); sub(/ +$/, "", line); print line }'
echo
echo "The best of many backtests usually makes money, even on noise."
echo "Open $folder/edge.html and $folder/noise.html, and then start your own:"
echo "  $hullspeed new idea"
