# shellcheck shell=bash
# Completion for twinbench. The words come from the program's own help, so they follow its version.

_twinbench_words() {
    local program=$1 command=$2 previous=$3 current=$4 help axes='' valued=''
    help=$("$program" "$command" --help)
    [[ $help != *--AXIS* && $command != list ]] || axes=$("$program" list)
    [[ $previous != --* ]] || valued=$(grep -E -- "^ +$previous [^ ]" <<<"$help"$'\n'"$axes")
    if [[ $current == -* ]]; then
        grep -oE -- '^ +--[a-z-]+' <<<"$help"$'\n'"$axes${axes:+$'\n' --impl}"
    elif [[ $previous == --impl ]]; then
        sed -n '/^  Implementations/,/^  Problem/s/^    \([^ ]*\) .*/\1/p' <<<"$axes"
    elif [[ $previous == --[xy] || $previous == --values || $previous == --columns ]]; then
        echo size seconds error gflops gbytes_per_second roofline speedup peak_bytes iterations
    elif [[ $previous =~ ^--(by|along|panels|across|rows)$ && $valued ]]; then
        { echo impl; "$program" list | sed -n 's/^    --\([a-z-]*\) .*/\1/p'; } | sort -u
    elif [[ $valued ]]; then
        sed -nE 's/^ +[^ ]+ ([a-z0-9,|-]+) .*/\1/p; s/.* (one|any) of ([a-z0-9,-]+,[a-z0-9-]+).*/\2/p' <<<"$valued" | tr ',|' '\n'
    elif [[ $command == figures ]]; then
        "$program" figures --list | sed '1d; s/ .*//'
    elif [[ $command == dataset ]]; then
        ((COMP_CWORD > 2)) || echo info generate
    elif [[ $command != ab ]] || ((COMP_CWORD > 3)); then
        sed -n 's,^\([a-z]*\)/\([a-z]*\):.*,\1 \1/\2,p' <<<"$axes"
    fi
}

_twinbench() {
    local words program=${1/#\~/$HOME}
    if [[ $COMP_CWORD == 1 ]]; then
        words=$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    else
        words=$(_twinbench_words "$program" "${COMP_WORDS[1]}" "$3" "$2" 2>/dev/null)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2" | sort -u)
}

complete -o default -F _twinbench twinbench
