#!/usr/bin/env bash
# Completes barrier-tool's subcommands, options and choices from its --help, and else file names.

_barrier_tool() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=''
  local tool=${COMP_WORDS[0]/#\~/$HOME} options
  if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
    return
  elif ((COMP_CWORD == 1)); then
    words="--help --version $("$tool" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\).*/\1/p')"
  else
    options=$("$tool" "${COMP_WORDS[1]}" --help 2>/dev/null | grep '^  -')
    if [[ $current == -* ]]; then
      words=$(awk '{ print $1 }' <<<"$options" | tr , ' ')
    else
      words=$(awk -v name="$previous" '$1 == name && $2 ~ /\|/ { print $2 }' <<<"$options" | tr '|' ' ')
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _barrier_tool barrier-tool
