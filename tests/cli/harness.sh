#!/usr/bin/env bash
# Usage: BUILD=DIR harness.sh FILE [CASE...]. Runs each test_* function of FILE under `set -e`,
# in an empty directory of its own, with the program and the test tools on PATH.
# shellcheck disable=SC2317 # the helpers are called from FILE
set -u
export ROOT=$PWD
export FIXTURES=$ROOT/tests/fixtures
export PATH=$BUILD:$BUILD/tests/tools:$PATH
if [[ $1 != *tests/live/* ]]; then
    PATH=$ROOT/tests/cli/stand-ins:$PATH
    unset SGE_ROOT
fi
# A sanitizer's report must not pass for the program's own "failed" status.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

fail() {
    echo "$*" >&2
    exit 1
}

# expect_status STATUS COMMAND...: runs it with its output in the files `out` and `err`.
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    ((status == wanted)) || fail "status $status, not $wanted, from: $*"$'\n'"$(cat out err)"
}

# expect_equal ACTUAL WANTED
expect_equal() {
    [[ $1 == "$2" ]] || fail "got:    $1"$'\n'"wanted: $2"
}

# expect_text FILE TEXT
expect_text() {
    grep -aqF -- "$2" "$1" || fail "no \"$2\" in $1:"$'\n'"$(head -c 3000 "$1")"
}

# expect_no_text FILE TEXT
expect_no_text() {
    [[ -f $1 ]] || fail "no file $1"
    if grep -aF -- "$2" "$1" >&2; then fail "\"$2\" is in $1"; fi
}

# expect_sql SQL WANTED: the rows of ./jobaudit.db, with | between columns and NULL spelt out.
expect_sql() {
    expect_equal "$(sqlite3 -init /dev/null -batch -nullvalue NULL jobaudit.db "$1")" "$2"
}

# shellcheck source=/dev/null
source "$1"
shift
if (($# == 0)); then
    mapfile -t cases < <(compgen -A function test_)
else
    cases=("$@")
fi

status=0
for name in "${cases[@]}"; do
    directory=$(mktemp -d)
    # Not the condition of an `if`, where bash would ignore `set -e`.
    (
        set -eE
        trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
        cd "$directory"
        "$name"
    )
    result=$?
    if ((result == 0)); then
        echo "ok $name"
    else
        echo "not ok $name"
        status=1
    fi
    chmod -R u+rwx "$directory"
    rm -rf "$directory"
done
exit "$status"
