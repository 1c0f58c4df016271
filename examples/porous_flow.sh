#!/usr/bin/env bash
# Pushes a red fluid through the middle slice of a scan, whose pores hold a blue one that wets them.
# The pictures go to porous-flow/IMPLEMENTATION/frames. REPRISE names the program.
set -euo pipefail
(($# >= 2)) || {
  echo "usage: $0 SCAN THRESHOLD [options of reprise run]" >&2
  exit 2
}

exec "${REPRISE:-$(dirname "$0")/../scripts/run}" run lattice-gas --once --save porous-flow \
  --set mask="$1" --set threshold="$2" --set scale=3 \
  --set start=slug --set fraction=0.3 --set density=0.5 --set wetting=-7 \
  --set force=0.00015 --set steps=12000 --set frames=20 "${@:3}"
