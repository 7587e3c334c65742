# shellcheck shell=bash
# Times commands and prints the table. Results are kept by name.
declare -A seconds megabytes

# measure NAME COMMAND...: keeps the least wall time and the most memory of all calls for NAME.
measure() {
    local name=$1 start took peak
    shift
    sync
    start=$(date +%s.%N)
    /usr/bin/time -f %M -o peak "$@" >output 2>errors || {
        echo "bench: $name failed: $*" >&2
        cat errors >&2
        exit 1
    }
    took=$(calculate "$(date +%s.%N) - $start")
    peak=$(calculate "$(<peak) * 1024 / 1e6")
    if holds "$took < ${seconds[$name]:-1e9}"; then seconds[$name]=$took; fi
    if holds "$peak > ${megabytes[$name]:-0}"; then megabytes[$name]=$peak; fi
}

calculate() {
    awk "BEGIN { printf \"%.4f\", $1 }"
}

holds() {
    awk "BEGIN { exit !($1) }"
}

# must_equal WHAT ACTUAL WANTED: a time counts only if the work was done.
must_equal() {
    [[ $2 == "$3" ]] || {
        echo "bench: $1 is $2, not $3" >&2
        exit 1
    }
}

heading() {
    printf '\n%s\n' "$1"
}

# judge LABEL VALUE UNIT [CONDITION], where a condition is such as ">= 2.5".
judge() {
    local verdict=
    if [[ -n ${4:-} ]]; then
        verdict=MISSED
        if holds "$2 $4"; then verdict=met; fi
        verdict="$verdict (target $4)"
    fi
    printf '  %-44s %9.2f %-6s %s\n' "$1" "$2" "$3" "$verdict"
}

# show NAME [MEMORY_CONDITION]
show() {
    judge "$1" "${seconds[$1]}" s
    judge '  peak memory' "${megabytes[$1]}" MB "${2:-}"
}

# compare NAME PEER [CONDITION]: how many times faster NAME was.
compare() {
    if [[ -z ${seconds[$2]:-} ]]; then
        printf '  %-44s not measured: it is not installed or does not run\n' "$2"
        return
    fi
    show "$2"
    judge '  jobaudit is faster by' "$(calculate "${seconds[$2]} / ${seconds[$1]}")" x "${3:-}"
}
