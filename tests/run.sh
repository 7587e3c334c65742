#!/usr/bin/env bash
# Usage: BUILD=DIR run.sh TEST... Runs cmocka programs and command-line test files, from the
# project's root. Only failures are shown in full.
set -u
export TZ=UTC
unset JOBAUDIT_DB
export JOBAUDIT_CONFIG=/dev/null

passed=0
failed=0
for test in "$@"; do
    case $test in
    *.sh) output=$(bash tests/cli/harness.sh "$test" 2>&1) ;;
    *) output=$(CMOCKA_MESSAGE_OUTPUT=TAP "$test" 2>&1) ;;
    esac
    status=$?
    good=$(grep -ac '^ok ' <<<"$output")
    bad=$(grep -ac '^not ok ' <<<"$output")
    if ((bad == 0 && (status != 0 || good == 0))); then bad=1; fi
    if ((bad > 0)); then
        echo "FAIL ${test##*tests/}"
        grep -av '^ok ' <<<"$output"
    else
        echo "ok   ${test##*tests/} ($good)"
    fi
    passed=$((passed + good))
    failed=$((failed + bad))
done
echo "$passed passed, $failed failed"
((failed == 0 && passed > 0))
