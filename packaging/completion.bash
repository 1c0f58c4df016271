# shellcheck shell=bash
# Completes reprise's commands, options, workloads and their names. It asks the program for them.

# The first word of each entry under a heading of help that is read from standard input.
_reprise_entries() {
  awk -v heading="^$1" '/^[^ ]/ { inside = tolower($0) ~ heading } inside && /^  [^ ]/ { print $1 }'
}

_reprise() {
  local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words='' workloads word described=''
  workloads=$("$program" list 2>/dev/null | awk '/^[^ ]/ { print $1 }')
  for word in "${COMP_WORDS[@]:2}"; do
    [[ -n $word ]] && grep -qxF -- "$word" <<<"$workloads" && described+=$("$program" describe "$word")$'\n'
  done

  if ((COMP_CWORD == 1)); then
    words="--help --version $("$program" --help | _reprise_entries subcommands)"
  elif [[ $current == -* ]]; then
    words=$("$program" "$command" --help 2>/dev/null | _reprise_entries options | grep -oE -- '--[a-z-]+')
  else
    case $previous in
      --suite) words="quick paper full" ;;
      --impl) words=$(_reprise_entries implementations <<<"$described") ;;
      --case) words=$(sed -E '1,/^Cases/d; s/^  [a-z]+//; s/,//g' <<<"$described") ;;
      --set | --sweep)
        words=$(_reprise_entries parameters <<<"$described" | sed 's/$/=/')
        compopt -o nospace 2>/dev/null
        ;;
      -* | =) ;;
      *) [[ $command =~ ^(describe|run|submit|validate|reproduce)$ ]] && words=$workloads ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

# Where nothing fits, file names are offered.
complete -o default -F _reprise reprise
