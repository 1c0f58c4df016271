#!/usr/bin/env bash
# Fails if this checkout is slower or less accurate than BASE.
#
#   gate.sh BASE [OPTION...]    The options go to `reprise compare`.
#
# It builds both commits, runs them in turns on this machine, and compares the runs. For a project
# of your own, set these:
#
#   GATE_BUILD   builds the checkout that it is started in
#   GATE_RUN     runs that build's benchmarks, and writes their JSON to {}
#   GATE_REPEAT  process runs of each commit
#   GATE_OUTPUT  a new folder, for the runs, summary.md, junit.xml and comparison.html
#   REPRISE      the program that compares
set -euo pipefail

base=${1:?usage: gate.sh BASE [OPTION...]}
build=${GATE_BUILD:-scripts/run list}
run=${GATE_RUN:-'build/reprise run --suite quick --no-baselines --min-time 0.1 --require-gpu -o {}'}
output=${GATE_OUTPUT:-reprise-gate}
reprise=${REPRISE:-build/reprise}

GATE_BASE_TREE=$(mktemp -d)
export GATE_BASE_TREE
trap 'git worktree remove --force "$GATE_BASE_TREE" 2>/dev/null || rmdir "$GATE_BASE_TREE"' EXIT
git worktree add --quiet --detach "$GATE_BASE_TREE" "$base"

(cd "$GATE_BASE_TREE" && sh -c "$build")
sh -c "$build"

"$reprise" interleave --repeat "${GATE_REPEAT:-5}" -o "$output" "cd \"\$GATE_BASE_TREE\" && $run" "$run"
"$reprise" compare "$output/old" "$output/new" "${@:2}" \
  -o "$output/summary.md" -o "$output/junit.xml" -o "$output/comparison.html"
