# shellcheck shell=bash
# Completion for jobaudit. Commands, options and queries are asked of the program itself.

_jobaudit_words() {
    local program=$1 command=$2 previous=$3 current=$4
    case $previous in
    --format) echo table csv json ;;
    --period) echo today yesterday 7d this-month last-month all ;;
    --*) "$program" ${command:+"$command"} --help | grep -q -- "^  $previous [A-Z]" && return ;&
    *)
        if [[ $current == -* ]]; then
            "$program" ${command:+"$command"} --help | grep -o -- '^  --[a-z-]*'
        elif [[ $command == query ]]; then
            "$program" query --format csv | sed '1d; s/,.*//'
        elif [[ -z $command ]]; then
            _jobaudit_commands "$program"
        fi
        ;;
    esac
}

_jobaudit_commands() {
    "$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

_jobaudit() {
    local program=$1 current=$2 previous=$3 command='' commands word
    commands=$(_jobaudit_commands "$program")
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        if [[ -z $command ]] && grep -qxF -- "$word" <<<"$commands"; then command=$word; fi
    done
    mapfile -t COMPREPLY < <(compgen -W \
        "$(_jobaudit_words "$program" "$command" "$previous" "$current" 2>/dev/null)" -- "$current")
}

complete -o default -F _jobaudit jobaudit
