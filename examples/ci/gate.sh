#!/usr/bin/env bash
# Fails if this checkout is slower or less accurate than BASE.
#
#   gate.sh BASE [OPTION...]    The options go to `reprise compare`.
#
# It builds both commits, runs them in turns on this machine, and compares the runs. The status is
# that of `compare`, or 2 if a commit cannot be checked out or built. For a project of your own, set
# these:
#
#   GATE_BUILD   builds the checkout that it is started in
#   GATE_RUN     runs that build's benchmarks, and writes their JSON to {}
#   GATE_REPEAT  process runs of each commit
#   GATE_OUTPUT  a new folder, for the runs, summary.md, junit.xml and comparison.html
#   REPRISE      the program that compares
set -uo pipefail

# Status 1 is kept for a regression.
give_up() {
  echo "gate.sh: $*" >&2
  exit 2
}

[[ -n ${1:-} ]] || give_up "usage: gate.sh BASE [OPTION...]"
build=${GATE_BUILD:-scripts/run list}
run=${GATE_RUN:-'build/reprise run --suite quick --no-baselines --min-time 0.1 --require-gpu -o {}'}
output=${GATE_OUTPUT:-reprise-gate}
reprise=${REPRISE:-build/reprise}

repositories=()
trees=()
# check_out REPOSITORY COMMIT FOLDER. A submodule's commit comes from the copy here if that has it,
# as a CI job may no longer have the right to fetch it.
check_out() {
  local entry mode commit path
  git -C "$1" worktree add --quiet --detach "$3" "$2" || return
  repositories+=("$1")
  trees+=("$3")
  while IFS= read -r -d '' -u 3 entry; do
    read -r mode _ commit <<<"${entry%%$'\t'*}"
    [[ $mode == 160000 ]] || continue
    path=${entry#*$'\t'}
    if [[ -e $1/$path/.git ]] && git -C "$1/$path" cat-file -e "$commit^{commit}" 2>/dev/null; then
      check_out "$1/$path" "$commit" "$3/$path" || return
    else
      git -C "$3" submodule --quiet update --init --recursive -- "$path" || return
    fi
  done 3< <(git -C "$3" ls-tree -r -z HEAD)
}

top=$(git rev-parse --show-toplevel) || give_up "this is no git checkout"
tree=$(mktemp -d) || give_up "cannot make a temporary folder"
trap 'rm -rf "$tree"; for i in "${!trees[@]}"; do git -C "${repositories[i]}" worktree remove "${trees[i]}"; done' EXIT
check_out "$top" "$1" "$tree" || give_up "cannot check out $1"
GATE_BASE_TREE=$tree/$(git rev-parse --show-prefix)
export GATE_BASE_TREE

(cd "$GATE_BASE_TREE" && sh -c "$build") || give_up "cannot build $1"
sh -c "$build" || give_up "cannot build this checkout"

"$reprise" interleave --repeat "${GATE_REPEAT:-5}" -o "$output" "cd \"\$GATE_BASE_TREE\" && $run" "$run"
ran=$?
[[ $ran == [014] && -n $(ls "$output/new") ]] || exit "$ran"
"$reprise" compare "$output/old" "$output/new" "${@:2}" \
  -o "$output/summary.md" -o "$output/junit.xml" -o "$output/comparison.html" || exit
# A benchmark program may fail and leave a good result file. An option may have left its cause out.
(($# > 1)) || exit "$ran"
