# shellcheck shell=bash
# Completion for twinbench. The words come from the program's own help, so they follow its version.

_twinbench_words() {
    local program=$1 command=$2 previous=$3 current=$4 help axes=
    help=$("$program" "$command" --help)
    [[ $help != *--AXIS* && $command != list ]] || axes=$("$program" list)
    if [[ $current == -* ]]; then
        grep -oE -- '^ +--[a-z-]+' <<<"$help"$'\n'"$axes${axes:+$'\n' --impl}"
    elif [[ $previous == --impl ]]; then
        sed -n '/^  Implementations/,/^  Problem/s/^    \([^ ]*\) .*/\1/p' <<<"$axes"
    elif [[ $previous == --* ]]; then
        grep -E -- "^ +$previous " <<<"$help"$'\n'"$axes" | grep -oE '[a-z0-9-]+([,|][a-z0-9-]+)+' | tr ',|' '\n'
    elif [[ $command == figures ]]; then
        "$program" figures --list | sed '1d; s/ .*//'
    elif [[ $command == dataset ]]; then
        echo info generate
    else
        sed -n 's,^\([a-z]*\)/\([a-z]*\):.*,\1 \1/\2,p' <<<"$axes"
    fi
}

_twinbench() {
    local words
    if [[ $COMP_CWORD == 1 ]]; then
        words=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    else
        words=$(_twinbench_words "$1" "${COMP_WORDS[1]}" "$3" "$2" 2>/dev/null)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2" | sort -u)
}

complete -o default -F _twinbench twinbench
